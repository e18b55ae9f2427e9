class_name Horde
extends RefCounted
## The living enemies, with one packed array for each of their fields.

signal hit(position: Vector2, damage: float, is_resisted: bool)

enum Phase { CHASE, WIND_UP, CHARGE, REST }

## The share of a resisted hit that gets through.
const RESISTED_SHARE := 0.6

var ids := PackedStringArray()
var species := PackedByteArray()
var resists := PackedByteArray()
var phases := PackedByteArray()
var positions := PackedVector2Array()
var velocities := PackedVector2Array()
## The direction of an attack that is wound up.
var aims := PackedVector2Array()
var healths := PackedFloat32Array()
var max_healths := PackedFloat32Array()
var damages := PackedFloat32Array()
var speeds := PackedFloat32Array()
var leads := PackedFloat32Array()
## When, on the run's clock, the phase ends or the next attack may come.
var ready_at_s := PackedFloat32Array()
var hit_at_s := PackedFloat32Array()
var damage_dealt := PackedFloat32Array()
var seconds_close := PackedFloat32Array()


func size() -> int:
	return ids.size()


## [param traits] multiply the species' numbers, and [param growth] its health again.
func add(
	id: String, kind: int, traits: Dictionary, element: int, at: Vector2, growth: float
) -> void:
	var count := size() + 1
	for column: Variant in _columns():
		@warning_ignore("unsafe_method_access")
		column.resize(count)
	ids[-1] = id
	species[-1] = kind
	resists[-1] = element
	phases[-1] = Phase.CHASE
	positions[-1] = at
	velocities[-1] = Vector2.ZERO
	aims[-1] = Vector2.ZERO
	healths[-1] = Bestiary.HEALTH[kind] * traits.get("health", 1.0) * growth
	max_healths[-1] = healths[-1]
	damages[-1] = Bestiary.DAMAGE[kind] * traits.get("damage", 1.0)
	speeds[-1] = Bestiary.SPEED[kind] * traits.get("speed", 1.0)
	leads[-1] = traits.get("lead", 0.5)
	ready_at_s[-1] = 0.0
	hit_at_s[-1] = 0.0
	damage_dealt[-1] = 0.0
	seconds_close[-1] = 0.0


func remove(index: int) -> void:
	for column: Variant in _columns():
		@warning_ignore("unsafe_method_access")
		column.remove_at(index)


func take_hit(index: int, damage: float, element: int, now_s: float) -> void:
	var is_resisted := resists[index] == element
	var done := damage * RESISTED_SHARE if is_resisted else damage
	healths[index] -= done
	hit_at_s[index] = now_s
	hit.emit(positions[index], done, is_resisted)


## Of the living that are within reach and not excluded, or -1.
func nearest(to: Vector2, reach: float, excluded := PackedInt32Array()) -> int:
	var found := -1
	var least := reach * reach
	for index in positions.size():
		var distance := positions[index].distance_squared_to(to)
		if distance < least and healths[index] > 0.0 and index not in excluded:
			found = index
			least = distance
	return found


func _columns() -> Array:
	return [
		ids,
		species,
		resists,
		phases,
		positions,
		velocities,
		aims,
		healths,
		max_healths,
		damages,
		speeds,
		leads,
		ready_at_s,
		hit_at_s,
		damage_dealt,
		seconds_close,
	]
