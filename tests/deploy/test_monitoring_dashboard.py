"""The dashboard is well formed, and a real Prometheus over two replicas answers it rightly."""

import http.client
import itertools
import json
import math
import re
import subprocess
import time
import urllib.parse
from collections import Counter
from contextlib import ExitStack, closing
from pathlib import Path

import pytest
import yaml

from evenmatch_client import Client, EvenmatchError, Fate, Outcome, Result
from evenmatch_service.server.access.grants import Grant, Role
from evenmatch_service.server.access.keyring import Keyring
from tests.support.games import FOREST_TEXT
from tests.support.processes import RedisServer, Server, free_port, require, wait_for

DEPLOY = Path(__file__).parents[2] / "service/deploy"
DASHBOARD = json.loads((DEPLOY / "grafana/dashboards/evenmatch.json").read_text())
PANELS = {panel["title"]: panel for panel in DASHBOARD["panels"] if panel["type"] != "row"}
VARIABLES = {variable["name"]: variable for variable in DASHBOARD["templating"]["list"]}

GAME = """Zoë's "forest" (v1.*) | `beta`"""
ADMIN_KEY = "the-monitoring-tests-admin-key"
SCRAPE_S = 0.5
LEAST_SCRAPES = 12
EXTRAPOLATION = 1 + 1.5 / (LEAST_SCRAPES - 1)
"""rate() stretches what it saw by up to a scrape at the end, and half of one at the start."""
WINDOW_S = 3600


def read_yaml(path):
    return yaml.safe_load((DEPLOY / path).read_text())


def reader_token():
    return Keyring([ADMIN_KEY]).mint(Grant(Role.READER))


class Prometheus:
    """On the shipped configuration, but with fixed addresses for DNS, and quicker scrapes."""

    def __init__(self, folder, replicas):
        config = read_yaml("prometheus/prometheus.yml")
        config["global"] = dict.fromkeys(config["global"], f"{SCRAPE_S * 1000:.0f}ms")
        config["rule_files"] = [str(DEPLOY / "prometheus" / name) for name in config["rule_files"]]
        (job,) = config["scrape_configs"]
        del job["dns_sd_configs"]
        job["static_configs"] = [{"targets": [replica.http for replica in replicas]}]
        job["authorization"]["credentials_file"] = str(folder / "token")
        (folder / "token").write_text(reader_token())
        (folder / "prometheus.yml").write_text(json.dumps(config))
        self.address, self.time = f"127.0.0.1:{free_port()}", None
        command = [require("prometheus"), f"--web.listen-address={self.address}"]
        command += ["--config.file=prometheus.yml", "--storage.tsdb.path=tsdb"]
        with (folder / "prometheus.log").open("wb") as log:
            self.process = subprocess.Popen(command, cwd=folder, stderr=log)

    def close(self):
        self.process.kill()
        self.process.wait()

    def get(self, path, parameters):
        with closing(http.client.HTTPConnection(self.address, timeout=60)) as connection:
            connection.request("GET", f"/api/v1/{path}?{urllib.parse.urlencode(parameters)}")
            response = connection.getresponse()
            body = response.read()
        assert response.status == 200, (parameters, body)
        return json.loads(body)["data"]

    def query(self, expression):
        found = self.get("query", {"query": expression, "time": self.time or time.time()})
        return [(series["metric"], float(series["value"][1])) for series in found["result"]]

    def is_ready(self):
        assert self.process.poll() is None, "Prometheus did not start"
        try:
            with closing(http.client.HTTPConnection(self.address, timeout=60)) as connection:
                connection.request("GET", "/-/ready")
                return connection.getresponse().status == 200
        except ConnectionError:
            return False

    def stop_time_after(self, moment):
        """Fixes queries at an instant when both replicas had just been scraped, after `moment`."""
        fresh = f"""
            up == 1 and timestamp(up) > {moment} and time() - timestamp(up) <= {SCRAPE_S}
            and count_over_time(evenmatch_store_up[1h]) >= {LEAST_SCRAPES}"""

        def both_are_fresh():
            # A scrape is stamped when it starts, so the latest instants can still change.
            self.time = time.time() - 2 * SCRAPE_S
            return len(self.query(fresh)) == 2

        wait_for(both_are_fresh, "scrapes of both replicas")

    def panel(self, title, species="wolf"):
        """Each line's value, by its legend."""
        lines = {}
        for target in PANELS[title]["targets"]:
            found = self.query(interpolate(target["expr"], species))
            assert found, (title, target["legendFormat"])
            for labels, value in found:
                legend = re.sub(r"\{(\{\w+\})\}", r"\1", target["legendFormat"]).format(**labels)
                assert legend not in lines
                lines[legend] = value
        return lines


def interpolate(expression, species="wolf"):
    """As Grafana does. Its `doublequote` format escapes double quotes, and nothing else."""
    for name, value in (("game", GAME), ("species", species)):
        quoted = '"' + value.replace('"', '\\"') + '"'
        expression = expression.replace(f"${{{name}:doublequote}}", quoted)
    return re.sub(r"\$(window|__rate_interval|__range)\b", f"{WINDOW_S}s", expression)


class Traffic:
    """Plays through the replicas, and keeps its own account of what the charts should show."""

    def __init__(self):
        self.counts, self.crows, self.elements = Counter(), [], Counter()

    def play(self, client, player, results, **brief):
        for result in results:
            encounter = client.begin_encounter(player, **brief)
            client.end_encounter(player, encounter.id, result)
            crows = client.spawn("crow", player, count=8)
            client.report("crow", player, [died(c, c.traits["speed"]) for c in crows])
            wolves = client.spawn("wolf", player, count=8)
            client.report("wolf", player, [died(wolf, 3) for wolf in wolves])
            self.crows += crows
            self.elements.update(wolf.choices["element"] for wolf in wolves)
            self.counts.update(rounds=1, wins=result is Result.WON)
            self.counts.update(predicted=encounter.win_chance, saturated=encounter.saturated)

    def blunder(self, client):
        with pytest.raises(EvenmatchError):
            client.spawn("dragon", "p")
        client.report("wolf", "p", [Outcome("not-an-id", Fate.DIED)])


def died(agent, score):
    return Outcome(agent.id, Fate.DIED, {"score": score})


@pytest.fixture(scope="module")
def monitored(tmp_path_factory):
    folder = tmp_path_factory.mktemp("monitoring")
    games = [folder / "odd.toml", folder / "forest.toml"]
    games[0].write_text(FOREST_TEXT.replace('"forest"', json.dumps(GAME)))
    games[1].write_text(FOREST_TEXT)
    require("prometheus")
    with ExitStack() as stack:
        redis = RedisServer(folder)
        stack.callback(redis.stop)
        replicas, env = [], {"EVENMATCH_ADMIN_KEY": ADMIN_KEY}
        for _ in range(2):
            replicas.append(Server(folder, redis.url, "--seed=1", games=games, env=env))
            stack.callback(replicas[-1].kill)

        def connect(game, replica):
            return stack.enter_context(Client(game, replica.grpc, key=ADMIN_KEY, timeout_s=60))

        first, second = (connect(GAME, replica) for replica in replicas)
        other_game = connect("forest", replicas[0])
        # The series of calls appear with the first of each kind, which rate() cannot see.
        for client in (first, second, other_game):
            Traffic().play(client, "early", [Result.WON])
            Traffic().blunder(client)
        prometheus = stack.enter_context(closing(Prometheus(folder, replicas)))
        wait_for(prometheus.is_ready, "Prometheus")
        wait_for(lambda: len(prometheus.query("evenmatch_store_up")) == 2, "the first scrapes")

        traffic = Traffic()
        traffic.play(first, "a", [Result.WON, Result.WON, Result.LOST] * 20)
        traffic.play(second, "b", [Result.WON, Result.LOST, Result.WON] * 5)
        traffic.play(second, "c", [Result.LOST] * 15, min_opponent_level=1)
        traffic.blunder(first)
        # Only the panels for all games should show this.
        Traffic().play(other_game, "d", [Result.QUIT] * 20)
        assert replicas[1].post("Spawn", {})[0] == 401
        prometheus.stop_time_after(time.time())
        yield prometheus, traffic, replicas


@pytest.fixture
def prometheus(monitored):
    return monitored[0]


@pytest.fixture
def traffic(monitored):
    return monitored[1]


def is_about(shown, count):
    return count - 1e-6 <= shown <= count * EXTRAPOLATION


@pytest.mark.parametrize("title", PANELS)
def test_every_query_of_every_panel_gives_numbers(prometheus, title):
    assert all(map(math.isfinite, prometheus.panel(title).values()))


def test_the_variables_list_the_games_and_their_species(prometheus):
    def options(name):
        query = interpolate(VARIABLES[name]["query"])
        selector, label = re.fullmatch(r"label_values\((.+), (\w+)\)", query).groups()
        return set(prometheus.get(f"label/{label}/values", {"match[]": selector}))

    assert options("game") == {GAME, "forest"}
    assert options("species") == {"wolf", "crow"}


def test_health_adds_up_both_replicas(prometheus):
    tiles = {"Replicas up": 2, "Store": 1, "Failing": 0, "Shed or rate-limited": 0, "Game": 0}
    for title, value in (tiles | {"Calls on damaged records": 0}).items():
        assert prometheus.panel(title) == {title: value}
    assert is_about(prometheus.panel("Calls")["BeginEncounter"] * WINDOW_S, 110)
    errors = prometheus.panel("Errors by code")
    assert set(errors) == {"not_found", "unauthenticated"}
    assert all(is_about(rate * WINDOW_S, 1) for rate in errors.values())
    assert len(prometheus.panel("CPU")) == len(prometheus.panel("Memory")) == 2


def test_the_win_rate_and_saturation_are_those_of_the_chosen_games_players(prometheus, traffic):
    shares = {name: count / traffic.counts["rounds"] for name, count in traffic.counts.items()}
    expected = {"Realised": shares["wins"], "Target": 0.7, "Predicted": shares["predicted"]}
    assert prometheus.panel("Win rate") == pytest.approx(expected, abs=0.04)
    results = prometheus.panel("Encounters in the window")
    assert is_about(results["won"], 50)
    assert results["quit"] == results["presumed lost"] == 0
    assert prometheus.panel("Calibration")["Predicted 0.7"] == pytest.approx(2 / 3 - 0.7, abs=0.04)
    assert shares["saturated"] >= 1 / 6
    assert prometheus.panel("Encounters beyond the range") == pytest.approx(
        {"Too hard": shares["saturated"], "Too easy": 0}, abs=0.04
    )
    near_ends = prometheus.panel("Opponent levels near an end")
    assert near_ends["Above 0.9"] == pytest.approx(1 / 6, abs=0.04)


def test_traits_show_what_was_spawned_and_the_rewarded_one_leads(prometheus, traffic):
    shown = prometheus.panel("Traits", "crow")
    for trait, position in shown.items():
        mean = sum(crow.traits[trait] for crow in traffic.crows) / len(traffic.crows)
        assert position == pytest.approx((mean - 1) / 8, abs=0.04)
    assert shown["speed"] > 0.5 > max(shown["sight"], shown["stealth"])
    shares = {f"element: {o}": n / traffic.elements.total() for o, n in traffic.elements.items()}
    assert prometheus.panel("Options") == pytest.approx(shares, abs=0.04)
    assert prometheus.panel("Fitness")["Mean"] == pytest.approx(3, rel=0.05)


def test_a_species_of_three_families_is_not_called_collapsed(prometheus):
    crows = prometheus.panel("Effective families in a population", "crow")
    assert 1 <= crows["Least varied tenth"] < crows["Mean"] < crows["Possible"] == 3
    assert prometheus.panel("Populations dominated by one family", "crow")["Dominated"] < 0.25


def test_every_alert_reads_series_that_exist_and_none_is_set_off(prometheus):
    rules = [rule for group in prometheus.get("rules", {})["groups"] for rule in group["rules"]]
    assert len(rules) == (DEPLOY / "prometheus/alerts.yml").read_text().count("- alert:")
    for rule in rules:
        for selector in re.findall(r"\b(?:up|evenmatch_\w+)\b(?:\{.*?\})?", rule["query"]):
            assert prometheus.query(selector), selector
        # A busy test machine can really be slow.
        assert not prometheus.query(rule["query"]) or rule["name"] == "EvenmatchCallsSlow"


def test_promtool_accepts_the_page(monitored):
    headers = {"Authorization": f"Bearer {reader_token()}"}
    page = monitored[2][0].request("GET", "/metrics", None, headers)[2]
    result = subprocess.run(
        [require("promtool"), "check", "metrics"], input=page, capture_output=True
    )
    assert b"evenmatch_trait_position_sum" in page
    assert result.returncode == 0, result.stderr


def test_each_question_has_a_row_and_each_panel_its_own_id_and_place():
    panels = DASHBOARD["panels"]
    assert [panel["title"] for panel in panels if panel["type"] == "row"] == [
        "Is it healthy?",
        "Are players at the target?",
        "Which way are traits moving?",
        "Is diversity collapsing?",
        "Is the range saturated?",
    ]
    assert len({p["id"] for p in panels}) == len({p["title"] for p in panels}) == len(panels)
    cells = Counter(
        cell
        for at in (panel["gridPos"] for panel in panels)
        for cell in itertools.product(
            range(at["x"], at["x"] + at["w"]), range(at["y"], at["y"] + at["h"])
        )
    )
    assert set(cells.values()) == {1}
    assert max(x for x, _ in cells) < 24
    for panel in PANELS.values():
        assert panel["description"]
        assert panel["fieldConfig"]["defaults"]["unit"]
        assert len({target["refId"] for target in panel["targets"]}) == len(panel["targets"])


def test_the_dashboard_the_data_source_and_prometheus_agree():
    (source,) = read_yaml("grafana/provisioning/datasources/prometheus.yml")["datasources"]
    for user in (*PANELS.values(), VARIABLES["game"], VARIABLES["species"]):
        assert user["datasource"] == {"type": source["type"], "uid": source["uid"]}
    scrape_interval = read_yaml("prometheus/prometheus.yml")["global"]["scrape_interval"]
    assert source["jsonData"]["timeInterval"] == scrape_interval
