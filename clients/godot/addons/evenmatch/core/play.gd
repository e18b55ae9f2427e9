## The game as the device runs it: the open encounter, the agents in play, and what they teach.

const _Chance := preload("chance.gd")
const _Context := preload("context.gd")
const _Director := preload("director.gd")
const _Enums := preload("enums.gd")
const _Json := preload("json.gd")
const _Outbox := preload("outbox.gd")
const _Plan := preload("plan.gd")
const _Population := preload("population.gd")
const _Species := preload("species.gd")
const _Version1 := preload("version_1.gd")
const _Waves := preload("waves.gd")

const MOST_IN_PLAY := 1024
const MOST_SUSPENDED := 2048
const PLAYED_FIELDS: Array[String] = ["id", "brief", "beganAtS", "opponentLevel", "allyLevel", "source"]

var outbox: _Outbox
var director: _Director
## By species.
var populations := {}
var encounter: EvenmatchEncounter
## By id, the oldest first.
var agents := {}

var _context: _Context
var _plan: _Plan
var _chance: _Chance
## The ids that are in the game's saves, and whether each has counted since.
var _suspended: Dictionary


func _init(context: _Context, state: Dictionary) -> void:
	_context = context
	_plan = context.plan
	var start := context.settings.breeding_seed
	_chance = _Chance.new(start if start else context.random.randi())
	outbox = _Outbox.new(context, state)
	director = _Director.new(_plan, state)
	var listed := _Json.child(state, "populations")
	for name: String in listed:
		populations[name] = _Population.new(_Json.child(listed, name))
	var known := PackedStringArray(_plan.species.keys().slice(0, context.settings.MOST_POOLS))
	for species in context.settings.species if context.settings.species else known:
		population(species).wanted_count = 1
	_suspended = _Json.child(state, "suspended")
	restore(state)


## All but what is kept as JSON.
func saved() -> Dictionary:
	var state := {"device": outbox.device, "lastNumber": outbox.last_number}
	state.merge({"populations": {}, "suspended": _suspended})
	for name: String in populations:
		state["populations"][name] = population(name).saved()
	state.merge(director.saved())
	state.merge(_in_play())
	return state


func population(species: String) -> _Population:
	if species not in populations:
		populations[species] = _Population.new()
	return populations[species]


func open_brief() -> Dictionary:
	return _Json.child(encounter._document, "brief") if encounter else {}


## At the service's levels if it has quoted any, and otherwise at the device's.
func begin(brief: Dictionary, quoted: Dictionary) -> void:
	var levels := quoted if quoted else director.choose(brief)
	var opponent := _Json.number(levels, "opponentLevel")
	var ally := _Json.number(levels, "allyLevel")
	var low := 0.0 if quoted else _Json.number(brief, "minOpponentLevel")
	var high := 1.0 if quoted else _Json.number(brief, "maxOpponentLevel", 1.0)
	var rung := _plan.nearest("opponent", opponent, low, high)
	opponent = rung.level if rung else opponent
	rung = _plan.nearest("ally", ally)
	ally = rung.level if rung else ally
	var source := _Enums.Source.SERVICE if quoted else _plan.source
	var document := {
		"id": outbox.new_id(),
		"brief": brief,
		"beganAtS": _context.clock.call(),
		"opponentLevel": opponent,
		"allyLevel": ally,
		"source": _Enums.SOURCE_NAMES[source if _plan.director else _Enums.Source.NONE],
		"arm": _Json.text(_plan.rules, "arm"),
		"knobs": director.knobs(_Json.text(brief, "content"), opponent, ally),
	}
	encounter = EvenmatchEncounter.new(_Json.with(levels, document), _plan, _context.logger)


## Closes the encounter alone, with its score or margin. False if it is cancelled.
func count(result: _Enums.Result, measure: Variant = null, assisted := false) -> bool:
	var ended := encounter
	encounter = null
	var is_scored := result == _Enums.Result.SCORED
	if result not in _Enums.Result.values() or (is_scored and not _Json.is_number(measure)):
		var message := "a result must be a Result, and a score a number, so this one is cancelled."
		_context.logger.once("result", message)
		return false
	var is_played := result != _Enums.Result.CANCELLED
	if is_played and ended.source != _Enums.Source.NONE and _counts(ended.id):
		var played := _Json.only(ended._document, PLAYED_FIELDS)
		played["result"] = "RESULT_" + _Enums.Result.find_key(result)
		played.merge({"assisted": true} if assisted else {})
		if _Json.is_number(measure):
			played["score" if is_scored else "margin"] = clampf(measure, 0.0, 1.0)
		director.learn(played)
		outbox.add("encounter", played)
	return is_played


## An open encounter is a quit, unless a save holds it.
func abandon() -> void:
	if encounter:
		clear(count(_Enums.Result.CANCELLED if encounter.id in _suspended else _Enums.Result.QUIT))


func next_agents(names: PackedStringArray) -> Array[EvenmatchAgent]:
	var levels := _levels()
	var made: Array[EvenmatchAgent] = []
	for name in names:
		if name in _plan.species:
			made.append(_spawn(name, levels))
		else:
			if _plan.rules:
				_context.logger.lacks("the game", "species", name, _plan.species)
			made.append(EvenmatchAgent.new({"species": name}, _context.logger))
	_Json.keep_last(agents, MOST_IN_PLAY)
	return made


func next_wave(budget: float) -> Array[EvenmatchAgent]:
	var step := _Json.number(_plan.rules, "priceStep")
	var steps := budget / (step if step else 1.0) + 1e-6
	var waves := _Waves.new()
	for rules in _Json.children(_plan.rules, "species"):
		var name := _Json.text(rules, "name")
		var price := _Json.number(rules, "price")
		if price >= 1.0 and price <= steps:
			waves.offer(name, int(price), _Json.number(rules, "maxShare"), population(name))
	if waves.can_spend(steps):
		return next_agents(
			waves.spend(int(steps), director.evolution_share() if _plan.adapts else 0.0)
		)
	var message := "a wave's budget must buy 1 to %d of the cheapest species" % _Waves.LARGEST
	_context.logger.once("budget", message + " that has a cost, so this wave is empty.")
	return []


func report(agent: EvenmatchAgent, fate: _Enums.Fate) -> void:
	if fate not in _Enums.Fate.values():
		_context.logger.once("fate", "a fate must be Fate.DIED, Fate.SURVIVED or Fate.UNUSED.")
		return
	if not agent or not agents.erase(agent.id) or fate == _Enums.Fate.UNUSED:
		return
	var genome := _Json.child(agent._document, "genome")
	if "genes" not in genome or not _counts(agent.id):
		return
	var species: _Species = _plan.species.get(agent.species)
	var kin := population(agent.species)
	if species and not _context.settings.url:  # Or the service's rules may be newer.
		for name: String in agent._stats:
			if name not in species.fitness:
				var owner := "species " + _Json.write(agent.species)
				_context.logger.lacks(owner, "stat", name, species.fitness)
	if species and _share_of(species) == 1.0:
		kin.learn(species, genome, agent._stats)
	var event := {
		"species": agent.species,
		"genome": genome,
		"fate": "FATE_DIED" if fate == _Enums.Fate.DIED else "FATE_SURVIVED",
		"stats": agent._stats,
		"age": maxi(kin.spawn_count - int(_Json.number(agent._document, "serial")), 0),
		"spawnCount": kin.spawn_count,
	}
	if _Json.is_number(agent._document.get("level")):
		event["level"] = agent._document["level"]
	if agent.id in _suspended:
		event["isSaved"] = true
	outbox.add("agent", event)


## Of the survivors. One with no stats never met the player, which says nothing of it.
func clear(are_scored: bool) -> void:
	for agent: EvenmatchAgent in agents.values():
		report(agent, _Enums.Fate.SURVIVED if are_scored and agent._stats else _Enums.Fate.UNUSED)


func suspend() -> Dictionary:
	for id: String in agents.keys() + ([encounter.id] if encounter else []):
		_suspended[id] = _Json.flag(_suspended, id)
	_Json.keep_last(_suspended, MOST_SUSPENDED)
	return _in_play()


func _spawn(name: String, levels: Dictionary) -> EvenmatchAgent:
	var species: _Species = _plan.species[name]
	var kin := population(name)
	var level := _Json.number(levels, "allyLevel" if species.follows_ally else "opponentLevel", NAN)
	var source := _Enums.Source.SERVICE if kin.pool else _plan.source
	var document: Dictionary
	if "rows" in species.rules:
		var row := _Version1.nearest_row(species.rules, level if levels else 0.0)
		document = _Version1.agent(row, kin.spawn_count)
	else:
		var genome: Dictionary = (
			kin.pool.pop_front() if kin.pool else kin.breed(species, _share_of(species), _chance)
		)
		document = {
			"genome": genome, "traits": species.express(_Json.child(genome, "genes"), level)
		}
	kin.spawn_count += 1
	kin.wanted_count += 1
	(document["genome"] as Dictionary).merge({"id": outbox.new_id()})
	document.merge(
		{"species": name, "source": _Enums.SOURCE_NAMES[source], "serial": kin.spawn_count}
	)
	if not is_nan(level):
		document["level"] = level
	var agent := EvenmatchAgent.new(document, _context.logger)
	agents[agent.id] = agent
	return agent


func _in_play() -> Dictionary:
	var listed := agents.values().map(
		func(agent: EvenmatchAgent) -> Dictionary: return agent._document
	)
	return {"encounter": encounter._document if encounter else {}, "agents": listed}


func restore(state: Dictionary) -> void:
	var document := _Json.child(state, "encounter")
	encounter = EvenmatchEncounter.new(document, _plan, _context.logger) if document else null
	agents.clear()
	for each: Dictionary in _Json.children(state, "agents").slice(0, MOST_IN_PLAY):
		var agent := EvenmatchAgent.new(each, _context.logger)
		agents[agent.id] = agent


## False for an encounter or agent that has counted before, and was loaded again.
func _counts(id: String) -> bool:
	var has_counted := _Json.flag(_suspended, id)
	if id in _suspended:
		_suspended[id] = true
	return not has_counted


## How far its agents are bred from the authored ones.
func _share_of(species: _Species) -> float:
	if not _plan.adapts:
		return 0.0
	return 1.0 if species.follows_ally else director.evolution_share()


## Empty if traits are unscaled.
func _levels() -> Dictionary:
	if not (_plan.director or _Director.sets_opponent_level(open_brief())):
		return {}
	return encounter._document if encounter else director.choose({})
