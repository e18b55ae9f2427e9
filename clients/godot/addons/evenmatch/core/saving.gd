## Reads and writes a client's saved state, without ever failing the game.

const _Json := preload("json.gd")
const _Log := preload("log.gd")
const _Version1 := preload("version_1.gd")

const FORMAT_VERSION := 2
const DAMAGED := "is damaged"

var _game: String
var _log: _Log
var _path: String
var _last_pieces := []
var _may_save: bool


func _init(game: String, path: String, logger: _Log) -> void:
	_game = game
	_path = path
	_log = logger
	_may_save = not game.is_empty()


## Of a saved state or a fallback file. Empty if it can be used.
static func problem_with(file: Dictionary, game: String) -> String:
	var version := _Json.number(file, "format_version")
	var name := _Json.text(file, "game")
	if not version or version > FORMAT_VERSION:
		return "is in the format of a newer release" if version else DAMAGED
	var names := [_Json.write(name), _Json.write(game)]
	return "" if name == game else "is for game %s, not %s" % names


## What cannot be read just now, or by this release, is not overwritten.
func read(has_fallback: bool) -> Dictionary:
	# On Windows, Godot renames by deleting the old file first, and may be stopped in between.
	var path := _path if FileAccess.file_exists(_path) else _path + ".new"
	var file := FileAccess.open(path, FileAccess.READ)
	var problem := "cannot be read (%s)" % error_string(FileAccess.get_open_error())
	if not FileAccess.file_exists(path) or (file and not file.get_length()):
		return {}
	if file:
		var state := _Json.parse(file.get_as_text())
		problem = problem_with(state, _game)
		if not problem:
			return _Version1.state(state, has_fallback) if state["format_version"] == 1 else state
	_may_save = _may_save and problem == DAMAGED
	var outcome := "it starts afresh" if _may_save else "nothing is saved in this run"
	_log.once("load", "the saved state %s, so %s." % [problem, outcome])
	return {}


func write(state: Dictionary, lists: Dictionary) -> void:
	var header := {"format_version": FORMAT_VERSION, "game": _game}
	var pieces := _Json.pieces(_Json.with(header, state), lists)
	if _may_save and pieces != _last_pieces:
		var error := _replace(pieces)
		if error:
			_log.once("save", "the state cannot be saved (%s)." % error_string(error))
		else:
			_last_pieces = pieces


## Whole, or not at all.
func _replace(pieces: Array) -> Error:
	DirAccess.make_dir_recursive_absolute(_path.get_base_dir())
	var file := FileAccess.open(_path + ".new", FileAccess.WRITE)
	if not file:
		return FileAccess.get_open_error()
	var size := 0
	for piece: PackedByteArray in pieces:
		file.store_buffer(piece)
		size += piece.size()
	file.flush()
	var is_whole := file.get_length() == size  # Nothing else tells of a full disk.
	file.close()
	return DirAccess.rename_absolute(_path + ".new", _path) if is_whole else ERR_FILE_CANT_WRITE
