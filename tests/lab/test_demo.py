import re

from tests.support.processes import run_command

SHORT_DEMO = ("demo", "--deaths=200", "--encounters=10")


def assert_demo_ran(result, folder, stem="evenmatch-demo", details=False):
    assert result.returncode == 0, result.stderr
    first_act, second_act = result.stdout.split("Act 2")
    before, after = first_act.split("After the swap")
    assert before.count("NCorAg") == after.count("NCorAg") == 3 * details
    assert ("Cor" in result.stdout) == details
    assert len(re.findall("(?:flee|fight|these predators): [a-z]", result.stdout)) == 4
    assert re.search("tough|frail|-hitting", result.stdout)
    for bot in ("weak fighter", "average fighter", "strong fighter", "average runner"):
        assert bot in second_act
    assert second_act.count("NCorAg") == 2 * details
    for name in (f"{stem}.png", f"{stem}-both-loops.png"):
        assert (folder / name).read_bytes().startswith(b"\x89PNG")


def test_demo_leaves_only_its_charts(tmp_path):
    assert_demo_ran(run_command(tmp_path, *SHORT_DEMO), tmp_path)
    names = {path.name for path in tmp_path.iterdir()}
    assert names == {"evenmatch-demo.png", "evenmatch-demo-both-loops.png"}


def test_demo_runs_on_redis(tmp_path, redis_server):
    assert_demo_ran(run_command(tmp_path, *SHORT_DEMO, "--store", redis_server.url), tmp_path)
    # One for the first act, and one for each bot.
    assert len(redis_server.client.keys("evenmatch:*:population:predator")) == 1 + 8


def test_demo_uses_a_running_service(tmp_path, start_server):
    server = start_server(None, games=())
    result = run_command(
        tmp_path, *SHORT_DEMO, "--server", server.grpc, "--out=mine.png", "--details"
    )
    assert_demo_ran(result, tmp_path, "mine", details=True)
    assert server.metric("evenmatch_encounters_total") == 4 * 10
    assert server.metric("evenmatch_outcomes_total", fate="died") >= 200


def test_demo_says_when_the_service_has_no_arena(tmp_path, server):
    result = run_command(tmp_path, "demo", "--server", server.grpc)
    assert result.returncode == 1
    assert result.stderr.startswith('GAME_NOT_FOUND: game "arena" is not served here')
