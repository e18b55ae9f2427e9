class_name Overlay
extends Control
## Shows what is adapting, and why. It only reads from Evenmatch, and the game does not need it.

const _MARGIN := 22.0
const _CHART_ROUNDS := 12

var _run: Run
var _chronicle: Chronicle


func _ready() -> void:
	Evenmatch.offline_changed.connect(queue_redraw.unbind(1))


func _draw() -> void:
	draw_rect(Rect2(Vector2.ZERO, size), Palette.PANEL)
	draw_line(Vector2.ZERO, Vector2(0.0, size.y), Palette.TRACK, 2.0)
	var level: float = _chronicle.rounds[-1]["level"]
	_write("HOW HARD THE NIGHT IS", Vector2(_MARGIN, 32), 13, Palette.MUTED)
	_write(_chronicle.mood(), Vector2(_MARGIN, 62), 24, Palette.LIGHT)
	_write(_chronicle.reasons(), Vector2(_MARGIN, 88), 15, Palette.TEXT)
	_draw_meter("Enemy strength and numbers", level, Vector2(_MARGIN, 168), Palette.LIGHT)
	_draw_chart(Rect2(_MARGIN, 222, size.x - 2.0 * _MARGIN, 64))

	_write("WHO COMES FOR YOU", Vector2(_MARGIN, 330), 13, Palette.MUTED)
	var why := "Whatever gets at you best comes more often, and passes on its ways."
	_write(why, Vector2(_MARGIN, 354), 15, Palette.TEXT)
	for species in Bestiary.NAMES.size():
		_draw_species(species, 412.0 + 60.0 * species)
	_write("Blue resists sparks.", Vector2(_MARGIN, 662), 14, Palette.ELEMENTS[0])
	_write("Orange resists fire.", Vector2(size.x / 2.0, 662), 14, Palette.ELEMENTS[1])
	var source := "on this device" if Evenmatch.is_offline() else "with the server"
	_write("Adapting %s. Tab hides this." % source, Vector2(_MARGIN, 698), 13, Palette.MUTED)


func watch(run: Run) -> void:
	_run = run
	if run:
		_chronicle = Chronicle.new()
		_chronicle.note_round(Evenmatch.get_encounter(), run)
		_note_agents()
		run.wave_due.connect(_note_agents.unbind(1))
		run.round_ended.connect(_on_round_ended)


func _note_agents() -> void:
	_chronicle.note_agents(Evenmatch.get_agents())
	queue_redraw()


func _on_round_ended(health_kept: float) -> void:
	_chronicle.rounds[-1]["kept"] = health_kept
	if not _run.is_over():
		_chronicle.note_round(Evenmatch.get_encounter(), _run)
	queue_redraw()


func _draw_chart(area: Rect2) -> void:
	_write("Health kept each round", area.position + Vector2(0, -10), 14, Palette.MUTED)
	_write("— expected", Vector2(area.end.x - 81, area.position.y - 10), 14, Palette.LIGHT)
	var rounds: Array[Dictionary] = _chronicle.rounds.slice(-_CHART_ROUNDS)
	var pitch := area.size.x / _CHART_ROUNDS
	draw_line(Vector2(area.position.x, area.end.y), area.end, Palette.TRACK, 2.0)
	for index in rounds.size():
		var foot := Vector2(area.position.x + pitch * (index + 0.5), area.end.y)
		var kept: float = rounds[index].get("kept", 0.0)
		draw_line(foot, foot + Vector2.UP * area.size.y * kept, Palette.TRACK.lightened(0.2), 16.0)
		var mark: Vector2 = foot + Vector2.UP * area.size.y * rounds[index]["expected"]
		draw_line(mark + Vector2.LEFT * 10.0, mark + Vector2.RIGHT * 10.0, Palette.LIGHT, 2.0)


func _draw_species(species: int, top: float) -> void:
	var colour := _chronicle.colour(species)
	var zoom := minf(17.0 / Bestiary.RADIUS[species], 1.2) * 0.85
	draw_set_transform(Vector2(_MARGIN + 22.0, top + 10.0), -PI / 2.0, Vector2.ONE * zoom)
	Figures.draw_enemy(self, species, colour, 0.6)
	draw_set_transform(Vector2.ZERO)
	var at := Vector2(_MARGIN + 56.0, top)
	_draw_meter(Bestiary.NAMES[species].capitalize() + "s", _chronicle.share(species), at, colour)
	_write(_chronicle.describe(species), at + Vector2(0, 29), 13, Palette.MUTED)


func _draw_meter(label: String, share: float, at: Vector2, colour: Color) -> void:
	var width := size.x - _MARGIN - at.x
	_write(label, at, 15, Palette.TEXT)
	var figure := "%d%%" % roundi(100.0 * share)
	draw_string(ThemeDB.fallback_font, at, figure, HORIZONTAL_ALIGNMENT_RIGHT, width, 15, colour)
	draw_rect(Rect2(at + Vector2(0, 7), Vector2(width, 5)), Palette.TRACK)
	draw_rect(Rect2(at + Vector2(0, 7), Vector2(width * share, 5)), colour)


func _write(text: String, at: Vector2, font_size: int, colour: Color) -> void:
	var width := size.x - _MARGIN + 4.0 - at.x
	var font := ThemeDB.fallback_font
	draw_multiline_string(font, at, text, HORIZONTAL_ALIGNMENT_LEFT, width, font_size, -1, colour)
