## When to call the service, what to ask of it, and what to do with its answer.

const _Context := preload("context.gd")
const _Json := preload("json.gd")
const _Link := preload("link.gd")
const _Outbox := preload("outbox.gd")
const _Play := preload("play.gd")
const _Population := preload("population.gd")
const _Settings := preload("settings.gd")

const MOST_POOLS := 16
const MOST_TICKETS := 15
const LEAST_GAP_S := 1.0
const LONGEST_GAP_S := 120.0
const TICKET_USE_S := 1800.0

var is_urgent := true

var _context: _Context
var _play: _Play
var _link: _Link
var _is_quote_wanted := false
var _sent := {}
var _batch := {}
var _sent_at := 0.0
## By holder, each with when it came.
var _tickets := {}
var _holders: Array[String] = []


func _init(context: _Context, play: _Play, link: _Link) -> void:
	_context = context
	_play = play
	_link = link
	var known := PackedStringArray(context.plan.species.keys().slice(0, MOST_POOLS))
	for species in context.settings.species if context.settings.species else known:
		play.population(species).wanted_count = 1


func is_due() -> bool:
	if not _link.can_send():
		return false
	var waiting_count := _play.outbox.size()
	var gap_s := _link.now - _sent_at
	if is_urgent or 2 * waiting_count >= _Outbox.BATCH_SIZE:
		return true
	if _holders or (waiting_count and not _play.encounter) or _has_short_pool():
		return gap_s >= LEAST_GAP_S
	return waiting_count and gap_s >= LONGEST_GAP_S


## Whatever is in flight was asked for an earlier encounter.
func hurry_encounter() -> void:
	is_urgent = true
	_is_quote_wanted = false
	_link.hurry()


func ticket_for(holder: String) -> String:
	var held: Array = _tickets.get(holder, ["", -INF])
	if _context.clock.call() - held[1] < TICKET_USE_S:
		return held[0]
	if holder not in _holders:
		_holders.append(holder)
		_holders = _holders.slice(-MOST_TICKETS)
	return ""


## An empty brief asks for no levels.
func send(brief: Dictionary) -> void:
	var settings := _context.settings
	var counts := {}
	for name: String in _play.populations:
		var wanted_count := _play.population(name).wanted_count
		if wanted_count and counts.size() < MOST_POOLS:
			counts[name] = clampi(wanted_count, settings.pool_size, _Settings.LARGEST_POOL)
	_batch = {} if _link.must_sign_in() else _play.outbox.batch()
	_sent = {
		"device": _play.outbox.device,
		"rulesVersion": _context.plan.version,
		"genomeCounts": counts,
		"otherGenomeCount": 0 if settings.species else settings.pool_size,
		"brainIds": _play.ladders.trim(),
		"ticketHolders": _holders.duplicate(),
	}
	if brief or _link.must_sign_in():  # An encounter may need its brains.
		_sent["brief"] = brief
	is_urgent = false
	_is_quote_wanted = true
	_sent_at = _link.now
	_link.send(_sent, _batch.values())


## Returns the levels that it quotes, if any.
func take(answer: Dictionary) -> Dictionary:
	for number: int in _batch:
		if number <= _Json.number(answer, "acknowledged"):
			_play.outbox.forget(number)
	var notices := _Json.child(answer, "notices")
	for topic: String in notices:
		_context.logger.once(topic, _Json.text(notices, topic))
	if _Json.child(answer, "rules"):  # An edit may have changed any species.
		for population: _Population in _play.populations.values():
			population.pool.clear()
	_context.plan.follow(answer)
	_play.ladders.follow(answer)
	var pools := _Json.child(answer, "pools")
	for species: String in _Json.with(_Json.child(_sent, "genomeCounts"), pools):
		_play.population(species).refill(_Json.child(pools, species))
	var tickets := _Json.child(answer, "tickets")
	for holder: String in tickets:
		_tickets[holder] = [_Json.text(tickets, holder), _context.clock.call()]
	for holder: String in _sent["ticketHolders"]:
		_holders.erase(holder)
	var is_current := not _play.outbox.has_result()
	is_urgent = is_urgent or not is_current
	_play.director.follow(answer, _Json.text(_Json.child(_sent, "brief"), "content"), is_current)
	return _Json.child(answer, "levels") if is_current and _is_quote_wanted else {}


func _has_short_pool() -> bool:
	for population: _Population in _play.populations.values():
		if population.wanted_count and 4 * population.pool.size() < _context.settings.pool_size:
			return true
	return false
