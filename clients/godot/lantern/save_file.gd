class_name SaveFile
extends RefCounted
## One save slot: a run, and the text that Evenmatch gave for it.

const PATH := "user://lantern.save"
const VERSION := 1
## The file starts with a hash of the rest.
const _HASH_SIZE := 4

var run: Run
var evenmatch_text: String


static func exists() -> bool:
	return FileAccess.file_exists(PATH)


static func delete() -> void:
	if exists():
		DirAccess.remove_absolute(PATH)


static func write(saved_run: Run, text: String) -> Error:
	var file := FileAccess.open(PATH, FileAccess.WRITE)
	if not file:
		return FileAccess.get_open_error()
	var saved := {"version": VERSION, "run": _fields_of(saved_run), "evenmatch": text}
	saved["random"] = saved_run.random.state
	var bytes := var_to_bytes(saved)
	return OK if file.store_32(hash(bytes)) and file.store_buffer(bytes) else ERR_FILE_CANT_WRITE


## Null if there is none that this version wrote, or if it is damaged.
static func read() -> SaveFile:
	var whole := FileAccess.get_file_as_bytes(PATH)
	if whole.size() <= _HASH_SIZE or whole.decode_u32(0) != hash(whole.slice(_HASH_SIZE)):
		return null
	var saved: Dictionary = whole.decode_var(_HASH_SIZE)
	if saved["version"] != VERSION:
		return null
	var save := SaveFile.new()
	save.evenmatch_text = saved["evenmatch"]
	save.run = Run.new(0)
	save.run.random.state = saved["random"]
	_restore(save.run, saved["run"])
	return save


## Its public variables, and those of the objects in them.
static func _fields_of(object: Object) -> Dictionary:
	var fields := {}
	for property in object.get_property_list():
		var name: String = property["name"]
		if property["usage"] & PROPERTY_USAGE_SCRIPT_VARIABLE and not name.begins_with("_"):
			var value: Variant = object.get(name)
			fields[name] = _fields_of(value) if value is Object else value
	return fields


static func _restore(object: Object, fields: Dictionary) -> void:
	for name: String in fields:
		if object.get(name) is Object:
			_restore(object.get(name), fields[name])
		else:
			object.set(name, fields[name])
