class_name Shots
extends RefCounted
## The wisps' shots. A shot goes out with its wisp.

const RADIUS := 6.0

var owners := PackedStringArray()
var positions := PackedVector2Array()
var velocities := PackedVector2Array()
var damages := PackedFloat32Array()


func add(owner: String, at: Vector2, velocity: Vector2, damage: float) -> void:
	owners.append(owner)
	positions.append(at)
	velocities.append(velocity)
	damages.append(damage)


func step(hero: Hero, horde: Horde) -> void:
	for index in range(positions.size() - 1, -1, -1):
		positions[index] += velocities[index] * Run.STEP_S
		var distance := positions[index].distance_to(hero.position)
		if distance < RADIUS + Hero.RADIUS and not hero.is_dashing():
			horde.damage_dealt[horde.ids.find(owners[index])] += hero.take_hit(damages[index])
			_remove(index)
		elif distance > Run.SPAWN_DISTANCE:
			_remove(index)


func remove_those_of(owner: String) -> void:
	while owner in owners:
		_remove(owners.find(owner))


func _remove(index: int) -> void:
	owners.remove_at(index)
	positions.remove_at(index)
	velocities.remove_at(index)
	damages.remove_at(index)
