class_name Hud
extends Control
## Health, the round, the time until dawn, and progress toward the next upgrade.

var _run: Run


static func clock(seconds: float) -> String:
	return "%d:%02d" % [floori(seconds / 60.0), floori(seconds) % 60]


func _process(_delta: float) -> void:
	queue_redraw()


func _draw() -> void:
	var hero := _run.hero
	draw_rect(Rect2(0, 0, size.x, 62), Color(Palette.NIGHT, 0.75))
	_write("Health %d" % ceili(hero.health), 24, HORIZONTAL_ALIGNMENT_LEFT)
	_bar(24, hero.health_share(), Palette.DANGER)

	var round_number := mini(_run.rounds_done() + 1, Run.ROUND_COUNT)
	var left_s := Run.ROUND_COUNT * Run.STEPS_A_ROUND * Run.STEP_S - _run.now_s()
	var middle := size.x / 2.0 - 120.0
	_write("Round %d" % round_number, middle, HORIZONTAL_ALIGNMENT_LEFT)
	_write("Dawn in " + clock(left_s), middle, HORIZONTAL_ALIGNMENT_RIGHT)
	var steps_in := _run.step_count % Run.STEPS_A_ROUND
	_bar(middle, float(steps_in) / Run.STEPS_A_ROUND, Palette.LIGHT)

	_write("Rank %d" % _run.upgrade_count, size.x - 264.0, HORIZONTAL_ALIGNMENT_LEFT)
	_write("%d felled" % _run.kill_count, size.x - 264.0, HORIZONTAL_ALIGNMENT_RIGHT)
	_bar(size.x - 264.0, float(_run.experience) / _run.experience_needed(), Palette.DEW)

	if _run.rounds_done() and steps_in < 60 and not _run.is_over():
		var text := "Round %d. The lantern heals you." % round_number
		var colour := Color(Palette.LIGHT, minf((60 - steps_in) / 20.0, 1.0))
		var font := ThemeDB.fallback_font
		draw_string(font, Vector2(0, 120), text, HORIZONTAL_ALIGNMENT_CENTER, size.x, 24, colour)


func watch(run: Run) -> void:
	_run = run
	visible = run != null


func _write(text: String, left: float, alignment: HorizontalAlignment) -> void:
	draw_string(ThemeDB.fallback_font, Vector2(left, 30), text, alignment, 240, 17, Palette.TEXT)


func _bar(left: float, share: float, colour: Color) -> void:
	draw_rect(Rect2(left, 39, 240, 10), Palette.TRACK)
	draw_rect(Rect2(left, 39, 240 * minf(share, 1.0), 10), colour)
