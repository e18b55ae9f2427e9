extends Node
## Plays simulated fights against the wolves of the "forest" game. Attach it to any node.

const PLAYER_HEALTH := 150.0
const PLAYER_ATTACK := 60.0

@export var fight_count := 10


func _ready() -> void:
	for _fight in fight_count:
		var encounter: EvenmatchEncounter = await Evenmatch.begin_encounter(self)
		var has_won := _fight_wolves()
		print("Level %.2f: %s" % [encounter.opponent_level, "won" if has_won else "lost"])
		Evenmatch.end_encounter(Evenmatch.Result.WON if has_won else Evenmatch.Result.LOST)


func _fight_wolves() -> bool:
	var health := PLAYER_HEALTH
	for _wolf in 3:
		var wolf := Evenmatch.next_agent("wolf")
		var bite_count := ceilf(wolf.get_trait("health", 100.0) / PLAYER_ATTACK)
		var damage := bite_count * wolf.get_trait("attack", 20.0)
		wolf.add_stat("damage_dealt", damage)
		health -= damage
		if health <= 0.0:
			wolf.add_stat("player_kills")
			return false  # Ending the encounter reports this survivor.
		Evenmatch.report(wolf)
	return true
