class_name EvenmatchAgent
extends RefCounted
## One enemy, as a game holds it.

const Documents = preload("documents.gd")
const Enums = preload("enums.gd")
const JsonWriter = preload("json_writer.gd")
const Log = preload("log.gd")

var species: String
## Empty unless it is from the service. Put it in bug reports.
var id: String
## One of [code]Evenmatch.Source[/code].
var source: int
var family: String
var traits: Dictionary
var choices: Dictionary

var _stats: Dictionary = {}
var _log


func _init(of_species: String, agent_id: String, from: int, design, logger) -> void:
	species = of_species
	id = agent_id
	source = from
	family = design.family
	traits = design.traits.duplicate()
	choices = design.choices.duplicate()
	_log = logger


## [param default] is the game's own value, for when the agent has none.
func get_trait(name: String, default: float) -> float:
	if not traits.has(name):
		_lacks("trait", name, traits)
	return traits.get(name, default)


func get_choice(name: String, default: String) -> String:
	if not choices.has(name):
		_lacks("choice", name, choices)
	return choices.get(name, default)


func add_stat(name: String, amount: float = 1.0) -> void:
	set_stat(name, _stats.get(name, 0.0) + amount)


func set_stat(name: String, total: float) -> void:
	if Documents.finite(total) == null:
		var message = "stat %s was given a value that is not finite, which is ignored."
		_log.once("stat " + name, message % JsonWriter.quote(name))
	else:
		_stats[name] = total


## A copy of the totals so far.
func get_stats() -> Dictionary:
	return _stats.duplicate()


func _lacks(kind: String, name: String, known: Dictionary) -> void:
	if source != Enums.Source.NONE:
		var facts = [
			JsonWriter.quote(species), kind, JsonWriter.quote(name), Log.list(known.keys())
		]
		var message = "species %s has no %s %s, so the default is used. It has: %s." % facts
		_log.once("%s %s %s" % [kind, species, name], message)
