## What the parts of one client share.

const _Log := preload("log.gd")
const _Plan := preload("plan.gd")
const _Settings := preload("settings.gd")

var logger: _Log
var settings: _Settings
var plan: _Plan
## Gives Unix time.
var clock: Callable
## Its draws leave the game's own alone.
var random := RandomNumberGenerator.new()


func _init(given: Dictionary, warn: Callable, unix_clock: Callable) -> void:
	logger = _Log.new(warn)
	settings = _Settings.new(given, logger)
	plan = _Plan.new(settings.fallback, settings.game, logger)
	clock = unix_clock
