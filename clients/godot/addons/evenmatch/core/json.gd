## Reads JSON that may hold anything. Whatever is missing or of the wrong type is left out.

static var _unsafe := RegEx.create_from_string("[\\x01-\\x1f]|\\\\v")


## Empty unless the text is an object. JSON.parse_string would print an error.
static func parse(body: String) -> Dictionary:
	var json := JSON.new()
	var is_json := json.parse(body.trim_prefix(char(0xFEFF))) == OK
	return json.data if is_json and json.data is Dictionary else {}


static func write(value: Variant) -> String:
	var body := JSON.stringify(value, "", false, true)
	if _unsafe.search(body):  # The engine's escapes for control characters are not all JSON's.
		body = body.replace("\\\\", "\\u005c").replace("\\v", char(11))
		for code in range(1, 32):
			body = body.replace(char(code), "\\u%04x" % code)
	return body


## Pieces of UTF-8, which a save need not join. [param lists] adds arrays of [method item]s.
static func pieces(document: Dictionary, lists := {}) -> Array:
	var all := [write(document).left(-1).to_utf8_buffer()]
	for key: String in lists:
		var items: Array = lists[key]
		all.append((',"%s":[' % key).to_utf8_buffer())
		if items:
			all.append((items[0] as PackedByteArray).slice(1))
			all.append_array(items.slice(1))
		all.append("]".to_utf8_buffer())
	all.append("}".to_utf8_buffer())
	return all


static func join(all: Array) -> PackedByteArray:
	var bytes := PackedByteArray()
	for piece: PackedByteArray in all:
		bytes.append_array(piece)
	return bytes


## One that is written once and saved often, with the comma before it.
static func item(document: Dictionary) -> PackedByteArray:
	return ("," + write(document)).to_utf8_buffer()


static func is_number(value: Variant) -> bool:
	return (value is float and is_finite(value)) or value is int


static func number(document: Dictionary, key: String, default := 0.0) -> float:
	var value: Variant = document.get(key)
	return value if (value is float and is_finite(value)) or value is int else default


static func flag(document: Dictionary, key: String) -> bool:
	return is_same(document.get(key), true)


static func text(document: Dictionary, key: String) -> String:
	var value: Variant = document.get(key)
	return value if value is String else ""


static func child(document: Dictionary, key: String, default := {}) -> Dictionary:
	var value: Variant = document.get(key)
	return value if value is Dictionary and value else default


## An object's numbers.
static func table(document: Dictionary, key: String) -> Dictionary:
	var values := child(document, key)
	var found := {}
	for name: Variant in values:
		if is_number(values[name]):
			found[str(name)] = float(values[name])
	return found


static func children(document: Dictionary, key: String) -> Array[Dictionary]:
	var found: Array[Dictionary] = []
	found.assign(_items(document, key, func(each: Variant) -> bool: return each is Dictionary))
	return found


static func numbers(document: Dictionary, key: String) -> PackedFloat64Array:
	return _items(document, key, func(each: Variant) -> bool: return is_number(each))


static func texts(document: Dictionary, key: String) -> PackedStringArray:
	return _items(document, key, func(each: Variant) -> bool: return each is String)


## A copy, with the changes.
static func with(document: Dictionary, changes: Dictionary) -> Dictionary:
	var changed := document.duplicate()
	changed.merge(changes, true)
	return changed


static func only(document: Dictionary, keys: Array[String]) -> Dictionary:
	var found := {}
	for key in keys:
		if key in document:
			found[key] = document[key]
	return found


static func first_key(document: Dictionary) -> Variant:
	for key: Variant in document:
		return key
	return null


static func keep_last(document: Dictionary, count: int) -> void:
	while document.size() > count:
		document.erase(first_key(document))


## A name as a game may give it: a String, a StringName, a number, or null for none.
static func as_name(value: Variant) -> String:
	return "" if value == null else str(value)


## Names as a game may give them: any kind of array, or one alone.
static func as_names(value: Variant) -> PackedStringArray:
	if value is Array or value is PackedStringArray:
		return PackedStringArray(value)
	return [as_name(value)] if value else []


static func _items(document: Dictionary, key: String, is_wanted: Callable) -> Array:
	var value: Variant = document.get(key)
	return (value as Array).filter(is_wanted) if value is Array else []
