extends RefCounted
## What the core needs of the engine, besides requests and files.

var is_silent := false


## Null if the text is not JSON. JSON.parse_string would also print an error.
func parse_json(text: String) -> Variant:
	var json := JSON.new()
	return json.data if json.parse(text) == OK else null


func warn(line: String) -> void:
	if not is_silent:
		push_warning(line)
