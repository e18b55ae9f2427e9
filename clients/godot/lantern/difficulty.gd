class_name Difficulty
extends Node
## The whole integration with Evenmatch. Each round is one slice, scored by the health kept.

var _run: Run
var _agents := {}  # By id.


func begin(run: Run) -> void:
	await Evenmatch.begin_encounter(self, _brief(run))
	_follow(run)


## The text for a save file.
func suspend() -> String:
	return Evenmatch.suspend()


## Carries on a run that was loaded along with that text.
func resume(run: Run, text: String) -> void:
	if not Evenmatch.resume(text):
		await Evenmatch.begin_encounter(self, _brief(run))
	_follow(run)


func _brief(run: Run) -> Dictionary:
	return {"conditions": {"upgrades": run.upgrade_count, "health": run.hero.health_share()}}


func _follow(run: Run) -> void:
	_run = run
	_agents.clear()
	for agent in Evenmatch.get_agents():
		_agents[agent.id] = agent
	run.wave_due.connect(_on_wave_due)
	run.enemy_left.connect(_on_enemy_left)
	run.round_ended.connect(_on_round_ended)


func _on_wave_due(budget: float) -> void:
	var crowd := Evenmatch.get_encounter().get_knob("crowd", 1.0)
	for agent in Evenmatch.next_wave(budget * crowd):
		_agents[agent.id] = agent
		_run.spawn(agent.id, agent.species, agent.traits, agent.get_choice("resists", "fire"))


func _on_enemy_left(id: String, has_died: bool, stats: Dictionary) -> void:
	var agent: EvenmatchAgent = _agents.get(id)
	if _agents.erase(id):
		for stat: String in stats:
			agent.set_stat(stat, stats[stat])
		Evenmatch.report(agent, Evenmatch.Fate.DIED if has_died else Evenmatch.Fate.SURVIVED)


func _on_round_ended(health_kept: float) -> void:
	if _run.is_over():
		Evenmatch.end_encounter(Evenmatch.Result.SCORED, null, false, health_kept)
	else:
		Evenmatch.checkpoint(health_kept, _brief(_run))
