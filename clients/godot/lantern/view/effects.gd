class_name Effects
extends Node2D
## What is seen for a moment after a hit: sparks, rings, bursts, numbers and a shake.

## In pixels.
var shake := 0.0

var _run: Run
var _effects: Array[Effect] = []


class Effect:
	## Takes how much of its life has passed, from 0 to 1.
	var paint: Callable
	var life_s: float
	var age_s := 0.0


func _process(delta: float) -> void:
	shake = move_toward(shake, 0.0, 30.0 * delta)
	for effect in _effects:
		effect.age_s += delta
	_effects = _effects.filter(func(effect: Effect) -> bool: return effect.age_s < effect.life_s)
	queue_redraw()


func _draw() -> void:
	for effect in _effects:
		effect.paint.call(effect.age_s / effect.life_s)


func watch(run: Run) -> void:
	_run = run
	_effects.clear()
	if run:
		run.weapons.sparked.connect(_on_sparked)
		run.weapons.flared.connect(_on_flared)
		run.tactics.slammed.connect(_on_slammed)
		run.horde.hit.connect(_on_enemy_hit)
		run.enemy_died.connect(_on_enemy_died)
		run.hero.hurt.connect(_on_hero_hurt)


func _add(life_s: float, paint: Callable) -> void:
	var effect := Effect.new()
	effect.life_s = life_s
	effect.paint = paint
	_effects.append(effect)


func _on_sparked(path: PackedVector2Array) -> void:
	var jagged := path.slice(0, 1)
	for link in range(1, path.size()):
		for part in range(1, 5):
			var jitter := Vector2.from_angle(randf() * TAU) * 10.0
			jagged.append(path[link - 1].lerp(path[link], part / 5.0) + jitter)
		jagged.append(path[link])
	_add(0.2, _paint_spark.bind(jagged))


func _on_flared(radius: float) -> void:
	var fire := Palette.ELEMENTS[Bestiary.Element.FIRE]
	_add(0.35, _paint_ring.bind(_run.hero.position, radius, fire))


func _on_slammed(at: Vector2) -> void:
	shake = maxf(shake, 2.0)
	_add(0.3, _paint_ring.bind(at, Tactics.SLAM_RADIUS, Palette.DANGER))


func _on_enemy_hit(at: Vector2, damage: float, is_resisted: bool) -> void:
	var colour := Palette.MUTED if is_resisted else Palette.LIGHT
	var scatter := Vector2(randf_range(-16.0, 8.0), randf_range(-16.0, -4.0))
	_add(
		0.5, _paint_number.bind(at + scatter, str(ceili(damage)), colour, 13 if is_resisted else 17)
	)


func _on_enemy_died(at: Vector2, species: int, resists: int) -> void:
	_add(0.4, _paint_burst.bind(at, Bestiary.RADIUS[species], Palette.ELEMENTS[resists]))


func _on_hero_hurt(damage: float) -> void:
	shake = minf(shake + 3.0 + 0.4 * damage, 12.0)
	var at := _run.hero.position + Vector2(-12.0, -22.0)
	_add(0.7, _paint_number.bind(at, "-%d" % ceili(damage), Palette.DANGER, 22))


func _paint_spark(age: float, path: PackedVector2Array) -> void:
	draw_polyline(path, Color(Palette.ELEMENTS[Bestiary.Element.SPARK], 0.45 * (1.0 - age)), 7.0)
	draw_polyline(path, Color(Color.WHITE, 1.0 - age), 1.5, true)


func _paint_ring(age: float, at: Vector2, radius: float, colour: Color) -> void:
	var reach := radius * ease(age, 0.2)
	draw_circle(at, reach, Color(colour, 0.2 * (1.0 - age)))
	draw_arc(at, reach, 0.0, TAU, 48, Color(colour, 1.0 - age), 3.0, true)


func _paint_burst(age: float, at: Vector2, radius: float, colour: Color) -> void:
	for shard in 8:
		var ray := Vector2.from_angle(at.x + shard * TAU / 8.0) * radius
		var start := at + ray * 2.5 * ease(age, 0.4)
		draw_line(start, start + ray * 0.7 * (1.0 - age), Color(colour, 1.0 - age), 3.0)


func _paint_number(age: float, at: Vector2, text: String, colour: Color, size: int) -> void:
	var place := at + Vector2.UP * 24.0 * age
	var tint := Color(colour, 1.0 - age * age)
	draw_string(ThemeDB.fallback_font, place, text, HORIZONTAL_ALIGNMENT_LEFT, -1, size, tint)
