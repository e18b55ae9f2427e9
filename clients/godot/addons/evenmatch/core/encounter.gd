class_name EvenmatchEncounter
extends RefCounted
## One attempt that is won or lost, as a game holds it.

const Documents = preload("documents.gd")
const Enums = preload("enums.gd")
const JsonWriter = preload("json_writer.gd")
const Log = preload("log.gd")

## Empty unless it is from the service.
var id: String
## One of [code]Evenmatch.Source[/code].
var source: int
var opponent_level: float
var ally_level: float
var knobs: Dictionary
## Zero unless it is from the service.
var win_chance: float
var saturated: bool

var _log


func _init(from: int, levels, answer: Dictionary, logger) -> void:
	id = Documents.text(answer, "encounterId")
	source = from
	opponent_level = levels.opponent
	ally_level = levels.ally
	knobs = levels.knobs.duplicate()
	win_chance = Documents.number(answer, "winChance", 0.0)
	saturated = Documents.flag(answer, "saturated")
	_log = logger


## [param default] is the game's own value, for when the encounter has none.
func get_knob(name: String, default: float) -> float:
	if not knobs.has(name) and source != Enums.Source.NONE:
		var message = "the game has no knob %s, so the default is used. It has: %s."
		_log.once("knob " + name, message % [JsonWriter.quote(name), Log.list(knobs.keys())])
	return knobs.get(name, default)
