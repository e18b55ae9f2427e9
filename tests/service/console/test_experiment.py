"""The Experiment tab, in Chromium."""

import asyncio
import re
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from playwright.sync_api import expect

from evenmatch_lab.bench.arms import participants
from evenmatch_service.experiment.allocation import Phase
from evenmatch_service.store.urls import open_store
from tests.support.console import MARKUP, directed, enter, follow, press, says, toml_of, update_now


def with_experiment(game, name):
    return f"""{game.text}
[experiment]
name = "{name}"
[experiment.arms]
control = {{ share = 0.5, adapt = false }}
{toml_of(MARKUP)} = {{ share = 0.5, target_win_rate = 0.9, knobs.n.range = [1, 3] }}
"""


def fill(folder, game, name, returns):
    """With 4,000 simulated players whose day 7 is over."""
    schedule = [Phase(0, {"control": 0.5, MARKUP: 0.5})]
    writes = participants(game.name, name, schedule, 4000, returns, np.random.default_rng(1))

    async def commit():
        store = open_store(f"sqlite:///{folder / 'evenmatch.db'}")
        await store.commit(writes)
        await store.close()

    with ThreadPoolExecutor() as thread:  # Playwright holds this one's event loop.
        thread.submit(asyncio.run, commit()).result()


def test_the_lines_that_it_offers_start_an_experiment(page, game):
    enter(page, game.link("experiment"))
    game.put(game.text + page.locator(".example").text_content())
    update_now(page)
    expect(page.locator(".conclusion")).to_contain_text("Too early, about")
    expect(page.locator(".arm h2 bdi")).to_have_text(["control", "usual", "gentle"])

    page.get_by_role("combobox", name="Arm").select_option("control")
    press(page, "Adopt…")
    expect(page.get_by_role("dialog")).to_contain_text(re.compile("stop adapting.*No arm has won"))
    game.put(with_experiment(game, "second"))
    press(page, "Adopt arm")
    says(page, "Not adopted: someone changed the experiment")
    assert game.call("GetGame")["text"] == with_experiment(game, "second")
    follow(page, "launch")
    says(page, "launch ran from")
    expect(page.get_by_role("button", name="Adopt…")).to_be_hidden()


def test_a_winner_is_drawn_clear_of_zero_and_adopted(page, game, folder):
    game.put(with_experiment(game, "launch"))
    fill(folder, game, "launch", {MARKUP: 0.35})
    readout = game.call("GetReadout")
    figure = readout["arms"][1]["day7Return"]
    page.set_viewport_size({"width": 360, "height": 640})
    enter(page, game.link("experiment"))
    expect(page.locator(".conclusion")).to_have_text(readout["verdict"])
    row = page.locator(".arm", has_text="Winner").locator(".deciding")
    value, low, high = (100 * figure["difference"][end] for end in ("value", "low", "high"))
    expect(row).to_contain_text(f"{figure['value']:.1%} of {figure['playerCount']:,}")
    expect(row).to_contain_text(f"{value:+.1f} points ({low:+.1f} to {high:+.1f})")
    ends = [float(row.locator(".span").get_attribute(end)[:-1]) - 50 for end in ("x1", "x2")]
    assert ends[0] / ends[1] == pytest.approx(low / high, abs=0.01)
    assert ends[0] > 0
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
    assert page.locator("main img").count() == 0

    press(page, "Adopt…")
    overrides = page.get_by_role("dialog").locator("pre").text_content().splitlines()
    assert sorted(overrides) == ["knobs.n.range = [1.0, 3.0]", "target_win_rate = 0.9"]
    press(page, "Adopt arm")
    says(page, "as revision 3")
    says(page, "launch ran from")
    assert "target_win_rate = 0.9" in game.call("GetGame")["text"]
    game.put(game.text)
    update_now(page)
    expect(page.locator(".outcome")).to_be_hidden()


def test_the_lines_that_it_suggests_suit_a_game_with_pacing(page, service):
    game = directed(service, "pacing = [0.8, 0.6]")
    enter(page, game.link("experiment"))
    game.put(f"{game.text}\n{page.locator('pre.example').inner_text()}")
    page.reload()
    says(page, "gentle")
    expect(page.locator("pre.example")).to_have_count(0)
