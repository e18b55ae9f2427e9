extends EvenmatchClient
## The Evenmatch autoload: a client that starts itself from the project settings.


func _enter_tree() -> void:
	if _core == null and _starts_itself():
		start()


func _starts_itself() -> bool:
	return _Configuration.read("auto_start")
