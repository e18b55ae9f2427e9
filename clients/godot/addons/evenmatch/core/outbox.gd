## What has happened, numbered and kept until the service has acknowledged it.

const _Context := preload("context.gd")
const _Json := preload("json.gd")

const MOST_EVENTS := 8192
const BATCH_SIZE := 128
const BATCH_BYTES := 40_000

var device: String
var last_number: int

var _context: _Context
var _is_inherited: bool
## The events' JSON, end to end, so that a save need not visit each one.
var _items := PackedByteArray()
var _events: Array[_Event] = []
## The number of the latest event that is not an agent's.
var _last_result := 0


class _Event:
	var number: int
	var size: int
	var is_agent: bool


func _init(context: _Context, state: Dictionary) -> void:
	_context = context
	device = _Json.text(state, "device")
	_is_inherited = not device.is_empty()
	if not _is_inherited:
		_take_new_id()
	last_number = int(_Json.number(state, "lastNumber"))
	for event in _Json.children(state, "outbox"):
		_keep(event)


func size() -> int:
	return _events.size()


func saved() -> PackedByteArray:
	if size() > MOST_EVENTS:
		_make_room()
	return _items


func new_id() -> String:
	return device + "." + str(_next_number())


## A saved state may be on two devices, so a run takes its own id as soon as it can.
func add(kind: String, event: Dictionary) -> void:
	if _is_inherited and not _events:
		_take_new_id()
	if _context.settings.url:
		_keep({"number": _next_number(), kind: event})


## The number of the last event that fits in one call, or 0.
func batch_end() -> int:
	var last := 0
	var byte_count := 0
	for event: _Event in _events.slice(0, BATCH_SIZE):
		byte_count += event.size
		if byte_count <= BATCH_BYTES:
			last = event.number
	return last


## The events up to that one.
func batch(number: int) -> PackedByteArray:
	return _items.slice(0, _bytes_before(_count_up_to(number)))


func has_result() -> bool:
	return _events and _last_result >= _events[0].number


func acknowledge(number: int) -> void:
	_drop(_count_up_to(number))


func _take_new_id() -> void:
	device = "%08x" % _context.random.randi()
	_is_inherited = false


func _next_number() -> int:
	last_number = maxi(last_number + 1, floori(1000.0 * _context.clock.call()))
	return last_number


func _keep(document: Dictionary) -> void:
	var item := _Json.item(document)
	var event := _Event.new()
	event.number = int(_Json.number(document, "number"))
	event.size = item.size()
	event.is_agent = "agent" in document
	if event.number > 0 and event.size <= BATCH_BYTES:
		_events.append(event)
		_items.append_array(item)
		last_number = maxi(last_number, event.number)
		_last_result = _last_result if event.is_agent else event.number


func _count_up_to(number: int) -> int:
	var count := 0
	while count < size() and _events[count].number <= number:
		count += 1
	return count


func _bytes_before(count: int) -> int:
	var total := 0
	for index in count:
		total += _events[index].size
	return total


func _drop(count: int) -> void:
	if count:
		_items = _items.slice(_bytes_before(count))
		_events = _events.slice(count)


## The oldest agents make way, and then the oldest results.
func _make_room() -> void:
	var excess := size() - MOST_EVENTS
	var results: Array[_Event] = []
	var items := PackedByteArray()
	var passed := 0
	var offset := 0
	for event in _events:
		if passed - results.size() == excess:
			break
		if not event.is_agent:
			results.append(event)
			items.append_array(_items.slice(offset, offset + event.size))
		passed += 1
		offset += event.size
	results.append_array(_events.slice(passed))
	items.append_array(_items.slice(offset))
	_events = results
	_items = items
	_drop(size() - MOST_EVENTS)
