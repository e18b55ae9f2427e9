## Random draws that are the same in every client, and that leave the game's own alone.

const MODULUS := 2_147_483_647

var _state: int


func _init(start: int) -> void:
	_state = absi(start) % (MODULUS - 1) + 1
	for _draw in 3:
		uniform()


func uniform() -> float:
	_state = _state * 48_271 % MODULUS
	return float(_state) / MODULUS


func normal() -> float:
	return 2.0 * (uniform() + uniform() + uniform() - 1.5)


func pick(weights: PackedFloat64Array) -> int:
	var left := uniform() * sum(weights)
	for index in weights.size():
		left -= weights[index]
		if left < 0.0:
			return index
	return 0


static func sum(values: PackedFloat64Array) -> float:
	var total := 0.0
	for value in values:
		total += value
	return total
