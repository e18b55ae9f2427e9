"""What the console says of enemies, in Chromium."""

import uuid

from playwright.sync_api import expect

from tests.support.console import Game, enter, follow, rows, says, update_now
from tests.support.waves import horde_text


def test_words_lead_and_codes_wait_behind_details(page, forest):
    forest.evolve("crow", "ann", 20)
    name = {"species": "crow", "population": "ann"}
    enter(page, forest.link("game"))
    says(page, "that were bred, on average: fast")
    page.goto(forest.link("population", species="crow", id="ann"))
    says(page, "The latest 32 agents, on average: fast")
    shown = page.locator("main").inner_text
    assert not any(jargon in shown() for jargon in ("Cor", "δ", "Worth"))
    page.get_by_text("Details for programmers").press("Enter")
    forest.call("Spawn", **name)
    says(page, "The latest 33 agents")
    assert all(jargon in shown() for jargon in ("CorSp", "δ", "Worth"))
    follow(page, "No.\xa0241")
    says(page, "Among its species: ")
    assert "Cor" not in shown()
    page.get_by_text("Details for programmers").press("Enter")
    says(page, "Its family's name in the API is Cor")


def test_an_agent_is_shown_as_spawned_and_goes_with_its_player(page, forest):
    (agent,) = forest.call("Spawn", species="wolf", population="ann")["agents"]
    page.clock.install()
    enter(page, forest.link("agent", population="ann", id=agent["id"]))
    health, _, _, element = (rows(page, "Traits").nth(row).locator("td").nth(1) for row in range(4))
    expect(health).to_have_text(f"{agent['traits'][0]['value']:.0f}")
    forest.put(forest.text.replace("[40, 200]", "[400, 2000]"))
    page.clock.run_for(2500)
    expect(health).to_have_text("no longer known")
    expect(element).to_have_text(agent["choices"][0]["choice"])

    outcomes = [{"agentId": agent["id"], "fate": "FATE_UNUSED"}]
    forest.call("Report", species="wolf", population="ann", outcomes=outcomes)
    update_now(page)
    says(page, "This is how it was last seen.")
    forest.call("DeletePlayer", player="ann")
    update_now(page)
    says(page, "reset or deleted")
    expect(rows(page, "Traits")).to_have_count(0)


def test_waves_show_their_mix_and_a_control_its_authored_enemies(page, service):
    arms = "{ control = { share = 1, adapt = false }, usual = { share = 0 } }"
    more = f'[director]\n[experiment]\nname = "launch"\narms = {arms}'
    game = Game(service, horde_text(f"horde-{uuid.uuid4().hex[:8]}", more, bat=1, ogre=8))
    game.play("ann", "W")
    game.call("SpawnWave", population="ann", budget=7)
    agents = game.call("SpawnWave", population="shared", budget=40)["agents"]
    ogres = 8 * sum(agent["species"] == "ogre" for agent in agents) / 40
    enter(page, game.link("game"))
    says(page, f"{ogres:.0%} on ogre")
    expect(page.get_by_text("The arm control meets enemies as authored")).to_have_count(3)
    page.goto(game.link("population", species="bat", id="ann"))
    says(page, "Waves spend 100% on bat.")
    says(page, "as authored, since this player is in the arm control")
    expect(page.get_by_text("Families now")).to_be_hidden()
