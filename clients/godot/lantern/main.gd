extends Node
## The flow of the game: title, play, upgrades, pause and the end of a night.

const _CONTROLS := """WASD or the arrows move, Space dashes, Esc pauses, and Tab hides the overlay.
On a gamepad, the stick moves, A dashes, Start pauses, and Y hides it."""

var _run: Run
var _wants_dash := false

@onready var _difficulty: Difficulty = $Difficulty
@onready var _arena: Arena = $Arena
@onready var _sounds: Sounds = $Sounds
@onready var _hud: Hud = $Screen/Hud
@onready var _overlay: Overlay = $Screen/Overlay
@onready var _menu: Menu = $Screen/Menu


func _ready() -> void:
	_show_title()


func _physics_process(_delta: float) -> void:
	if _is_playing():
		var direction := Input.get_vector("move_left", "move_right", "move_up", "move_down")
		_run.step(direction, _wants_dash)
		_wants_dash = false
		_show_what_is_next()
	_arena.is_moving = _is_playing()


func _input(event: InputEvent) -> void:
	if _run and event.is_action_pressed("overlay"):
		_show_overlay(not _overlay.visible)
		get_viewport().set_input_as_handled()
	elif event.is_action_pressed("pause") and _is_playing():
		_pause()
	elif event.is_action_pressed("pause") and _run and not _run.is_over() and not _run.offers:
		_menu.close()
	elif event.is_action_pressed("dash") and _is_playing():
		_wants_dash = true


func _notification(what: int) -> void:
	if what == NOTIFICATION_WM_CLOSE_REQUEST and _run and not _run.is_over():
		SaveFile.write(_run, _difficulty.suspend())
	elif what == NOTIFICATION_APPLICATION_FOCUS_OUT and _is_playing():
		_pause()


func _is_playing() -> bool:
	return _run != null and not _menu.visible


func _show_title(notice := "Keep the light alive until dawn, ten minutes from now.") -> void:
	_watch(null)
	var choices := {"New night": _begin}
	if SaveFile.exists():
		choices = {"Continue": _continue, "Start over, losing the save": _begin}
	choices["Quit"] = get_tree().quit
	_menu.open("Lantern", notice, choices, _CONTROLS)


func _begin() -> void:
	_watch(null)
	var run := Run.new(randi())
	await _difficulty.begin(run)
	_watch(run)
	_show_what_is_next()


func _continue() -> void:
	var save := SaveFile.read()
	if not save:
		_show_title("The save is damaged, or is from another version of the game.")
		return
	await _difficulty.resume(save.run, save.evenmatch_text)
	_watch(save.run)
	_pause()


func _watch(run: Run) -> void:
	_run = run
	_arena.watch(run)
	_sounds.watch(run)
	_hud.watch(run)
	_overlay.watch(run)
	_menu.dimming = 0.75 if run else 0.0
	_show_overlay(run != null)


func _show_overlay(is_shown: bool) -> void:
	_overlay.visible = is_shown
	var covered := _overlay.size.x if is_shown else 0.0
	_arena.covered_width = covered
	_hud.offset_right = -covered
	_menu.offset_right = -covered


func _show_what_is_next() -> void:
	if _run.is_over():
		SaveFile.delete()
		var title := "Dawn" if _run.hero.health > 0.0 else "The light is out"
		var summary := "You lasted %s, and felled %d." % [Hud.clock(_run.now_s()), _run.kill_count]
		_menu.open(title, summary, {"New night": _begin, "Title": _show_title})
	elif _run.offers:
		var choices := {}
		for upgrade in _run.offers:
			choices["%s\n%s" % [upgrade, Upgrades.DESCRIPTIONS[upgrade]]] = _run.choose.bind(
				upgrade
			)
		var title := "Your light grows" if _run.upgrade_count else "Take a lantern"
		_menu.open(title, "It attacks by itself. Gather green dew to make it stronger.", choices)
		_sounds.play(Sounds.Cue.UPGRADE)


func _pause(notice := "") -> void:
	var choices := {"Resume": _show_what_is_next, "Save and quit": _save_and_quit}
	var footer := _CONTROLS
	if Evenmatch.get_player():
		footer += "\n\nIn the console, you are %s" % Evenmatch.get_player()
	_menu.open("Paused", notice, choices, footer)


func _save_and_quit() -> void:
	var error := SaveFile.write(_run, _difficulty.suspend())
	if error:
		_pause("The game could not be saved: %s." % error_string(error))
	else:
		_show_title("Your night is saved.")
