@tool
extends EditorExportPlugin
## Puts the fallback file in every export, whatever the preset's filters say.

const _Configuration := preload("../configuration.gd")

const SETTING := _Configuration.PREFIX + "fallback_file"

var _added_paths: Array[String] = []


func _get_name() -> String:
	return "Evenmatch"


## Godot would pick an override by the editor's own features, so each of the export's is tried.
func _export_begin(
	features: PackedStringArray, _is_debug: bool, _path: String, _flags: int
) -> void:
	_added_paths.clear()
	_add_file_of(SETTING)
	for feature in features:
		_add_file_of(SETTING + "." + feature)


func _export_file(path: String, _type: String, _features: PackedStringArray) -> void:
	if _added_paths.has(path):
		skip()


func _add_file_of(setting: String) -> void:
	if not ProjectSettings.has_setting(setting):
		return
	var path: String = ProjectSettings.get_setting(setting)
	if path == "" or _added_paths.has(path):
		return
	if FileAccess.file_exists(path):
		_added_paths.append(path)
		add_file(path, FileAccess.get_file_as_bytes(path), false)
	else:
		push_warning("Evenmatch: the fallback file %s is missing, so it is not exported." % path)
