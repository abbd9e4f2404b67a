# Acron Wind: in the editor, brings the open scenes up to date with a new export.
# SPDX-License-Identifier: MIT
#
# Godot reloads meshes and tables in place, but not a changed .tscn, nor what a script has built.

@tool
extends RefCounted

# By a node's id, oldest first: its scene, and its properties that hold exported resources.
static var _followers := {}


## Calls the node's refresh() after a change to its scene, to the resource in one of these
## properties, or to a file that those use.
static func follow(node: Node, properties: Array[StringName]) -> void:
	if not Engine.is_editor_hint():
		return
	# Godot would let go of the scene, and then nothing could tell what had changed in it.
	var scene := ResourceLoader.get_cached_ref(node.scene_file_path) if node.owner else null
	_followers[node.get_instance_id()] = {"properties": properties, "scene": scene}
	var disk: Node = Engine.get_singleton(&"EditorInterface").get_resource_filesystem()
	for change: Signal in [disk.resources_reimported, disk.resources_reload]:
		if not change.is_connected(_catch_up):
			change.connect(_catch_up, CONNECT_DEFERRED)


static func _catch_up(changed: PackedStringArray) -> void:
	var users := _users()
	var stale := {}
	var paths := {}
	for file: String in users:
		for path: String in _with_dependencies(file).filter(func(each): return each in changed):
			stale.merge(users[file])
			paths[path] = true
	for path: String in paths:
		# Any other .tscn may have instances that could not be brought along.
		if path in users or not path.ends_with(".tscn"):
			_reload(path, users.get(path, {}).keys())
	# A forest comes before its groves, and frees them.
	for id: int in _followers.keys():
		if id in stale and is_instance_id_valid(id):
			instance_from_id(id).refresh()


# By a file's path: the set of the ids of the nodes that are made from it.
static func _users() -> Dictionary:
	var users := {}
	for id: int in _followers.keys():
		var node := instance_from_id(id) as Node
		if node == null:
			_followers.erase(id)
			continue
		users.get_or_add(node.scene_file_path, {})[id] = true
		for property: StringName in _followers[id].properties:
			if node.get(property):
				users.get_or_add(node.get(property).resource_path, {})[id] = true
	return users


static func _with_dependencies(file: String) -> Array:
	var found := [file]
	if file.ends_with(".tscn") and FileAccess.file_exists(file):
		for entry in ResourceLoader.get_dependencies(file):
			found += _with_dependencies(entry.rsplit("::")[-1].simplify_path())
	return found


static func _reload(path: String, users: Array) -> void:
	var scene := ResourceLoader.get_cached_ref(path) as PackedScene
	if scene:
		var before := _outline(scene)
		ResourceLoader.load(path, "", ResourceLoader.CACHE_MODE_REPLACE)
		# Until it has been instantiated again, a level would save all its values as overrides.
		scene.instantiate(PackedScene.GEN_EDIT_STATE_INSTANCE).free()
		var after := _outline(scene)
		for id: int in users.filter(is_instance_id_valid):
			var node: Node = instance_from_id(id)
			# One with no owner is open in a tab of its own, which Godot offers to reload.
			if node.scene_file_path == path and node.owner:
				_update_instance(node, scene, before, after)


# Its root's values, and the names of the root's children.
static func _outline(scene: PackedScene) -> Dictionary:
	var state := scene.get_state()
	var outline := {"values": {}, "children": []}
	for index in state.get_node_property_count(0):
		outline.values[state.get_node_property_name(0, index)] = state.get_node_property_value(0, index)
	for index in range(1, state.get_node_count()):
		if state.get_node_path(index, true) == ^".":
			outline.children.append(String(state.get_node_name(index)))
	return outline


# A value that differs from the old scene's is the artist's, and stays.
static func _update_instance(root: Node, scene: PackedScene, before: Dictionary, after: Dictionary) -> void:
	for property: StringName in after.values:
		var old: Variant = before.values.get(property)
		if old != after.values[property] and old == root.get(property):
			root.set(property, after.values[property])
	for title: String in before.children:
		if title not in after.children and root.has_node(title):
			root.get_node(title).free()
	for title: String in after.children:
		if title not in before.children and not root.has_node(title):
			var fresh := scene.instantiate()
			var child := fresh.get_node(title)
			child.owner = null
			child.reparent(root, false)
			child.owner = root
			fresh.free()
