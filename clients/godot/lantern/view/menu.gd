class_name Menu
extends Control
## A title and a column of buttons, for the keyboard, a gamepad or the mouse.
##
## It has no Container, since some release builds of Godot log errors when one is freed.

## A dash that was meant for the fight must not press a button.
const _GUARD_S := 0.35
const _TOP := 270.0

## Of what is behind it, from 0 to 1.
var dimming := 0.0

var _title: String
var _notice: String
var _footer: String
var _bottom: float
var _open_s := 0.0


func _ready() -> void:
	theme = Theme.new()
	theme.default_font_size = 18
	theme.set_stylebox("normal", "Button", _box(Palette.PANEL, Palette.TRACK))
	theme.set_stylebox("hover", "Button", _box(Palette.TRACK, Palette.TRACK))
	theme.set_stylebox("pressed", "Button", _box(Palette.TRACK, Palette.LIGHT))
	theme.set_stylebox("focus", "Button", _box(Color(Palette.LIGHT, 0.1), Palette.LIGHT))


func _process(delta: float) -> void:
	_open_s += delta


func _draw() -> void:
	draw_rect(Rect2(Vector2.ZERO, size), Color(Palette.NIGHT, dimming))
	_write(_title, _TOP - 70.0, 56, Palette.LIGHT)
	_write(_notice, _TOP - 28.0, 18, Palette.TEXT)
	_write(_footer, _bottom + 24.0, 15, Palette.MUTED)


## [param choices] has a [Callable] for each button's text. A choice closes the menu first.
func open(title: String, notice: String, choices: Dictionary, footer := "") -> void:
	close()
	_title = title
	_notice = notice
	_footer = footer
	_bottom = _TOP
	_open_s = 0.0
	show()
	for text: String in choices:
		_add_button(text, choices[text])
	queue_redraw()


func close() -> void:
	hide()
	for button: Button in get_children():
		button.hide()
		button.queue_free()


func _add_button(text: String, action: Callable) -> void:
	var extent := Vector2(600, 80) if "\n" in text else Vector2(280, 52)
	var button := Button.new()
	button.text = text
	button.anchor_left = 0.5
	button.anchor_right = 0.5
	button.offset_left = -extent.x / 2.0
	button.offset_right = extent.x / 2.0
	button.offset_top = _bottom
	button.offset_bottom = _bottom + extent.y
	button.pressed.connect(_choose.bind(action))
	add_child(button)
	if _bottom == _TOP:
		button.grab_focus()
	_bottom += extent.y + 12.0


func _choose(action: Callable) -> void:
	if _open_s >= _GUARD_S:
		close()
		action.call()


func _write(text: String, baseline: float, font_size: int, colour: Color) -> void:
	var font := ThemeDB.fallback_font
	var at := Vector2(0.0, baseline)
	draw_multiline_string(
		font, at, text, HORIZONTAL_ALIGNMENT_CENTER, size.x, font_size, -1, colour
	)


func _box(fill: Color, border: Color) -> StyleBoxFlat:
	var box := StyleBoxFlat.new()
	box.bg_color = fill
	box.border_color = border
	box.set_border_width_all(2)
	box.set_corner_radius_all(8)
	return box
