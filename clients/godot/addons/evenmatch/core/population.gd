## One species' agents: the service's while they last, and then the device's own.

const _Chance := preload("chance.gd")
const _Json := preload("json.gd")
const _Settings := preload("settings.gd")
const _Species := preload("species.gd")
const _TraitRules := preload("trait_rules.gd")

const GENE_SD := 0.15
const STEP := 0.3
const RECENT_SCORES := 10
const LEAST_OPTION_WEIGHT := 0.01

var spawn_count: int
var score_count: float
var score_total: float
var owed: float
var pool: Array[Dictionary] = []
## How many have been taken since the pool was filled.
var wanted_count := 0

var _centre: Dictionary
var _recent: PackedFloat64Array


func _init(state := {}) -> void:
	_centre = _Json.table(state, "centre")
	_recent = _Json.numbers(state, "recent").slice(-RECENT_SCORES)
	spawn_count = int(clampf(_Json.number(state, "spawnCount"), 0.0, 1e9))
	score_count = _Json.number(state, "scoreCount")
	score_total = _Json.number(state, "scoreTotal")
	owed = _Json.number(state, "owed")


func saved() -> Dictionary:
	return {
		"centre": _centre,
		"recent": _recent,
		"spawnCount": spawn_count,
		"scoreCount": score_count,
		"scoreTotal": score_total,
		"owed": owed,
	}


func refill(fresh: Dictionary) -> void:
	pool = _Json.children(fresh, "genomes").slice(0, _Settings.LARGEST_POOL)
	wanted_count = 0
	var centre := _Json.table(fresh, "centre")
	_centre = centre if centre else _centre


## A genome that is [param share] of the way from an authored one to a bred one.
func breed(species: _Species, share: float, chance: _Chance) -> Dictionary:
	var authored := (
		species.authored[spawn_count % species.authored.size()] if species.authored else {}
	)
	var genes := {}
	var choices := {}
	var totals := {}
	for each in species.traits:
		if each.options:
			choices[each.name] = _pick(species, each, chance)
			if chance.uniform() >= share:
				choices[each.name] = _Json.text(_Json.child(authored, "choices"), each.name)
		else:
			var gene := _centre_of(species, each.name) + GENE_SD * chance.normal()
			genes[each.name] = clampf(gene, 1e-3, 1.0)
			totals[each.trade_off] = totals.get(each.trade_off, 0.0) + genes[each.name]
	var authored_genes := _Json.child(authored, "genes")
	for each in species.traits:
		if not each.options:
			var gene: float = genes[each.name] / (totals[each.trade_off] if each.trade_off else 1.0)
			gene = share * gene + (1.0 - share) * _Json.number(authored_genes, each.name)
			genes[each.name] = floorf(gene * 1e6 + 0.5) / 1e6
	return {"genes": genes, "choices": choices}


func learn(species: _Species, genome: Dictionary, stats: Dictionary) -> void:
	var fitness := 0.0
	for name: String in stats:
		fitness += species.fitness.get(name, 0.0) * stats[name]
	if not absf(fitness) < 1e300:
		return
	score_count += 1.0
	score_total += fitness
	var ahead := 0.0
	for other in _recent:
		ahead += signf(fitness - other)
	var step := STEP * ahead / (_recent.size() + 1)
	_recent.append(fitness)
	_recent = _recent.slice(-RECENT_SCORES)

	var genes := _Json.table(genome, "genes")
	var choices := _Json.child(genome, "choices")
	for each in species.traits:
		for index in each.options.size():
			genes[each.option_keys[index]] = float(
				is_same(each.options[index], choices.get(each.name))
			)
	for key: String in genes:
		_centre[key] = clampf(lerpf(_centre_of(species, key), genes[key], step), 0.0, 1.0)


func _pick(species: _Species, rules: _TraitRules, chance: _Chance) -> String:
	var weights := PackedFloat64Array()
	for key in rules.option_keys:
		weights.append(_centre_of(species, key) ** 2 + LEAST_OPTION_WEIGHT)
	return rules.options[chance.pick(weights)]


func _centre_of(species: _Species, key: String) -> float:
	return _centre[key] if key in _centre else species.centre.get(key, 0.0)
