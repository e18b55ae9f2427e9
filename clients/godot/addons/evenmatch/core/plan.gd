## What the device knows of its game: the service's last word, or else the fallback file's.

const _Enums := preload("enums.gd")
const _Json := preload("json.gd")
const _Log := preload("log.gd")
const _Saving := preload("saving.gd")
const _Species := preload("species.gd")
const _Version1 := preload("version_1.gd")

const MOST_RUNGS := 32
const MOST_RUNG_BYTES := 200_000

var fallback: Dictionary
var fallback_version: String
## Empty unless the service gave the rules.
var version: String
var source := _Enums.Source.NONE
var rules: Dictionary
var model: Dictionary
var adapts: bool
## Empty in a game without one.
var director: Dictionary
## By name.
var species: Dictionary
## Each rung's JSON, by rung, the latest last.
var rungs := {}

var _shipped: Array


func _init(fallback_text: String, game: String, logger: _Log) -> void:
	var file := _Json.parse(fallback_text)
	var problem := _Saving.problem_with(file, game)
	if not problem:
		fallback = _Version1.fallback(file) if file["format_version"] == 1 else file
	elif fallback_text:
		logger.once("fallback", "the fallback file %s. Run `evenmatch fallback` again." % problem)
	follow(fallback, _Enums.Source.FALLBACK)
	fallback_version = _Json.text(rules, "version")
	_shipped = rungs.keys()
	rungs.clear()


## Takes the rules, the model and the rungs of an answer or a saved state.
func follow(update: Dictionary, its_source := _Enums.Source.SAVED) -> void:
	for row in _Json.children(update, "rungs"):
		var rung := EvenmatchRung.new(row)
		if rung.brain.is_sound():
			rungs[rung] = _Json.item(row if its_source == _Enums.Source.SAVED else {})
	model = _Json.child(update, "model", model)
	if not _Json.child(update, "rules"):
		return
	source = its_source
	rules = update["rules"]
	version = _Json.text(rules, "version") if source == _Enums.Source.SAVED else ""
	adapts = _Json.flag(rules, "adapts")
	director = _Json.child(rules, "director")
	species = {}
	for each in _Json.children(rules, "species"):
		species[_Json.text(each, "name")] = _Species.new(each)


## Drops the oldest, and returns the ids of the rest, which an answer may count on.
func trim_rungs() -> Array:
	_Json.keep_last(rungs, MOST_RUNGS)
	while rungs.size() > 2 and _Json.join(rungs.values()).size() > MOST_RUNG_BYTES:
		rungs.erase(_Json.first_key(rungs))
	return rungs.keys().map(func(rung: EvenmatchRung) -> String: return rung.brain_id)


## From low to high, if any is. The latest wins a tie.
func nearest(axis: String, level: float, low := 0.0, high := 1.0) -> EvenmatchRung:
	var in_use := _Json.texts(director, "brainIds")
	var latest_first := rungs.keys()
	latest_first.reverse()
	var found: EvenmatchRung = null
	var least := INF
	for rung: EvenmatchRung in latest_first + _shipped:
		var is_in_use := not _Json.text(rules, "version") or rung.brain_id in in_use
		var distance := absf(rung.level - level) + float(rung.level < low or rung.level > high)
		if rung.axis == axis and is_in_use and distance < least:
			found = rung
			least = distance
	return found
