class_name Bot
extends RefCounted
## A simulated player. A kiter keeps away and builds sparks. A brawler wades in and builds fire.
##
## With more skill, it decides sooner, steers straighter, notices more attacks and upgrades to plan.

const SKILLS := {
	"novice": {"steps": 14, "wobble": 0.8, "attention": 0.25},
	"average": {"steps": 9, "wobble": 0.4, "attention": 0.6},
	"expert": {"steps": 5, "wobble": 0.15, "attention": 0.95},
}
const STYLES := {
	"kiter": ["Forked spark", "Bright spark", "Quick spark", "Light boots", "Dew catcher"],
	"brawler": ["Hot fire", "Wide flare", "Firefly", "Thick cloak", "Dew catcher"],
}

var _is_kiter: bool
var _favourites: Array
var _steps_a_decision: int
var _wobble: float
var _attention: float
var _random := RandomNumberGenerator.new()
var _direction := Vector2.ZERO
var _wants_dash := false


func _init(skill: String, style: String, bot_seed: int) -> void:
	_is_kiter = style == "kiter"
	_favourites = STYLES[style]
	_steps_a_decision = SKILLS[skill]["steps"]
	_wobble = SKILLS[skill]["wobble"]
	_attention = SKILLS[skill]["attention"]
	_random.seed = bot_seed


## Makes one move: a step, or the choice of an upgrade.
func play(run: Run) -> void:
	if run.offers:
		run.choose(_pick(run.offers))
		return
	_wants_dash = false
	if run.step_count % _steps_a_decision == 0:
		var wish := _roam(run) + _face_enemies(run) + _dodge_shots(run)
		_direction = wish.limit_length().rotated(_random.randfn(0.0, _wobble))
	run.step(_direction, _wants_dash)


func _pick(offers: PackedStringArray) -> String:
	if offers[0] in Upgrades.LANTERNS:
		return "Storm lantern" if _is_kiter else "Ember lantern"
	if _random.randf() < 0.6 + 0.4 * _attention:
		for upgrade: String in _favourites:
			if upgrade in offers:
				return upgrade
	return offers[_random.randi() % offers.size()]


## Toward dew, away from the edge and, for a kiter, round the clearing.
func _roam(run: Run) -> Vector2:
	var at := run.hero.position
	var wish := -at.normalized() * maxf(at.length() - 0.7 * Run.ARENA_RADIUS, 0.0) / 60.0
	if _is_kiter:
		wish += at.normalized().orthogonal() * 0.6
	var nearest := Vector2.INF
	for drop in run.dew.positions:
		if at.distance_squared_to(drop) < at.distance_squared_to(nearest):
			nearest = drop
	return wish + at.direction_to(nearest) * 0.7 if nearest.is_finite() else wish


func _face_enemies(run: Run) -> Vector2:
	var horde := run.horde
	var positions := horde.positions
	var at := run.hero.position
	var room := 190.0 if _is_kiter else 55.0
	var wish := Vector2.ZERO
	for index in positions.size():
		var away := at - positions[index]
		var distance := away.length()
		if distance > 260.0:
			continue
		if distance < room:
			wish += away.normalized() * 2.5 * (1.0 - distance / room)
		var phase := horde.phases[index]
		if phase != Horde.Phase.WIND_UP and phase != Horde.Phase.CHARGE:
			continue
		if horde.species[index] == Bestiary.Species.HOUND:
			wish += _sidestep(away, horde.aims[index])
		elif distance < Tactics.SLAM_RADIUS + 15.0 and _random.randf() < _attention:
			wish += away.normalized() * 3.0
			_wants_dash = _wants_dash or horde.ready_at_s[index] - run.now_s() < 0.25
	if not _is_kiter:
		var prey := horde.nearest(at, Run.SPAWN_DISTANCE)
		if prey >= 0 and at.distance_to(positions[prey]) > 0.8 * run.weapons.flare_radius:
			wish += at.direction_to(positions[prey]) * 1.2
	return wish


func _dodge_shots(run: Run) -> Vector2:
	var wish := Vector2.ZERO
	for index in run.shots.positions.size():
		var away := run.hero.position - run.shots.positions[index]
		if away.length() < 170.0:
			wish += _sidestep(away, run.shots.velocities[index].normalized())
	return wish


## Out of the line of an attack, if it notices that it is in it.
func _sidestep(away: Vector2, aim: Vector2) -> Vector2:
	var aside := away.dot(aim.orthogonal())
	if away.dot(aim) < 0.0 or absf(aside) > 60.0 or _random.randf() > _attention:
		return Vector2.ZERO
	_wants_dash = _wants_dash or (away.length() < 70.0 and absf(aside) < 25.0)
	return aim.orthogonal() * (3.0 if aside > 0.0 else -3.0)
