class_name Sounds
extends Node
## Short tones, made in code.

enum Cue { KILL, DEW, HURT, DASH, UPGRADE, ROUND }

const _RATE := 22050
## By cue: the first and last pitch in Hz, the seconds and the loudness.
const _TONES: Array[Vector4] = [
	Vector4(340, 140, 0.07, 0.12),
	Vector4(900, 1400, 0.05, 0.06),
	Vector4(160, 50, 0.2, 0.4),
	Vector4(200, 700, 0.14, 0.12),
	Vector4(440, 880, 0.35, 0.2),
	Vector4(523, 523, 0.9, 0.2),
]

var _players: Array[AudioStreamPlayer] = []


func _ready() -> void:
	for tone in _TONES:
		var player := AudioStreamPlayer.new()
		player.stream = _sweep(tone.x, tone.y, tone.z, tone.w)
		add_child(player)
		_players.append(player)


func watch(run: Run) -> void:
	if run:
		run.enemy_died.connect(play.bind(Cue.KILL).unbind(3))
		run.dew.collected.connect(play.bind(Cue.DEW))
		run.hero.hurt.connect(play.bind(Cue.HURT).unbind(1))
		run.hero.dashed.connect(play.bind(Cue.DASH))
		run.round_ended.connect(play.bind(Cue.ROUND).unbind(1))


func play(cue: Cue) -> void:
	if AudioServer.get_driver_name() != "Dummy":
		_players[cue].pitch_scale = randf_range(0.94, 1.06)
		_players[cue].play()


func _sweep(from_hz: float, to_hz: float, seconds: float, loudness: float) -> AudioStreamWAV:
	var count := int(seconds * _RATE)
	var samples := PackedByteArray()
	samples.resize(2 * count)
	var phase := 0.0
	for index in count:
		var age := float(index) / count
		phase += TAU * lerpf(from_hz, to_hz, age) / _RATE
		samples.encode_s16(2 * index, int(32767.0 * loudness * sin(phase) * (1.0 - age) ** 2))
	var stream := AudioStreamWAV.new()
	stream.format = AudioStreamWAV.FORMAT_16_BITS
	stream.mix_rate = _RATE
	stream.data = samples
	return stream
