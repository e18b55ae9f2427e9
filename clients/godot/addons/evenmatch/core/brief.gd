## What the game asks of one encounter. What it leaves out is left to the game file.

const _Json := preload("json.gd")
const _Log := preload("log.gd")

const FIELDS := {
	"content": "content",
	"target_win_rate": "targetWinRate",
	"opponent_level": "opponentLevel",
	"ally_level": "allyLevel",
	"min_opponent_level": "minOpponentLevel",
	"max_opponent_level": "maxOpponentLevel",
	"teammates": "teammates",
	"conditions": "conditions",
}


## As the service takes it. What is not a finite number counts as unset.
static func write(given: Dictionary, logger: _Log) -> Dictionary:
	var brief := {"content": ""}
	for key: Variant in given:
		var name := str(key)
		if name not in FIELDS:
			logger.lacks("a brief", "key", name, FIELDS)
		elif name == "content":
			brief[name] = _Json.as_name(given[key])
		elif name == "teammates":
			brief[name] = Array(_Json.as_names(given[key]))
		elif name == "conditions":
			brief[name] = _Json.table(given, name)
		elif _Json.is_number(given[key]):
			brief[FIELDS[name]] = clampf(given[key], 0.0, 1.0)
	return brief


static func sets_opponent_level(brief: Dictionary) -> bool:
	return "opponentLevel" in brief or "minOpponentLevel" in brief or "maxOpponentLevel" in brief
