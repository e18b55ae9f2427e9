extends Node
## Plays the example game through its screens, with keys and a gamepad, and prints what it sees.

var _main: Node


func _ready() -> void:
	await get_tree().process_frame
	_main = get_tree().current_scene
	while not Evenmatch.is_offline():
		OS.delay_msec(20)
		await _wait(1)
	await _choose("New night")
	await _choose("Ember lantern")
	_send(_button(JOY_BUTTON_DPAD_LEFT), true)
	await _wait(15)
	_send(_button(JOY_BUTTON_DPAD_LEFT), false)
	await _press(_key(KEY_SPACE))
	print(">moved ", _main._run.hero.position.x < -100.0, ", dashed ", _main._run.hero.is_dashing())
	await _play_until(func() -> bool: return _main._run.step_count > Run.STEPS_A_ROUND + 30)
	await _press(_key(KEY_TAB))
	print(">overlay ", _main._overlay.visible)
	await _press(_button(JOY_BUTTON_Y))
	print(">overlay ", _main._overlay.visible)

	await _press(_button(JOY_BUTTON_START))
	var before := _state()
	await _choose("Save and quit")
	Evenmatch.start()
	await _wait(1)
	print(">", _main._menu.get_children().map(func(button: Button) -> String: return button.text))
	await _choose("Continue")
	print(">the same night ", _state() == before, ", with enemies ", _main._run.horde.size() > 0)
	await _choose("Resume")
	_main._run.hero.take_hit(1000.0)
	await _play_until(_main._run.is_over)
	await _choose("Title")
	print(">saved ", SaveFile.exists())
	get_tree().quit()


func _state() -> Array:
	var ids := Evenmatch.get_agents().map(func(agent: EvenmatchAgent) -> String: return agent.id)
	var run: Run = _main._run
	return [SaveFile._fields_of(run), run.random.state, Evenmatch.get_encounter().id, ids]


## Stands still, and takes the first upgrade on offer.
func _play_until(is_done: Callable) -> void:
	while not is_done.call() or _main._run.offers:
		if _main._run.offers:
			await _press(_button(JOY_BUTTON_A))
		elif not _main._run.is_over():
			_main._run.hero.health *= 1.0 if _main._run.hero.health > 30.0 else 2.0
		await _wait(1)


func _choose(text: String) -> void:
	while not _main._menu.visible:
		await _wait(1)
	await _wait(12)
	for _button_count in 3:
		if not (get_viewport().gui_get_focus_owner() as Button).text.begins_with(text):
			await _press(_key(KEY_DOWN))
	print(">", (get_viewport().gui_get_focus_owner() as Button).text.get_slice("\n", 0))
	await _press(_key(KEY_ENTER))


func _key(code: Key) -> InputEvent:
	var event := InputEventKey.new()
	event.keycode = code
	event.physical_keycode = code
	return event


func _button(index: JoyButton) -> InputEvent:
	var event := InputEventJoypadButton.new()
	event.button_index = index
	return event


func _press(event: InputEvent) -> void:
	for is_pressed: bool in [true, false]:
		_send(event, is_pressed)
		await _wait(1)


func _send(event: InputEvent, is_pressed: bool) -> void:
	var copy: InputEvent = event.duplicate()
	copy.set("pressed", is_pressed)
	Input.parse_input_event(copy)


func _wait(frame_count: int) -> void:
	for _frame in frame_count:
		await get_tree().process_frame
