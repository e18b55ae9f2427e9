## How a game sets up its client. A value that cannot be used gives way to the default.

const Documents = preload("documents.gd")
const JsonWriter = preload("json_writer.gd")
const Log = preload("log.gd")
const Numbers = preload("numbers.gd")

const DEFAULTS = {
	"game": "",
	"url": "http://127.0.0.1:7611",
	"key": "",
	"player": "",
	"species": [],
	"pool_size": 16,
	"wait_s": 3.0,
	"timeout_s": 10.0,
	"fallback": "",
}
const LARGEST_POOL = 256

var game: String
var url: String
var key: String
var player: String
var species: Array = []
var pool_size: int
var wait_s: float
var timeout_s: float
## The text of the file that [code]evenmatch fallback[/code] wrote.
var fallback: String


func _init(given: Dictionary, logger) -> void:
	for name in given:
		if not DEFAULTS.has(str(name)):
			var names = [JsonWriter.quote(str(name)), Log.list(DEFAULTS.keys())]
			logger.once("setting " + str(name), "there is no setting %s. There are: %s." % names)
	game = _text(given, "game")
	url = _text(given, "url").strip_edges().rstrip("/")
	key = _text(given, "key")
	player = _text(given, "player")
	fallback = _text(given, "fallback")
	pool_size = int(Numbers.within(_number(given, "pool_size", 1.0, logger), 1.0, LARGEST_POOL))
	wait_s = _number(given, "wait_s", 0.0, logger)
	timeout_s = _number(given, "timeout_s", 0.1, logger)
	var listed = given.get("species", [])
	if not listed is Array:
		logger.once("setting species", "`species` must be an array of names, so it is ignored.")
		listed = []
	for name in listed:
		species.append(Documents.as_name(name))


## Why no call can be made, or nothing.
func problem() -> String:
	if game == "":
		return "`game` is empty. Set it to the name in the game file"
	if not (url.begins_with("http://") or url.begins_with("https://")):
		return "`url` must start with http:// or https://, got " + JsonWriter.quote(url)
	return ""


func _text(given: Dictionary, name: String) -> String:
	return Documents.as_name(given.get(name, DEFAULTS[name]))


func _number(given: Dictionary, name: String, least: float, logger) -> float:
	var value = Documents.finite(given.get(name, DEFAULTS[name]))
	if value != null and value >= least:
		return value
	var facts = [name, JsonWriter.write(least) if least >= 1 else least, DEFAULTS[name]]
	logger.once("setting " + name, "`%s` must be a number of at least %s, so %s is used." % facts)
	return DEFAULTS[name] * 1.0
