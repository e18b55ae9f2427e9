"""A service with the console, games to show in it, and a tab that watches for its errors."""

import json
import random
import uuid
from urllib.parse import quote, urlencode

from playwright.sync_api import expect

from tests.support.games import FOREST_TEXT
from tests.support.replicas import ADMIN_KEY, path_of

MARKUP = "<img src=x onerror=alert(1)>"
ODD_NAME = f'{MARKUP} it\'s "$(id)" `x` \\ é'
ODD_ID = f" {MARKUP}/../?a=1&id=2#%41+ '\u202eא😀 (x)."


def toml_of(name):
    return json.dumps(name, ensure_ascii=False)


def forest_named(name):
    return FOREST_TEXT.replace('"forest"', toml_of(name))


def odd_game(name, word=ODD_NAME):
    """The word names its species, a trait, an option and a knob."""
    odd, choice = toml_of(word), toml_of(word[:-1] + "2")
    return f"""name = {toml_of(name)}
[species.{odd}.traits]
{odd} = {{ range = [9, 1] }}
{choice} = {{ choices = [{odd}, "plain"] }}
[species.{odd}.fitness]
score = 1
[director]
ally = true
knobs.{odd} = {{ range = [1, 2] }}
"""


class Game:
    """Put into a server whose key is ADMIN_KEY, and played over HTTP."""

    def __init__(self, server, text):
        self.server, self.text = server, text
        self.name = self._post("PutGame", {"text": text})["summary"]["game"]

    def call(self, method, **fields):
        return self._post(method, {"game": self.name, **fields})

    def put(self, text, **fields):
        self._post("PutGame", {"text": text, **fields})

    def check(self, text, **fields):
        return self._post("CheckGame", {"text": text, **fields})

    def link(self, view, **fields):
        query = urlencode({"game": self.name, **fields}, quote_via=quote)
        return f"http://{self.server.http}/#/{view}?{query}"

    def play(self, player, results, **brief):
        """Results are a string such as "WWL"."""
        for letter in results:
            begun = self.call("BeginEncounter", player=player, **brief)["encounterId"]
            result = {"W": "RESULT_WON", "L": "RESULT_LOST"}[letter]
            self.call("EndEncounter", player=player, encounterId=begun, result=result)

    def evolve(self, species, population, wave_count):
        """Rewards the first trait. Returns the last wave."""
        rng, name = random.Random(1), {"species": species, "population": population}
        for _ in range(wave_count):
            agents = self.call("Spawn", **name, count=12)["agents"]
            outcomes = [
                {
                    "agentId": agent["id"],
                    "fate": "FATE_DIED",
                    "stats": [
                        {"name": "score", "value": agent["traits"][0]["value"] + rng.random()}
                    ],
                }
                for agent in agents
            ]
            self.call("Report", **name, outcomes=outcomes)
        return agents

    def _post(self, method, body):
        headers = {"Content-Type": "application/json", "Authorization": f"Bearer {ADMIN_KEY}"}
        status, _, answer = self.server.request("POST", path_of(method), json.dumps(body), headers)
        assert status == 200, answer
        return json.loads(answer)


def directed(service, text):
    """A game of its own with only a director, whose settings are the text."""
    return Game(service, f'name = "{uuid.uuid4().hex}"\n[director]\n{text}')


def sign_in(page, key=ADMIN_KEY):
    page.get_by_label("Admin key or reader token").fill(key)
    page.keyboard.press("Enter")


def enter(page, link, key=ADMIN_KEY):
    page.goto(link)
    sign_in(page, key)
    expect(page.locator("#view h1")).to_be_visible()


def press(scope, name):
    scope.get_by_role("button", name=name, exact=True).click()


def follow(page, name):
    page.get_by_role("link", name=name, exact=True).click()


def rows(page, table):
    return page.get_by_role("table", name=table, exact=True).locator("tbody tr")


def tile(page, label):
    return page.locator(".tile", has=page.get_by_text(label, exact=True)).locator("strong")


def says(page, words):
    expect(page.get_by_text(words).locator("visible=true").first).to_be_visible()


def update_now(page):
    page.evaluate("document.dispatchEvent(new Event('visibilitychange'))")


def watch_errors(page):
    """The list fills with violations of the policy, and any other error but a refused call."""
    errors = []

    def note(message):
        is_call = "/evenmatch.v1." in message.location["url"]
        # The browser fetches the tab's icon when it likes, even while a test has the service down.
        is_late_icon = message.location["url"].endswith("/icon.svg") and "net::" in message.text
        if message.type in ("error", "warning") and not (is_call or is_late_icon):
            errors.append(message.text)

    page.on("console", note)
    return errors
