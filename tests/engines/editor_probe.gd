# An editor plugin. With level.tscn open, it copies each of the job's exports into the project as
# Blender would write it, lets the editor notice, and notes what the open scene then holds.
@tool
extends EditorPlugin

var _disk := EditorInterface.get_resource_filesystem()


func _ready() -> void:
	var job: Dictionary = JSON.parse_string(FileAccess.get_file_as_string("res://job.json"))
	await _disk.sources_changed
	await _settled()
	EditorInterface.open_scene_from_path("res://level.tscn")
	await _settled()
	var found := [_look()]
	for folder: String in job.exports:
		# Godot tells a changed file by its time, in whole seconds.
		await get_tree().create_timer(1.1).timeout
		_copy(folder, "res://")
		_disk.scan_sources()
		await _disk.sources_changed
		await _settled()
		found.append(_look())
	var saved := PackedScene.new()
	saved.pack(EditorInterface.get_edited_scene_root())
	ResourceSaver.save(saved, "res://saved.tscn")
	var file := FileAccess.open("res://found.json", FileAccess.WRITE)
	file.store_string(JSON.stringify(found))
	file.close()
	OS.kill(OS.get_process_id())


func _settled() -> void:
	for frame in 6:
		await get_tree().process_frame
		while _disk.is_scanning():
			await get_tree().process_frame


func _copy(from: String, to: String) -> void:
	for file in DirAccess.get_files_at(from):
		if not file.ends_with(".import"):
			DirAccess.copy_absolute(from.path_join(file), to.path_join(file))
	for folder in DirAccess.get_directories_at(from):
		if folder != "acron_wind":
			_copy(from.path_join(folder), to.path_join(folder))


func _look() -> Dictionary:
	var found := {}
	for node in EditorInterface.get_edited_scene_root().get_children():
		var seen := {"heights": [], "plants": 0, "winds": [], "falling": []}
		for part in node.find_children("*", "", true, false):
			if part is MeshInstance3D and part.visibility_range_begin == 0.0:
				seen.heights.append(part.mesh.get_aabb().end.y)
			elif part is MultiMeshInstance3D and part.multimesh.use_custom_data and part.visibility_range_begin == 0.0:
				seen.heights.append(part.multimesh.mesh.get_aabb().end.y)
				seen.plants += part.multimesh.instance_count
			elif &"is_fallback" in part:
				seen.winds.append([part.speed, part.year, part.snow])
			elif &"litter" in part:
				for drawer in part.find_children("*", "MultiMeshInstance3D", true, false):
					seen.falling.append(drawer.get_meta(&"uniforms").falling_counts[1])
		found[node.name] = seen
	return found
