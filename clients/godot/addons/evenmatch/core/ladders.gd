## The rungs that the device can play: those that the service has sent, and the fallback file's.

const _Json := preload("json.gd")
const _Plan := preload("plan.gd")

const MOST_KEPT := 32
const MOST_KEPT_BYTES := 200_000

var _plan: _Plan
var _shipped: Array[EvenmatchRung] = []
## Each rung's JSON, by rung, the latest last.
var _kept := {}


func _init(plan: _Plan) -> void:
	_plan = plan
	for row in _Json.children(plan.fallback, "rungs"):
		var rung := EvenmatchRung.new(row)
		if rung.brain.is_sound():
			_shipped.append(rung)


## Drops the oldest, and returns the ids of the rest, which an answer may count on.
func trim() -> Array:
	_Json.keep_last(_kept, MOST_KEPT)
	while _kept.size() > 2 and _Json.join(saved()).size() > MOST_KEPT_BYTES:
		_kept.erase(_Json.first_key(_kept))
	return _kept.keys().map(func(rung: EvenmatchRung) -> String: return rung.brain_id)


func saved() -> Array:
	return _kept.values()


## Takes the rungs of an answer or a saved state.
func follow(update: Dictionary) -> void:
	for row in _Json.children(update, "rungs"):
		var rung := EvenmatchRung.new(row)
		if rung.brain.is_sound():
			_kept[rung] = _Json.item(row)


## From low to high, if any is. The latest wins a tie.
func nearest(axis: String, level: float, low := 0.0, high := 1.0) -> EvenmatchRung:
	var in_use := _Json.texts(_plan.director, "brainIds")
	var latest_first := _kept.keys()
	latest_first.reverse()
	var found: EvenmatchRung = null
	var least := INF
	for rung: EvenmatchRung in latest_first + _shipped:
		var is_in_use := not _Json.text(_plan.rules, "version") or rung.brain_id in in_use
		var distance := absf(rung.level - level) + float(rung.level < low or rung.level > high)
		if rung.axis == axis and is_in_use and distance < least:
			found = rung
			least = distance
	return found
