## What has happened, numbered and kept until the service has acknowledged it.

const _Context := preload("context.gd")
const _Json := preload("json.gd")

const MOST_EVENTS := 8192
const BATCH_SIZE := 128
const BATCH_BYTES := 40_000
const BATCH_RUNS := 8
const TOO_LARGE := "an event is too large to send, and is dropped. Shorten its names or stats."

var device: String
var last_number: int

var _context: _Context
## A saved state may be copied to a second machine, so each run's events count apart.
var _run: String
## Each event's chunk, by its number.
var _events := {}
## The set of the agents' numbers.
var _agents := {}
var _chunks: Array[_Chunk] = []


## Events that are joined once, since a save that visited each of thousands would stall a frame.
class _Chunk:
	## Each one's JSON, by its number.
	var items := {}
	## Each one's run, by its number.
	var runs := {}
	## Empty after a change.
	var bytes := PackedByteArray()

	func joined() -> PackedByteArray:
		if not bytes:
			bytes = _Json.join(items.values())
		return bytes


func _init(context: _Context, state: Dictionary) -> void:
	_context = context
	device = _Json.text(state, "device")
	_run = "%08x" % context.random.randi()
	device = device if device else "%08x" % context.random.randi()
	last_number = int(_Json.number(state, "lastNumber"))
	for event in _Json.children(state, "outbox"):
		_keep(event)


func size() -> int:
	return _events.size()


func saved() -> Array:
	_chunks = _chunks.filter(func(chunk: _Chunk) -> bool: return not chunk.items.is_empty())
	return _chunks.map(func(chunk: _Chunk) -> PackedByteArray: return chunk.joined())


func new_id() -> String:
	return _run + "." + str(_next_number())


func add(kind: String, event: Dictionary) -> void:
	if _context.settings.url:
		_keep({"number": _next_number(), "run": _run, kind: event})


## The oldest events, by number.
func batch() -> Dictionary:
	var oldest := {}
	var runs := {}
	var byte_count := 0
	for number: int in _events:
		var chunk: _Chunk = _events[number]
		var item: PackedByteArray = chunk.items[number]
		runs[chunk.runs[number]] = true
		byte_count += item.size()
		if byte_count > BATCH_BYTES or oldest.size() == BATCH_SIZE or runs.size() > BATCH_RUNS:
			break
		oldest[number] = item
	return oldest


func has_result() -> bool:
	return _events.size() > _agents.size()


func forget(number: int) -> void:
	var chunk: _Chunk = _events.get(number)
	if chunk:
		chunk.items.erase(number)
		chunk.bytes = []
		_events.erase(number)
		_agents.erase(number)


func _next_number() -> int:
	last_number = maxi(last_number + 1, floori(1000.0 * _context.clock.call()))
	return last_number


## When it is full, the oldest agent makes way.
func _keep(event: Dictionary) -> void:
	var item := _Json.item(event)
	var number := int(_Json.number(event, "number"))
	if item.size() > BATCH_BYTES:
		_context.logger.once("large event", TOO_LARGE)
	if number in _events or item.size() > BATCH_BYTES:
		return
	last_number = maxi(last_number, number)
	if not _chunks or _chunks[-1].items.size() == BATCH_SIZE:
		_chunks.append(_Chunk.new())
	_chunks[-1].items[number] = item
	_chunks[-1].runs[number] = _Json.text(event, "run")
	_chunks[-1].bytes = []
	_events[number] = _chunks[-1]
	if "agent" in event:
		_agents[number] = true
	if size() > MOST_EVENTS:
		forget(_Json.first_key(_agents if _agents else _events))
