# Acron Wind: the falling leaves and petals of an exported model, and the carpet that they make.
# SPDX-License-Identifier: MIT

@tool
extends Node3D

const Following := preload("following.gd")
const Wind := preload("wind.gd")
const SHADER := preload("falling.gdshader")
const LIFE := 30.0
const KNOTS := 18
const STEP := 2.0
## A larger change of the year in one frame is a cut, which the leaves in the air do not outlast.
const CUT := 0.02
## In crown heights: how far the camera may go from a tree before it has no leaves to draw.
const FURTHEST := 12.0
## Metres: the side of the squares by which trees are found.
const SQUARE := 32.0

## The model's NAME.falling.json.
@export var litter: JSON:
	set(value):
		litter = value
		refresh()
## These three are factors on what Blender had.
@export_range(0.0, 4.0) var amount := 1.0
@export_range(0.0, 4.0) var carpet := 1.0
@export_range(0.1, 3.0) var size := 1.0

var _time := 0.0
var _latest := -INF
var _year := 0.0
var _knots := PackedVector4Array()
var _sorted_from := Vector3.INF
## By plant: the mesh that it is in, or a forest's grove of it.
var _sources := {}
## By tree: from the space that it grew in to this node's. Its number counts the plants first.
var _stands := {}
var _is_stale := true
var _nearby: Array = []
var _drawn := {}
var _squares := {}
var _reach := 0.0


func _ready() -> void:
	Following.follow(self, [&"litter"])


func _process(delta: float) -> void:
	var blowing: int = Wind.shared_state().blowing
	if litter == null or blowing == 0:
		return
	var wind: Node = instance_from_id(blowing)
	_remember(wind, delta)
	if _is_stale or not litter.data.is_forest:
		_find_trees()
	var shares := _shares()
	for tree: int in _drawn.keys().filter(func(each): return each not in shares):
		_drawn[tree].free()
		_drawn.erase(tree)
	for tree: int in shares:
		if tree not in _drawn:
			_drawn[tree] = _plant(tree)
		_drawn[tree].transform = _stands[tree]
		for drawer: MultiMeshInstance3D in _drawn[tree].get_children():
			_update(drawer, wind, tree, shares[tree])


## Finds the trees and makes their leaves afresh.
func refresh() -> void:
	for node: Node in _drawn.values():
		node.free()
	_drawn.clear()
	_sources.clear()
	_is_stale = true


# Where they are now. A tree that is hidden or gone sheds nothing.
func _find_trees() -> void:
	_stands.clear()
	_squares.clear()
	_sorted_from = Vector3.INF
	_is_stale = false
	var plants: Array = litter.data.plants
	for plant in plants.size():
		var source := _source(plant)
		if not (source and source.is_inside_tree() and source.is_visible_in_tree()):
			continue
		var s: Array = plants[plant].stand
		var grown := Transform3D(
			Vector3(s[0], s[4], s[8]), Vector3(s[1], s[5], s[9]), Vector3(s[2], s[6], s[10]), Vector3(s[3], s[7], s[11]))
		var placed := global_transform.affine_inverse() * source.global_transform
		var grove: MultiMesh = source.multimesh if source is MultiMeshInstance3D else null
		for instance in grove.instance_count if grove else 1:
			var stand := placed * (grove.get_instance_transform(instance) * grown if grove else grown)
			if stand.basis.determinant():
				_stands[plant + instance * plants.size()] = stand


# A forest's groves are named after their trees.
func _source(plant: int) -> Node3D:
	if not is_instance_valid(_sources.get(plant)):
		var title: String = litter.data.plants[plant].node
		title = title.trim_suffix("_LOD0") if litter.data.is_forest else title
		var found := get_parent().find_children(title.validate_node_name(), "GeometryInstance3D", true, false)
		_sources[plant] = found[0] if found else null
		if found and found[0].has_signal(&"refreshed"):
			for change: Signal in [found[0].refreshed, found[0].visibility_changed, found[0].tree_exiting]:
				change.connect(func(): _is_stale = true)
	return _sources[plant]


func _height(tree: int) -> float:
	var plants: Array = litter.data.plants
	return maxf(plants[tree % plants.size()].height * _stands[tree].basis.y.length(), 2.0)


# Each knot is set a step ahead, and never changes, so that a leaf that has landed stays put.
func _remember(wind: Node, delta: float) -> void:
	var lap: float = wind.loop_seconds * ceilf(3600.0 / wind.loop_seconds) if wind.loop_seconds else 3600.0
	_time = wind.time if wind.use_time else _time + delta
	if _time > lap and not wind.use_time:
		_time -= lap
		_latest -= lap
	var velocity: Vector2 = Vector2.from_angle(wind.direction) * wind.speed
	var travel: Vector2 = velocity * _time if wind.use_time else Wind.shared_state().travel
	var is_cut := absf(wrapf(wind.year - _year, -0.5, 0.5)) > CUT
	_year = wind.year
	if wind.use_time or is_cut or _time > _latest + STEP:
		_latest = (floorf(_time / STEP) + 1.0) * STEP
		_knots.clear()
		for knot in KNOTS:
			var at := travel + velocity * (_latest - knot * STEP - _time)
			_knots.append(Vector4(at.x, at.y, wind.gust, _year))
	elif _time >= _latest:
		_latest += STEP
		var at := travel + velocity * (_latest - _time)
		var knot := Vector4(at.x, at.y, wind.gust, _year)
		# The wind wraps its travel and its year. The older knots follow it round.
		var laps := (knot - _knots[0]).snapped(Vector4(Wind.GUST_TILE, Wind.GUST_TILE, 1e9, 1.0))
		for index in range(KNOTS - 1, 0, -1):
			_knots[index] = _knots[index - 1] + laps
		_knots[0] = knot


# By tree: the share of its leaves that are drawn, and a factor that fades the furthest trees.
func _shares() -> Dictionary:
	var wanted := int(litter.data.nearest_trees)
	var camera := get_viewport().get_camera_3d()
	if Engine.is_editor_hint():
		camera = Engine.get_singleton(&"EditorInterface").get_editor_viewport_3d().get_camera_3d()
	var eye := to_local(camera.global_position) if camera else Vector3.ZERO
	var measured := func(tree: int) -> Vector2:
		return Vector2(eye.distance_to(_stands[tree].origin), tree)
	if eye.distance_to(_sorted_from) > 3.0:
		_sorted_from = eye
		_nearby = _trees_round(eye, 2 * wanted + 8).map(measured)
		_nearby.sort()
		_nearby = _nearby.slice(0, 2 * wanted + 8)
	_nearby = _nearby.map(func(each): return measured.call(int(each.y)))
	_nearby.sort()

	var shares := {}
	if _nearby.is_empty():
		return shares
	var full := minf(_nearby[mini(wanted / 10, _nearby.size() - 1)].x, 25.0)
	var last: float = _nearby[wanted].x if _nearby.size() > wanted else INF
	for each: Vector2 in _nearby.slice(0, wanted):
		var furthest := minf(last, FURTHEST * _height(int(each.y)))
		if each.x < furthest:
			var share := minf(pow(full / maxf(each.x, 1e-3), 2.0) + 0.02, 1.0) if litter.data.is_forest else 1.0
			shares[int(each.y)] = Vector2(share, minf(4.0 * (1.0 - each.x / furthest), 1.0))
	return shares


# They include that many of the nearest, if there are so many near enough to draw.
func _trees_round(eye: Vector3, count: int) -> Array:
	if _stands.size() <= count:
		return _stands.keys()
	for tree: int in _stands.keys() if _squares.is_empty() else []:
		var foot: Vector3 = _stands[tree].origin
		_squares.get_or_add(Vector2i((Vector2(foot.x, foot.z) / SQUARE).floor()), []).append(tree)
		_reach = maxf(_reach, FURTHEST * _height(tree))
	var middle := Vector2i((Vector2(eye.x, eye.z) / SQUARE).floor())
	var found := []
	var last := ceili(_reach / SQUARE) + 1
	var ring := 0
	while ring <= last:
		for x in range(-ring, ring + 1):
			for y in range(-ring, ring + 1) if absi(x) == ring else [-ring, ring]:
				found.append_array(_squares.get(middle + Vector2i(x, y), []))
		ring += 1
		if found.size() >= count:
			last = mini(last, ceili(ring * sqrt(2.0)))
	return found


func _plant(tree: int) -> Node3D:
	var node := Node3D.new()
	var plant: int = tree % litter.data.plants.size()
	for kind: Dictionary in _kinds()[plant]:
		for is_carpet: bool in [false, true]:
			var drawer := MultiMeshInstance3D.new()
			drawer.material_override = kind.material.duplicate()
			drawer.material_override.set_shader_parameter(&"is_carpet", is_carpet)
			drawer.multimesh = MultiMesh.new()
			drawer.multimesh.transform_format = MultiMesh.TRANSFORM_3D
			drawer.multimesh.mesh = kind.mesh
			drawer.cast_shadow = GeometryInstance3D.SHADOW_CASTING_SETTING_OFF
			drawer.custom_aabb = AABB().grow(FURTHEST * _height(tree) / _stands[tree].basis.y.length())
			drawer.set_meta(&"uniforms", kind.uniforms)
			node.add_child(drawer)
	add_child(node)
	return node


# For each plant, its leaves and its petals. Every copy of the scene shares them.
func _kinds() -> Array:
	if litter.get_meta(&"made_from", 0) != hash(litter.data.plants):
		litter.set_meta(&"made_from", hash(litter.data.plants))
		litter.set_meta(&"kinds", litter.data.plants.map(func(plant): return plant.kinds.map(_built)))
	return litter.get_meta(&"kinds")


func _built(kind: Dictionary) -> Dictionary:
	var image := Image.new()
	image.load_png_from_buffer(Marshalls.base64_to_raw(kind.picture))
	image.generate_mipmaps()
	var material := ShaderMaterial.new()
	material.shader = SHADER
	material.set_shader_parameter(&"picture", ImageTexture.create_from_image(image))
	for uniform: String in kind.uniforms:
		material.set_shader_parameter(uniform, _value(kind.uniforms[uniform]))
	var form := SurfaceTool.new()
	form.begin(Mesh.PRIMITIVE_TRIANGLES)
	# Godot's faces run clockwise.
	for corner in range(kind.corners.size() - 1, -1, -1):
		var numbers: Array = kind.corners[corner]
		form.set_uv(Vector2(numbers[3], 1.0 - numbers[4]))
		form.set_normal(Vector3.BACK)
		form.add_vertex(Vector3(numbers[0], numbers[1], numbers[2]))
	form.index()
	return {"uniforms": kind.uniforms, "material": material, "mesh": form.commit()}


func _value(numbers: Variant) -> Variant:
	if numbers is not Array:
		return numbers
	if numbers[0] is Array:
		return PackedVector3Array(numbers.map(_value))
	if numbers.size() == 3:
		return Vector3(numbers[0], numbers[1], numbers[2])
	return Vector4(numbers[0], numbers[1], numbers[2], numbers[3])


func _update(drawer: MultiMeshInstance3D, wind: Node, tree: int, share: Vector2) -> void:
	var material: ShaderMaterial = drawer.material_override
	var given: Dictionary = drawer.get_meta(&"uniforms")
	var count := 0.0
	if not material.get_shader_parameter(&"is_carpet"):
		var rate: float = given.falling_counts[0] * amount
		var period: float = wind.loop_seconds if wind.loop_seconds else 720.0
		if rate > 0.0 and _is_due(given, 0.0, true):
			count = minf(maxf(roundf(rate * period), 1.0) / period, 2.0 * (rate + 1.0)) * LIFE + 2.0
	elif _is_due(given, given.falling_decay[0], false):
		count = given.falling_counts[1] * carpet * minf(1.2 * share.x * share.y, 1.0)
	_show(drawer, int(count))
	if drawer.visible:
		material.set_shader_parameter(&"falling_knots", _knots)
		material.set_shader_parameter(&"falling_clock", Vector4(_time, _latest, STEP, wind.loop_seconds))
		material.set_shader_parameter(&"falling_time_of_year", Vector2(fposmod(_year, 1.0), clampf(wind.snow, 0.0, 1.0)))
		material.set_shader_parameter(&"falling_tree", Vector3(tree, share.x, share.y))
		material.set_shader_parameter(&"falling_factors", Vector3(amount, carpet, size))


# Whether it is the time of year, with a margin for a tree that is early or late.
func _is_due(given: Dictionary, lies: float, is_in_air: bool) -> bool:
	if is_in_air and (given.falling_decay[2] > 0.0 or absf(wrapf(_knots[KNOTS - 1].w - _year, -0.5, 0.5)) > 1e-4):
		return true
	var year: float = _year if given.falling_kind[3] < 0.0 else given.falling_kind[3]
	return fposmod(year - given.falling_dates[0] + 0.03, 1.0) < given.falling_dates[2] + lies + 0.06


# Every instance stands at the tree's foot, and the shader takes it from there.
func _show(drawer: MultiMeshInstance3D, count: int) -> void:
	drawer.visible = count > 0
	if count > drawer.multimesh.instance_count:
		var buffer := PackedFloat32Array([1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0])
		while buffer.size() < 12 * count:
			buffer = buffer + buffer
		drawer.multimesh.instance_count = buffer.size() / 12
		drawer.multimesh.buffer = buffer
	drawer.multimesh.visible_instance_count = count
