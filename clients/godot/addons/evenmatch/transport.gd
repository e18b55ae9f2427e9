extends RefCounted
## Sends requests on kept-alive connections, and opens another when all are busy.
##
## It follows no redirect, since that would hand the key to wherever it points.

const _Connection := preload("connection.gd")
const _Link := preload("core/link.gd")
const _Request := preload("core/request.gd")

const MOST_IDLE := 4

## The longest that [method drain] blocks.
static var drain_s := 0.5

var _busy: Array[_Connection] = []
var _idle: Array[_Connection] = []
var _polled_at_s := 0.0


func send(request: _Request) -> void:
	var origin := _Connection.origin_of(request.url)
	if not (origin.begins_with("http://") or origin.begins_with("https://")):
		request.finish(0, "the url must start with http:// or https://")
		return
	_idle = _idle.filter(func(idle: _Connection) -> bool: return idle.origin == origin)
	var connection: _Connection = _idle.pop_back() if _idle else _Connection.new(origin)
	if _busy.is_empty():
		_polled_at_s = _now_s()
	connection.send(request)
	_busy.append(connection)


func pending_count() -> int:
	return _busy.size()


## Call it every frame. It goes by real time, whatever the game's time scale.
func poll() -> void:
	var elapsed_s := minf(_now_s() - _polled_at_s, _Link.LONGEST_TICK_S)
	_polled_at_s = _now_s()
	var connections := _idle + _busy
	_idle.clear()
	_busy.clear()
	for connection: _Connection in connections:
		connection.poll(elapsed_s)
		if connection.request != null:
			_busy.append(connection)
		elif connection.is_open() and _idle.size() < MOST_IDLE:
			_idle.append(connection)


## Blocks briefly to deliver the results that are on their way, for when no frame will follow.
func drain() -> void:
	if OS.has_feature("web"):
		return  # A browser does nothing until the frame ends.
	var deadline_s := _now_s() + drain_s
	var has_events := func(busy: _Connection) -> bool: return busy.request.has_events
	while _busy.any(has_events) and _now_s() < deadline_s:
		poll()
		OS.delay_msec(1)


func _now_s() -> float:
	return Time.get_ticks_usec() / 1e6
