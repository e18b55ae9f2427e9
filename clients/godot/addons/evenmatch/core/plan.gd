## What the device knows of its game: the service's last word, or else the fallback file's.

const _Enums := preload("enums.gd")
const _Json := preload("json.gd")
const _Log := preload("log.gd")
const _Species := preload("species.gd")
const _Version1 := preload("version_1.gd")

const FALLBACK_VERSION := 2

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


func _init(fallback_text: String, game: String, logger: _Log) -> void:
	if fallback_text:
		fallback = _read_fallback(fallback_text, game, logger)
	follow(fallback, _Enums.Source.FALLBACK)
	fallback_version = _Json.text(rules, "version")


## Takes the rules and the model of an answer or a saved state, if it has them.
func follow(update: Dictionary, its_source := _Enums.Source.SAVED) -> void:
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


func _read_fallback(body: String, game: String, logger: _Log) -> Dictionary:
	var document := _Json.parse(body)
	var format := _Json.number(document, "format_version")
	var name := _Json.text(document, "game")
	var problem: String
	if not format:
		problem = "is damaged, or is not a fallback file"
	elif format > FALLBACK_VERSION:
		problem = "is of a format that this client does not read"
	elif name != game:
		problem = "is for game %s, not %s" % [_Json.write(name), _Json.write(game)]
	else:
		return _Version1.fallback(document) if format == 1 else document
	logger.once("fallback", "the fallback file %s. Run `evenmatch fallback` again." % problem)
	return {}
