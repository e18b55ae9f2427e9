## A small director for one player, which carries on from whatever the service last said.

const _Enums := preload("enums.gd")
const _Json := preload("json.gd")
const _Outlook := preload("outlook.gd")
const _Plan := preload("plan.gd")
const _TraitRules := preload("trait_rules.gd")
const _Version1 := preload("version_1.gd")

const MOST_CONTENTS := 128
const PRACTICE_ENCOUNTERS := 30.0
const SURPRISE_DECAY := 0.85
const USUAL_SURPRISE := 1.4
const JUMP_SD := 0.04
const DISPERSION_DECAY := 0.93
const EVOLUTION_STEP := 0.2
const LARGEST_SURPLUS := 1.5

var _plan: _Plan
var _standing: Dictionary
var _contents: Dictionary
var _memory: Dictionary


func _init(plan: _Plan, state: Dictionary) -> void:
	_plan = plan
	_standing = _Json.child(state, "standing", _Json.child(plan.fallback, "standing")).duplicate()
	_contents = _Json.child(state, "contents")
	_memory = _Json.table(state, "memory")


func saved() -> Dictionary:
	return {"standing": _standing, "contents": _contents, "memory": _memory}


func evolution_share() -> float:
	return clampf(_Json.number(_standing, "evolutionShare", 1.0), 0.0, 1.0)


## An answer that has not heard of every result is good only for a content that is new.
func follow(answer: Dictionary, content: String, is_current: bool) -> void:
	var standing := _Json.child(answer, "standing")
	if standing and is_current:
		var skills := _Json.with(_Json.child(_standing, "skills"), _Json.child(standing, "skills"))
		_standing = _Json.with(standing, {"skills": skills})
	if _Json.child(answer, "content") and (is_current or content not in _contents):
		_keep(content, answer["content"])


## Levels, as the service would give them.
func choose(brief: Dictionary) -> Dictionary:
	var view := _Outlook.new(_plan, _standing, _content(_Json.text(brief, "content")), brief)
	var ally := _ally_level(brief)
	var threat := view.wanted_threat(ally)
	var level := _TraitRules.share_of(view.threats, threat)
	var last := _Json.number(_memory, "opponentLevel", level)
	level = clampf(level, last - _rule("maxStep", 1.0), last + _rule("maxStep", 1.0))
	if not (_plan.director and _plan.adapts):
		level = _rule("defaultLevel", 0.5)
	level = _rule("opponentLevel", minf(maxf(level, view.low), view.high))
	level = _Json.number(brief, "opponentLevel", level)
	level = _Json.number(_standing, "pinnedOpponentLevel", level)
	return {
		"opponentLevel": level,
		"allyLevel": ally,
		"winChance": view.chance(level, ally) if _plan.director else 0.0,
		"saturated": _plan.director and not view.can_reach(threat),
	}


func knobs(content: String, opponent_level: float, ally_level: float) -> Dictionary:
	var values := {}
	var integers := {}
	var usual := _Json.children(_plan.director, "knobs")
	for knob in usual:
		integers[_Json.text(knob, "name")] = _Json.flag(knob, "integer")
	for given: Dictionary in usual + _Json.children(_content(content), "knobs"):
		var knob := _Json.with({"integer": integers.get(_Json.text(given, "name"))}, given)
		var level := ally_level if _Json.text(knob, "follows") == "ally" else opponent_level
		var row := _Version1.nearest_row(knob, level)
		var rules := _TraitRules.new(knob)
		values[rules.name] = _Json.number(row, "value", rules.value_at(level))
	return values


## From a PlayedEncounter.
func learn(played: Dictionary) -> void:
	var score := _score_of(played)
	if is_nan(score):
		return
	var brief := _Json.child(played, "brief")
	var level := _Json.number(played, "opponentLevel")
	var ally := _Json.number(played, "allyLevel")
	var view := _Outlook.new(_plan, _standing, _content(_Json.text(brief, "content")), brief)
	var chance := view.chance(level, ally)
	var k := view.attenuation(view.doubt)
	var worth := _worth(score, chance, 1.0 - k * k)
	var residual := k * worth * (score - chance)
	var information := k * k * worth * chance * (1.0 - chance)
	var excess := score - view.target
	if excess > 0.0 or level <= view.low:
		_standing["evolutionShare"] = clampf(evolution_share() + EVOLUTION_STEP * excess, 0.0, 1.0)
	if _rule("makeUpLogits"):
		_standing["surplus"] = clampf(view.surplus + excess, -LARGEST_SURPLUS, LARGEST_SURPLUS)
	if view.name:
		var known := {"mean": view.difficulty - view.doubt * residual}
		known["variance"] = view.doubt - view.doubt ** 2 * information
		var losses := 0.0 if score else _Json.number(view.content, "lossesInARow") + 1.0
		_keep(view.name, _Json.with(view.content, {"difficulty": known, "lossesInARow": losses}))
	_memory["surprise"] = SURPRISE_DECAY * _Json.number(_memory, "surprise") + score - chance
	_learn_skill(view, residual, information)
	if not sets_opponent_level(brief):
		_memory["opponentLevel"] = level
	if "allyLevel" not in brief:
		_memory["allyLevel"] = ally


static func sets_opponent_level(brief: Dictionary) -> bool:
	return "opponentLevel" in brief or "minOpponentLevel" in brief or "maxOpponentLevel" in brief


func _learn_skill(view: _Outlook, residual: float, information: float) -> void:
	var count := _Json.number(_standing, "encounterCount")
	var gain := view.slope * view.variance
	var practice := exp(-absf(count) / PRACTICE_ENCOUNTERS) / PRACTICE_ENCOUNTERS
	var mean := view.skill + gain * residual + practice * _Json.number(_plan.model, "practiceGain")
	var variance := view.variance + _Json.number(_plan.model, "driftVariance", 2e-4)
	variance -= gain ** 2 * information
	variance += (JUMP_SD * maxf(absf(_memory["surprise"]) - USUAL_SURPRISE, 0.0)) ** 2
	var learned := {view.size: {"mean": mean + view.habit(), "variance": variance}}
	_standing["skills"] = _Json.with(_Json.child(_standing, "skills"), learned)
	_standing["usuals"] = view.usuals
	_standing["encounterCount"] = count + 1.0


func _rule(name: String, default := 0.0) -> float:
	return _Json.number(_plan.director, name, default)


func _ally_level(brief: Dictionary) -> float:
	if not _Json.flag(_plan.director, "ally"):
		return 0.0
	var level := _rule("defaultLevel")
	if _plan.adapts:
		level = _Json.number(_memory, "allyLevel", level)
	level = _Json.number(brief, "allyLevel", _rule("allyLevel", level))
	return _Json.number(_standing, "pinnedAllyLevel", level)


## Unless the service has spoken, this build's target and knobs replace saved ones.
func _content(name: String) -> Dictionary:
	var shipped := _Json.child(_Json.child(_plan.fallback, "contents"), name)
	var kept := _Json.child(_contents, name)
	if _plan.source == _Enums.Source.SAVED:
		return kept if kept else shipped
	return _Json.with(shipped, _Json.only(kept, ["difficulty", "lossesInARow"]))


func _keep(name: String, content: Dictionary) -> void:
	_contents.erase(name)
	_contents[name] = content
	_Json.keep_last(_contents, MOST_CONTENTS)


func _worth(score: float, chance: float, doubt: float) -> float:
	var error := absf(_Json.number(_memory, "error"))
	var partiality := absf(_Json.number(_memory, "partiality"))
	var noise := (error + 0.1) / (error + 0.1 + partiality)
	_memory["error"] = DISPERSION_DECAY * error + (score - chance) ** 2
	_memory["partiality"] = DISPERSION_DECAY * partiality + score * (1.0 - score)
	return 1.0 / (noise + (1.0 - noise) * doubt * chance * (1.0 - chance) * 8.0 / PI)


## NAN if it does not count.
func _score_of(played: Dictionary) -> float:
	var result := _Json.text(played, "result")
	if result == "RESULT_QUIT":
		return NAN if _Json.text(_plan.director, "quits") == "ignore" else 0.0
	var score := _Json.number(played, "score", float(result == "RESULT_WON"))
	if result == "RESULT_LOST" or not _Json.flag(played, "assisted"):
		return score
	return {"win": score, "ignore": NAN}.get(_Json.text(_plan.director, "assistedWins"), 0.0)
