extends RefCounted
## One kept-alive connection, which carries one request at a time.

const _Request := preload("core/request.gd")

const MOST_RESPONSE_BYTES := 16 << 20
const CAUSES := {
	HTTPClient.STATUS_CANT_RESOLVE: "cannot find the host",
	HTTPClient.STATUS_CANT_CONNECT: "cannot connect",
	HTTPClient.STATUS_TLS_HANDSHAKE_ERROR: "the TLS handshake failed",
	HTTPClient.STATUS_CONNECTION_ERROR: "the connection broke",
	HTTPClient.STATUS_DISCONNECTED: "the connection closed",
}

## The URL's scheme, host and port.
var origin: String
## Null while it is idle.
var request: _Request

var _http := HTTPClient.new()
var _age_s: float
var _is_reused: bool
var _is_sent: bool
var _status: int
var _retry_after: String
var _body: PackedByteArray


func _init(its_origin: String) -> void:
	origin = its_origin


static func origin_of(url: String) -> String:
	return "/".join(url.split("/").slice(0, 3))


func is_open() -> bool:
	return _http.get_status() == HTTPClient.STATUS_CONNECTED


func send(new_request: _Request) -> void:
	request = new_request
	_age_s = 0.0
	_status = 0
	_is_sent = false
	_is_reused = is_open()
	if _is_reused:
		_write()
	else:
		_connect()


## Never blocks. An idle connection needs this too, to learn that the server has closed it.
func poll(elapsed_s: float) -> void:
	_age_s += elapsed_s
	if _http.get_status() != HTTPClient.STATUS_BODY:
		_http.poll()
	if request != null and not _is_sent and is_open():
		_write()
	if request != null:
		_read()
	if request != null and _age_s >= request.timeout_s:
		request.time_out()
		_fail("")


func _connect() -> void:
	var host := origin
	var port := -1  # The scheme's own. The scheme also tells HTTPClient whether to use TLS.
	var colon := origin.rfind(":")
	if origin.substr(colon + 1).is_valid_int():
		host = origin.left(colon)
		port = origin.substr(colon + 1).to_int()
	_http.connect_to_host(host.replace("[", "").replace("]", ""), port)


func _write() -> void:
	_is_sent = true
	var path := request.url.trim_prefix(origin)
	_http.request_raw(HTTPClient.METHOD_POST, path, request.headers, request.body)
	_http.poll()


func _read() -> void:
	if _http.has_response():
		_read_head()
	while _http.get_status() == HTTPClient.STATUS_BODY and _body.size() <= MOST_RESPONSE_BYTES:
		var chunk := _http.read_response_body_chunk()
		if chunk.is_empty():
			break
		_body.append_array(chunk)
	var state := _http.get_status()
	if _body.size() > MOST_RESPONSE_BYTES:
		_fail("the answer is too large")
	elif _status != 0 and state != HTTPClient.STATUS_BODY:
		# Anything else is of no use, and the engine prints errors if it is not UTF-8.
		var is_json := _body.slice(0, 1) == "{".to_utf8_buffer()
		_finish(_status, _body.get_string_from_utf8() if is_json else "")
	elif state in CAUSES and _is_reused:
		send(request)  # The server closed it just as it was taken. Every call is safe to repeat.
	elif state in CAUSES:
		_fail(CAUSES[state])


func _read_head() -> void:
	_status = _http.get_response_code()
	for header in _http.get_response_headers():
		if header.to_lower().begins_with("retry-after:"):
			_retry_after = header.get_slice(":", 1)


func _fail(cause: String) -> void:
	_http.close()
	_finish(0, cause)


func _finish(status: int, text: String) -> void:
	request.finish(status, text, _retry_after)
	request = null
	_retry_after = ""
	_body.clear()
