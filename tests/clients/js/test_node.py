"""The Node adapter and its promises, against a real server."""

import json
import os
import subprocess
from pathlib import Path

import pytest

from tests.clients.conformance.scene import FALLBACK
from tests.clients.js.stored import call, stored
from tests.support.processes import free_port, require

ENTRY = (Path(__file__).parents[3] / "clients" / "js" / "src" / "node.js").as_uri()
PROTOTYPE_NAMES = """
name = "forest"
[species.__proto__]
traits.constructor = { range = [3, 3] }
traits.__proto__ = { range = [4, 4] }
traits.toString = { choices = ["valueOf", "__proto__"] }
fitness = { __proto__ = 1, constructor = 10 }
[director]
knobs.__proto__ = { range = [5, 5] }
"""


@pytest.fixture
def run(server, player, tmp_path):
    """Runs a script to its own end, with nothing on stderr, and returns the lines it logged."""

    def run(script, **settings):
        usual = {"game": "forest", "url": f"http://{server.http}", "player": player}
        start = f"""
            import assert from "node:assert/strict";
            import {{ createClient }} from {json.dumps(ENTRY)};
            Math.random = () => assert.fail("the game's generator was used");
            const settings = {json.dumps(usual | {"waitS": 100, "timeoutS": 100} | settings)};
            const client = createClient(settings, {{ log: console.log }});
        """
        command = [require("node"), "--input-type=module", "-e", start + script]
        env = os.environ | {"XDG_STATE_HOME": str(tmp_path / "state"), "HOME": str(tmp_path)}
        done = subprocess.run(command, env=env, capture_output=True, text=True, timeout=120)
        assert (done.returncode, done.stderr) == (0, "")
        return done.stdout.splitlines()

    return run


def test_a_script_sends_everything_and_then_ends_by_itself(run, server, player):
    script = """
        await client.beginEncounter();
        for (let n = 0; n < 200; n++) client.report(client.nextAgent("wolf"));
        client.endEncounter("won");
    """
    assert run(script) == []
    assert stored(server, player) == (["WON"], 200)


def test_the_end_of_the_process_sends_deaths_and_leaves_the_encounter_open(run, server, player):
    script = """
        await client.beginEncounter();
        client.report(client.nextAgent("wolf"));
        client.nextAgent("wolf").addStat("damage_dealt", 5);
    """
    run(script)
    assert stored(server, player) == ([], 1)
    run("assert.equal(client.agents[0].stats.damage_dealt, 5); client.endEncounter('won');")
    assert stored(server, player) == (["WON"], 2)


def test_exit_saves_for_the_next_start_and_an_awaited_close_sends(run, server, player, tmp_path):
    run("await client.beginEncounter(); client.endEncounter('won'); process.exit();")
    assert stored(server, player) == ([], 0)
    run("await client.close(); process.exit();")
    assert stored(server, player) == (["WON"], 0)
    (file,) = (path for path in tmp_path.rglob("*") if path.is_file())
    assert file.stat().st_mode & 0o777 == 0o600


def test_with_no_service_an_awaited_encounter_comes_and_the_process_ends(run):
    run("await client.beginEncounter(); process.exit();")
    script = "console.log((await client.beginEncounter()).source + await client.ticketFor('host'));"
    line, source = run(script, url=f"http://127.0.0.1:{free_port()}")
    assert ("ECONNREFUSED" in line, source) == (True, "saved")


def test_a_cancelled_encounter_resolves_to_null(run, server, player):
    script = """
        const scene = new AbortController();
        const { signal } = scene;
        const replaced = client.beginEncounter({}, { signal });
        const ended = client.beginEncounter();
        client.endEncounter("won");
        assert.deepEqual([await replaced, await ended], [null, null]);

        const encounter = await client.beginEncounter({}, { signal });
        scene.abort();
        assert.equal(await client.beginEncounter({}, { signal }), null);
        assert.equal(client.encounter, encounter);
        assert.equal(encounter.source, "service");
        client.endEncounter("won");

        const [empty, loading] = [client.suspend(), client.beginEncounter()];
        client.resume(empty);
        assert.equal(await loading, null);
        const other = new AbortController();
        const aborted = client.beginEncounter({}, { signal: other.signal });
        other.abort();
        assert.equal(await aborted, null);
        const closed = client.beginEncounter();
        await client.close();
        assert.deepEqual([await closed, await client.beginEncounter()], [null, null]);
    """
    assert run(script) == ["Evenmatch: the client is closed, so beginEncounter does nothing."]
    assert stored(server, player) == (["WON"], 0)


def test_no_argument_makes_a_call_throw(run):
    script = """
        const odd = [undefined, null, NaN, -1, 1n, "", "x", true, [], {}, Object.create(null)];
        odd.push(Symbol(), () => { throw new Error("from the game"); });
        const encounter = await client.beginEncounter();
        const agent = client.nextAgent("wolf");
        const storage = { load: () => null, save() {} };
        const alone = createClient({ ...settings, url: "" }, { storage, log() {} });
        for (const a of odd) for (const b of odd) {
          for (const method of ["trait", "choice", "addStat", "setStat"]) agent[method](a, b);
          encounter.knob(a, b);
          const fields = { game: a, url: a, key: b, player: b, species: a, poolSize: b, waitS: a };
          const log = b ?? 0;
          const others = [a, { ...fields, fallback: b }].map((s) => createClient(s, { log }));
          for (const each of [client, ...others]) {
            each.nextAgent(a), each.report(a, b), each.endEncounter(a, b);
            each.beginEncounter(a, b), each.beginEncounter({ content: a }, { signal: b });
          }
          alone.beginEncounter({ content: a, teammates: b, conditions: a }), alone.tick();
          alone.nextWave(a), alone.checkpoint(a, b), alone.resume(a), alone.ticketFor(a);
          alone.endEncounter("scored", { score: a, assisted: b });
          for (const other of others) other.setKey(b), other.flush(), other.close();
        }
        client.endEncounter("won");
        console.log((await client.beginEncounter()).source);
    """
    assert run(script, fallback=json.loads(FALLBACK))[-1] == "service"


@pytest.mark.parametrize(
    ("settings", "complaint"),
    [
        ({"game": ""}, "need `game`"),
        ({"url": "localhost:7611"}, "must start with https://"),
        ({"key": "secret\nsecret"}, "line break"),
        ({"poolSize": -1}, "`poolSize` must be"),
        ({"pool_size": 4}, 'no setting "pool_size"'),
    ],
)
def test_a_bad_setting_gives_one_line(run, settings, complaint):
    (line,) = run("await client.beginEncounter(); await client.beginEncounter();", **settings)
    assert complaint in line
    assert "secret" not in line


def test_a_redirect_is_not_followed(run):
    script = """
        const paths = [];
        const server = (await import("node:http")).createServer((request, response) => {
          paths.push(request.url);
          response.writeHead(307, { location: "/elsewhere", connection: "close" }).end();
        });
        await new Promise((done) => server.listen(0, "127.0.0.1", done).unref());
        const url = `http://127.0.0.1:${server.address().port}`;
        await createClient({ ...settings, url }, { log: console.log }).beginEncounter();
        assert.ok(paths.length && !paths.includes("/elsewhere"));
    """
    (line,) = run(script)
    assert "redirect" in line


def test_the_names_of_an_objects_own_machinery_are_text(run, start_server, player, tmp_path):
    (game := tmp_path / "game.toml").write_text(PROTOTYPE_NAMES)
    server = start_server(None, games=[game])
    script = """
        const encounter = await client.beginEncounter({ content: "__proto__" });
        const agent = client.nextAgent("__proto__");
        assert.deepEqual([agent.trait("constructor", 0), agent.traits.__proto__], [3, 4]);
        assert.deepEqual([encounter.knob("__proto__", 0), encounter.knob("valueOf", 6)], [5, 6]);
        assert.equal(typeof agent.choice("toString", 0), "string");
        assert.equal(agent.trait("hasOwnProperty", 7), 7);
        agent.addStat("__proto__", 2);
        agent.addStat("constructor");
        client.report(agent);
        client.endEncounter("won");
    """
    knob, trait = run(script, url=f"http://{server.http}")
    assert ('"valueOf"' in knob, '"hasOwnProperty"' in trait) == (True, True)
    agents = call(server, "GetPopulationInsight", species="__proto__", population=player)["agents"]
    assert [agent["fitness"] for agent in agents] == [12]
    assert stored(server, player)[0] == ["WON"]


def test_a_name_that_ends_in_half_an_emoji_does_not_hold_up_the_outbox(run, server, player):
    run("await client.beginEncounter({ content: '🐺'[0] }); client.endEncounter('won');")
    assert stored(server, player) == (["WON"], 0)


def test_contents_named_by_numbers_are_forgotten_oldest_first_across_runs(run, tmp_path):
    script = """
        for (const content of CONTENTS) {
          await client.beginEncounter({ content });
          client.endEncounter("lost");
        }
    """
    for contents in (["__proto__", *range(127, 0, -1)], ["new"], ["newer"]):
        run(script.replace("CONTENTS", json.dumps(contents)), url="", fallback=FALLBACK)
    (file,) = tmp_path.rglob("*.json")
    assert set(json.loads(file.read_text())["contents"]) == {
        "new",
        "newer",
        *map(str, range(1, 127)),
    }
