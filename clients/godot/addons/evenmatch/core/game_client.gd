## One player's client, with no nodes or sockets. [EvenmatchClient] documents its calls.
##
## This folder is a port of the Python game client, which is the reference and explains the rules.

const _Context := preload("context.gd")
const _Enums := preload("enums.gd")
const _Json := preload("json.gd")
const _Link := preload("link.gd")
const _Play := preload("play.gd")
const _Saving := preload("saving.gd")
const _Settings := preload("settings.gd")

const SAVE_INTERVAL_S := 5.0
const SUSPENDED_VERSION := 1

var link: _Link
var play: _Play

var _context: _Context
var _saving: _Saving
## The brief of an encounter that has been asked for, and is not ready.
var _waiting := {}
var _deadline: float
var _is_wanted: Callable
var _save_at := SAVE_INTERVAL_S
var _is_closed := false


## [param send] takes a request, and returns at once.
func _init(context: _Context, path: String, send: Callable) -> void:
	_context = context
	link = _Link.new(context, send)
	_saving = _Saving.new(context.settings.game, path, context.logger)
	var state := _saving.read(not context.plan.rules.is_empty())
	if link.is_anonymous and _Json.text(state, "playerKey"):
		link.player = _Json.text(state, "player")
		link.player_key = _Json.text(state, "playerKey")
	elif _Json.text(state, "player") != link.player:
		state = {}
	if _Json.text(state, "fallbackVersion") == context.plan.fallback_version:
		context.plan.follow(state)
	play = _Play.new(context, state)


## A later [method tick] gives the encounter, unless [param is_wanted] turns false first.
func begin_encounter(brief: Dictionary, is_wanted: Callable) -> void:
	if _is_closed:
		_context.logger.once("closed", "the client is closed, so begin_encounter does nothing.")
		return
	play.abandon()
	_waiting = _Settings.brief_of(brief, _context.logger)
	_deadline = link.now + _context.settings.wait_s
	_is_wanted = is_wanted
	link.hurry()


func end_encounter(result: _Enums.Result, margin: Variant, assisted: bool, score: Variant) -> void:
	_waiting = {}
	if play.encounter:
		var measure: Variant = score if result == _Enums.Result.SCORED else margin
		play.clear(play.count(result, measure, assisted))
		link.is_urgent = true
		_save()


func checkpoint(score: float, brief: Dictionary) -> EvenmatchEncounter:
	if not play.encounter:
		_context.logger.once("checkpoint", "checkpoint needs an encounter that is ready.")
		return null
	var next := _Settings.brief_of(brief, _context.logger) if brief else play.open_brief()
	play.count(_Enums.Result.SCORED, score)
	link.is_urgent = true
	play.begin(next, {})
	_save()
	return play.encounter


func suspend() -> String:
	var header := {"format_version": SUSPENDED_VERSION, "game": _context.settings.game}
	var suspended := _Json.write(_Json.with(header, play.suspend()))
	_save()
	return suspended


func resume(suspended: String) -> EvenmatchEncounter:
	var document := _Json.parse(suspended)
	var is_known := _Json.number(document, "format_version") == SUSPENDED_VERSION
	if not is_known or _Json.text(document, "game") != _context.settings.game:
		_context.logger.once("resume", "resume needs a text that suspend gave, in this game.")
		return null
	_waiting = {}
	play.abandon()
	play.restore(document)
	play.suspend()
	_save()
	return play.encounter


## Gives the encounter that has just become ready, if any. [param now_s] is real time.
func tick(now_s: float) -> EvenmatchEncounter:
	if _is_closed:
		return null
	var player := link.player
	var answer := link.tick(now_s)
	var quoted := link.take(play, answer, _waiting) if answer else {}
	if player and not link.player:  # They were deleted, so what was saved of them goes too.
		var met := play.encounter
		var kept := {"encounter": met._document, "suspended": {met.id: true}} if met else {}
		play = _Play.new(_context, kept)
	if _waiting and not _is_wanted.call():
		_waiting = {}
	var is_ready := _waiting and (answer or _cannot_wait())
	if is_ready:
		play.begin(_waiting, quoted)
		_waiting = {}
	if link.is_due(play):
		_send()
	elif is_ready or player != link.player or link.now >= _save_at:
		_save()
	return play.encounter if is_ready else null


func flush() -> void:
	if _is_closed:
		return
	if play.outbox.size() and not (link.is_offline() or link.must_sign_in()):
		link.hurry()
		if link.can_send():
			_send()
			return
	_save()


func close() -> void:
	_waiting = {}
	if not play.encounter:
		play.clear(true)
	flush()
	_is_closed = true


## With no rules at all, a second try is worth waiting for.
func _cannot_wait() -> bool:
	var is_pausing := not (link.request or link.can_send())
	return link.is_offline() or (is_pausing and _context.plan.rules) or link.now >= _deadline


## Saved first, or a kill would let an event be made again under another number.
func _send() -> void:
	_save()
	link.send(play, _waiting if _waiting else play.open_brief())


func _save() -> void:
	if _is_closed:  # Another client may have the file by now.
		return
	_save_at = link.now + SAVE_INTERVAL_S
	var plan := _context.plan
	var state := {"player": link.player, "playerKey": link.player_key}
	state.merge({"fallbackVersion": plan.fallback_version})
	if plan.source == _Enums.Source.SAVED:
		state.merge({"rules": plan.rules, "model": plan.model})
	state.merge(play.saved())
	_saving.write(state, {"rungs": plan.rungs.values(), "outbox": play.outbox.saved()})
