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


SETTINGS = {"knobs": [], "helpAfter": 3}
MOVES = {"name": "moves", "range": [30, 15]}


def bred(name, scale):
    periods = [{"agentCount": 50, "position": 0.5}]
    return {"name": name, "option": "", "scale": scale, "periods": periods}


def findings(page, director=None, traits=(), **settings):
    """The sentences for an insight that is given by hand."""
    blank = {"periods": [], "contents": [], "flagged": [], "playerCount": 0}
    blank |= {"targetWinRate": 0.7, "settings": SETTINGS | settings}
    insight = {
        "director": None if director is None else blank | director,
        "species": [{"name": "wolf", "traits": traits}] if traits else [],
    }
    script = """async (insight) => {
        const [{ findingsOf }, { h }] = [await import("/findings.js"), await import("/dom.js")];
        const text = ({ words, advice }) => h("p", words, " ", advice).textContent;
        return findingsOf(insight).map((found) => `${found.tone}: ${text(found)}`);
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
    said = findings(page, director, [bred("hp", [1, 1])])
    assert "adapt = false, so the game plays as authored" in said
    assert "25% of players would still lose" in said
    assert "wolf:" not in said
    assert "Evolution" not in said


def test_advice_names_the_key_that_holds_the_level_back(page):
    def advice(side, traits=(), limits=(), **settings):
        director = {"playerCount": 40, "tooHardCount": 0, "tooEasyCount": 0, side: 10}
        return findings(page, director | dict(limits), traits, **settings)

    scaled = [bred("size", [1, 1]), bred("hit points", [0.5, 1.5])]
    said = advice("tooHardCount", scaled, knobs=[MOVES | {"followsAlly": True}, MOVES])
    assert (
        "Evolution makes the enemies better as people play. Lower the first number of "
        'species.wolf.traits."hit points".scale, now [0.5, 1.5]. Or raise the first number of '
        "director.knobs.moves.range, now [30, 15]."
    ) in said
    assert "Raise the second number of species.wolf" in advice("tooEasyCount", scaled)
    assert "Raise the first number" in advice("tooHardCount", [bred("reload_s", [2, 0.5])])
    assert "Add a knob to director.knobs" in advice("tooHardCount", [bred("hp", [0, 1])])
    assert "species.wolf.traits.size.scale = [" in advice("tooHardCount", scaled[:1])
    floored = advice("tooHardCount", scaled, {"minOpponentLevel": 0.2})
    assert "Lower director.min_opponent_level, now 0.2." in floored
    assert "scale" not in floored
    capped = advice("tooEasyCount", limits={"maxOpponentLevel": 0.8})
    assert "Raise director.max_opponent_level" in capped
    assert "Add easier rungs" in advice("tooHardCount", scaled, hasOpponentLadder=True)

    period = {"encounterCount": 400, "winRate": 0.9, "targetWinRate": 0.7, "predictedWinRate": 0.9}
    won = {"periods": [period]}
    assert "Raise director.opponent_level" in findings(page, won | {"fixedOpponentLevel": 0.3})
    assert "Raise director.default_level" in findings(page, won | {"asAuthored": True})
    assert "Raise director.max_step, now 0.01" in findings(page, won, maxStep=0.01)


def test_a_flagged_content_has_its_key_in_the_file_or_the_sheet(page):
    def flagged(flag, summary=(), **settings):
        example = {"content": "1.5", "play": {"triesToWin": 6, "leftCount": 40, "reachedCount": 99}}
        each = {"flag": f"CONTENT_FLAG_{flag}", "contentCount": 3}
        director = {"flagged": [each | {"example": example | dict(summary)}]}
        director["periods"] = [{"encounterCount": 400, "winRate": 0.4, "targetWinRate": 0.7}]
        return findings(page, director, knobs=[MOVES], **settings)

    stuck = flagged("STUCK")
    assert "takes 6.0 tries. 2 other contents have this flag too." in stuck
    assert 'Set contents."1.5".target_win_rate to 0.7' in stuck
    assert "lower director.help_after, now 3" in stuck
    assert "first see to 1.5, below" in stuck
    assert "first see to" not in flagged("UNLOSABLE")
    own = {"targetWinRate": 0.3}
    assert 'Raise the first number of contents."1.5".knobs.moves.range' in flagged("STUCK", own)
    assert "Raise moves_easy in its row" in flagged("BELOW_TARGET", own, hasLevelSheet=True)
    assert "Lower moves_hard in its row" in flagged("ABOVE_TARGET", own, hasLevelSheet=True)
    assert 'contents."1.5".target_win_rate above 0.3' in flagged("LEAVING", own)
    assert "lower the second number" in flagged("GOT_EASIER", equalises=True)


def test_a_fall_in_skill_is_put_down_to_evolution_only_where_enemies_evolve(page):
    def fallen(size, change, traits, **more):
        return findings(page, {"seasonedPlayerCount": size, "skillChange": change} | more, traits)

    evolving = [bred("hp", [0.5, 1.5])]
    said = fallen(1, -0.3, evolving)
    assert "made the enemies better" in said
    assert "Lower the first number of species.wolf.traits.hp.scale" in said
    assert "enemies better" in fallen(12, -0.08, evolving)
    assert "enemies" not in fallen(1, -0.12, evolving) + fallen(50, 0.3, evolving)
    assert "enemies" not in fallen(50, -0.3, [])
    broken = {"flag": "CONTENT_FLAG_UNWINNABLE", "contentCount": 1, "example": {"content": "boss"}}
    assert "enemies" not in fallen(50, -0.3, evolving, flagged=[broken])
