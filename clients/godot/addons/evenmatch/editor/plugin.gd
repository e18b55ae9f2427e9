@tool
extends EditorPlugin
## Adds the Evenmatch autoload and its project settings.

const _Configuration := preload("../configuration.gd")
const _FallbackExport := preload("fallback_export.gd")

const AUTOLOAD_NAME := "Evenmatch"
const HINTS := {
	"fallback_file": [PROPERTY_HINT_FILE, "*.json"],
	"pool_size": [PROPERTY_HINT_RANGE, "1,256"],
	"wait_s": [PROPERTY_HINT_RANGE, "0,30,0.1,or_greater"],
	"timeout_s": [PROPERTY_HINT_RANGE, "0.1,60,0.1,or_greater"],
}

var _export: EditorExportPlugin


func _enable_plugin() -> void:
	var folder := (get_script() as Script).resource_path.get_base_dir().get_base_dir()
	add_autoload_singleton(AUTOLOAD_NAME, folder.path_join("autoload.gd"))


func _disable_plugin() -> void:
	remove_autoload_singleton(AUTOLOAD_NAME)


func _enter_tree() -> void:
	var defaults := _Configuration.defaults()
	for key: String in defaults:
		_add_setting(_Configuration.PREFIX + key, defaults[key], HINTS.get(key, []))
	_export = _FallbackExport.new()
	add_export_plugin(_export)


func _exit_tree() -> void:
	remove_export_plugin(_export)
	_export = null


func _add_setting(path: String, default: Variant, hint: Array) -> void:
	if not ProjectSettings.has_setting(path):
		ProjectSettings.set_setting(path, default)
	ProjectSettings.set_initial_value(path, default)
	ProjectSettings.set_as_basic(path, true)
	var info := {"name": path, "type": typeof(default)}
	if not hint.is_empty():
		info["hint"] = hint[0]
		info["hint_string"] = hint[1]
	ProjectSettings.add_property_info(info)
