## Reads fallback files and saved states of version 1, which have finished agents and no rules.

const _Json := preload("json.gd")

const USUAL_LEAD := 0.13


static func fallback(old: Dictionary) -> Dictionary:
	var rules := {"adapts": true, "species": _Json.children(old, "species")}
	if "opponent_level" in old:
		var levels := [_Json.number(old, "opponent_level"), _Json.number(old, "ally_level")]
		rules["director"] = _director(levels[0], levels[1], _Json.children(old, "knobs"))
	return {"rules": rules, "rungs": old.get("rungs")}


## Its rules know one level only, so they do not adapt.
static func state(old: Dictionary, has_fallback: bool) -> Dictionary:
	var events: Array[Dictionary] = []
	for ending in _Json.children(old, "endings"):
		events.append({"number": events.size() + 1, "ending": ending})
	for outcome in _Json.children(old, "outcomes"):
		var report := {"species": _Json.text(outcome, "species"), "outcomes": [outcome]}
		events.append({"number": events.size() + 1, "report": report})
	var new := {"player": old.get("player"), "playerKey": old.get("player_key"), "outbox": events}
	var rules := {"species": _as_tables(old, "species")}
	var levels := _Json.child(old, "levels")
	if levels:
		var opponent := _Json.number(levels, "opponentLevel")
		var ally := _Json.number(levels, "allyLevel")
		rules["director"] = _director(opponent, ally, _as_tables(levels, "knobs"))
		new["standing"] = {"skills": {"1": {"mean": opponent + USUAL_LEAD}}}
	if (rules["species"] or levels) and not has_fallback:
		new["rules"] = rules
	return new


## Of a species or a knob. It is empty unless they are of version 1.
static func nearest_row(rules: Dictionary, level: float) -> Dictionary:
	var nearest := {}
	var least := INF
	for row in _Json.children(rules, "rows"):
		var distance := absf(_Json.number(row, "level") - level)
		if distance < least:
			nearest = row
			least = distance
	return nearest


## Its traits, and a genome with no genes.
static func agent(row: Dictionary, turn: int) -> Dictionary:
	var agents := _Json.children(row, "agents")
	var old := agents[turn % agents.size()] if agents else {}
	var choices := {}
	var traits := {}
	for each in _Json.children(old, "choices"):
		choices[_Json.text(each, "name")] = _Json.text(each, "choice")
	for each in _Json.children(old, "traits"):
		traits[_Json.text(each, "name")] = _Json.number(each, "value")
	return {"genome": {"family": _Json.text(old, "family"), "choices": choices}, "traits": traits}


static func _as_tables(old: Dictionary, key: String) -> Array[Dictionary]:
	var tables: Array[Dictionary] = []
	for each in _Json.children(old, key):
		tables.append({"name": _Json.text(each, "name"), "rows": [each]})
	return tables


static func _director(opponent: float, ally: float, knobs: Array[Dictionary]) -> Dictionary:
	return {"defaultLevel": opponent, "ally": true, "allyLevel": ally, "knobs": knobs}
