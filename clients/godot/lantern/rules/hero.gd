class_name Hero
extends RefCounted
## The player's character: where it is, its health and its dash.

signal hurt(damage: float)
signal dashed

const RADIUS := 12.0
const MAX_HEALTH := 100.0
const DASH_S := 0.2
const DASH_SPEED := 620.0

var position := Vector2.ZERO
var velocity := Vector2.ZERO
var heading := Vector2.RIGHT
var health := MAX_HEALTH
var speed := 165.0
## The share of each hit that gets through.
var frailty := 1.0
var dash_interval_s := 2.5
var since_dash_s := 100.0


func step(direction: Vector2, wants_dash: bool) -> void:
	since_dash_s += Run.STEP_S
	if direction and not is_dashing():
		heading = direction.normalized()
	if wants_dash and dash_charge() == 1.0:
		since_dash_s = 0.0
		dashed.emit()
	var stride := heading * DASH_SPEED if is_dashing() else direction.limit_length() * speed
	var next := (position + stride * Run.STEP_S).limit_length(Run.ARENA_RADIUS - RADIUS)
	velocity = (next - position) / Run.STEP_S
	position = next


## Returns the damage that was done. A dash dodges everything.
func take_hit(damage: float) -> float:
	if is_dashing():
		return 0.0
	var done := minf(damage * frailty, health)
	health -= done
	hurt.emit(done)
	return done


func heal(amount: float) -> void:
	health = minf(health + amount, MAX_HEALTH)


func health_share() -> float:
	return health / MAX_HEALTH


func is_dashing() -> bool:
	return since_dash_s < DASH_S


func dash_charge() -> float:
	return minf(since_dash_s / dash_interval_s, 1.0)
