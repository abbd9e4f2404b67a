# Acron Wind: draws an exported tree at each of a MultiMesh's transforms, each in its own sway.
# With custom data on, its first channel, 0 to 1, is each tree's random number.
# SPDX-License-Identifier: MIT
#
# Each level is drawn in cells, which exist only while a camera is near enough to need them. A cell
# has all its trees, and the shader shows those that are at the level's distance.

@tool
extends MultiMeshInstance3D

## After its trees have been planted afresh.
signal refreshed

const Cell := preload("cell.gd")
const Fade := preload("fade.gd")
const Following := preload("following.gd")
## The largest cells hold about this many trees, and have a static body each.
const TREES_A_BLOCK := 1024
## A grove of up to this many keeps all its cells, with or without a camera.
const FEW := 256
## For a shader that cannot choose: every level has the same cells, at most this many a block's side.
const WHOLE_CELLS := 8
## Metres: the least side of a cell of plants that have no levels.
const PLAIN_CELL := 32.0

## An exported NAME.tscn.
@export var tree: PackedScene:
	set(value):
		tree = value
		refresh()
## Which of the scene's trees, if it has several.
@export var tree_name := "":
	set(value):
		tree_name = value
		refresh()
## In tree heights: where a tree fades away. 0 is never.
@export_range(0.0, 2000.0, 1.0, "or_greater") var draw_distance := 0.0:
	set(value):
		draw_distance = value
		refresh()
## The trunks' layers. With none, the grove has no colliders.
@export_flags_3d_physics var collision_layer := 0:
	set(value):
		collision_layer = value
		refresh()
@export_tool_button("Refresh", "Reload") var _refresh_button := refresh


## Lengths are in the grove's space, for a tree with a scale of 1.
class Level:
	var mesh: Mesh
	var begin: float
	## 0 is no end.
	var end: float
	var side: float
	var margin: float
	var casts_shadow: bool
	## The node of each cell that is drawn.
	var drawn := {}


var _added: Array[Node] = []
var _blocks := []
var _levels: Array[Level] = []
var _exported: Transform3D
var _fades: bool
var _eyes: Array[Vector3] = []
## How far a camera may move before the cells are chosen again.
var _leeway: float


func _ready() -> void:
	process_priority = 1000  # After whatever moves the camera.
	Following.follow(self, [&"tree"])
	refresh()


func _process(_delta: float) -> void:
	var eyes := _cameras()
	var has_moved := func(at: int): return eyes[at].distance_to(_eyes[at]) > _leeway
	if eyes.size() != _eyes.size() or range(eyes.size()).any(has_moved):
		_eyes = eyes
		_choose_cells()


func _set(property: StringName, _value: Variant) -> bool:
	if property == &"multimesh" and is_node_ready():
		refresh.call_deferred()
	return false


## The MultiMesh only says where the trees stand. Call this after changing its transforms.
func refresh() -> void:
	if not (is_node_ready() and is_inside_tree()):
		request_ready()
		return
	for node: Node in _levels.reduce(func(all, level): return all + level.drawn.values(), []) + _added:
		node.free()
	_added.clear()
	_levels.clear()
	if tree and multimesh:
		_plant(tree.instantiate())
	set_process(not _levels.is_empty() and multimesh.instance_count > FEW)
	refreshed.emit()


func _plant(source: Node) -> void:
	multimesh.mesh = null
	var models: Array[MeshInstance3D] = source.levels_of(tree_name)
	if models.is_empty():
		push_error("%s has no tree named '%s'." % [tree.resource_path, tree_name])
	elif multimesh.instance_count:
		_exported = Transform3D(models[0].basis)
		_blocks = Cell.cut(multimesh, TREES_A_BLOCK)
		_set_up_levels(source, models)
		_eyes = _cameras()
		_choose_cells()
		if collision_layer and not Engine.is_editor_hint():
			_add_trunks(models[0].get_parent().get_node_or_null(models[0].name.trim_suffix("_LOD0") + "_Trunk"))
	_add(source.get_node("Wind").duplicate())
	source.free()


# The scene sets its models up as it would for a single tree, and the cells take after them.
func _set_up_levels(source: Node, models: Array[MeshInstance3D]) -> void:
	var height := (_exported * models[0].mesh.get_aabb()).size.y
	for model in models:
		var level := Level.new()
		source.set_up_drawing(model, model.mesh)
		source.set_level_range(model, _levels.size(), models.size(), AABB(), height)
		level.mesh = source.swaying_mesh(model)
		level.begin = model.visibility_range_begin
		level.end = model.visibility_range_end
		level.margin = model.extra_cull_margin * _exported.basis.y.length()
		level.casts_shadow = model.cast_shadow != SHADOW_CASTING_SETTING_OFF
		_levels.append(level)
	if draw_distance:
		_levels[-1].end = maxf(draw_distance * height, 2.0 * _levels[-1].begin)

	var finest: float = _levels[0].end if models.size() > 1 else PLAIN_CELL
	var widest: float = _blocks.map(func(block): return block.box.get_longest_axis_size()).max()
	_leeway = finest / 16.0
	_fades = _levels.all(func(level): return Fade.is_in(level.mesh, level.mesh.surface_get_material))
	for level in _levels:
		if _fades and models.size() > 1:
			level.side = level.end / 2.0 if level.end else INF
		else:
			level.side = maxf(finest, widest / WHOLE_CELLS)


# Those of every viewport that shows this world, the editor's too, in the grove's space.
func _cameras() -> Array[Vector3]:
	var eyes: Array[Vector3] = []
	for viewport: Viewport in get_tree().get_nodes_in_group(&"_viewports"):
		var camera := viewport.get_camera_3d()
		if camera and camera.get_world_3d() == get_world_3d():
			eyes.append(to_local(camera.get_camera_transform().origin))
	return eyes


func _choose_cells() -> void:
	for level in _levels:
		var before := level.drawn
		var is_needed := _is_needed.bind(level)
		level.drawn = {}
		for block: Cell in _blocks.filter(is_needed):
			var is_small := block.box.get_longest_axis_size() <= level.side
			for cell: Cell in [block] if is_small else block.parts(level.side).filter(is_needed):
				level.drawn[cell] = before[cell] if cell in before else _draw_cell(cell, level)
				before.erase(cell)
		for node: Node in before.values():
			node.free()


func _is_needed(cell: Cell, level: Level) -> bool:
	var reach := level.end * cell.largest * (1.0 + Fade.SHARE) + _leeway
	return not level.end or multimesh.instance_count <= FEW or cell.is_within(reach, _eyes)


func _draw_cell(cell: Cell, level: Level) -> Node:
	var node := MultiMeshInstance3D.new()
	var metres := global_basis.y.length()
	node.multimesh = _instances(cell, level, metres * float(_fades))
	node.layers = layers
	node.cast_shadow = cast_shadow if level.casts_shadow else SHADOW_CASTING_SETTING_OFF
	node.extra_cull_margin = level.margin * cell.largest
	# Godot measures to the centre of the bounds, so that must be the same at every level.
	var bounds := (_exported * _levels[0].mesh.get_aabb()).expand(Vector3.ZERO)
	node.custom_aabb = cell.box.grow(bounds.position.abs().max(bounds.end).length() * cell.largest)
	node.multimesh.custom_aabb = node.custom_aabb
	var begin := level.begin * cell.largest
	var end := level.end * cell.largest
	if _fades:
		var radius := cell.box.size.length() / 2.0
		begin = maxf(level.begin * cell.smallest * (1.0 - Fade.SHARE) - radius, 0.0)
		end = end * (1.0 + Fade.SHARE) + radius if end else 0.0
	node.visibility_range_begin = begin * metres
	node.visibility_range_end = end * metres
	add_child(node)
	return node


# The custom data is what fade.gdshaderinc reads.
func _instances(cell: Cell, level: Level, metres: float) -> MultiMesh:
	var made := MultiMesh.new()
	made.transform_format = MultiMesh.TRANSFORM_3D
	made.use_colors = true  # Without them, Compatibility draws custom data black.
	made.use_custom_data = true
	made.instance_count = cell.plants.size()
	made.mesh = level.mesh
	var buffer := cell.buffer
	var has_colours := multimesh.use_colors
	var has_seeds := multimesh.use_custom_data
	for index in made.instance_count:
		var at := cell.plants[index]
		var placed := cell.placed(at)
		var size := placed.basis.y.length() * metres
		var random := buffer[at + cell.stride - 4] if has_seeds else 0.0
		var colour := Color(buffer[at + 12], buffer[at + 13], buffer[at + 14], buffer[at + 15]) if has_colours else Color.WHITE
		made.set_instance_transform(index, placed * _exported)
		made.set_instance_color(index, colour)
		made.set_instance_custom_data(index, Color(random, level.begin * size, level.end * size, -1.0))
	return made


# All the trees share the shapes, and a body that never moves costs nothing at each step.
func _add_trunks(trunk: StaticBody3D) -> void:
	for block: Cell in _blocks if trunk else []:
		var body := StaticBody3D.new()
		body.collision_layer = collision_layer
		body.collision_mask = 0
		for part: CollisionShape3D in trunk.get_children():
			var local := Transform3D(trunk.basis) * part.transform
			for at in block.plants:
				var holder := body.create_shape_owner(self)
				body.shape_owner_set_transform(holder, block.placed(at) * local)
				body.shape_owner_add_shape(holder, part.shape)
		_add(body)


func _add(node: Node) -> void:
	_added.append(node)
	add_child(node)
