"""The console's sentences, at the edges of what they may claim."""

from pathlib import Path

import pytest

import evenmatch_service
from tests.support.browser import serving_files


@pytest.fixture
def page(tabs):
    with serving_files(Path(evenmatch_service.__file__).with_name("console")) as origin:
        opened = tabs.new_page()
        opened.goto(f"{origin}/uplot/VERSION.txt")
        yield opened


def findings(page, director=None, traits=()):
    """The sentences for an insight that is given by hand."""
    blank = {"periods": [], "contents": [], "playerCount": 0}
    insight = {
        "director": None if director is None else blank | director,
        "species": [{"name": "wolf", "traits": traits}] if traits else [],
    }
    script = """async (insight) => {
        const [{ findingsOf }, { h }] = [await import("/findings.js"), await import("/dom.js")];
        return findingsOf(insight).map((f) => `${f.tone}: ${h("p", f.words).textContent}`);
    }"""
    return "\n".join(page.evaluate(script, insight))


def test_findings_claim_only_what_the_sample_bears(page):
    def wins(*periods):
        listed = [{"encounterCount": n, "winRate": w, "targetWinRate": 0.7} for n, w in periods]
        return findings(page, {"periods": listed})

    assert wins((99, 0.1)).startswith("early: Too early")
    assert "Chance alone" in wins((100, 0.6))
    assert "warn: Players win too rarely: 60% of the last 400" in wins((100, 0.3), (300, 0.7))
    assert "too often" in wins((400, 0.8))
    assert "on target: players won 71% of the last 400" in wins((900, 0.1), (400, 0.71))

    def missed(predicted):
        period = {"encounterCount": 400, "winRate": 0.2, "targetWinRate": 0.7}
        return findings(page, {"periods": [period | {"predictedWinRate": predicted}]})

    assert "The director expected 25%. Look for pinned" in missed(0.25)
    assert "expected" not in missed(0.68) + missed(0.99)

    def beyond(size, hard, easy, **more):
        counts = {"playerCount": size, "tooHardCount": hard, "tooEasyCount": easy}
        return findings(page, counts | more)

    assert "warn: 12% of players still lose too often at the easiest level" in beyond(200, 24, 0)
    assert "info: 1 of 3 players still wins too often at the hardest" in beyond(3, 0, 1)
    assert "wide enough" not in beyond(19, 0, 0)
    assert "wide enough" in beyond(20, 0, 0)
    assert "would still lose" in beyond(200, 24, 0, fixedOpponentLevel=0)

    def content(size, sd):
        boss = {"name": "boss", "extraLevel": 0.2, "extraLevelSd": sd, "winRate": 0.4}
        return findings(page, {"contents": [boss | {"encounterCount": size}]})

    assert "boss is harder" in content(30, 0.05)
    assert "boss" not in content(29, 0.05) + content(500, 0.07)

    def trait(size, position):
        downhill = {"name": "caution", "option": "", "range": [30, 10], "rivals": []}
        periods = [{"agentCount": size, "position": position}]
        return findings(page, None, [downhill | {"evenPosition": 0.5, "periods": periods}])

    assert "caution runs low. It averages 12 " in trait(200, 0.9)
    assert "too early" in trait(199, 0.9)
    assert "no trait stands out" in trait(5000, 0.55)


def test_a_game_that_plays_as_authored_promises_no_evolution(page):
    director = {"asAuthored": True, "playerCount": 40, "tooHardCount": 10, "tooEasyCount": 0}
    said = findings(page, director, [{"periods": []}])
    assert "adapt = false, so the game plays as authored" in said
    assert "25% of players would still lose" in said
    assert "wolf" not in said
