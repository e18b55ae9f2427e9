"""Each alert fires when it should, and only then, as promtool evaluates it."""

import json
import subprocess
from pathlib import Path

import pytest
import yaml

from tests.support.pages import PAGES
from tests.support.processes import require

FOLDER = Path(__file__).parents[2] / "service/deploy/prometheus"
GROUPS = yaml.safe_load((FOLDER / "alerts.yml").read_text())["groups"]
RULES = [rule for group in GROUPS for rule in group["rules"]]
WOLF = {"game": "g", "species": "wolf"}


def series(name, values, instance="a", **labels):
    """A sample a minute. A number stands for a counter that gains so much each time."""
    labels |= {"job": "evenmatch", "instance": instance}
    pairs = ",".join(f'{label}="{value}"' for label, value in labels.items())
    name = name if name == "up" else f"evenmatch_{name}"
    values = values if isinstance(values, str) else f"0+{values}x400"
    return [{"series": f"{name}{{{pairs}}}", "values": values}]


def calls(code, failed, ok):
    return [
        *series("failed_calls_total", failed, code=code),
        *series("calls_total", failed, code=code),
        *series("calls_total", ok, "b", code="ok"),
    ]


def latency(slow, fast, method="Spawn"):
    name = "call_duration_seconds"
    return [
        *series(f"{name}_bucket", fast, method=method, le="0.25"),
        *series(f"{name}_bucket", fast + slow, method=method, le="0.5"),
        *series(f"{name}_bucket", fast + slow, method=method, le="+Inf"),
        *series(f"{name}_count", fast + slow, method=method),
    ]


def damage(values, started="-9999x400"):
    return [
        *series("failed_calls_total", values, code="data_loss"),
        *series("process_start_time_seconds", started),
    ]


def reports(kind, invalid, recorded, status="invalid"):
    labels = WOLF if kind == "outcomes" else {"game": "g"}
    return [
        *series(f"ignored_{kind}_total", invalid, status=status, **labels),
        *series(f"{kind}_total", recorded, **labels),
    ]


def wins(rate, count, instance="a"):
    return [
        *series("wins_total", rate * count, instance, game="g", chance="0.7"),
        *series("counted_encounters_total", count, instance, game="g", chance="0.7"),
        *series("target_wins_total", 0.7 * count, instance, game="g"),
    ]


def saturation(side, saturated, others):
    return [
        *series("encounters_total", saturated, game="g", saturated=side),
        *series("encounters_total", others, game="g", saturated="no"),
    ]


def wheels(dominated, count):
    return [
        *series("dominated_wheels_total", dominated, **WOLF),
        *series("effective_families_count", count, **WOLF),
    ]


def data_start(*replicas):
    name = "data_start_time_seconds"
    return [s for n, values in enumerate(replicas) for s in series(name, values, str(n), game="g")]


def defaults(values):
    return series("uses_defaults", values, game="g")


# What happens: the alert that it sets off, the minute at which to look, and the series.
FIRING = {
    "every scrape fails": ("Down", 5, series("up", "1 0x9")),
    "every replica leaves DNS": ("Down", 3, series("up", "1 stale")),
    "one replica of two fails": ("ReplicaDown", 5, series("up", "1 0x9", "b")),
    "a crash loop": ("ReplicaRestarting", 9, series("process_start_time_seconds", 60)),
    "the store is down": ("StoreDown", 3, series("store_up", "1 0x9")),
    "a replica saw a loss": ("DataLost", 3, series("data_lost", "0 1x9", game="g")),
    "the store and the replica restart empty": (
        "DataLost",
        30,
        data_start("5x9 stale", "_x11 700x30"),
    ),
    "the events' disk is full": ("EventsNotWritten", 3, series("events_failing", "0 1x9")),
    "events were lost": ("EventsNotWritten", 6, series("lost_events_total", "0x3 70x9")),
    "5% unavailable": ("CallsFailing", 12, calls("unavailable", 50, 950)),
    "all calls internal": ("CallsFailing", 12, calls("internal", 10, 0)),
    "10% shed": ("CallsShed", 12, calls("resource_exhausted", 100, 900)),
    "half denied": ("CallsDenied", 17, calls("unauthenticated", 100, 100)),
    "5% slow": ("CallsSlow", 17, latency(50, 950)),
    "one damaged record": ("RecordDamaged", 6, damage("0x4 1x9")),
    "damage before the first scrape": ("RecordDamaged", 6, damage("_x4 1x9", "_x4 230x9")),
    "damage again on restart": ("RecordDamaged", 24, damage("1x20 1x9", "-9999x20 1250x9")),
    "all outcomes invalid": ("ReportsInvalid", 20, reports("outcomes", 10, 0)),
    "a tenth of results invalid": ("ReportsInvalid", 20, reports("results", 10, 90)),
    "too few wins": ("WinRateOffTarget", 60, wins(0.55, 20)),
    "too many wins, seen by two": ("WinRateOffTarget", 80, wins(0.85, 4) + wins(0.85, 4, "b")),
    "too hard": ("RangeSaturated", 60, saturation("too_hard", 6, 14)),
    "too easy": ("RangeSaturated", 60, saturation("too_easy", 6, 14)),
    "most wheels dominated": ("DiversityCollapsed", 60, wheels(6, 10)),
    "left on defaults": ("LeftOnDefaults", 365, defaults("1x400")),
}
QUIET = {
    "one missed scrape": (2, series("up", "1 1 0 1")),
    "one replica restarts": (3, series("up", "1 1 0 0 1", "b")),
    "one upgrade": (9, series("process_start_time_seconds", "0x4 300x9")),
    "a blip of the store": (2, series("store_up", "1 1 0 1")),
    "a blip of the events' disk": (2, series("events_failing", "0 0 1 0")),
    "events lost long ago": (30, series("lost_events_total", "0 70x40")),
    "a restore": (30, data_start("5x9 stale", "_x11 700x9 5x20")),
    "a new game": (5, data_start("_x3 200x9", "_x3 200x9")),
    "player keys of another store": (
        12,
        calls("unavailable", 50, 950) + series("refusals_total", 50, reason="STORE_LOST_DATA"),
    ),
    "1% unavailable": (12, calls("unavailable", 10, 990)),
    "a few calls, half failing": (12, calls("internal", 2, 2)),
    "callers' mistakes": (12, calls("invalid_argument", 500, 500)),
    "3% shed": (12, calls("resource_exhausted", 30, 970)),
    "a few calls, half shed": (12, calls("resource_exhausted", 5, 5)),
    "tokens expire now and then": (17, calls("unauthenticated", 50, 950)),
    "a few calls, all denied": (17, calls("permission_denied", 5, 0)),
    "0.5% slow": (17, latency(5, 995)),
    "a few calls, half slow": (17, latency(5, 5)),
    "slow exports": (17, latency(500, 0, "ExportGame")),
    "a new replica with no damage": (6, damage("0x9", "0x9")),
    "damage long ago": (30, damage("0 1x40")),
    "1% of outcomes invalid": (20, reports("outcomes", 10, 990)),
    "1% of results invalid": (20, reports("results", 10, 990)),
    "a few outcomes, all invalid": (25, reports("outcomes", 1, 0)),
    "a few results, all invalid": (25, reports("results", 1, 0)),
    "retried reports": (20, reports("outcomes", 50, 50, "already_closed")),
    "near the target": (60, wins(0.63, 20)),
    "replicas that miss it both ways": (60, wins(0.5, 20) + wins(0.9, 20, "b")),
    "a few encounters, all lost": (80, wins(0, 5)),
    "off target on defaults": (60, wins(0.3, 20) + defaults("1x400")),
    "just back from defaults": (80, wins(0.3, 20) + defaults("1x50 0x50")),
    "a tenth saturated": (60, saturation("too_hard", 2, 18)),
    "a few encounters, all saturated": (80, saturation("too_easy", 5, 0)),
    "saturated on defaults": (60, saturation("too_hard", 20, 0) + defaults("1x400")),
    "some wheels dominated": (60, wheels(3, 10)),
    "a few wheels, all dominated": (80, wheels(1, 1)),
    "adapting": (365, defaults("0x400")),
}


def promtool(*arguments):
    result = subprocess.run([require("promtool"), *arguments], capture_output=True, text=True)
    assert result.returncode == 0, result.stdout + result.stderr


def assert_firing(folder, alerts, minute, inputs):
    if not any(s["series"] == series("up", "")[0]["series"] for s in inputs):
        inputs = inputs + series("up", "1x400")
    check = {
        "expr": 'group by (alertname) (ALERTS{alertstate="firing"})',
        "eval_time": f"{minute}m",
        "exp_samples": [{"labels": f'{{alertname="Evenmatch{a}"}}', "value": 1} for a in alerts],
    }
    test = {"interval": "1m", "input_series": inputs, "promql_expr_test": [check]}
    file = folder / "test.yml"
    file.write_text(json.dumps({"rule_files": [str(FOLDER / "alerts.yml")], "tests": [test]}))
    promtool("test", "rules", file)


@pytest.mark.parametrize("case", FIRING)
def test_trouble_fires_its_alert_and_no_other(tmp_path, case):
    alert, minute, inputs = FIRING[case]
    assert_firing(tmp_path, [alert], minute, inputs)


@pytest.mark.parametrize("case", QUIET)
def test_blips_and_tiny_samples_fire_nothing(tmp_path, case):
    assert_firing(tmp_path, [], *QUIET[case])


def test_every_alert_is_tested_documented_and_says_what_to_do():
    manual = PAGES["docs/guides/monitoring.md"]
    assert {rule["alert"] for rule in RULES} == {f"Evenmatch{a}" for a, *_ in FIRING.values()}
    for rule in RULES:
        assert set(rule["annotations"]) == {"summary", "action"}
        assert f"| `{rule['alert']}` | {rule['labels']['severity']} |" in manual


def test_the_shipped_files_are_valid():
    # A full check would look for the token, which exists only in the container.
    promtool("check", "config", "--syntax-only", FOLDER / "prometheus.yml")
    promtool("check", "rules", "--lint-fatal", FOLDER / "alerts.yml")
