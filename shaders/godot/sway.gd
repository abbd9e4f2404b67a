# Acron Wind: sways every exported tree below this node.
# SPDX-License-Identifier: MIT

extends Node3D

const SHADER := preload("tree.gdshader")
const CLOCK_SECONDS := 720.0
const GUST_TILE := 4096.0

@export_range(0.0, 40.0, 0.1, "suffix:m/s") var speed := 6.0
@export_range(0.0, 1.0) var gust := 0.6
## Where the wind blows to: anticlockwise from +X, seen from above.
@export_range(-180.0, 180.0, 1.0, "radians_as_degrees") var direction := 0.0
@export_range(0.0, 10.0) var flutter := 1.0
## The sway repeats seamlessly after this long. 0 is off.
@export_range(0.0, 600.0, 0.01, "suffix:s") var loop_seconds := 0.0
## How far past its rest pose a tree may reach and still be drawn.
@export_range(0.0, 10.0, 0.1, "suffix:m") var cull_margin := 2.0
## In tree heights: where the first level of detail gives way to the second.
@export_range(0.5, 20.0) var lod_distance := 2.5

var time := 0.0
## How far the air has moved, in metres along Blender's X and Y.
var travel := Vector2.ZERO

var _materials := {}


func _ready() -> void:
	for instance: MeshInstance3D in find_children("*", "MeshInstance3D", true, false):
		for surface in instance.mesh.get_surface_count():
			if _has_wind_data(instance.mesh, surface):
				var material := _swaying(instance.get_active_material(surface))
				instance.set_surface_override_material(surface, material)
				instance.extra_cull_margin = cull_margin
		_set_level_range(instance)
	advance(0.0)


func _process(delta: float) -> void:
	advance(delta)


## Moves the wind on by so many seconds.
func advance(seconds: float) -> void:
	time += seconds
	travel = (travel + Vector2.from_angle(direction) * speed * seconds).posmod(GUST_TILE)
	var period := loop_seconds if loop_seconds > 0.0 else CLOCK_SECONDS
	for material: ShaderMaterial in _materials.values():
		material.set_shader_parameter("wind_time", fposmod(time, period))
		material.set_shader_parameter("wind_speed", speed)
		material.set_shader_parameter("wind_gust", gust)
		material.set_shader_parameter("wind_direction", direction)
		material.set_shader_parameter("wind_travel", travel)
		material.set_shader_parameter("wind_flutter_scale", flutter)
		material.set_shader_parameter("wind_loop_seconds", loop_seconds)


# Of meshes named NAME_LOD0, NAME_LOD1 and on, each shows twice as far as the one before.
func _set_level_range(instance: MeshInstance3D) -> void:
	var parts := instance.name.rsplit("_LOD", true, 1)
	if parts.size() < 2 or not parts[1].is_valid_int():
		return
	var level := parts[1].to_int()
	var first: MeshInstance3D = instance.get_parent().get_node_or_null(parts[0] + "_LOD0")
	if first == null:
		return
	# Distance is measured to the centre of the bounds, so all levels share the first's.
	instance.custom_aabb = first.mesh.get_aabb()
	var reach := lod_distance * (first.global_transform * first.mesh.get_aabb()).size.y
	instance.visibility_range_begin = reach * 2.0 ** (level - 1) if level > 0 else 0.0
	if instance.get_parent().has_node("%s_LOD%d" % [parts[0], level + 1]):
		instance.visibility_range_end = reach * 2.0 ** level
	elif instance.get_active_material(0) is ShaderMaterial:
		instance.get_active_material(0).set_shader_parameter("is_billboard", true)
		# The billboard's crossed planes would throw black wedges on each other.
		instance.cast_shadow = GeometryInstance3D.SHADOW_CASTING_SETTING_OFF


func _has_wind_data(mesh: Mesh, surface: int) -> bool:
	return mesh is ArrayMesh and (mesh.surface_get_format(surface) & Mesh.ARRAY_FORMAT_CUSTOM2) != 0


func _swaying(imported: Material) -> ShaderMaterial:
	if imported not in _materials:
		var material := ShaderMaterial.new()
		material.shader = SHADER
		if imported is BaseMaterial3D:
			for map in ["albedo_texture", "normal_texture", "roughness_texture"]:
				material.set_shader_parameter(map, imported.get(map))
			if imported.albedo_texture == null:
				material.set_shader_parameter("albedo_colour", imported.albedo_color)
		_materials[imported] = material
	return _materials[imported]
