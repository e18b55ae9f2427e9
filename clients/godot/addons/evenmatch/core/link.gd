## Makes the Sync call: as whom, when, what it asks, and what its answer or its failure means.

const _Context := preload("context.gd")
const _Json := preload("json.gd")
const _Outbox := preload("outbox.gd")
const _Play := preload("play.gd")
const _Population := preload("population.gd")
const _Request := preload("request.gd")
const _Settings := preload("settings.gd")

const MOST_TICKETS := 15
const LEAST_GAP_S := 1.0
const LONGEST_GAP_S := 120.0
const TICKET_USE_S := 1800.0
const FIRST_PAUSE_S := 0.25
const LONGEST_PAUSE_S := 30.0
const LONGEST_RETRY_AFTER_S := 600.0
const OFFLINE_AFTER_FAILURES := 2
## Time spent loading a level, or suspended, must not time out what had no chance to finish.
const LONGEST_TICK_S := 1.0
const RENEW_AFTER := 0.8
const LARGEST_SIGN_IN_BYTES := 4096
const PUBLIC_KEY_PREFIX := "em_public_"
const TOKEN_PREFIX := "eyJ"

var is_anonymous: bool
var player := ""
var player_key := ""
var needs_key := false
var is_urgent := true
## Counts only time that was ticked.
var now := 0.0
## The one in flight, if any.
var request: _Request

var _context: _Context
var _send: Callable
var _key: String
var _token := ""
var _renew_at := 0.0
var _is_signing_in: bool
var _sent := {}
var _batch := {}
var _sent_at := 0.0
## By holder, each with when it came.
var _tickets := {}
var _holders: Array[String] = []
var _last_tick := INF
var _failure_count := 0
var _retry_at := 0.0
## A pause that the service asked for, or a mistake: [method hurry] does not shorten it.
var _held_until := 0.0


func _init(context: _Context, send_request: Callable) -> void:
	_context = context
	_send = send_request
	set_key(context.settings.key)
	is_anonymous = not context.settings.player or _key.begins_with(PUBLIC_KEY_PREFIX)
	if not is_anonymous:
		player = context.settings.player
	elif context.settings.player:
		var message := "a public key signs in its own player, so `player` is ignored."
		context.logger.once("player", message)


func is_offline() -> bool:
	return not _context.settings.url or _failure_count >= OFFLINE_AFTER_FAILURES


func must_sign_in() -> bool:
	return is_anonymous and _context.clock.call() >= _renew_at


func can_send() -> bool:
	return _context.settings.url and not request and now >= _retry_at


func is_due(play: _Play) -> bool:
	if not can_send():
		return false
	var waiting_count := play.outbox.size()
	var gap_s := now - _sent_at
	if is_urgent or 2 * waiting_count >= _Outbox.BATCH_SIZE:
		return true
	var is_short := not _holders.is_empty()
	for each: _Population in play.populations.values():
		if each.wanted_count and 4 * each.pool.size() < _context.settings.pool_size:
			is_short = true
	if is_short or (waiting_count and not play.encounter):
		return gap_s >= LEAST_GAP_S
	return waiting_count and gap_s >= LONGEST_GAP_S


func ticket_for(holder: String) -> String:
	var held: Array = _tickets.get(holder, ["", -INF])
	if _context.clock.call() - held[1] < TICKET_USE_S:
		return held[0]
	if holder not in _holders:
		_holders.append(holder)
		_holders = _holders.slice(-MOST_TICKETS)
	return ""


func set_key(key: String) -> void:
	_key = key.strip_escapes().strip_edges()  # A line break would end the header.
	needs_key = false
	request = request if is_anonymous else null
	_held_until = 0.0
	_retry_at = 0.0
	is_urgent = true


## A player is waiting. A first sign-in is let finish, or it would make a second player.
func hurry() -> void:
	_retry_at = _held_until
	is_urgent = true
	if player and not is_offline():
		request = null


## An empty brief asks for no levels. A sign-in takes the request along, but has no room for events.
func send(play: _Play, brief: Dictionary) -> void:
	_is_signing_in = must_sign_in()
	var settings := _context.settings
	var counts := {}
	for name: String in play.populations:
		var wanted_count := play.population(name).wanted_count
		if wanted_count and counts.size() < _Settings.MOST_POOLS:
			counts[name] = clampi(wanted_count, settings.pool_size, _Settings.LARGEST_POOL)
	_batch = {} if _is_signing_in else play.outbox.batch()
	_sent = {
		"game": settings.game,
		"player": player,
		"nowS": _context.clock.call(),
		"device": play.outbox.device,
		"rulesVersion": _context.plan.version,
		"genomeCounts": counts,
		"otherGenomeCount": 0 if settings.species else settings.pool_size,
		"brainIds": _context.plan.trim_rungs(),
		"ticketHolders": _holders.duplicate(),
	}
	if brief or _is_signing_in:  # An encounter may need its brains.
		_sent["brief"] = brief
	is_urgent = true
	_sent_at = now
	var key := _token if is_anonymous else _key
	request = _Request.new()
	if _is_signing_in:
		key = player_key if player_key else _key
		request.url = settings.url + "/evenmatch.v1.AccessService/SignIn"
		request.body = _Json.write({"game": settings.game, "sync": _sent}).to_utf8_buffer()
		if request.body.size() > LARGEST_SIGN_IN_BYTES:
			request.body = _Json.write({"game": settings.game}).to_utf8_buffer()
	else:
		request.url = settings.url + "/evenmatch.v1.SyncService/Sync"
		request.body = _Json.join(_Json.pieces(_sent, {"events": _batch.values()}))
	request.headers = ["Content-Type: application/json"]
	if key:
		request.headers.append("Authorization: Bearer " + key)
	request.timeout_s = settings.timeout_s
	request.has_events = not _batch.is_empty()
	_send.call(request)


## The answer, if one has just come.
func tick(now_s: float) -> Dictionary:
	if is_finite(now_s):
		now += clampf(now_s - _last_tick, 0.0, LONGEST_TICK_S)
		_last_tick = now_s
	if request and now >= _sent_at + request.timeout_s:
		request.time_out()
	if not (request and request.is_finished):
		return {}
	var finished := request
	request = null
	var document := _Json.parse(finished.response)
	if finished.status == 200 and ("token" if _is_signing_in else "acknowledged") in document:
		return _succeed(document)
	_fail(finished, document)
	return {}


## Returns the levels that it quotes for the brief that is waiting, if any.
func take(play: _Play, answer: Dictionary, waiting: Dictionary) -> Dictionary:
	for number: int in _batch:
		if number <= _Json.number(answer, "acknowledged"):
			play.outbox.forget(number)
	var notices := _Json.child(answer, "notices")
	for topic: String in notices:
		_context.logger.once(topic, _Json.text(notices, topic))
	_context.plan.follow(answer)
	var pools := _Json.child(answer, "pools")
	var edited := play.populations if _Json.child(answer, "rules") else {}  # Any may have changed.
	for species: String in _Json.with(_Json.with(edited, _sent["genomeCounts"]), pools):
		play.population(species).refill(_Json.child(pools, species))
	var tickets := _Json.child(answer, "tickets")
	for holder: String in tickets:
		_tickets[holder] = [_Json.text(tickets, holder), _context.clock.call()]
	for holder: String in _sent["ticketHolders"]:
		_holders.erase(holder)
	var is_current := not play.outbox.has_result()
	is_urgent = not is_current or (waiting and waiting != _Json.child(_sent, "brief"))
	play.director.follow(answer, _Json.text(_Json.child(_sent, "brief"), "content"), is_current)
	return {} if is_urgent else _Json.child(answer, "levels")


func _succeed(answer: Dictionary) -> Dictionary:
	_failure_count = 0
	needs_key = false
	_context.logger.forget("outage")
	if _key and not (_key.begins_with(PUBLIC_KEY_PREFIX) or _key.begins_with(TOKEN_PREFIX)):
		var message := "the key is not a public key or a token. Never ship the admin key in a game."
		_context.logger.once("admin key", message)
	if not _is_signing_in:
		return answer
	player = _Json.text(answer, "player")
	player_key = _Json.text(answer, "playerKey")
	_token = _Json.text(answer, "token")
	_renew_at = _context.clock.call() + RENEW_AFTER * maxf(_Json.number(answer, "lifetimeS"), 60.0)
	return _Json.child(answer, "sync")


func _fail(failed: _Request, error: Dictionary) -> void:
	var details := _Json.children(error, "details")
	var reason := _Json.text(_Json.child(details[0], "debug"), "reason") if details else ""
	var pause_s := minf(FIRST_PAUSE_S * 2 ** mini(_failure_count, 10), LONGEST_PAUSE_S)
	_failure_count += 1
	if reason == "PLAYER_KEY_UNKNOWN" and player_key:
		player = ""
		player_key = ""
		_tickets.clear()
	elif failed.status == 401 and is_anonymous and not _is_signing_in:
		_renew_at = 0.0
	elif reason and failed.status in [400, 401, 403, 404]:
		needs_key = failed.status == 401 and not is_anonymous
		_failure_count = maxi(_failure_count, OFFLINE_AFTER_FAILURES)
		_held_until = now + LONGEST_PAUSE_S * _context.random.randf_range(0.5, 1.0)
	var asked := failed.retry_after.strip_edges()
	if asked and not asked.lstrip("0123456789"):
		var asked_s := minf(asked.left(9).to_float(), LONGEST_RETRY_AFTER_S)
		_held_until = now + asked_s * _context.random.randf_range(1.0, 1.25)
	_retry_at = maxf(now + pause_s * _context.random.randf_range(0.5, 1.0), _held_until)
	if is_offline():
		var refusal := "%s: %s." % [reason, _Json.text(error, "message").rstrip(".")]
		var problem := refusal if reason else _silence(failed)
		_context.logger.once("outage", problem + " The game plays on without the service.")


func _silence(failed: _Request) -> String:
	var url := _context.settings.url
	if failed.status:
		return "%s answered HTTP %d, but not as Evenmatch does." % [url, failed.status]
	var advice := "Is the service running, and is that its HTTP port, usually 7611,"
	return "no answer from %s (%s). %s rather than its gRPC port?" % [url, failed.response, advice]
