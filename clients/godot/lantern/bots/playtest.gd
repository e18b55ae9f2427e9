extends Node
## Has bots play as fast as they can, each as a new player, and prints a line of JSON for each.
##
## Its argument, after `--`, is a JSON list of trials. Each has a `skill`, `style`, `seed`, count of
## `rounds` and `url`, and perhaps a `staircase` of [start, step, targets]. A bot that dies, or sees
## the dawn, begins another night.

var _rounds: Array[Dictionary] = []
## By species: how many came, how many of them resisted sparks, and the sums of their traits.
var _met := {}


func _ready() -> void:
	for trial: Dictionary in JSON.parse_string(OS.get_cmdline_user_args()[0]):
		await _play(trial)
		print(">", JSON.stringify({"trial": trial, "rounds": _rounds, "met": _met}))
	get_tree().quit()


func _play(trial: Dictionary) -> void:
	_rounds = []
	_met = {}
	var trial_seed := hash([trial["skill"], trial["style"], int(trial["seed"])])
	var slot := Crypto.new().generate_random_bytes(8).hex_encode()
	Evenmatch.start({"url": trial["url"], "slot": slot, "seed": trial_seed, "wait_s": 60})
	var bot := Bot.new(trial["skill"], trial["style"], trial_seed)
	var difficulty := (
		Difficulty.new() if "staircase" not in trial else _staircase(trial["staircase"])
	)
	add_child(difficulty)
	while _rounds.size() < trial["rounds"]:
		var run := Run.new(hash([trial_seed, _rounds.size()]))
		await difficulty.begin(run)
		run.wave_due.connect(_count_wave)
		run.round_ended.connect(func(score: float) -> void: _rounds[-1]["score"] = score)
		while not run.is_over() and _rounds.size() < trial["rounds"]:
			_play_round(run, bot)
			await _let_the_service_answer()
	difficulty.queue_free()


func _staircase(settings: Array) -> Difficulty:
	return Staircase.new(settings[0], settings[1], settings[2])


func _play_round(run: Run, bot: Bot) -> void:
	var encounter := Evenmatch.get_encounter()
	var played := {"level": encounter.opponent_level, "expected": encounter.win_chance}
	played.merge({"upgrades": run.upgrade_count, "health": run.hero.health_share()})
	played.merge({"round": run.rounds_done(), "is_offline": Evenmatch.is_offline()})
	_rounds.append(played)
	while "score" not in played:
		bot.play(run)


func _count_wave(_budget: float) -> void:
	for agent in Evenmatch.get_agents():
		if not agent.has_meta("counted"):
			agent.set_meta("counted", true)
			var sums: Dictionary = _met.get_or_add(agent.species, {})
			var own := agent.traits.duplicate()
			own.merge({"count": 1.0, "resists_spark": float(agent.choices["resists"] == "spark")})
			for key: String in own:
				sums[key] = sums.get(key, 0.0) + own[key]


## A round takes a person 20 s and a bot milliseconds. Only bots need to look inside the add-on.
func _let_the_service_answer() -> void:
	var link := Evenmatch._core.link
	while not Evenmatch.is_offline() and (link.request or link.is_urgent):
		await get_tree().process_frame
