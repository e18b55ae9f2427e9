class_name EvenmatchRung
extends RefCounted
## One step of a ladder of brains.

const _Json := preload("json.gd")

## "opponent" or "ally".
var axis: String
var level: float
## From 0, for the weakest.
var index: int
var rung_count: int
var name: String
var brain_id: String
var brain: EvenmatchBrain


func _init(row: Dictionary) -> void:
	var rung := _Json.child(row, "rung")
	axis = _Json.text(row, "axis")
	level = clampf(_Json.number(row, "level"), 0.0, 1.0)
	index = int(_Json.number(rung, "index"))
	rung_count = int(_Json.number(rung, "rungCount"))
	name = _Json.text(rung, "name")
	brain_id = _Json.text(rung, "brainId")
	brain = EvenmatchBrain.new(_Json.child(row, "brain"))
