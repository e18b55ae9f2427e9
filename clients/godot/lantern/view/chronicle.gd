class_name Chronicle
extends RefCounted
## Remembers recent rounds and enemies, and puts what has changed into a player's words.

const _REMEMBERED_ENEMIES := 160

## Each has its `level`, its `expected` score, its opening `health`, and at last `kept`.
var rounds: Array[Dictionary] = []

## The latest, by id.
var _agents := {}


func note_round(encounter: EvenmatchEncounter, run: Run) -> void:
	var noted := {"level": encounter.opponent_level, "expected": encounter.win_chance}
	noted.merge({"health": run.opening_health})
	rounds.append(noted)


func note_agents(agents: Array[EvenmatchAgent]) -> void:
	for agent in agents:
		_agents[agent.id] = agent
	for id: String in _agents.keys().slice(0, maxi(_agents.size() - _REMEMBERED_ENEMIES, 0)):
		_agents.erase(id)


func mood() -> String:
	var expected: float = rounds[-1]["expected"]
	if expected >= 0.8:
		return "A calm round"
	return "A testing round" if expected >= 0.65 else "An onslaught"


func reasons() -> String:
	var now := rounds[-1]
	var lines := ["Expect to keep %d%% of your health." % roundi(100.0 * now["expected"])]
	if rounds.size() == 1:
		lines.append("Each round teaches the night how well you play.")
		return " ".join(lines)
	var last := rounds[-2]
	var surprise: float = last["kept"] - last["expected"]
	var verdict := "about as expected"
	# Pacing and wounds move the level too, often the other way.
	if surprise > 0.08:
		verdict = "so the night pushes back" if now["level"] > last["level"] else "more than expected"
	elif surprise < -0.08:
		verdict = "so the night eases off" if now["level"] < last["level"] else "less than expected"
	lines.append("Last round you kept %d%%, %s." % [roundi(100.0 * last["kept"]), verdict])
	if now["health"] < 0.75 * Hero.MAX_HEALTH:
		lines.append("It allows for your wounds.")
	return " ".join(lines)


## Of the recent enemies, each counted at its worth in experience.
func share(species: int) -> float:
	var total := 0.0
	for other in Bestiary.NAMES.size():
		total += _recent(other).size() * Bestiary.EXPERIENCE[other]
	return _recent(species).size() * Bestiary.EXPERIENCE[species] / maxf(total, 1.0)


## Of the element that most of them resist.
func colour(species: int) -> Color:
	if _recent(species).is_empty():
		return Palette.MUTED
	var is_spark := _spark_share(species) > 0.5
	return Palette.ELEMENTS[Bestiary.Element.SPARK if is_spark else Bestiary.Element.FIRE]


func describe(species: int) -> String:
	if _recent(species).size() < 3:
		return "Too few seen lately to tell."
	var habits := PackedStringArray()
	# The level multiplies health and damage alike, so their ratio is evolution's doing.
	var toughness := _mean(species, "health") / _mean(species, "damage")
	if _mean(species, "speed") > 1.06:
		habits.append("fast")
	if toughness > 1.2 or toughness < 1.0 / 1.2:
		habits.append("tough" if toughness > 1.0 else "hard-hitting")
	if absf(_mean(species, "lead") - 0.5) > 0.12:
		habits.append("aim ahead" if _mean(species, "lead") > 0.5 else "aim straight")
	if absf(_spark_share(species) - 0.5) > 0.15:
		habits.append("resist sparks" if _spark_share(species) > 0.5 else "resist fire")
	var text := ", ".join(habits) if habits else "still trying you out"
	return text[0].to_upper() + text.substr(1) + "."


func _recent(species: int) -> Array:
	var name := Bestiary.NAMES[species]
	return _agents.values().filter(
		func(agent: EvenmatchAgent) -> bool: return agent.species == name
	)


func _mean(species: int, name: String) -> float:
	var total := 0.0
	for agent: EvenmatchAgent in _recent(species):
		total += agent.get_trait(name, 1.0)
	return total / _recent(species).size()


func _spark_share(species: int) -> float:
	var count := 0.0
	for agent: EvenmatchAgent in _recent(species):
		count += float(agent.get_choice("resists", "fire") == "spark")
	return count / maxf(_recent(species).size(), 1.0)
