# Acron Wind: an exported forest. It adds a grove for each prototype, under the prototype's name.
# SPDX-License-Identifier: MIT

@tool
extends Node3D

const Following := preload("following.gd")
const Grove := preload("grove.gd")
## A MultiMesh's transform is twelve floats.
const PLANT_BYTES := 48

## The forest's NAME_prototypes.tscn.
@export var prototypes: PackedScene
## Its NAME.forest.tres, which says where each plant stands.
@export var planting: Resource
## In plant heights: where a plant fades away. At 400 it is about two pixels tall. 0 is never.
@export_range(0.0, 2000.0, 1.0, "or_greater") var draw_distance := 400.0:
	set(value):
		draw_distance = value
		refresh()
@export_flags_3d_render var render_layers := 1:
	set(value):
		render_layers = value
		refresh()
## The trunks' layers. With none, the forest has no colliders.
@export_flags_3d_physics var collision_layer := 1:
	set(value):
		collision_layer = value
		refresh()
@export_tool_button("Refresh", "Reload") var _refresh_button := refresh

var _groves: Array[Node] = []


func _ready() -> void:
	Following.follow(self, [&"prototypes", &"planting"])
	refresh()


## Plants it afresh, as exported.
func refresh() -> void:
	if not is_node_ready() or prototypes == null or planting == null:
		return
	for grove in _groves:
		grove.free()
	_groves.clear()
	var transforms: Dictionary = planting.get_meta(&"transforms")
	for tree_name: String in transforms:
		var grove := Grove.new()
		grove.name = tree_name
		grove.tree = prototypes
		grove.tree_name = tree_name
		grove.multimesh = _multimesh(transforms[tree_name])
		grove.draw_distance = draw_distance
		grove.layers = render_layers
		grove.collision_layer = collision_layer
		_groves.append(grove)
		add_child(grove)


func _multimesh(transforms: PackedByteArray) -> MultiMesh:
	var multimesh := MultiMesh.new()
	multimesh.transform_format = MultiMesh.TRANSFORM_3D
	@warning_ignore("integer_division")
	multimesh.instance_count = transforms.size() / PLANT_BYTES
	multimesh.buffer = transforms.to_float32_array()
	return multimesh
