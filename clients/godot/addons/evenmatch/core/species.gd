## One species' rules, read once.

const _Json := preload("json.gd")
const _TraitRules := preload("trait_rules.gd")

var rules: Dictionary
var follows_ally: bool
var traits: Array[_TraitRules] = []
var fitness: Dictionary
var centre: Dictionary
var authored: Array[Dictionary]


func _init(document: Dictionary) -> void:
	rules = document
	follows_ally = _Json.text(rules, "follows") == "ally"
	for each in _Json.children(rules, "traits"):
		traits.append(_TraitRules.new(each))
	fitness = _Json.table(rules, "fitness")
	centre = _Json.table(rules, "centre")
	authored = _Json.children(rules, "authored")


func express(genes: Dictionary, level: float) -> Dictionary:
	var values := {}
	for each in traits:
		if each.options.is_empty():
			values[each.name] = each.value_at(_Json.number(genes, each.name, 0.5), level)
	return values
