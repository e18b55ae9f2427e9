## What the director knows of such an encounter, at any level.

const _Json := preload("json.gd")
const _Plan := preload("plan.gd")
const _TraitRules := preload("trait_rules.gd")
const _Version1 := preload("version_1.gd")

const USUAL_SLOPE := 8.2
const NEWCOMER_VARIANCE := 0.02
const LARGEST_VARIANCE := 0.09
const USUAL_ENCOUNTERS := 20.0

var name: String
var content: Dictionary
var size: String
var slope: float
var threats: PackedFloat64Array
var low: float
var high: float
var target: float
var surplus: float
var skill: float
var variance: float
var difficulty := 0.0
var doubt := 0.0
var usuals: Dictionary

var _plan: _Plan
var _effect := 0.0
var _compensated := 0.0


func _init(plan: _Plan, standing: Dictionary, its_content: Dictionary, brief: Dictionary) -> void:
	_plan = plan
	name = _Json.text(brief, "content")
	content = its_content
	slope = maxf(_Json.number(plan.model, "slope", USUAL_SLOPE), 1.0)
	threats = _Json.numbers(plan.model, "threats")
	var least := _Json.number(plan.director, "minOpponentLevel")
	var most := _Json.number(plan.director, "maxOpponentLevel", 1.0)
	low = clampf(_Json.number(brief, "minOpponentLevel"), least, most)
	high = clampf(_Json.number(brief, "maxOpponentLevel", 1.0), least, most)
	var targets := _Json.numbers(plan.director, "targets")
	var count := absf(_Json.number(standing, "encounterCount"))
	target = targets[int(fmod(count, targets.size()))] if targets else 0.7
	target = _Json.number(content, "targetWinRate", target)
	target = clampf(_Json.number(brief, "targetWinRate", target), 0.01, 0.99)
	surplus = _Json.number(standing, "surplus")

	size = str(1 + _Json.texts(brief, "teammates").size())
	var skills := _Json.child(standing, "skills")
	var party := _Json.child(skills, size)
	skill = _Json.number(plan.director, "defaultLevel") + _Version1.USUAL_LEAD
	skill = _Json.number(_Json.child(skills, "1"), "mean", skill)
	skill = clampf(_Json.number(party, "mean", skill), -2.0, 3.0)
	variance = clampf(_Json.number(party, "variance", NEWCOMER_VARIANCE), 0.0, LARGEST_VARIANCE)
	if name:
		var known := _Json.child(content, "difficulty")
		difficulty = _Json.number(known, "mean", _Json.number(plan.model, "mixMean"))
		doubt = _Json.number(plan.model, "contentVariance", 1.5)
		doubt = maxf(_Json.number(known, "variance", doubt), 0.0)
	usuals = _Json.table(standing, "usuals")
	_add_conditions(_Json.table(brief, "conditions"))


## What getting used to its conditions adds to skill.
func habit() -> float:
	return _effect / USUAL_ENCOUNTERS


## How far the variances of the skill and of a difficulty flatten the chance of a win.
func attenuation(spread: float) -> float:
	return 1.0 / sqrt(1.0 + PI / 8.0 * (slope ** 2 * variance + spread))


func chance(level: float, ally: float) -> float:
	var lead := skill + _effect + _support(ally) - _TraitRules.between(threats, level)
	return 0.5 + 0.5 * tanh(0.5 * attenuation(doubt) * (slope * lead - difficulty))


func wanted_threat(ally: float) -> float:
	var is_own := not name or _Json.flag(_plan.director, "equalises") or "targetWinRate" in content
	var k := attenuation(doubt if is_own else absf(_Json.number(_plan.model, "mixVariance")))
	var lead := log(target / (1.0 - target)) / k
	lead += difficulty if is_own else _Json.number(_plan.model, "mixMean")
	var help_after := _Json.number(content, "helpAfter", _Json.number(_plan.director, "helpAfter"))
	if help_after:
		var steps := maxf(_Json.number(content, "lossesInARow") + 1.0 - help_after, 0.0)
		lead -= steps * log(1.0 - target)
	lead -= _Json.number(_plan.director, "makeUpLogits") * surplus
	return skill + _compensated - lead / slope + _support(ally)


func can_reach(threat: float) -> bool:
	var least := _TraitRules.between(threats, low)
	return least <= threat and threat <= _TraitRules.between(threats, high)


func _support(ally: float) -> float:
	return _Json.number(_plan.model, "allyWeight") * (ally - 0.5)


func _add_conditions(values: Dictionary) -> void:
	for condition in _Json.children(_plan.director, "conditions"):
		var key := _Json.text(condition, "name")
		if key in values:
			var share := _TraitRules.share_of(_Json.numbers(condition, "range"), values[key])
			var usual: float = usuals.get(key, share)
			var effect := _Json.number(_Json.child(_plan.model, "effects"), key) * (share - usual)
			_effect += effect
			_compensated += _Json.number(condition, "compensate") * effect
			usuals[key] = lerpf(usual, share, 1.0 / USUAL_ENCOUNTERS)
