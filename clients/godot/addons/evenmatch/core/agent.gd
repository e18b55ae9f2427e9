class_name EvenmatchAgent
extends RefCounted
## One enemy, as a game holds it.

const _Enums := preload("enums.gd")
const _Json := preload("json.gd")
const _Log := preload("log.gd")

var species: String
## Keep it in your save, to find the agent again. Put it in bug reports, too.
var id: String
## One of [code]Evenmatch.Source[/code].
var source: _Enums.Source
## Empty if the device bred it.
var family: String
var traits: Dictionary
var choices: Dictionary

var _document: Dictionary
var _stats: Dictionary
var _log: _Log


func _init(document: Dictionary, logger: _Log) -> void:
	var genome := _Json.child(document, "genome")
	species = _Json.text(document, "species")
	id = _Json.text(genome, "id")
	source = _Enums.source_named(_Json.text(document, "source"))
	family = _Json.text(genome, "family")
	traits = _Json.table(document, "traits")
	choices = _Json.child(genome, "choices").duplicate()
	_stats = _Json.table(document, "stats")
	_document = document
	_document["stats"] = _stats
	_log = logger


## [param default] is the game's own value, for when the agent has none.
func get_trait(name: String, default: float) -> float:
	if name not in traits and source != _Enums.Source.NONE:
		_log.lacks("species " + _Json.write(species), "trait", name, traits)
	return traits.get(name, default)


func get_choice(name: String, default: String) -> String:
	if name not in choices and source != _Enums.Source.NONE:
		_log.lacks("species " + _Json.write(species), "choice", name, choices)
	return _Json.text(choices, name) if name in choices else default


func add_stat(name: String, amount := 1.0) -> void:
	set_stat(name, _stats.get(name, 0.0) + amount)


func set_stat(name: String, total: float) -> void:
	if is_finite(total):
		_stats[name] = total
	else:
		var message := "stat %s was given a value that is not finite, which is ignored."
		_log.once("stat " + name, message % _Json.write(name))


## A copy of the totals so far.
func get_stats() -> Dictionary:
	return _stats.duplicate()
