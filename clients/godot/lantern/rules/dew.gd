class_name Dew
extends RefCounted
## The experience that enemies drop. It flies to a hero who comes near, and dries up in time.

signal collected

const LIFETIME_S := 20.0
const SPEED := 420.0
## Resting drops are looked at on every sixth step.
const STEPS_A_LOOK := 6

var reach := 95.0
var positions := PackedVector2Array()
var values := PackedInt32Array()
var dry_at_s := PackedFloat32Array()
var flying_positions := PackedVector2Array()
var flying_values := PackedInt32Array()


func add(at: Vector2, value: int, now_s: float) -> void:
	positions.append(at.limit_length(Run.ARENA_RADIUS))
	values.append(value)
	dry_at_s.append(now_s + LIFETIME_S)


## Returns the experience that reached the hero.
func step(to: Vector2, step_count: int) -> int:
	if step_count % STEPS_A_LOOK == 0:
		_attract(to, step_count * Run.STEP_S)
	var gained := 0
	for index in range(flying_positions.size() - 1, -1, -1):
		flying_positions[index] = flying_positions[index].move_toward(to, SPEED * Run.STEP_S)
		if flying_positions[index] == to:
			gained += flying_values[index]
			flying_positions.remove_at(index)
			flying_values.remove_at(index)
			collected.emit()
	return gained


func _attract(to: Vector2, now_s: float) -> void:
	for index in range(positions.size() - 1, -1, -1):
		var is_near := positions[index].distance_to(to) < reach
		if is_near:
			flying_positions.append(positions[index])
			flying_values.append(values[index])
		if is_near or now_s > dry_at_s[index]:
			positions.remove_at(index)
			values.remove_at(index)
			dry_at_s.remove_at(index)
