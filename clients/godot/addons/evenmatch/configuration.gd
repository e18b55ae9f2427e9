@tool
extends RefCounted
## The project settings, and how they become a client's settings.

const _Json := preload("core/json.gd")
const _Settings := preload("core/settings.gd")

const PREFIX := "evenmatch/client/"


static func defaults() -> Dictionary:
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
static func settings(overrides: Dictionary) -> Dictionary:
	var merged := {}
	for key: String in defaults():
		merged[key] = read(key)
	for key: Variant in overrides:
		merged[str(key)] = overrides[key]
	var path := str(merged["fallback_file"])
	if FileAccess.file_exists(path):
		merged["fallback"] = FileAccess.get_file_as_string(path)
	elif path != "":
		push_warning("Evenmatch: the fallback file %s is missing." % path)
	merged.erase("fallback_file")
	merged.erase("auto_start")
	return merged


## A hash, since names may hold anything, and file systems may ignore case.
static func state_path(merged: Dictionary) -> String:
	var quoted := PackedStringArray()
	for key: String in ["game", "player", "slot"]:
		var name := _Json.as_name(merged.get(key)).replace("\\", "\\\\").replace('"', '\\"')
		for code in range(1, 32):  # Any other escapes would lose the files that players have.
			name = name.replace(char(code), "\\u%04x" % code)
		quoted.append('"%s"' % name)
	return "user://evenmatch/%s.json" % ("[%s]" % ",".join(quoted)).sha256_text().left(32)
