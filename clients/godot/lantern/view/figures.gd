class_name Figures
extends RefCounted
## Draws the hero and each species at the origin, facing right. The caller sets the transform.

const _WING: PackedVector2Array = [
	Vector2(3, 0), Vector2(9, 11), Vector2(0, 14), Vector2(-3, 6), Vector2(-10, 9), Vector2(-6, 0)
]
const _CLOAK: PackedVector2Array = [
	Vector2(-6, -6), Vector2(6, -6), Vector2(10, 14), Vector2(-14, 14)
]
## Half outlines, which are mirrored.
const _HOUND: PackedVector2Array = [
	Vector2(24, 0),
	Vector2(13, 6),
	Vector2(7, 13),
	Vector2(6, 6),
	Vector2(0, 9),
	Vector2(-8, 6),
	Vector2(-15, 8),
	Vector2(-16, 2),
	Vector2(-29, 0),
]
const _GOLEM: PackedVector2Array = [
	Vector2(17, 0),
	Vector2(13, 11),
	Vector2(7, 23),
	Vector2(-9, 24),
	Vector2(-19, 13),
	Vector2(-21, 0)
]


## [param beat] is an angle that grows as it moves.
static func draw_enemy(canvas: CanvasItem, species: int, colour: Color, beat: float) -> void:
	var dark := colour.darkened(0.55)
	match species:
		Bestiary.Species.MOTH:
			var spread := 0.75 + 0.25 * sin(beat * 2.5)
			for side: float in [-spread, spread]:
				canvas.draw_colored_polygon(_stretched(_WING, side), colour)
			canvas.draw_line(Vector2(-7, 0), Vector2(8, 0), colour.lightened(0.6), 3.0)
		Bestiary.Species.HOUND:
			for side: float in [-1.0, 1.0]:
				var stride := 6.0 * side * sin(beat)
				canvas.draw_line(Vector2(2, 0), Vector2(3 + stride, 14 * side), dark, 4.0)
				canvas.draw_line(Vector2(-12, 0), Vector2(-14 - stride, 13 * side), dark, 4.0)
				canvas.draw_colored_polygon(
					_stretched(_HOUND, side), colour.darkened(0.1 + 0.1 * side)
				)
				canvas.draw_line(Vector2(12, 4 * side), Vector2(16, 2 * side), Palette.NIGHT, 2.0)
		Bestiary.Species.WISP:
			for link in range(4, -1, -1):
				var at := Vector2(-7.0 * link, 1.2 * link * sin(beat - link))
				canvas.draw_circle(at, 12.0 - 2.2 * link, Color(colour, 1.0 - 0.2 * link))
			canvas.draw_circle(Vector2(3, 0), 6.5, Palette.NIGHT)
			canvas.draw_circle(Vector2(4, 0), 3.5, Palette.DANGER)
		Bestiary.Species.GOLEM:
			for side: float in [-1.0, 1.0]:
				var reach := 12.0 + 5.0 * side * sin(beat * 0.4)
				canvas.draw_line(Vector2(-4, 22 * side), Vector2(reach, 27 * side), dark, 10.0)
				canvas.draw_rect(Rect2(reach, 26 * side - 8, 15, 16), colour.darkened(0.3))
				var shade := colour.darkened(0.2 + 0.1 * side)
				canvas.draw_colored_polygon(_stretched(_GOLEM, side), shade)
				canvas.draw_line(Vector2(-17, 9 * side), Vector2(-4, 16 * side), dark, 2.0)
			canvas.draw_rect(Rect2(1, -9, 18, 18), dark)
			canvas.draw_line(Vector2(14, -6), Vector2(14, 6), Color.WHITE, 3.0)


## It stands upright.
static func draw_hero(canvas: CanvasItem, cloak: Color, beat: float) -> void:
	for side: float in [-1.0, 1.0]:
		canvas.draw_line(
			Vector2(4 * side, 10), Vector2(4 * side + 4 * side * sin(beat), 19), Palette.MUTED, 4.0
		)
	canvas.draw_colored_polygon(_CLOAK, cloak.darkened(0.15))
	canvas.draw_colored_polygon([Vector2(-14, -22), Vector2(2, -19), Vector2(-7, -8)], cloak)
	canvas.draw_circle(Vector2(0, -11), 9.0, cloak)
	canvas.draw_circle(Vector2(3, -10), 5.5, Palette.TRACK)
	canvas.draw_polyline([Vector2(4, 1), Vector2(19, -8), Vector2(19, -2)], Palette.MUTED, 2.0)
	canvas.draw_circle(Vector2(19, 3), 13.0, Color(Palette.LIGHT, 0.25))
	canvas.draw_rect(Rect2(15, -2, 8, 11), Palette.LIGHT)


static func _stretched(outline: PackedVector2Array, across: float) -> PackedVector2Array:
	return Transform2D(Vector2.RIGHT, Vector2(0.0, across), Vector2.ZERO) * outline
