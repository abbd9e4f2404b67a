# Looks down on a scene's falling leaves, without its trees, and saves a picture of each shot.
extends SceneTree

var folder := OS.get_cmdline_user_args()[0]


func _initialize() -> void:
	var viewport := SubViewport.new()
	var camera := Camera3D.new()
	viewport.size = Vector2i(256, 256)
	viewport.transparent_bg = true
	viewport.render_target_update_mode = SubViewport.UPDATE_ALWAYS
	var sun := DirectionalLight3D.new()
	sun.rotation.x = -PI / 2
	camera.rotation.x = -PI / 2
	camera.set_orthogonal(40, 0.1, 100)
	for node in [camera, sun]:
		viewport.add_child(node)
	root.add_child(viewport)
	await process_frame
	var shots: Dictionary = JSON.parse_string(FileAccess.get_file_as_string(folder + "/shots.json"))
	for title: String in shots:
		var shot: Dictionary = shots[title]
		var scene: Node = load(shot.scene).instantiate()
		viewport.add_child(scene)
		scene.set(&"render_layers", 0)
		for node in scene.find_children("*", "MeshInstance3D"):
			node.layers = 0
		scene.get_node("Falling").carpet = shot.carpet
		camera.position = Vector3(shot.x, 25, 0)
		await process_frame
		for tree in scene.find_children("Maple*", "GeometryInstance3D", true, false):
			_change(tree, shot)
		var wind: Node = instance_from_id(Engine.get_meta(&"acron_wind").blowing)
		for change: Dictionary in shot.winds:
			for key: String in change:
				wind.set(key, change[key])
			for frame in int(change.get("frames", 2)):
				await RenderingServer.frame_post_draw
		viewport.get_texture().get_image().save_png("%s/%s.png" % [folder, title])
		scene.free()
	# Godot can deadlock if it quits while it is still compiling pipelines.
	OS.kill(OS.get_process_id())


func _change(tree: GeometryInstance3D, shot: Dictionary) -> void:
	var step := Vector3(0, 0, -shot.get("north", 0))
	tree.visible = not shot.get("is_hidden")
	if tree is MeshInstance3D:
		tree.position += step
	elif step:
		for index in tree.multimesh.instance_count:
			tree.multimesh.set_instance_transform(index, tree.multimesh.get_instance_transform(index).translated(step))
		tree.refresh()
