## Says each thing once, so that a mistake in a frame's code does not flood the console.

const _Json := preload("json.gd")

const MOST_TOPICS := 256

var _write: Callable
var _said := {}


func _init(write: Callable) -> void:
	_write = write


func once(topic: String, message: String) -> void:
	if topic not in _said and _said.size() < MOST_TOPICS:
		_said[topic] = true
		_write.call("Evenmatch: " + message.replace("\r", "").replace("\n", " "))


func lacks(owner: String, kind: String, name: String, known: Dictionary) -> void:
	var names := ", ".join(known.keys()) if known else "none"
	var message := "%s has no %s %s. It has: %s." % [owner, kind, _Json.write(name), names]
	once("%s %s %s" % [owner, kind, name], message)


func forget(topic: String) -> void:
	_said.erase(topic)
