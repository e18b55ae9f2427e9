extends RefCounted
## Keeps a client's saved state in one file.

const _JsonWriter := preload("core/json_writer.gd")

## Why the last call failed, or empty.
var problem := ""

var _path: String
var _unfinished: String


func _init(path: String) -> void:
	_path = path
	_unfinished = path + ".new"


## A hash, since names may hold anything, and file systems may ignore case.
static func path_for(game: String, player: String, slot: String) -> String:
	var digest := _JsonWriter.write([game, player, slot]).sha256_text()
	return "user://evenmatch/%s.json" % digest.substr(0, 32)


func read() -> String:
	problem = ""
	# On Windows, Godot renames by deleting the old file first, and may be stopped in between.
	var path := _path if FileAccess.file_exists(_path) else _unfinished
	if not FileAccess.file_exists(path):
		return ""
	var file := FileAccess.open(path, FileAccess.READ)
	if file == null:
		problem = error_string(FileAccess.get_open_error())
		return ""
	return file.get_as_text()


func write(text: String) -> void:
	var error := _replace(text.to_utf8_buffer())
	problem = "" if error == OK else error_string(error)


func _replace(bytes: PackedByteArray) -> Error:
	DirAccess.make_dir_recursive_absolute(_path.get_base_dir())
	var file := FileAccess.open(_unfinished, FileAccess.WRITE)
	if file == null:
		return FileAccess.get_open_error()
	file.store_buffer(bytes)
	file.close()
	# Closing does not tell of a full disk.
	if FileAccess.get_file_as_bytes(_unfinished).size() != bytes.size():
		return ERR_FILE_CANT_WRITE
	return DirAccess.rename_absolute(_unfinished, _path)
