class_name Tactics
extends RefCounted
## How each species moves and attacks.
##
## Moths swarm and bite. Hounds crouch, then charge in a line. Wisps keep away and shoot. Golems
## plod close and slam the ground.

signal slammed(position: Vector2)

const CLOSE := 150.0
const BITE_REACH := 22.0
const BITE_INTERVAL_S := 1.0
const CROUCH_REACH := 200.0
const CROUCH_S := 0.55
const CHARGE_S := 0.65
## Times its walking speed.
const CHARGE_PACE := 4.2
const CHARGE_REACH := 28.0
const SHOT_REACH := 250.0
const SHOT_INTERVAL_S := 2.2
const SHOT_PACE := 3.2
const SLAM_REACH := 85.0
const SLAM_RADIUS := 115.0
const SLAM_S := 0.65
const REST_S := 0.6
## Enemies decide and jostle on every third step, and move on all.
const STEPS_A_DECISION := 3

const _CELL := 34.0

var _horde: Horde
var _hero: Hero
var _shots: Shots
var _now_s := 0.0


func _init(horde: Horde, hero: Hero, shots: Shots) -> void:
	_horde = horde
	_hero = hero
	_shots = shots


func step(step_count: int) -> void:
	var positions := _horde.positions
	var velocities := _horde.velocities
	if step_count % STEPS_A_DECISION == 0:
		_now_s = step_count * Run.STEP_S
		_decide()
	for index in positions.size():
		positions[index] += velocities[index] * Run.STEP_S


func _decide() -> void:
	var positions := _horde.positions
	var velocities := _horde.velocities
	var species := _horde.species
	var occupants := {}
	for index in positions.size():
		var at := positions[index]
		var distance := at.distance_to(_hero.position)
		if distance < CLOSE:
			_horde.seconds_close[index] += STEPS_A_DECISION * Run.STEP_S
		match species[index]:
			Bestiary.Species.MOTH:
				velocities[index] = _swarm(index, at, distance)
			Bestiary.Species.HOUND:
				velocities[index] = _hunt(index, at, distance)
			Bestiary.Species.WISP:
				velocities[index] = _snipe(index, at, distance)
			Bestiary.Species.GOLEM:
				velocities[index] = _stomp(index, at, distance)
		var cell := Vector2i((at / _CELL).floor())
		if cell in occupants and _horde.phases[index] == Horde.Phase.CHASE:
			velocities[index] += (at - occupants[cell] as Vector2).normalized() * 70.0
		occupants[cell] = at


func _swarm(index: int, at: Vector2, distance: float) -> Vector2:
	var speed := _horde.speeds[index]
	var wait_s := _horde.ready_at_s[index] - _now_s
	if wait_s > BITE_INTERVAL_S / 2.0:
		return _hero.position.direction_to(at) * speed
	if distance < BITE_REACH and wait_s <= 0.0:
		_strike(index)
		_horde.ready_at_s[index] = _now_s + BITE_INTERVAL_S
	var flutter := 0.5 * sin(_now_s * 5.0 + speed)
	return _aim(index, at, distance / speed).rotated(flutter) * speed


func _hunt(index: int, at: Vector2, distance: float) -> Vector2:
	var speed := _horde.speeds[index]
	var is_ready := _now_s >= _horde.ready_at_s[index]
	match _horde.phases[index]:
		Horde.Phase.CHASE:
			if distance > CROUCH_REACH:
				return _aim(index, at, distance / speed) * speed
			_horde.aims[index] = _aim(index, at, CROUCH_S + distance / (speed * CHARGE_PACE))
			_enter(index, Horde.Phase.WIND_UP, CROUCH_S)
		Horde.Phase.WIND_UP when is_ready:
			_enter(index, Horde.Phase.CHARGE, CHARGE_S)
		Horde.Phase.CHARGE when is_ready:
			_enter(index, Horde.Phase.REST, REST_S)
		Horde.Phase.CHARGE:
			var from := at - _horde.velocities[index] * STEPS_A_DECISION * Run.STEP_S
			var nearest := Geometry2D.get_closest_point_to_segment(_hero.position, from, at)
			if nearest.distance_to(_hero.position) < CHARGE_REACH and _strike(index):
				_enter(index, Horde.Phase.REST, REST_S)
		Horde.Phase.REST when is_ready:
			_enter(index, Horde.Phase.CHASE, 0.0)
	var is_charging := _horde.phases[index] == Horde.Phase.CHARGE
	return _horde.aims[index] * speed * CHARGE_PACE if is_charging else Vector2.ZERO


func _snipe(index: int, at: Vector2, distance: float) -> Vector2:
	var speed := _horde.speeds[index]
	var toward := at.direction_to(_hero.position)
	if distance > SHOT_REACH + 60.0:
		return toward * speed * 1.5
	if _now_s >= _horde.ready_at_s[index]:
		var velocity := _aim(index, at, distance / (speed * SHOT_PACE)) * speed * SHOT_PACE
		_shots.add(_horde.ids[index], at, velocity, _horde.damages[index])
		_horde.ready_at_s[index] = _now_s + SHOT_INTERVAL_S
	var approach := clampf((distance - SHOT_REACH) / 40.0, -1.0, 1.0)
	return (toward * approach + toward.orthogonal() * 0.5).limit_length() * speed


func _stomp(index: int, at: Vector2, distance: float) -> Vector2:
	var is_ready := _now_s >= _horde.ready_at_s[index]
	match _horde.phases[index]:
		Horde.Phase.CHASE:
			if distance > SLAM_REACH:
				return _aim(index, at, distance / _horde.speeds[index]) * _horde.speeds[index]
			_enter(index, Horde.Phase.WIND_UP, SLAM_S)
		Horde.Phase.WIND_UP when is_ready:
			if distance < SLAM_RADIUS:
				_strike(index)
			slammed.emit(at)
			_enter(index, Horde.Phase.REST, REST_S)
		Horde.Phase.REST when is_ready:
			_enter(index, Horde.Phase.CHASE, 0.0)
	return Vector2.ZERO


## Toward where the hero may be after that long, as far as this enemy leads its aim.
func _aim(index: int, at: Vector2, seconds: float) -> Vector2:
	var stride := _hero.velocity.limit_length(_hero.speed)
	return at.direction_to(_hero.position + stride * minf(seconds, 1.5) * _horde.leads[index])


func _enter(index: int, phase: Horde.Phase, seconds: float) -> void:
	_horde.phases[index] = phase
	_horde.ready_at_s[index] = _now_s + seconds


func _strike(index: int) -> bool:
	var done := _hero.take_hit(_horde.damages[index])
	_horde.damage_dealt[index] += done
	return done > 0.0
