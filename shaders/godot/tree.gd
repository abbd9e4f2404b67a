# Acron Wind: gives the exported trees below this node their levels of detail, and any materials
# that are to replace their own.
# SPDX-License-Identifier: MIT

@tool
extends Node3D

const Dressing := preload("dressing.gd")
const Fade := preload("fade.gd")
const Following := preload("following.gd")
const Wind := preload("wind.gd")
const WindMaterial := preload("material.gd")

## At first, those that the meshes carry. Any other takes the place of the one that has its resource name.
@export var materials: Array[ShaderMaterial] = []
## The model's NAME.wind.tres. Left empty, it is looked for beside the model.
@export var wind_table: Texture2D
## How far past its rest pose a tree may reach and still be drawn, at a scale of 1.
## No more than 1.2 times the tree's size is used: that holds it even when laid flat.
@export_range(0.0, 10.0, 0.1, "or_greater", "suffix:m") var cull_margin := 2.0
## In tree heights: where the first level of detail gives way to the second.
@export_range(0.5, 20.0) var lod_distance := 2.5:
	set(value):
		lod_distance = value
		if is_node_ready():
			_ready()
## In tree heights: from where each level after the first shows, as exported. Lod Distance scales them all.
@export_storage var switches := PackedFloat32Array()
## By a tree's name: how many times as far off its own levels switch, as those of grass do.
@export_storage var switch_scales := {}

# For a material that several models share: a weak reference to its copy for each other table.
static var _copies := {}

var _carried: Array[ShaderMaterial] = []


# Scatter tools read a scene's meshes and never add it to the tree.
func _notification(what: int) -> void:
	if what == NOTIFICATION_SCENE_INSTANTIATED:
		_take_export()


# Unless it has been changed, the list is not saved, and so follows a new export.
func _validate_property(property: Dictionary) -> void:
	if property.name == "materials" and materials == _carried and materials.all(func(each): return each.resource_path != ""):
		property.usage &= ~PROPERTY_USAGE_STORAGE


func _ready() -> void:
	Following.follow(self, [&"wind_table"])
	_dress()
	for instance in _meshes():
		set_up_drawing(instance, instance.mesh)
		var levels := levels_of(_tree_name(instance))
		if levels.size() > 1:
			var bounds := levels[0].mesh.get_aabb()
			var height := (instance.global_transform * bounds).size.y
			set_level_range(instance, levels.find(instance), levels.size(), bounds, height)
			Fade.between(levels)
	for player: AnimationPlayer in find_children("*", "AnimationPlayer", true, false):
		if player.has_animation(&"Sway") and not Engine.is_editor_hint():
			player.play(&"Sway")


## Sets the trees up afresh, after a new export.
func refresh() -> void:
	_take_export()
	if is_inside_tree():
		_ready()
	else:
		request_ready()


## Finest first. With no name given, they are the first tree's.
func levels_of(tree_name := "") -> Array[MeshInstance3D]:
	var wanted := tree_name if tree_name else _tree_name(_meshes()[0])
	var levels := _meshes().filter(func(instance): return _tree_name(instance) == wanted)
	levels.sort_custom(func(a, b): return a.name.naturalnocasecmp_to(b.name) < 0)
	return levels


## A copy of a level's mesh that has this scene's materials, for a MultiMesh or a GridMap.
func swaying_mesh(level: MeshInstance3D) -> Mesh:
	_dress()
	var mesh: Mesh = level.mesh.duplicate()
	for surface in mesh.get_surface_count():
		mesh.surface_set_material(surface, level.get_active_material(surface))
	return mesh


func set_up_drawing(instance: GeometryInstance3D, mesh: Mesh) -> void:
	# The mesh's own bounds allow for the strongest wind, whatever Cull Margin is.
	if mesh.custom_aabb.has_volume():
		instance.custom_aabb = mesh.get_aabb()
	instance.extra_cull_margin = Dressing.margin(mesh, cull_margin)
	var first := mesh.surface_get_material(0)
	var material := _material_named(first.resource_name) if first else null
	# An older file's crossed planes would throw black wedges on each other.
	if material and material.get_shader_parameter(&"is_billboard"):
		instance.cast_shadow = GeometryInstance3D.SHADOW_CASTING_SETTING_OFF


## Distance is measured to the centre of the bounds, so all the levels must have the same.
func set_level_range(instance: GeometryInstance3D, level: int, levels: int, bounds: AABB, height: float) -> void:
	for exported: String in switch_scales:
		if exported.validate_node_name() == _tree_name(instance):
			height *= switch_scales[exported]
	instance.custom_aabb = bounds
	instance.visibility_range_begin = height * _switch(level - 1) if level > 0 else 0.0
	instance.visibility_range_end = height * _switch(level) if level < levels - 1 else 0.0


# A scene from 0.1 lists no switches, and its levels each show twice as far as the last.
func _switch(index: int) -> float:
	return lod_distance * (switches[index] / switches[0] if index < switches.size() else 2.0 ** index)


# Levels are named NAME_LOD0, NAME_LOD1 and on.
func _tree_name(instance: Node) -> String:
	var parts := instance.name.rsplit("_LOD", true, 1)
	return parts[0] if parts.size() == 2 and parts[1].is_valid_int() else String(instance.name)


func _meshes() -> Array[MeshInstance3D]:
	return Dressing.instances_in(self)


func _take_export() -> void:
	_dress()
	_make_lower_levels_internal()
	if wind_table and &"weather" in wind_table and get_node_or_null("Wind") is Wind:
		$Wind.take(wind_table.weather)


# ProtonScatter merges all the meshes that get_children gives it, and would draw every level at once.
# Terrain3D asks find_children, which gives it internal nodes too.
func _make_lower_levels_internal() -> void:
	for level in _meshes():
		var model := level.owner
		if _tree_name(level) != level.name and not level.name.ends_with("_LOD0") and is_ancestor_of(model) and not is_editable_instance(model):
			var parent := level.get_parent()
			level.owner = null
			parent.remove_child(level)
			parent.add_child(level, false, INTERNAL_MODE_BACK)
			level.owner = model


# The import script has dressed the meshes already, unless the model has another or is from 0.1.
func _dress() -> void:
	var dressings := {}
	var carried: Array[ShaderMaterial] = []
	for level in _meshes().filter(_has_wind_data):
		var table := _table_of(level)
		dressings.get_or_add(table, Dressing.new(table)).dress(level.mesh)
		for surface: int in level.mesh.get_surface_count():
			var own := level.mesh.surface_get_material(surface) as ShaderMaterial
			if own:
				_wear(level, surface, own, table)
				if own not in carried:
					carried.append(own)
	if materials.is_empty() or materials == _carried:
		materials = carried.duplicate()
	_carried = carried


func _has_wind_data(level: MeshInstance3D) -> bool:
	var table := _table_of(level)
	if table == null and level.get_meta(&"extras", {}).get("acron_wind_layout", 1) == 2:
		push_warning("%s stands still: its wind table is missing. Export it again." % level.name)
		return false
	return Dressing.has_wind_data(level.mesh, table)


# A scene from 0.1 names no table, and once edited it outlasts a new export of its model.
func _table_of(level: MeshInstance3D) -> Texture2D:
	if wind_table or materials.is_empty() or level.owner == null:
		return wind_table
	return Dressing.table_beside(level.owner.scene_file_path)


func _wear(level: MeshInstance3D, surface: int, own: ShaderMaterial, table: Texture2D) -> void:
	var material := _material_named(own.resource_name)
	if material == null or not Dressing.can_read(material.shader, table):
		material = own
	material = _with_table(material, table)
	for parameter in Dressing.IMPORTED:
		if material.get_shader_parameter(parameter) == null:
			material.set_shader_parameter(parameter, own.get_shader_parameter(parameter))
	if material != own:
		level.set_surface_override_material(surface, material)
	WindMaterial.wake.call_deferred(material, own.resource_name)
	# A model from 0.1 has no table to keep its weather in.
	if table == null and get_node_or_null("Wind") is Wind:
		for each: ShaderMaterial in [own, material]:
			Wind.blow_on.call_deferred(each, $Wind.present_weather())


func _with_table(material: ShaderMaterial, table: Texture2D) -> ShaderMaterial:
	var held: Variant = material.get_shader_parameter(&"wind_table")
	if held != null and held != table:
		var key := [material.get_instance_id(), table.get_instance_id() if table else 0]
		var copy: ShaderMaterial = _copies[key].get_ref() if key in _copies else null
		material = copy if copy else material.duplicate()
		_copies[key] = weakref(material)
	material.set_shader_parameter(&"wind_table", table)
	return material


func _material_named(wanted: String) -> ShaderMaterial:
	for material in materials:
		if material and material.resource_name == wanted:
			return material
	return null
