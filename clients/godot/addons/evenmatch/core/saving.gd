## Reads and writes a client's saved state, without ever failing the game.

const _Context := preload("context.gd")
const _Json := preload("json.gd")
const _Version1 := preload("version_1.gd")

const FORMAT_VERSION := 2

var _context: _Context
var _path: String
var _unfinished: String
var _last_pieces := []
var _may_save: bool


func _init(context: _Context, path: String) -> void:
	_context = context
	_path = path
	_unfinished = path + ".new"
	_may_save = not context.settings.game.is_empty()


## What cannot be read just now, or by this release, is not overwritten.
func read() -> Dictionary:
	# On Windows, Godot renames by deleting the old file first, and may be stopped in between.
	var path := _path if FileAccess.file_exists(_path) else _unfinished
	if not FileAccess.file_exists(path):
		return {}
	var file := FileAccess.open(path, FileAccess.READ)
	if not file:
		return _leave_alone("cannot be read (%s)" % error_string(FileAccess.get_open_error()))
	var state := _Json.parse(file.get_as_text())
	var version := _Json.number(state, "format_version")
	if not version:
		if file.get_length():
			_context.logger.once("load", "the saved state is damaged, so it starts afresh.")
		return {}
	if version > FORMAT_VERSION:
		return _leave_alone("is from a newer release")
	if _Json.text(state, "game") != _context.settings.game:
		return _leave_alone("is another game's")
	return _Version1.state(state, not _context.plan.rules.is_empty()) if version == 1 else state


func write(state: Dictionary, lists: Dictionary) -> void:
	var header := {"format_version": FORMAT_VERSION, "game": _context.settings.game}
	var pieces := _Json.pieces(_Json.with(header, state), lists)
	if _may_save and pieces != _last_pieces:
		var error := _replace(pieces)
		if error:
			_context.logger.once("save", "the state cannot be saved (%s)." % error_string(error))
		else:
			_last_pieces = pieces


## Whole, or not at all.
func _replace(pieces: Array) -> Error:
	DirAccess.make_dir_recursive_absolute(_path.get_base_dir())
	var file := FileAccess.open(_unfinished, FileAccess.WRITE)
	if not file:
		return FileAccess.get_open_error()
	var size := 0
	for piece: PackedByteArray in pieces:
		file.store_buffer(piece)
		size += piece.size()
	file.flush()
	var is_whole := file.get_length() == size  # Nothing else tells of a full disk.
	file.close()
	return DirAccess.rename_absolute(_unfinished, _path) if is_whole else ERR_FILE_CANT_WRITE


func _leave_alone(problem: String) -> Dictionary:
	_may_save = false
	_context.logger.once("load", "the saved state %s, so nothing is saved in this run." % problem)
	return {}
