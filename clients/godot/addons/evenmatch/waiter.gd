extends RefCounted
## Tells one caller that its encounter is ready, unless the caller has gone.

@warning_ignore("unused_signal")
signal readied(encounter: EvenmatchEncounter)

var _caller: WeakRef
var _was_in_tree: bool


func _init(caller: Object) -> void:
	_caller = weakref(caller)
	_was_in_tree = _is_in_tree(caller)


func is_alive() -> bool:
	var caller: Object = _caller.get_ref()
	if caller == null or caller.is_queued_for_deletion():
		return false
	# A scene that is being changed leaves the tree some time before it is freed.
	return _is_in_tree(caller) or not _was_in_tree


func _is_in_tree(caller: Object) -> bool:
	return caller is Node and (caller as Node).is_inside_tree()
