## A trait or a knob. It is read once, since a wave expresses it hundreds of times in a frame.

const _Json := preload("json.gd")

var name: String
var trade_off: float
var options: PackedStringArray
## Each option's name in a population's centre.
var option_keys: PackedStringArray

var _range: PackedFloat64Array
var _bounds: PackedFloat64Array
var _scale: PackedFloat64Array
var _scaled_bounds: PackedFloat64Array
var _is_integer: bool


func _init(rules: Dictionary) -> void:
	name = _Json.text(rules, "name")
	trade_off = _Json.number(rules, "tradeOff")
	options = _Json.texts(rules, "choices")
	for option in options:
		option_keys.append(name + "=" + option)
	_range = _Json.numbers(rules, "range")
	_bounds = _Json.numbers(rules, "bounds")
	_scale = _Json.numbers(rules, "scale")
	_scaled_bounds = _Json.numbers(rules, "scaledBounds")
	_is_integer = _Json.flag(rules, "integer")


## In the game's own units. With NAN for a level, it is unscaled.
func value_at(share: float, level := NAN) -> float:
	var value := between(_range, share)
	var bounds := _bounds
	if not is_nan(level):
		value *= between(_scale, level)
		bounds = _scaled_bounds
	if _is_integer:
		value = floorf(value + 0.5)
	return clampf(value, bounds[0], bounds[1]) if bounds.size() == 2 else value


## That share of the way along evenly spaced points. With fewer than two, the share itself.
static func between(points: PackedFloat64Array, share: float) -> float:
	if points.size() < 2:
		return share
	var place := clampf(share, 0.0, 1.0) * (points.size() - 1)
	var index := mini(int(place), points.size() - 2)
	return points[index] * (index + 1 - place) + points[index + 1] * (place - index)


## The inverse of [method between].
static func share_of(points: PackedFloat64Array, value: float) -> float:
	if points.size() < 2:
		return clampf(value, 0.0, 1.0)
	var passed := 0.0
	for index in points.size() - 1:
		if points[index] != points[index + 1]:
			passed += clampf(inverse_lerp(points[index], points[index + 1], value), 0.0, 1.0)
	return passed / (points.size() - 1)
