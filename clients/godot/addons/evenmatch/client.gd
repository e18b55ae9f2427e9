class_name EvenmatchClient
extends Node
## One player's client. It never waits for the service, and plays on without it.
##
## The Evenmatch autoload is one of these. For more players, add more to the tree, and call
## [method start] on each. Use it from the main thread.

## An encounter's levels are known, and the pools are at them.
signal encounter_ready(encounter: EvenmatchEncounter)
signal offline_changed(is_offline: bool)
## The token from your back end was refused: fetch another, and call [method set_key].
signal key_needed

const _Configuration := preload("configuration.gd")
const _Documents := preload("core/documents.gd")
const _Enums := preload("core/enums.gd")
const _FileStorage := preload("file_storage.gd")
const _GameClient := preload("core/game_client.gd")
const _Host := preload("host.gd")
const _Transport := preload("transport.gd")
const _Waiter := preload("waiter.gd")

# gdlint: disable=constant-name
const Fate := _Enums.Fate
const Result := _Enums.Result
const Source := _Enums.Source
# gdlint: enable=constant-name

var _core: _GameClient
var _transport := _Transport.new()
## Kept even after a close, since awaiting the signal of a freed object is an error.
var _waiter: _Waiter
var _was_offline := false
var _needed_key := false


func _init() -> void:
	process_mode = Node.PROCESS_MODE_ALWAYS  # Death screens pause just when a result is due.


## Starts with the project settings, under those given. It closes what was started before.
## Anonymous players who share a device each need a [code]"slot"[/code] of their own.
func start(overrides: Dictionary = {}) -> void:
	close()
	var host := _Host.new()
	var settings := _Configuration.settings(overrides, host)
	var game := _Documents.as_name(settings["game"])
	var player := _Documents.as_name(settings.get("player"))
	var path := _FileStorage.path_for(game, player, _Documents.as_name(settings.get("slot")))
	settings.erase("slot")
	_core = _GameClient.new(settings, _FileStorage.new(path), _transport, host)
	_needed_key = false


## Returns at once, and never null.
func next_agent(species: String) -> EvenmatchAgent:
	return _started().next_agent(species)


## Closes the agent with its stats. Only an agent's first report counts.
func report(agent: EvenmatchAgent, fate: Fate = Fate.DIED) -> void:
	_started().report(agent, fate)


## Returns a signal to await or connect to. It comes once, with the [EvenmatchEncounter], in a later
## frame. It never comes if [param caller] leaves the tree or the encounter is ended first.
## An encounter that is still open ends as a quit.
func begin_encounter(caller: Object, brief: Dictionary = {}) -> Signal:
	_waiter = _Waiter.new(self if caller == null else caller)
	_started().begin_encounter(_waiter, brief)
	return _waiter.readied


## Also reports the encounter's survivors. [param margin] is how decisive it was, from 0 to 1.
func end_encounter(result: Result, margin: Variant = null, assisted: bool = false) -> void:
	_started().end_encounter(result, margin, assisted)


## The one that is ready and has not ended, or null.
func get_encounter() -> EvenmatchEncounter:
	return null if _core == null else _core.get_encounter()


## Empty until an anonymous player's first sign-in. Show it where support can ask for it.
func get_player() -> String:
	return "" if _core == null else _core.get_player()


func is_offline() -> bool:
	return _core != null and _core.is_offline()


func needs_key() -> bool:
	return _core != null and _core.needs_key()


func set_key(key: String) -> void:
	_started().set_key(key)
	_needed_key = false


## Saves now, and sends what is waiting.
func flush() -> void:
	if _core != null:
		_core.flush()


## Quits an open encounter, and gives back the pools. Leaving the tree does this too.
func close() -> void:
	if _core != null:
		_core.close()


func _process(_delta: float) -> void:
	var core := _core  # Held, in case a callback starts another.
	if core == null:
		return
	_transport.poll()
	var earlier := get_encounter()
	core.tick(Time.get_ticks_usec() / 1000000.0)
	if earlier == null and get_encounter() != null:
		encounter_ready.emit(get_encounter())
	if is_offline() != _was_offline:
		_was_offline = is_offline()
		offline_changed.emit(_was_offline)
	if needs_key() != _needed_key:
		_needed_key = needs_key()
		if _needed_key:
			key_needed.emit()


func _notification(what: int) -> void:
	if what == NOTIFICATION_APPLICATION_PAUSED:
		flush()
		_drain()
	elif what == NOTIFICATION_APPLICATION_FOCUS_OUT or what == NOTIFICATION_WM_WINDOW_FOCUS_OUT:
		flush()  # A browser's tab gives no other warning.


func _exit_tree() -> void:
	close()
	_drain()


func _drain() -> void:
	if not is_offline():
		_transport.drain()


func _starts_itself() -> bool:
	return false


## Before [method start], a client with no game serves, so that the game's own defaults apply.
func _started() -> _GameClient:
	if _core == null and _starts_itself():
		start()  # The main scene's variables are set before any node enters the tree.
	if _core == null:
		var host := _Host.new()
		host.warn("Evenmatch: the client was used before start(), so the game's defaults apply.")
		host.is_silent = true
		var storage := _FileStorage.new(_FileStorage.path_for("", "", ""))
		_core = _GameClient.new({}, storage, _transport, host)
	return _core
