extends SceneTree
## Runs the core and the shipped transport on the commands that the conformance README lists.

const Context = preload("addons/evenmatch/core/context.gd")
const Enums = preload("addons/evenmatch/core/enums.gd")
const GameClient = preload("addons/evenmatch/core/game_client.gd")
const Json = preload("addons/evenmatch/core/json.gd")
const Transport = preload("addons/evenmatch/transport.gd")

const NEWLINE = 10

var client
var transport = Transport.new()
var held = []
var lines = []
var readied = []
var clock_s = 0.0
var is_owner_alive = true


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
		if line[-1] == NEWLINE:
			var command = Json.parse(line.get_string_from_utf8())
			line.clear()
			control.put_data((Json.write(answer(command)) + "\n").to_utf8_buffer())
	client = null
	quit()


func answer(command):
	var fields = {"result": run(command)}
	transport.poll()
	fields.merge({"pending": transport.pending_count(), "log": lines, "ready": readied})
	lines = []
	readied = []
	if client:
		fields["player"] = client.link.player
		fields["is_offline"] = client.link.is_offline()
		fields["needs_key"] = client.link.needs_key
	return fields


func run(command):
	clock_s = command.get("clock_s", clock_s)
	return call("do_" + command["do"], command)


func number(value):
	return NAN if is_same(value, "nan") else value


func brief_of(fields):
	for name in fields:
		fields[name] = number(fields[name])
	return fields


func hold(agents):
	held.append_array(agents)
	return range(held.size() - agents.size(), held.size())


func fields_of(owner, names):
	var fields = {"source": Enums.SOURCE_NAMES[owner.source]}
	for name in names:
		fields[name] = owner.get(name)
	return fields.duplicate(true)


func do_start(command):
	held = []
	var context = Context.new(
		command.settings, func(line): lines.append(line), func(): return clock_s
	)
	client = GameClient.new(context, command.storage, transport.send)


func do_tick(command):
	var encounter = client.tick(command.now_s)
	if encounter:
		readied.append(encounter.id)


func do_status(_command):
	pass


func do_batch(command):
	var done = {"results": [], "seconds": []}
	for each in command.commands:
		var started = Time.get_ticks_usec()
		done.results.append(run(each))
		done.seconds.append((Time.get_ticks_usec() - started) / 1e6)
	return done


func do_next_agent(command):
	return hold(client.play.next_agents([command.species]))[0]


func do_next_wave(command):
	return hold(client.play.next_wave(number(command.budget)))


func do_agents(_command):
	return hold(client.play.agents.values())


func do_agent(command):
	var agent = held[command.agent]
	var fields = fields_of(agent, ["id", "species", "family", "traits", "choices"])
	return fields.merged({"stats": agent.get_stats()})


func do_trait(command):
	return held[command.agent].get_trait(command.name, command.default)


func do_choice(command):
	return held[command.agent].get_choice(command.name, command.default)


func do_add_stat(command):
	held[command.agent].add_stat(command.name, number(command.value))


func do_set_stat(command):
	held[command.agent].set_stat(command.name, number(command.value))


func do_report(command):
	client.play.report(held[command.agent], Enums.Fate[command.fate])


func do_begin_encounter(command):
	is_owner_alive = true
	client.begin_encounter(brief_of(command.brief), func(): return is_owner_alive)


func do_destroy_owner(_command):
	is_owner_alive = false


func do_encounter(_command):
	var names = ["id", "opponent_level", "ally_level", "win_chance", "saturated", "knobs", "arm"]
	return fields_of(client.play.encounter, names) if client.play.encounter else null


func do_knob(command):
	return client.play.encounter.get_knob(command.name, command.default)


func do_rung(command):
	var rung = client.play.encounter.get(command.axis + "_rung")
	if rung == null:
		return null
	var brain = client.play.encounter.get(command.axis + "_brain")
	var action = brain.step([0], 0, command.sensors, func(): return command.draw)
	return [rung.index, rung.rung_count, rung.name, action]


func do_end_encounter(command):
	var margin = number(command.get("margin"))
	var score = number(command.get("score"))
	client.end_encounter(
		Enums.Result[command.result], margin, command.get("assisted", false), score
	)


func do_checkpoint(command):
	var brief = command.get("brief")
	client.checkpoint(
		number(command.score), {} if brief == null else brief_of(brief).merged({"content": ""})
	)


func do_suspend(_command):
	return client.suspend()


func do_resume(command):
	return client.resume(command.text) != null


func do_ticket_for(command):
	return client.link.ticket_for(command.holder)


func do_set_key(command):
	client.link.set_key(command.key)


func do_flush(_command):
	client.flush()


func do_close(_command):
	client.close()


func do_german(_command):
	return OS.get_locale()
