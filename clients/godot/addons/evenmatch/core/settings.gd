## What a game passes in: settings and briefs. A value that cannot be used gives way to the default.

const _Json := preload("json.gd")
const _Log := preload("log.gd")

const DEFAULTS := {
	"game": "",
	"url": "http://127.0.0.1:7611",
	"key": "",
	"player": "",
	"species": [],
	"pool_size": 16,
	"wait_s": 3.0,
	"timeout_s": 10.0,
	"fallback": "",
	"seed": 0,
}
const BRIEF_FIELDS := {
	"content": "content",
	"target_win_rate": "targetWinRate",
	"opponent_level": "opponentLevel",
	"ally_level": "allyLevel",
	"min_opponent_level": "minOpponentLevel",
	"max_opponent_level": "maxOpponentLevel",
	"teammates": "teammates",
	"conditions": "conditions",
}
const LEAST := {"pool_size": 1, "wait_s": 0, "timeout_s": 0.1}
const MOST_POOLS := 16
const LARGEST_POOL := 256

var game: String
var url: String
var key: String
var player: String
var species: PackedStringArray
var pool_size: int
var wait_s: float
var timeout_s: float
## The text of the file that [code]evenmatch fallback[/code] wrote.
var fallback: String
var breeding_seed: int


func _init(given: Dictionary, logger: _Log) -> void:
	var values := _Json.with(DEFAULTS, given)
	for name: Variant in given:
		if name not in DEFAULTS:
			logger.lacks("the client", "setting", str(name), DEFAULTS)
	for name: String in LEAST:
		if _Json.number(values, name, -1.0) < LEAST[name]:
			values[name] = DEFAULTS[name]
			var message := "`%s` must be a number of at least %s, so %s is used."
			logger.once(name, message % [name, LEAST[name], DEFAULTS[name]])
	game = _Json.as_name(values["game"])
	url = _Json.as_name(values["url"]).strip_edges().rstrip("/")
	key = _Json.as_name(values["key"])
	player = _Json.as_name(values["player"])
	species = _Json.as_names(values["species"])
	pool_size = int(minf(values["pool_size"], LARGEST_POOL))
	wait_s = values["wait_s"]
	timeout_s = values["timeout_s"]
	fallback = _Json.as_name(values["fallback"])
	breeding_seed = int(_Json.number(values, "seed"))
	if game.is_empty():
		logger.once("game", "`game` is empty. Set it to the name in the game file.")
		url = ""


## As the service takes it. What is not a finite number counts as unset.
static func brief_of(given: Dictionary, logger: _Log) -> Dictionary:
	var brief := {"content": ""}
	for field: Variant in given:
		var name := str(field)
		if name not in BRIEF_FIELDS:
			logger.lacks("a brief", "key", name, BRIEF_FIELDS)
		elif name == "content":
			brief[name] = _Json.as_name(given[field])
		elif name == "teammates":
			brief[name] = Array(_Json.as_names(given[field]))
		elif name == "conditions":
			brief[name] = _Json.table(given, name)
		elif _Json.is_number(given[field]):
			brief[BRIEF_FIELDS[name]] = clampf(given[field], 0.0, 1.0)
	return brief
