extends Node2D
## The clearing and the trees around it, which are drawn once.

const _GRASS := Color("101c20")


func _draw() -> void:
	var random := RandomNumberGenerator.new()
	random.seed = 1
	draw_circle(Vector2.ZERO, Run.ARENA_RADIUS + 30.0, _GRASS)
	var blades := PackedVector2Array()
	for _tuft in 420:
		var at := Vector2.from_angle(random.randf() * TAU) * sqrt(random.randf()) * Run.ARENA_RADIUS
		for lean: float in [-4.0, 0.0, 4.0]:
			blades.append_array([at, at + Vector2(lean, -random.randf_range(4.0, 10.0))])
	draw_multiline(blades, _GRASS.lightened(0.08), 1.5)
	for row in 3:
		for tree in 64:
			var radius := random.randf_range(42.0, 58.0)
			var distance := Run.ARENA_RADIUS + radius + 62.0 * row
			var at := Vector2.from_angle((tree + random.randf()) * TAU / 64.0) * distance
			var leaves := Color("16302c").lerp(Palette.NIGHT, 0.3 * row + 0.2 * random.randf())
			draw_circle(at, radius, leaves.darkened(0.3))
			draw_circle(at - at.normalized() * 7.0, 0.75 * radius, leaves)
