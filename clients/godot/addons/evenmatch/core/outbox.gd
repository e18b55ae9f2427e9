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
## Each event's JSON, by its number.
var _items := {}
## The set of the agents' numbers.
var _agents := {}
## The items end to end, since a save that visited each would stall a frame. Up to a ninth of them
## are forgotten ones, which after a load are dropped again, or sent again and not counted.
var _chunks: Array[PackedByteArray] = []
var _forgotten_count := 0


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
	return _items.size()


func saved() -> Array:
	return _chunks


func new_id() -> String:
	return device + "." + str(_next_number())


## A saved state may be on two devices, so a run takes its own id as soon as it can.
func add(kind: String, event: Dictionary) -> void:
	if _is_inherited and not _items:
		_take_new_id()
	if _context.settings.url:
		_keep({"number": _next_number(), kind: event})


## The oldest events, by number.
func batch() -> Dictionary:
	var oldest := {}
	var byte_count := 0
	for number: int in _items:
		var item: PackedByteArray = _items[number]
		byte_count += item.size()
		if byte_count > BATCH_BYTES or oldest.size() == BATCH_SIZE:
			break
		oldest[number] = item
	return oldest


func has_result() -> bool:
	return _items.size() > _agents.size()


func forget(number: int) -> void:
	_items.erase(number)
	_agents.erase(number)
	_forgotten_count += 1
	if 8 * _forgotten_count > size():
		_forgotten_count = 0
		_chunks.clear()
		for item: PackedByteArray in _items.values():
			_add_to_chunks(item)


func _take_new_id() -> void:
	device = "%08x" % _context.random.randi()
	_is_inherited = false


func _next_number() -> int:
	last_number = maxi(last_number + 1, floori(1000.0 * _context.clock.call()))
	return last_number


## When it is full, the oldest agent makes way.
func _keep(event: Dictionary) -> void:
	var item := _Json.item(event)
	var number := int(_Json.number(event, "number"))
	if number <= 0 or item.size() > BATCH_BYTES:
		return
	last_number = maxi(last_number, number)
	_items[number] = item
	_add_to_chunks(item)
	if "agent" in event:
		_agents[number] = true
	if size() > MOST_EVENTS:
		forget(_Json.first_key(_agents if _agents else _items))


func _add_to_chunks(item: PackedByteArray) -> void:
	if not _chunks or _chunks[-1].size() > BATCH_BYTES:
		_chunks.append(PackedByteArray())
	_chunks[-1].append_array(item)
