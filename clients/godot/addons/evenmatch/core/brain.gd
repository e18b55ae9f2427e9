class_name EvenmatchBrain
extends RefCounted
## Runs a Markov network. It holds no state, so any number of agents can share it.

const _Json := preload("json.gd")

const STATE_BITS := 32
const MOST_MOTORS := 16
const MOST_WIRES := 4

var sensor_count: int
var motor_count: int
var skip_chance: float

var _gates: Array[_Gate] = []


class _Gate:
	var inputs: PackedInt64Array
	var outputs: PackedInt64Array
	var weights: PackedInt64Array

	func _init(document: Dictionary) -> void:
		inputs = Array(_Json.numbers(document, "inputs"))
		outputs = Array(_Json.numbers(document, "outputs"))
		weights = Array(_Json.numbers(document, "weights"))

	func is_sound() -> bool:
		for wires: Array in [Array(inputs), Array(outputs)]:
			if (
				not wires
				or wires.size() > MOST_WIRES
				or wires.min() < 0
				or wires.max() >= STATE_BITS
			):
				return false
		return weights.size() == 1 << (inputs.size() + outputs.size())

	## The bits that it sets in the next state.
	func fire(state: int, draw: float) -> int:
		var row := 0
		for bit in inputs:
			row = row << 1 | state >> bit & 1
		var width := 1 << outputs.size()
		var totals := weights.slice(row * width, (row + 1) * width)
		for index in range(1, width):
			totals[index] += totals[index - 1]
		var column := totals.bsearch(int(draw * totals[-1]), false)
		var bits := 0
		for place in outputs.size():
			bits |= (column >> place & 1) << outputs[place]
		return bits


func _init(document: Dictionary) -> void:
	sensor_count = int(_Json.number(document, "sensorCount"))
	motor_count = int(_Json.number(document, "motorCount"))
	skip_chance = _Json.number(document, "skipChance")
	for gate in _Json.children(document, "gates"):
		_gates.append(_Gate.new(gate))


## An agent's action. [param states] has a number for each agent, zero at first, which this moves
## on. Sensor n is bit n of [param sensors]. [param draw] gives numbers in [0, 1).
func step(states: PackedInt64Array, agent: int, sensors: int, draw: Callable) -> int:
	var mask := (1 << sensor_count) - 1
	var old := states[agent] & ~mask | sensors & mask
	var next := 0
	for gate in _gates:
		next |= gate.fire(old, draw.call())
	states[agent] = next
	return 0 if draw.call() < skip_chance else next >> (STATE_BITS - motor_count)


## False if what it was read from is damaged.
func is_sound() -> bool:
	var has_motors := motor_count >= 1 and motor_count <= MOST_MOTORS
	var fits := has_motors and sensor_count >= 0 and sensor_count <= STATE_BITS - motor_count
	return fits and _gates.all(func(gate: _Gate) -> bool: return gate.is_sound())
