## A small director for one player, which carries on from whatever the service last said.

const _Brief := preload("brief.gd")
const _Enums := preload("enums.gd")
const _Json := preload("json.gd")
const _Plan := preload("plan.gd")
const _TraitRules := preload("trait_rules.gd")
const _Version1 := preload("version_1.gd")

const MOST_CONTENTS := 128
const USUAL_SLOPE := 8.2
const NEWCOMER_VARIANCE := 0.02
const LARGEST_VARIANCE := 0.09
const PRACTICE_ENCOUNTERS := 30.0
const USUAL_ENCOUNTERS := 20.0
const SURPRISE_DECAY := 0.85
const USUAL_SURPRISE := 1.4
const JUMP_SD := 0.04
const DISPERSION_DECAY := 0.93
const EVOLUTION_STEP := 0.2

var _plan: _Plan
var _standing: Dictionary
var _contents: Dictionary
var _memory: Dictionary


class _Belief:
	var mean: float
	var variance: float

	func _init(its_mean := 0.0, its_variance := 0.0) -> void:
		mean = its_mean
		variance = its_variance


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
	var ally := _ally_level(brief)
	var threat := _threat_for(brief) + _support(ally)
	var level := _TraitRules.share_of(_Json.numbers(_plan.model, "threats"), threat)
	var last := _Json.number(_memory, "opponentLevel", level)
	level = clampf(level, last - _rule("maxStep", 1.0), last + _rule("maxStep", 1.0))
	if not (_plan.director and _plan.adapts):
		level = _rule("defaultLevel", 0.5)
	var low := _limit(brief, "minOpponentLevel", 0.0)
	var high := _limit(brief, "maxOpponentLevel", 1.0)
	level = _rule("opponentLevel", minf(maxf(level, low), high))
	level = _Json.number(brief, "opponentLevel", level)
	level = _Json.number(_standing, "pinnedOpponentLevel", level)
	return {
		"opponentLevel": level,
		"allyLevel": ally,
		"winChance": _predict(brief, level, ally) if _plan.director else 0.0,
		"saturated": _plan.director and (threat < _threat(low) or threat > _threat(high)),
	}


func knobs(content: String, opponent_level: float, ally_level: float) -> Dictionary:
	var values := {}
	for knob: Dictionary in (
		_Json.children(_plan.director, "knobs") + _Json.children(_content(content), "knobs")
	):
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
	var chance := _predict(brief, level, ally)
	var k := _attenuation(brief, _difficulty(brief))
	var worth := _worth(score, chance, 1.0 - k * k)
	var residual := k * worth * (score - chance)
	var information := k * k * worth * chance * (1.0 - chance)
	_give_way(brief, level, score)
	_learn_content(brief, score, residual, information)
	_memory["surprise"] = SURPRISE_DECAY * _Json.number(_memory, "surprise") + score - chance
	_learn_skill(brief, residual, information)
	if not _Brief.sets_opponent_level(brief):
		_memory["opponentLevel"] = level
	if "allyLevel" not in brief:
		_memory["allyLevel"] = ally


func _learn_content(brief: Dictionary, score: float, residual: float, information: float) -> void:
	var name := _Json.text(brief, "content")
	if name:
		var known := _difficulty(brief)
		var mean := known.mean - known.variance * residual
		var learned := {
			"mean": mean, "variance": known.variance - known.variance ** 2 * information
		}
		var losses := 0.0 if score else _Json.number(_content(name), "lossesInARow") + 1.0
		_keep(name, _Json.with(_content(name), {"difficulty": learned, "lossesInARow": losses}))


func _learn_skill(brief: Dictionary, residual: float, information: float) -> void:
	var skill := _skill(brief)
	var count := _Json.number(_standing, "encounterCount")
	var gain := _slope() * skill.variance
	var practice := exp(-absf(count) / PRACTICE_ENCOUNTERS) / PRACTICE_ENCOUNTERS
	var mean := skill.mean + gain * residual + practice * _model("practiceGain")
	var variance := skill.variance - gain ** 2 * information + _model("driftVariance", 2e-4)
	variance += (JUMP_SD * maxf(absf(_memory["surprise"]) - USUAL_SURPRISE, 0.0)) ** 2
	var learned := {_party_size(brief): {"mean": mean + _get_used_to(brief), "variance": variance}}
	_standing["skills"] = _Json.with(_Json.child(_standing, "skills"), learned)
	_standing["encounterCount"] = count + 1.0


func _rule(name: String, default := 0.0) -> float:
	return _Json.number(_plan.director, name, default)


func _model(name: String, default := 0.0) -> float:
	return _Json.number(_plan.model, name, default)


func _slope() -> float:
	return maxf(_model("slope", USUAL_SLOPE), 1.0)


func _threat(level: float) -> float:
	return _TraitRules.between(_Json.numbers(_plan.model, "threats"), level)


func _support(ally_level: float) -> float:
	return _model("allyWeight") * (ally_level - 0.5)


## The brief's floor or ceiling, within the game's.
func _limit(brief: Dictionary, name: String, default: float) -> float:
	var limit := _Json.number(brief, name, default)
	return clampf(limit, _rule("minOpponentLevel"), _rule("maxOpponentLevel", 1.0))


func _ally_level(brief: Dictionary) -> float:
	if not _Json.flag(_plan.director, "ally"):
		return 0.0
	var level := _rule("defaultLevel")
	if _plan.adapts:
		level = _Json.number(_memory, "allyLevel", level)
	level = _Json.number(brief, "allyLevel", _rule("allyLevel", level))
	return _Json.number(_standing, "pinnedAllyLevel", level)


func _party_size(brief: Dictionary) -> String:
	return str(1 + _Json.texts(brief, "teammates").size())


func _skill(brief: Dictionary) -> _Belief:
	var skills := _Json.child(_standing, "skills")
	var usual := _rule("defaultLevel") + _Version1.USUAL_LEAD
	var known := _Json.child(skills, _party_size(brief))
	var mean := _Json.number(known, "mean", _Json.number(_Json.child(skills, "1"), "mean", usual))
	var variance := _Json.number(known, "variance", NEWCOMER_VARIANCE)
	return _Belief.new(clampf(mean, -2.0, 3.0), clampf(variance, 0.0, LARGEST_VARIANCE))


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


func _difficulty(brief: Dictionary) -> _Belief:
	var name := _Json.text(brief, "content")
	if not name:
		return _Belief.new()
	var known := _Json.child(_content(name), "difficulty")
	var variance := _Json.number(known, "variance", _model("contentVariance", 1.5))
	return _Belief.new(_Json.number(known, "mean", _model("mixMean")), maxf(variance, 0.0))


func _target(brief: Dictionary) -> float:
	var targets := _Json.numbers(_plan.director, "targets")
	var count := absf(_Json.number(_standing, "encounterCount"))
	var target := targets[int(fmod(count, targets.size()))] if targets else 0.7
	target = _Json.number(_content(_Json.text(brief, "content")), "targetWinRate", target)
	return clampf(_Json.number(brief, "targetWinRate", target), 0.01, 0.99)


func _threat_for(brief: Dictionary) -> float:
	var content := _content(_Json.text(brief, "content"))
	var target := _target(brief)
	var aim := _difficulty(brief)
	var is_equalised := _Json.flag(_plan.director, "equalises") or "targetWinRate" in content
	if _Json.text(brief, "content") and not is_equalised:
		aim = _Belief.new(_model("mixMean"), absf(_model("mixVariance")))
	var lead := log(target / (1.0 - target)) / _attenuation(brief, aim) + aim.mean
	if _rule("helpAfter"):
		var steps := maxf(_Json.number(content, "lossesInARow") + 1.0 - _rule("helpAfter"), 0.0)
		lead -= steps * log(1.0 - target)
	return _skill(brief).mean + _effect(brief, true) - lead / _slope()


## How far doubt flattens the chance of a win.
func _attenuation(brief: Dictionary, difficulty: _Belief) -> float:
	var variance := _slope() ** 2 * _skill(brief).variance + difficulty.variance
	return 1.0 / sqrt(1.0 + PI / 8.0 * variance)


func _predict(brief: Dictionary, level: float, ally_level: float) -> float:
	var difficulty := _difficulty(brief)
	var strength := _skill(brief).mean + _effect(brief, false) + _support(ally_level)
	var log_odds := _slope() * (strength - _threat(level)) - difficulty.mean
	return 0.5 + 0.5 * tanh(0.5 * _attenuation(brief, difficulty) * log_odds)


## Each given condition's place in its range.
func _shares(brief: Dictionary) -> Dictionary:
	var values := _Json.table(brief, "conditions")
	var shares := {}
	for name: String in values:
		var condition := _Json.named(_plan.director, "conditions", name)
		if condition:
			shares[name] = _TraitRules.share_of(_Json.numbers(condition, "range"), values[name])
	return shares


func _effect(brief: Dictionary, is_compensated: bool) -> float:
	var shares := _shares(brief)
	var total := 0.0
	for name: String in shares:
		var condition := _Json.named(_plan.director, "conditions", name)
		var usual := _Json.number(_Json.child(_standing, "usuals"), name, shares[name])
		var part := _Json.number(condition, "compensate") if is_compensated else 1.0
		var effect := _Json.number(_Json.child(_plan.model, "effects"), name)
		total += part * effect * (shares[name] - usual)
	return total


## Moves the usual conditions toward these, and returns what that adds to skill.
func _get_used_to(brief: Dictionary) -> float:
	var gain := _effect(brief, false)
	var usuals := _Json.table(_standing, "usuals")
	var shares := _shares(brief)
	for name: String in shares:
		usuals[name] = lerpf(usuals.get(name, shares[name]), shares[name], 1.0 / USUAL_ENCOUNTERS)
	_standing["usuals"] = usuals
	return gain / USUAL_ENCOUNTERS


func _worth(score: float, chance: float, doubt: float) -> float:
	var error := absf(_Json.number(_memory, "error"))
	var partiality := absf(_Json.number(_memory, "partiality"))
	var noise := (error + 0.1) / (error + 0.1 + partiality)
	_memory["error"] = DISPERSION_DECAY * error + (score - chance) ** 2
	_memory["partiality"] = DISPERSION_DECAY * partiality + score * (1.0 - score)
	return 1.0 / (noise + (1.0 - noise) * doubt * chance * (1.0 - chance) * 8.0 / PI)


func _give_way(brief: Dictionary, level: float, score: float) -> void:
	var excess := score - _target(brief)
	if excess > 0.0 or level <= _limit(brief, "minOpponentLevel", 0.0):
		_standing["evolutionShare"] = clampf(evolution_share() + EVOLUTION_STEP * excess, 0.0, 1.0)


## NAN if it does not count.
func _score_of(played: Dictionary) -> float:
	var result := _Json.text(played, "result")
	if result == "RESULT_QUIT":
		return NAN if _Json.text(_plan.director, "quits") == "ignore" else 0.0
	var score := _Json.number(played, "score", float(result == "RESULT_WON"))
	if result == "RESULT_LOST" or not _Json.flag(played, "assisted"):
		return score
	return {"win": score, "ignore": NAN}.get(_Json.text(_plan.director, "assistedWins"), 0.0)
