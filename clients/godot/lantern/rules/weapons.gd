class_name Weapons
extends RefCounted
## The lantern's attacks, which fire by themselves: sparks at long range, and fire up close.

signal sparked(path: PackedVector2Array)
signal flared(radius: float)

const SPARK_REACH := 290.0
const CHAIN_REACH := 130.0
const FLARE_INTERVAL_S := 1.1
const KNOCKBACK := 22.0
const ORBIT_RADIUS := 68.0
const ORBIT_REACH := 18.0
const ORBIT_SPEED := 3.2
const ORBIT_INTERVAL_S := 0.1

var spark_damage := 4.0
var spark_interval_s := 0.6
var spark_count := 1
var flare_damage := 5.0
var flare_radius := 80.0
var firefly_count := 0
var spark_at_s := 0.0
var flare_at_s := 0.0
var orbit_at_s := 0.0


## Returns whether any weapon fired.
func step(from: Vector2, horde: Horde, now_s: float) -> bool:
	var has_fired := false
	if now_s >= spark_at_s:
		has_fired = _spark(from, horde, now_s)
		spark_at_s = now_s + (spark_interval_s if has_fired else 0.1)
	if now_s >= flare_at_s:
		flare_at_s = now_s + FLARE_INTERVAL_S
		_flare(from, horde, now_s)
		has_fired = true
	if firefly_count and now_s >= orbit_at_s:
		orbit_at_s = now_s + ORBIT_INTERVAL_S - Run.STEP_S / 2.0
		has_fired = _orbit(from, horde, now_s) or has_fired
	return has_fired


## From the hero.
func firefly_offset(firefly: int, now_s: float) -> Vector2:
	return Vector2.from_angle(now_s * ORBIT_SPEED + TAU * firefly / firefly_count) * ORBIT_RADIUS


func _spark(from: Vector2, horde: Horde, now_s: float) -> bool:
	var path := PackedVector2Array([from])
	var struck := PackedInt32Array()
	for _link in spark_count:
		var index := horde.nearest(path[-1], CHAIN_REACH if struck else SPARK_REACH, struck)
		if index < 0:
			break
		struck.append(index)
		path.append(horde.positions[index])
		horde.take_hit(index, spark_damage, Bestiary.Element.SPARK, now_s)
	if struck:
		sparked.emit(path)
	return not struck.is_empty()


func _flare(from: Vector2, horde: Horde, now_s: float) -> void:
	var positions := horde.positions
	for index in positions.size():
		if (
			positions[index].distance_to(from)
			< flare_radius + Bestiary.RADIUS[horde.species[index]]
		):
			horde.take_hit(index, flare_damage, Bestiary.Element.FIRE, now_s)
			if horde.phases[index] == Horde.Phase.CHASE:
				positions[index] += from.direction_to(positions[index]) * KNOCKBACK
	flared.emit(flare_radius)


func _orbit(from: Vector2, horde: Horde, now_s: float) -> bool:
	var has_hit := false
	var positions := horde.positions
	for index in positions.size():
		var offset := positions[index] - from
		if offset.length() > 2.0 * ORBIT_RADIUS:
			continue
		var reach := ORBIT_REACH + Bestiary.RADIUS[horde.species[index]]
		for firefly in firefly_count:
			if offset.distance_to(firefly_offset(firefly, now_s)) < reach:
				horde.take_hit(index, flare_damage * 0.3, Bestiary.Element.FIRE, now_s)
				has_hit = true
	return has_hit
