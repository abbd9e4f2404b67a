# Takes meshes from exported scenes as scatter tools do, without ever adding a scene to the tree.
extends "../support/godot_probe.gd"

const SIDE := 48
const HOUR := 3600.0

var elapsed := 0.0
var shown := MultiMeshInstance3D.new()


func _process(delta: float) -> bool:
	elapsed += delta
	return false


func everything() -> Dictionary:
	viewport.size = Vector2i(SIDE, SIDE)
	viewport.debug_draw = Viewport.DEBUG_DRAW_UNSHADED
	viewport.add_child(shown)
	Engine.time_scale = 0
	var found := {"models": {}}
	for model: String in job.models:
		found.models[model] = {}
		for tool: Callable in [_proton_scatter, _terrain_3d, _populate_surface, _mesh_files]:
			var levels := []
			for mesh: Mesh in tool.call(model):
				levels.append(await _in_each_wind(mesh, tool == _terrain_3d))
			found.models[model][tool.get_method().trim_prefix("_")] = levels
	found.hours = await _hours()
	return found


## What a level that was saved before a new export holds after it.
func saved_level() -> Dictionary:
	var mesh: Mesh = load("res://level.tscn").instantiate().multimesh.mesh
	var material: ShaderMaterial = mesh.surface_get_material(0)
	await process_frame
	await process_frame
	return {
		"height": mesh.get_aabb().end.y,
		"colour": material.get_shader_parameter("albedo_color").to_html(false),
		"is_matte": material.get_shader_parameter("is_matte"),
		"has_relief": material.get_shader_parameter("normal_texture") != null,
		"is_the_scenes": material in load(job.scene).instantiate().materials,
	}


# It merges every mesh that get_children leads it to, and takes each node for a Node3D.
func _proton_scatter(model: String) -> Array:
	var source: Node3D = load(model.get_basename() + ".tscn").instantiate()
	var nodes: Array[Node3D] = [source]
	for node in nodes:
		for child: Node3D in node.get_children():
			nodes.append(child)
	return _taken(source, nodes.filter(func(node): return node is MeshInstance3D))


func _terrain_3d(model: String) -> Array:
	var source: Node = load(model.get_basename() + ".tscn").instantiate()
	var levels := source.find_children("*LOD?", "MeshInstance3D")
	return _taken(source, levels if levels else source.find_children("*", "MeshInstance3D"))


# The editor's own command takes the bare mesh, here from the model and not from its scene.
func _populate_surface(model: String) -> Array:
	var source: Node = load(model).instantiate()
	var mesh: Mesh = source.find_children("*", "MeshInstance3D")[0].mesh
	source.free()
	return [mesh]


func _mesh_files(model: String) -> Array:
	var folder := model.get_basename() + "_parts/"
	var files := Array(DirAccess.get_files_at(folder)).filter(func(file): return file.ends_with(".res"))
	return files.map(func(file): return load(folder + file))


func _taken(source: Node, instances: Array) -> Array:
	var meshes := []
	for instance: MeshInstance3D in instances:
		meshes.append(instance.mesh.duplicate())
		for surface in instance.mesh.get_surface_count():
			meshes[-1].surface_set_material(surface, instance.get_active_material(surface))
	source.free()
	return meshes


# Pictures with no wind node, with a calm one, with one like Blender's, and with none again.
func _in_each_wind(mesh: Mesh, has_colours: bool) -> Dictionary:
	_show(mesh, has_colours)
	var found := {"margin": RenderingServer.multimesh_get_aabb(shown.multimesh.get_rid()).end.x - mesh.get_aabb().end.x}
	found.alone = await _picture()
	_add_wind({"speed": 0})
	found.calm = await _picture()
	for setting: String in job.weather:
		wind.set(setting, job.weather[setting])
	found.blown = await _picture()
	wind.speed = 0
	await _picture()
	wind.free()
	found.left = await _picture()
	return found


# Pictures of a few moments round the one at which each clock starts again.
func _hours() -> Dictionary:
	viewport.size *= 2
	_show(_mesh_files(job.models[0])[0], false)
	var found := {"no node": await _over_the_hour()}
	for loop: float in job.loops:
		_add_wind({"speed": 15, "loop_seconds": loop, "year": 0.8})
		_show(_mesh_files(job.models[0])[0], false)
		found["tree %d" % loop] = await _over_the_hour()

		var blade := QuadMesh.new()
		blade.center_offset.y = 0.5
		blade.material = ShaderMaterial.new()
		blade.material.shader = load("res://acron_wind/grass.gdshader")
		wind.other_materials.append(blade.material)
		_show(blade, false)
		found["grass %d" % loop] = await _over_the_hour()

		shown.multimesh = null
		var tree := _add_tree()
		tree.levels_of()[0].layers = 0  # A hidden tree would shed nothing.
		_frame(tree)
		camera.size *= 2
		var falling := tree.get_node("Falling")
		falling.amount = 4
		falling.carpet = 0
		falling.size = 3
		# Its clock is its own, and runs for a whole number of loops.
		falling._time = (loop * ceilf(HOUR / loop) if loop else HOUR) - 4.5 * job.step
		found["falling %d" % loop] = await _moments()
		assert(falling._time < 1)
		tree.free()
		wind.free()
	return found


func _over_the_hour() -> Array:
	Engine.time_scale = 30 * fposmod(-4.5 * job.step - elapsed, HOUR)
	await _drawn()
	return await _moments()


func _moments() -> Array:
	Engine.time_scale = 30 * job.step
	var pictures := []
	for _moment in 8:
		pictures.append(await _picture())
	Engine.time_scale = 0
	return pictures


func _show(mesh: Mesh, has_colours: bool) -> void:
	shown.multimesh = MultiMesh.new()
	shown.multimesh.transform_format = MultiMesh.TRANSFORM_3D
	shown.multimesh.use_colors = has_colours
	shown.multimesh.instance_count = 1
	shown.multimesh.mesh = mesh
	shown.multimesh.set_instance_transform(0, Transform3D())
	if has_colours:
		shown.multimesh.set_instance_color(0, Color.WHITE)
	camera.set_orthogonal(1.5 * mesh.get_aabb().get_longest_axis_size(), 0.1, 100)
	camera.position = mesh.get_aabb().get_center() + Vector3(0, 0, 30)


func _add_wind(settings: Dictionary) -> void:
	wind = load("res://acron_wind/wind.tscn").instantiate()
	for setting: String in settings:
		wind.set(setting, settings[setting])
	viewport.add_child(wind)


func _picture() -> String:
	return Marshalls.raw_to_base64((await _drawn()).get_data())
