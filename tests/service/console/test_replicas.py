"""The main flows on Redis, where each of the console's calls goes to the other of two replicas."""

from itertools import cycle

from playwright.sync_api import expect

from tests.support.console import Game, enter, follow, forest_named, press, rows, says, tile
from tests.support.processes import wait_for
from tests.support.replicas import ADMIN_KEY


def test_a_game_is_watched_steered_and_edited(page, start_server, redis_server):
    env = {"EVENMATCH_ADMIN_KEY": ADMIN_KEY}
    servers = [start_server(redis_server.url, env=env) for _ in range(2)]
    games, hosts = [Game(each, forest_named("wood")) for each in servers], cycle(servers)
    first, second = games
    turns = {}

    def balance(route):
        """By method, or a refresh of two calls would always send each to the same replica."""
        path = route.request.url.partition(servers[0].http)[2]
        turns[path] = next(each for each in hosts if each is not turns.get(path))
        route.fulfill(response=route.fetch(url=f"http://{turns[path].http}{path}"))

    def levels():
        return [game.call("BeginEncounter", player="ann")["opponentLevel"] for game in games]

    first.play("ann", "WW", content="den")
    second.play("bo", "L", content="den")
    second.evolve("crow", "ann", 1)
    page.route("**/evenmatch.v1.*/*", balance)
    enter(page, first.link("populations"))
    follow(page, "ann")
    expect(page.locator("canvas").first).to_be_visible()
    follow(page, "Contents")
    expect(tile(page, "First tries won")).to_have_text("50%")
    follow(page, "Players")
    expect(rows(page, "Players")).to_have_count(2)
    follow(page, "ann")
    expect(rows(page, "Recent encounters")).to_have_count(2)
    page.get_by_role("spinbutton", name="Opponent level").fill("0.25")
    press(page, "Pin")
    says(page, "Pinned, from")
    assert levels() == [0.25, 0.25]

    follow(page, "Definition")
    page.get_by_label("Game file").fill(first.text.replace("= 0.7", "= 0.6"))
    says(page, "Wins later")
    theirs = first.text.replace("= 50", "= 60")
    second.put(theirs)
    press(page, "Save")
    says(page, "Saved as revision 3.")
    assert [game.call("GetGame")["text"] for game in games] == [
        theirs.replace("= 0.7", "= 0.6")
    ] * 2

    follow(page, "Overview")
    press(page, "Switch to defaults…")
    press(page, "Switch to defaults")
    says(page, "nothing is being learned")
    wait_for(lambda: levels() == [0.5, 0.5], "both replicas to serve the defaults")
    page.goto(first.link("player", id="bo"))
    press(page, "Delete player…")
    press(page, "Delete player")
    says(page, "Deleted 1 record.")
    assert [len(game.call("ListPlayers")["players"]) for game in games] == [1, 1]
    page.unroute_all(behavior="ignoreErrors")
