# Acron Wind: the wind, the year and the snow of a whole game. Add one to a level, or as an autoload.
# SPDX-License-Identifier: MIT

@tool
extends Node

const GUST_TILE := 4096.0
## WIND_CLOCK_SECONDS of the shader: after this long, a sway without a loop repeats.
const CLOCK_SECONDS := 720.0
const STILL := {"speed": 0.0, "gust": 0.0, "direction": 0.0, "flutter": 0.0, "loop_seconds": 0.0, "year": 0.5, "snow": 0.0}

@export_range(0.0, 40.0, 0.1, "suffix:m/s") var speed := 6.0
@export_range(0.0, 1.0) var gust := 0.6
## Where the wind blows to: anticlockwise from +X, seen from above.
@export_range(-180.0, 180.0, 1.0, "radians_as_degrees") var direction := 0.0
@export_range(0.0, 10.0) var flutter := 1.0
## The sway repeats seamlessly after this long. 0 is off.
@export_range(0.0, 600.0, 0.01, "suffix:s") var loop_seconds := 0.0
## Materials of your own that include air.gdshaderinc, such as one with grass.gdshader.
@export var other_materials: Array[ShaderMaterial] = []
## Blow only while there is no other wind. Each exported tree brings such a one.
@export var is_fallback := false:
	set(value):
		is_fallback = value
		_elect()
## What the last export gave each setting of such a one. One that differs has been edited, and is left alone.
@export_storage var given := {}

@export_group("Season")
## 0 is midwinter, 0.3 blossom, 0.5 summer and 0.8 autumn. It goes round, so 1.3 is the next spring.
@export_range(0.0, 1.0, 0.001, "or_greater") var year := 0.5
## How much has settled on all that faces up.
@export_range(0.0, 1.0) var snow := 0.0

@export_group("Cutscenes")
## Show the moment [member time] of a steady wind, as Blender does, and ignore the engine's clock.
@export var use_time := false
@export_custom(PROPERTY_HINT_NONE, "suffix:s") var time := 0.0

var _shared := shared_state()


## Makes a material follow whichever wind is blowing, for as long as the material lives. While none
## is, it has the weather that is given here: a dictionary such as STILL.
static func blow_on(material: ShaderMaterial, weather := {}) -> void:
	var state := shared_state()
	var id := material.get_instance_id()
	if weather or id not in state.materials:
		state.materials[id] = weather
	_set_uniforms(material, state.get("uniforms", {}) if state.blowing else _unattended(state.materials[id]))


## Sets uniforms of all those materials.
static func send(uniforms: Dictionary) -> void:
	for material in _materials():
		_set_uniforms(material, uniforms)


## Kept on the engine, so that copies of this script in other export folders share one wind.
static func shared_state() -> Dictionary:
	if not Engine.has_meta(&"acron_wind"):
		var state := {"materials": {}, "winds": {}, "blowing": 0, "travel": Vector2.ZERO}
		Engine.set_meta(&"acron_wind", state)
	return Engine.get_meta(&"acron_wind")


static func _materials() -> Array[ShaderMaterial]:
	var living: Array[ShaderMaterial] = []
	var materials: Dictionary = shared_state().materials
	for id: int in materials.keys():
		if is_instance_id_valid(id):
			living.append(instance_from_id(id))
		else:
			materials.erase(id)
	return living


# On the server, so that the editor does not save them.
static func _set_uniforms(material: ShaderMaterial, uniforms: Dictionary) -> void:
	var rid := material.get_rid()
	for uniform: StringName in uniforms:
		RenderingServer.material_set_param(rid, uniform, uniforms[uniform])


# With no node to add up the air's travel, the gusts pass as they do in a loop.
# A script from 0.1, in another folder, lists a material with no weather.
static func _unattended(listed: Variant) -> Dictionary:
	var weather: Dictionary = listed if listed is Dictionary and listed else STILL
	var loop: float = weather.loop_seconds if weather.loop_seconds else CLOCK_SECONDS
	return _uniforms(weather, _running_clock(loop), Vector2.ZERO)


# TIME starts again every hour. The sway runs a little fast or slow, so that it ends a loop just then.
static func _running_clock(loop: float) -> Vector3:
	var hour: float = ProjectSettings.get_setting_with_override(&"rendering/limits/time/time_rollover_secs")
	var period := loop if loop else CLOCK_SECONDS
	if period > hour:
		return Vector3(1.0, 0.0, hour)
	return Vector3(roundf(hour / period) * period / hour, 0.0, loop)


static func _uniforms(weather: Dictionary, clock: Vector3, travel: Vector2) -> Dictionary:
	return {
		&"wind_weather": Vector4(weather.speed, weather.gust, weather.direction, weather.flutter),
		&"wind_clock": clock,
		&"wind_travel": travel,
		&"wind_year": Vector2(fposmod(weather.year, 1.0), clampf(weather.snow, 0.0, 1.0)),
	}


func _enter_tree() -> void:
	_shared.winds[get_instance_id()] = true
	_elect()


func _ready() -> void:
	set_process(_shared.blowing == get_instance_id())


func _exit_tree() -> void:
	_shared.winds.erase(get_instance_id())
	if _shared.blowing == get_instance_id():
		_elect()


func _process(delta: float) -> void:
	var velocity := Vector2.from_angle(direction) * speed
	var travel: Vector2 = velocity * time if use_time else _shared.travel + velocity * delta
	_shared.travel = travel.posmod(GUST_TILE)
	for material in other_materials:
		if material != null:
			blow_on(material)
	var clock := Vector3(0.0, time, loop_seconds) if use_time else _running_clock(loop_seconds)
	_shared.uniforms = _uniforms(present_weather(), clock, _shared.travel)
	send(_shared.uniforms)


## Takes an export's weather, since a scene that has been edited outlasts the export that wrote it.
func take(weather: Dictionary) -> void:
	for setting: String in given:
		if is_equal_approx(get(setting), given[setting]):
			set(setting, weather[setting])
	given = weather.duplicate() if given else given


## As blow_on takes it.
func present_weather() -> Dictionary:
	var weather := {}
	for setting: String in STILL:
		weather[setting] = get(setting)
	return weather


# Only one wind runs: the newest of the game's own, or else a tree's.
func _elect() -> void:
	if not is_inside_tree():
		return
	var previous: Node = instance_from_id(_shared.blowing) if _shared.blowing else null
	var chosen: Node = null
	if _shared.winds.has(_shared.blowing) and previous != self:
		chosen = previous if is_fallback else self
	else:
		for id: int in _shared.winds:
			var wind: Node = instance_from_id(id)
			if chosen == null or not wind.is_fallback:
				chosen = wind
	_shared.blowing = chosen.get_instance_id() if chosen else 0
	if previous:
		previous.set_process(false)
	if chosen:
		chosen.set_process(true)
	else:
		for material in _materials():
			blow_on(material)
