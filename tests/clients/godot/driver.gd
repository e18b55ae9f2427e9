extends SceneTree
# Runs the core on the commands that the conformance README lists.

const Enums = preload("addons/evenmatch/core/enums.gd")
const FileStorage = preload("addons/evenmatch/file_storage.gd")
const GameClient = preload("addons/evenmatch/core/game_client.gd")
const JsonWriter = preload("addons/evenmatch/core/json_writer.gd")
const Transport = preload("addons/evenmatch/transport.gd")

var client
var listener
var agents = []
var readied = []
var host = Host.new()
var transport = Transport.new()


class Host:
	extends "addons/evenmatch/host.gd"
	var lines = []

	func warn(line: String) -> void:
		lines.append(line)


class Waiter:
	var alive = true
	var readied

	func is_alive():
		return alive

	func on_ready(encounter):
		var fields = {"source": Enums.Source.keys()[encounter.source].to_lower()}
		for name in ["id", "opponent_level", "ally_level", "win_chance", "knobs"]:
			fields[name] = encounter.get(name)
		readied.append(fields)


func _initialize():
	var control = StreamPeerTCP.new()
	control.connect_to_host("127.0.0.1", int(OS.get_environment("CONTROL_PORT")))
	while control.poll() == OK and control.get_status() == StreamPeerTCP.STATUS_CONNECTING:
		OS.delay_usec(200)
	control.set_no_delay(true)
	var line = PackedByteArray()
	while true:
		var received = control.get_data(maxi(1, control.get_available_bytes()))
		if received[0] != OK:
			break
		line.append_array(received[1])
		if line[-1] == 10:
			var command = host.parse_json(line.get_string_from_utf8())
			line.clear()
			control.put_data((JsonWriter.write(answer(command)) + "\n").to_utf8_buffer())
	quit()


func answer(command):
	var result = call("do_" + command["do"], command)
	transport.poll()
	var fields = {"result": result, "pending": transport.pending_count()}
	fields["log"] = host.lines.duplicate()
	fields["ready"] = readied.duplicate()
	host.lines.clear()
	readied.clear()
	if client != null:
		fields["player"] = client.get_player()
		fields["is_offline"] = client.is_offline()
		fields["needs_key"] = client.needs_key()
	return fields


func number(value):
	return NAN if value is String and value == "nan" else value


func do_start(command):
	client = GameClient.new(command.settings, FileStorage.new(command.storage), transport, host)


func do_tick(command):
	client.tick(command.now_s)


func do_status(_command):
	pass


func do_next_agent(command):
	var agent = client.next_agent(command.species)
	var fields = {"handle": agents.size(), "source": Enums.Source.keys()[agent.source].to_lower()}
	for name in ["id", "family", "traits", "choices"]:
		fields[name] = agent.get(name)
	agents.append(agent)
	return fields


func do_trait(command):
	return agents[command.agent].get_trait(command.name, command.default)


func do_choice(command):
	return agents[command.agent].get_choice(command.name, command.default)


func do_knob(command):
	return client.get_encounter().get_knob(command.name, command.default)


func do_add_stat(command):
	agents[command.agent].add_stat(command.name, number(command.value))


func do_set_stat(command):
	agents[command.agent].set_stat(command.name, number(command.value))


func do_report(command):
	client.report(agents[command.agent], Enums.Fate[command.fate])


func do_begin_encounter(command):
	for name in command.brief:
		command.brief[name] = number(command.brief[name])
	listener = Waiter.new()
	listener.readied = readied
	client.begin_encounter(listener, command.brief)


func do_destroy_owner(_command):
	listener.alive = false


func do_end_encounter(command):
	var margin = number(command.get("margin"))
	client.end_encounter(Enums.Result[command.result], margin, command.get("assisted", false))


func do_set_key(command):
	client.set_key(command.key)


func do_flush(_command):
	client.flush()


func do_close(_command):
	client.close()


func do_german(_command):
	return OS.get_locale()
