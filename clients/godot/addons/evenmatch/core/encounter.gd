class_name EvenmatchEncounter
extends RefCounted
## One attempt that is won, lost or scored, as a game holds it.

const _Enums := preload("enums.gd")
const _Json := preload("json.gd")
const _Log := preload("log.gd")
const _Plan := preload("plan.gd")

var id: String
## One of [code]Evenmatch.Source[/code].
var source: _Enums.Source
## The player's arm of the game's experiment when it began. Empty if there is none.
var arm: String
var opponent_level: float
var ally_level: float
var knobs: Dictionary
var win_chance: float
var saturated: bool
## Null if the axis has no ladder, or offline if no brain of it was saved or shipped.
var opponent_rung: EvenmatchRung
var ally_rung: EvenmatchRung
## Set whenever its rung is.
var opponent_brain: EvenmatchBrain
var ally_brain: EvenmatchBrain

var _document: Dictionary
var _log: _Log


func _init(document: Dictionary, plan: _Plan, logger: _Log) -> void:
	id = _Json.text(document, "id")
	source = _Enums.source_named(_Json.text(document, "source"))
	arm = _Json.text(document, "arm")
	opponent_level = _Json.number(document, "opponentLevel")
	ally_level = _Json.number(document, "allyLevel")
	knobs = _Json.table(document, "knobs")
	win_chance = _Json.number(document, "winChance")
	saturated = _Json.flag(document, "saturated")
	opponent_rung = plan.nearest("opponent", opponent_level)
	ally_rung = plan.nearest("ally", ally_level)
	opponent_brain = opponent_rung.brain if opponent_rung else null
	ally_brain = ally_rung.brain if ally_rung else null
	_document = document
	_log = logger


## [param default] is the game's own value, for when the encounter has none.
func get_knob(name: String, default: float) -> float:
	if name not in knobs and source != _Enums.Source.NONE:
		_log.lacks("the game", "knob", name, knobs)
	return knobs.get(name, default)
