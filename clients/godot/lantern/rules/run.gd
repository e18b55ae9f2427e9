class_name Run
extends RefCounted
## One night, from dusk until dawn or death. The same seed and moves give the same night.
##
## It draws nothing and knows nothing of Evenmatch: whoever hears [signal wave_due] spawns the wave.

signal wave_due(budget: float)
signal enemy_left(id: String, has_died: bool, stats: Dictionary)
signal enemy_died(position: Vector2, species: int, resists: int)
## With the share that was left of the health with which the round began.
signal round_ended(health_kept: float)

const STEP_S := 1.0 / 30.0
const STEPS_A_WAVE := 150
const STEPS_A_ROUND := 600
const ROUND_COUNT := 30
const ARENA_RADIUS := 620.0
const SPAWN_DISTANCE := 520.0
const MOST_ENEMIES := 150
const HEALING_A_ROUND := 30.0
const FIRST_BUDGET := 12.0
const BUDGET_A_ROUND := 0.9
const GROWTH_A_ROUND := 0.03

var hero := Hero.new()
var horde := Horde.new()
var shots := Shots.new()
var weapons := Weapons.new()
var dew := Dew.new()
var tactics := Tactics.new(horde, hero, shots)
var random := RandomNumberGenerator.new()

var step_count := 0
var kill_count := 0
var experience := 0
var upgrade_count := 0
## How many of each have been taken, by name.
var upgrades := {}
## Upgrades to [method choose] from. Do not step while there are any.
var offers := PackedStringArray(Upgrades.LANTERNS)
var opening_health := Hero.MAX_HEALTH


func _init(run_seed: int) -> void:
	random.seed = run_seed


func step(direction: Vector2, wants_dash: bool) -> void:
	if step_count % STEPS_A_WAVE == 0 and horde.size() < MOST_ENEMIES:
		wave_due.emit(FIRST_BUDGET + BUDGET_A_ROUND * rounds_done())
	step_count += 1
	hero.step(direction, wants_dash)
	tactics.step(step_count)
	shots.step(hero, horde)
	if weapons.step(hero.position, horde, now_s()):
		_remove_the_dead()
	experience += dew.step(hero.position, step_count)
	if hero.health <= 0.0 or step_count % STEPS_A_ROUND == 0:
		_end_round()
	elif experience >= experience_needed():
		_offer_upgrades()


func spawn(id: String, species: String, traits: Dictionary, resists: String) -> void:
	var at := hero.position + Vector2.from_angle(random.randf() * TAU) * SPAWN_DISTANCE
	at = at.lerp(hero.position, -0.5 * random.randf())
	var growth := 1.0 + GROWTH_A_ROUND * rounds_done()
	horde.add(id, Bestiary.NAMES.find(species), traits, Bestiary.ELEMENTS.find(resists), at, growth)


func choose(upgrade: String) -> void:
	Upgrades.apply(upgrade, hero, weapons, dew)
	upgrades[upgrade] = upgrades.get(upgrade, 0) + 1
	upgrade_count += 1
	offers.clear()


func now_s() -> float:
	return step_count * STEP_S


func rounds_done() -> int:
	return floori(float(step_count) / STEPS_A_ROUND)


func experience_needed() -> int:
	return 10 + 5 * upgrade_count


func is_over() -> bool:
	return hero.health <= 0.0 or step_count >= ROUND_COUNT * STEPS_A_ROUND


func _remove_the_dead() -> void:
	var healths := horde.healths
	for index in range(healths.size() - 1, -1, -1):
		if healths[index] <= 0.0:
			var species := horde.species[index]
			kill_count += 1
			dew.add(horde.positions[index], Bestiary.EXPERIENCE[species], now_s())
			enemy_died.emit(horde.positions[index], species, horde.resists[index])
			_announce_leaving(index, true)
			shots.remove_those_of(horde.ids[index])
			horde.remove(index)


func _announce_leaving(index: int, has_died: bool) -> void:
	var stats := {"damage": horde.damage_dealt[index], "seconds_close": horde.seconds_close[index]}
	enemy_left.emit(horde.ids[index], has_died, stats)


func _end_round() -> void:
	var health_kept := hero.health / opening_health
	if is_over():
		for index in horde.size():
			_announce_leaving(index, false)
	else:
		hero.heal(HEALING_A_ROUND)
		opening_health = hero.health
	round_ended.emit(health_kept)


func _offer_upgrades() -> void:
	experience -= experience_needed()
	var open := PackedStringArray()
	for upgrade: String in Upgrades.DESCRIPTIONS:
		if upgrade not in Upgrades.LANTERNS and upgrades.get(upgrade, 0) < Upgrades.MOST_OF_EACH:
			open.append(upgrade)
	while open and offers.size() < 3:
		var index := random.randi() % open.size()
		offers.append(open[index])
		open.remove_at(index)
