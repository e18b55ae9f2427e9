class_name Arena
extends Node2D
## Draws a run between its steps, and follows the hero with the camera.

const _FLASH_S := 0.08

var is_moving := false
## Of the screen's right side. The hero is kept in the middle of the rest.
var covered_width := 0.0

var _run: Run
var _glow := GradientTexture2D.new()
## How far the picture is behind the last step.
var _lag_s := 0.0

@onready var _effects: Effects = $Effects
@onready var _camera: Camera2D = $Camera


func _ready() -> void:
	_glow.fill = GradientTexture2D.FILL_RADIAL
	_glow.fill_from = Vector2(0.5, 0.5)
	_glow.fill_to = Vector2(1.0, 0.5)
	_glow.gradient = Gradient.new()
	_glow.gradient.colors = [Color(Palette.LIGHT, 0.26), Color(Palette.LIGHT, 0.0)]
	_glow.gradient.add_point(0.4, Color(Palette.LIGHT, 0.08))


func _process(delta: float) -> void:
	_lag_s = (1.0 - Engine.get_physics_interpolation_fraction()) * Run.STEP_S if is_moving else 0.0
	var focus := _hero_position() + Vector2(covered_width / 2.0, 0.0) if _run else Vector2.ZERO
	_camera.position = _camera.position.lerp(focus, 1.0 - exp(-8.0 * delta))
	_camera.offset = Vector2.from_angle(randf() * TAU) * _effects.shake
	queue_redraw()


func _draw() -> void:
	var light := _hero_position() if _run else Vector2.ZERO
	draw_texture_rect(_glow, Rect2(light, Vector2.ZERO).grow(440.0), false)
	if not _run:
		_draw_title_scene()
		return
	_draw_dew()
	for index in _run.horde.size():
		if _run.horde.phases[index] == Horde.Phase.WIND_UP:
			_draw_warning(index)
	for index in _run.horde.size():
		_draw_enemy(index)
	_draw_hero()
	for index in _run.shots.positions.size():
		var velocity := _run.shots.velocities[index]
		var at := _run.shots.positions[index] - velocity * _lag_s
		draw_line(at, at - velocity * 0.08, Color(Palette.DANGER, 0.35), Shots.RADIUS)
		draw_circle(at, Shots.RADIUS, Palette.DANGER)
		draw_circle(at, Shots.RADIUS / 2.0, Color.WHITE)


func watch(run: Run) -> void:
	_run = run
	_effects.watch(run)


func _hero_position() -> Vector2:
	return _run.hero.position - _run.hero.velocity * _lag_s


func _draw_title_scene() -> void:
	var now_s := Time.get_ticks_msec() / 1000.0
	for index in 12:
		var ray := Vector2.from_angle(0.12 * now_s + index * TAU / 12.0)
		draw_set_transform(ray * Vector2(480, 305), ray.angle() + PI / 2.0, Vector2.ONE * 1.3)
		Figures.draw_enemy(
			self, index % 4, Palette.ELEMENTS[int(index % 3 == 0)], 8.0 * now_s + index
		)
	draw_set_transform(Vector2(0, 205), 0.0, Vector2.ONE * 1.8)
	Figures.draw_hero(self, Palette.TEXT, 0.0)


func _draw_dew() -> void:
	var dew := _run.dew
	for index in dew.positions.size():
		var freshness := clampf((dew.dry_at_s[index] - _run.now_s()) / 3.0, 0.0, 1.0)
		_draw_drop(dew.positions[index], dew.values[index], freshness)
	for index in dew.flying_positions.size():
		_draw_drop(dew.flying_positions[index], dew.flying_values[index], 1.0)


func _draw_drop(at: Vector2, value: int, opacity: float) -> void:
	var up := Vector2.UP * (3.0 + 2.0 * sqrt(value))
	var side := up.orthogonal() * 0.65
	draw_colored_polygon([at + up, at + side, at - up, at - side], Color(Palette.DEW, opacity))


## Where an attack that is being wound up will land.
func _draw_warning(index: int) -> void:
	var horde := _run.horde
	var at := horde.positions[index]
	var left_s := maxf(horde.ready_at_s[index] - _run.now_s(), 0.0)
	var tint := Color(Palette.DANGER, 0.16)
	if horde.species[index] == Bestiary.Species.HOUND:
		var path := horde.aims[index] * horde.speeds[index] * Tactics.CHARGE_PACE * Tactics.CHARGE_S
		draw_line(at, at + path, tint, 30.0)
		draw_line(at, at + path * (1.0 - left_s / Tactics.CROUCH_S), tint, 30.0)
	else:
		draw_circle(at, Tactics.SLAM_RADIUS, tint)
		draw_circle(at, Tactics.SLAM_RADIUS * (1.0 - left_s / Tactics.SLAM_S), tint)
		draw_arc(at, Tactics.SLAM_RADIUS, 0.0, TAU, 48, Color(Palette.DANGER, 0.7), 1.5, true)


func _draw_enemy(index: int) -> void:
	var horde := _run.horde
	var species := horde.species[index]
	var at := horde.positions[index] - horde.velocities[index] * _lag_s
	var facing := horde.velocities[index]
	if species == Bestiary.Species.HOUND and horde.phases[index] != Horde.Phase.CHASE:
		facing = horde.aims[index]
	elif species != Bestiary.Species.MOTH:
		facing = _run.hero.position - at
	var colour := Palette.ELEMENTS[horde.resists[index]]
	if _run.now_s() - horde.hit_at_s[index] < _FLASH_S:
		colour = Color.WHITE
	var bulk := pow(horde.max_healths[index] / Bestiary.HEALTH[species], 0.25)
	draw_set_transform(at, facing.angle(), Vector2.ONE * bulk)
	Figures.draw_enemy(self, species, colour, (_run.now_s() - _lag_s) * 12.0 + horde.speeds[index])
	draw_set_transform(Vector2.ZERO)
	var share := horde.healths[index] / horde.max_healths[index]
	if share < 1.0 and species != Bestiary.Species.MOTH:
		var left := at + Vector2(-14.0, -Bestiary.RADIUS[species] * bulk - 12.0)
		draw_line(left, left + Vector2(28.0, 0.0), Palette.TRACK, 3.0)
		draw_line(left, left + Vector2(28.0 * share, 0.0), Palette.TEXT, 3.0)


func _draw_hero() -> void:
	var hero := _run.hero
	var at := _hero_position()
	if hero.is_dashing():
		draw_line(at, at - hero.velocity * hero.since_dash_s, Color(Palette.LIGHT, 0.3), 18.0)
	elif hero.dash_charge() < 1.0:
		draw_arc(at, 30.0, 0.0, TAU * hero.dash_charge(), 32, Color(Palette.TEXT, 0.4), 2.0, true)
	draw_set_transform(at, 0.0, Vector2(-1.0 if hero.heading.x < 0.0 else 1.0, 1.0))
	var cloak := Palette.TEXT.lerp(Palette.DANGER, clampf(_effects.shake / 2.0 - 1.0, 0.0, 1.0))
	Figures.draw_hero(self, cloak, _run.now_s() * 16.0 if hero.velocity else 0.0)
	draw_set_transform(Vector2.ZERO)
	for firefly in _run.weapons.firefly_count:
		var spot := at + _run.weapons.firefly_offset(firefly, _run.now_s() - _lag_s)
		draw_circle(spot, 12.0, Color(Palette.LIGHT, 0.2))
		draw_circle(spot, 5.0, Palette.LIGHT)
