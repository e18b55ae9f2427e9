@tool
extends RefCounted
## The project settings, and how they become a client's settings.

const _Host := preload("host.gd")
const _Settings := preload("core/settings.gd")

const PREFIX := "evenmatch/client/"


static func defaults() -> Dictionary[String, Variant]:
	return {
		"game": "",
		"url": _Settings.DEFAULTS["url"],
		"key": "",
		"fallback_file": "",
		"species": PackedStringArray(),
		"pool_size": _Settings.DEFAULTS["pool_size"],
		"wait_s": _Settings.DEFAULTS["wait_s"],
		"timeout_s": _Settings.DEFAULTS["timeout_s"],
		"auto_start": true,
	}


## Godot does not store a setting that is at its default, though it may store an override of it.
static func read(key: String) -> Variant:
	if not ProjectSettings.has_setting(PREFIX + key):
		ProjectSettings.set_setting(PREFIX + key, defaults()[key])
	return ProjectSettings.get_setting_with_override(PREFIX + key)


## The project's settings under the game's own, with the fallback file read.
static func settings(overrides: Dictionary, host: _Host) -> Dictionary:
	var merged := {}
	for key in defaults():
		merged[key] = read(key)
	for key: Variant in overrides:
		merged[str(key)] = overrides[key]
	if merged["species"] is PackedStringArray:
		merged["species"] = Array(merged["species"])
	var path := str(merged["fallback_file"])
	if FileAccess.file_exists(path):
		merged["fallback"] = FileAccess.get_file_as_string(path)
	elif path != "":
		host.warn("Evenmatch: the fallback file %s is missing." % path)
	merged.erase("fallback_file")
	merged.erase("auto_start")
	return merged
