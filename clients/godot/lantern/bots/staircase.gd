class_name Staircase
extends Difficulty
## The baseline: after each round, the level moves by a step times the score's excess over its
## target. Enemies still evolve, so only the choice of level differs.

var _level: float
var _step: float
var _targets: Array
var _round_count := 0


func _init(start: float, step: float, targets: Array) -> void:
	_level = start
	_step = step
	_targets = targets


func _brief(run: Run) -> Dictionary:
	var brief := super(run)
	brief["opponent_level"] = _level
	return brief


func _on_round_ended(health_kept: float) -> void:
	var target: float = _targets[_round_count % _targets.size()]
	_level = clampf(_level + _step * (health_kept - target), 0.0, 1.0)
	_round_count += 1
	super(health_kept)
