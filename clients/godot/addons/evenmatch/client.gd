class_name EvenmatchClient
extends Node
## One player's client. It answers from what the device holds, and adapts without the service too.
##
## The Evenmatch autoload is one of these. For more players, add more to the tree, and call
## [method start] on each. Use it from the main thread.

## An encounter that [method begin_encounter] asked for has its levels.
signal encounter_ready(encounter: EvenmatchEncounter)
signal offline_changed(is_offline: bool)
## The token from your back end was refused: fetch another, and call [method set_key].
signal key_needed

# The underscores keep a game's own classes and autoloads from hiding these.
const _Configuration := preload("configuration.gd")
const _Context := preload("core/context.gd")
const _Enums := preload("core/enums.gd")
const _GameClient := preload("core/game_client.gd")
const _Transport := preload("transport.gd")
const _Waiter := preload("waiter.gd")

const Fate := _Enums.Fate
const Result := _Enums.Result
const Source := _Enums.Source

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
func start(overrides := {}) -> void:
	close()
	_open(_Configuration.settings(overrides), func(line: String) -> void: push_warning(line))


## Returns at once, and never null.
func next_agent(species: String) -> EvenmatchAgent:
	return _started().play.next_agents([species])[0]


## A mix of the species that have a cost, for that budget. Returns at once.
func next_wave(budget: float) -> Array[EvenmatchAgent]:
	return _started().play.next_wave(budget)


## Closes the agent with its stats. Only an agent's first report counts.
func report(agent: EvenmatchAgent, fate: _Enums.Fate = Fate.DIED) -> void:
	_started().play.report(agent, fate)


## Returns a signal to await or connect to. It comes once, with the [EvenmatchEncounter], in a later
## frame. It never comes if [param caller] leaves the tree or the encounter is ended first.
## An encounter that is still open ends as a quit, unless [method suspend] has put it in a save.
func begin_encounter(caller: Object, brief := {}) -> Signal:
	_waiter = _Waiter.new(self if caller == null else caller)
	_started().begin_encounter(brief, _waiter.is_alive)
	return _waiter.readied


## Also reports the agents in play. [param margin] is how decisive a win or loss was, and
## [param score] is the share of a win that goes with Result.SCORED. Both run from 0 to 1.
func end_encounter(
	result: _Enums.Result, margin: Variant = null, assisted := false, score: Variant = null
) -> void:
	_started().end_encounter(result, margin, assisted, score)


## Ends one slice of endless play with a score from 0 to 1, and gives the next at once. Agents stay
## in play. The next has the same brief unless you give another.
func checkpoint(score: float, brief := {}) -> EvenmatchEncounter:
	return _started().checkpoint(score, brief)


## The encounter and its agents as text, for a save slot. Play may go on.
func suspend() -> String:
	return _started().suspend()


## Puts back what [method suspend] gave. However often it is loaded, it counts once.
func resume(text: String) -> EvenmatchEncounter:
	return _started().resume(text)


## This player's consent to be that one's teammate. It is empty until it has come.
func ticket_for(holder: String) -> String:
	return _started().link.ticket_for(holder)


## The one that is ready and has not ended, even if an earlier run began it, or else null.
func get_encounter() -> EvenmatchEncounter:
	return _started().play.encounter if _core or _starts_itself() else null


## Those in play, oldest first. After a load, match them to your enemies by id.
func get_agents() -> Array[EvenmatchAgent]:
	var agents: Array[EvenmatchAgent] = []
	agents.assign(_started().play.agents.values())
	return agents


## Empty until an anonymous player's first sign-in. Show it where support can ask for it.
func get_player() -> String:
	return _core.link.player if _core else ""


func is_offline() -> bool:
	return _core and _core.link.is_offline()


func needs_key() -> bool:
	return _core and _core.link.needs_key


func set_key(key: String) -> void:
	_started().link.set_key(key)
	_needed_key = false


## Saves now, and sends what is waiting.
func flush() -> void:
	if _core:
		_core.flush()


## An open encounter stays open for the next run. Leaving the tree does this too.
func close() -> void:
	if _core:
		_core.close()


func _process(_delta: float) -> void:
	if not _core:
		return
	_transport.poll()
	var waiter := _waiter  # Held, in case its caller begins another.
	var encounter := _core.tick(Time.get_ticks_usec() / 1e6)
	if encounter:
		waiter.readied.emit(encounter)
	if encounter and encounter == get_encounter():
		encounter_ready.emit(encounter)
	if is_offline() != _was_offline:
		_was_offline = is_offline()
		offline_changed.emit(_was_offline)
	if needs_key() != _needed_key:
		_needed_key = needs_key()
		if _needed_key:
			key_needed.emit()


func _notification(what: int) -> void:
	match what:
		NOTIFICATION_APPLICATION_FOCUS_OUT, NOTIFICATION_WM_WINDOW_FOCUS_OUT:
			flush()  # A browser's tab gives no other warning.
		NOTIFICATION_APPLICATION_PAUSED:
			flush()
			_drain()
		NOTIFICATION_EXIT_TREE:
			close()
			_drain()


func _drain() -> void:
	if not is_offline():
		_transport.drain()


func _starts_itself() -> bool:
	return false


func _open(settings: Dictionary, warn: Callable) -> void:
	var path := _Configuration.state_path(settings)
	settings.erase("slot")
	var context := _Context.new(settings, warn, Time.get_unix_time_from_system)
	_core = _GameClient.new(context, path, _transport.send)
	_needed_key = false


## Before [method start], a client with no game serves, so that the game's own defaults apply.
func _started() -> _GameClient:
	if not _core and _starts_itself():
		start()  # The main scene's variables are set before any node enters the tree.
	if not _core:
		push_warning("Evenmatch: the client was used before start(), so the game's defaults apply.")
		_open({}, func(_line: String) -> void: pass)
	return _core
