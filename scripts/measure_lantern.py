"""Has bots play the example game in headless Godot, under the director and under a staircase.

    uv run scripts/measure_lantern.py

The staircase is tuned in a playtest, on seeds that are not measured. With `--learn`, that playtest
also replaces the game's starting knowledge and its fallback file.
"""

from __future__ import annotations

import argparse
import csv
import json
import os
import random
import shutil
import subprocess
import sys
import tomllib
from collections.abc import Iterable, Sequence
from itertools import cycle, product
from pathlib import Path
from statistics import fmean, stdev
from tempfile import TemporaryDirectory
from typing import Any

from evenmatch_lab.child_server import child_server

PROJECT = Path(__file__).parents[1] / "clients" / "godot"
GAME_FILE = PROJECT / "lantern" / "lantern.toml"
GAME = tomllib.loads(GAME_FILE.read_text())
TARGETS = GAME["director"]["pacing"]
FETCHED = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "evenmatch" / "godot"

STYLES = ("kiter", "brawler")
BOTS = list(product(STYLES, ("novice", "average", "expert")))
STAIRCASES = list(product((0.3, 0.4, 0.5), (0.3, 0.45, 0.6, 0.8)))
"""Each is a start and a step."""
PLAYTEST_SEEDS = range(1, 6)
FIRST_ROUNDS, ALL_ROUNDS = 20, 60
LONG_EVERY = 5
"""One seed in this many goes on past the first rounds."""

Played = dict[str, Any]
"""What `lantern/bots/playtest.gd` prints for one trial."""


class Godot:
    """Runs a copy of the project, with its own saves."""

    def __init__(self, folder: Path) -> None:
        program = shutil.which("godot", path=FETCHED) or shutil.which("godot")
        if not program:
            sys.exit("Put Godot 4 on the PATH as `godot`, or run scripts/fetch_godot.sh.")
        self.game_file = folder / "project" / "lantern" / GAME_FILE.name
        shutil.copytree(PROJECT, folder / "project")
        (folder / "project" / "override.cfg").write_text("[evenmatch]\nclient/auto_start=false\n")
        self._command = [program, "--headless", "--path", str(folder / "project")]
        homes = {f"XDG_{kind}_HOME": str(folder) for kind in ("DATA", "CONFIG", "CACHE")}
        self._environment = os.environ | homes
        self._run("--import")

    def play(self, seeds: Iterable[int], rounds: int, url: str = "", **more: Any) -> list[Played]:
        trials = [
            {"style": style, "skill": skill, "seed": seed, "url": url, **more}
            | {"rounds": FIRST_ROUNDS if seed % LONG_EVERY else rounds}
            for seed in seeds
            for style, skill in BOTS
        ]
        lines = self._run("res://lantern/bots/playtest.tscn", "--", json.dumps(trials))
        return [json.loads(line[1:]) for line in lines if line.startswith(">")]

    def drop_setting(self, key: str) -> None:
        """From the game file as it is committed."""
        shutil.copy(GAME_FILE.with_name("knowledge.json"), self.game_file.parent)
        lines = GAME_FILE.read_text().splitlines(keepends=True)
        self.game_file.write_text("".join(line for line in lines if not line.startswith(key)))
        write_fallback(self.game_file)

    def _run(self, *arguments: str) -> list[str]:
        command = [*self._command, *arguments]
        done = subprocess.run(command, env=self._environment, capture_output=True, text=True)
        if done.returncode or "ERROR" in done.stderr or "Evenmatch:" in done.stderr:
            sys.exit(done.stderr)
        return done.stdout.splitlines()


def evenmatch(*arguments: str | Path) -> None:
    command = [sys.executable, "-m", "evenmatch_service", *arguments]
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL)


def write_fallback(game_file: Path) -> None:
    evenmatch("fallback", game_file, "--out", game_file.with_name("fallback.json"))


def learn(playtest: list[Played], folder: Path) -> None:
    """Each trial is one player. They are shuffled, since later ones count for more."""
    with (folder / "playtest.csv").open("w", newline="") as file:
        columns = ["player", "score", "level", *GAME["director"]["conditions"]]
        writer = csv.DictWriter(file, columns, extrasaction="ignore")
        writer.writeheader()
        for player, played in enumerate(random.Random(0).sample(playtest, len(playtest))):
            writer.writerows(each | {"player": player} for each in played["rounds"])
    outputs = ("--knowledge", GAME_FILE.with_name("knowledge.json"), "--out", folder / "chart.png")
    evenmatch("replay", folder / "playtest.csv", "--game", GAME_FILE, "--force", *outputs)
    write_fallback(GAME_FILE)


def errors(played: Played) -> list[float]:
    return [each["score"] - target for each, target in zip(played["rounds"], cycle(TARGETS))]


def early_miss(trials: Iterable[Played]) -> float:
    """The distance of a player's mean score from the target, averaged over players."""
    return fmean(abs(fmean(errors(played)[:FIRST_ROUNDS])) for played in trials)


def by_bot(trials: list[Played]) -> list[list[Played]]:
    return [trials[index :: len(BOTS)] for index in range(len(BOTS))]


def row(label: str, cells: Iterable[str]) -> None:
    print(f"{label:<34}" + "".join(f"{cell:>9}" for cell in cells), flush=True)


def report(title: str, trials: list[Played], staircase: list[Played]) -> None:
    print(f"\n{title}")
    groups, baselines = [*by_bot(trials), trials], [*by_bot(staircase), staircase]
    row("", [*(style for style, _ in BOTS), ""])
    row("", [*(skill for _, skill in BOTS), "all"])
    row(f"Miss in the first {FIRST_ROUNDS} rounds", (f"{early_miss(g):.3f}" for g in groups))
    spreads = (stdev(early_miss([played]) for played in g) / len(g) ** 0.5 for g in groups)
    row("  its standard error", (f"{spread:.3f}" for spread in spreads))
    ratios = (early_miss(g) / early_miss(b) for g, b in zip(groups, baselines, strict=True))
    row("  over the staircase's", (f"{ratio:.2f}" for ratio in ratios))
    early = [[error for played in g for error in errors(played)[:FIRST_ROUNDS]] for g in groups]
    row("  with its sign", (f"{fmean(each):+.3f}" for each in early))
    row("  of a single round", (f"{fmean(map(abs, each)):.3f}" for each in early))
    row("  deaths", (f"{fmean(map(early_deaths, g)):.2f}" for g in groups))
    later = [[rest for played in g if (rest := errors(played)[FIRST_ROUNDS:])] for g in groups]
    if all(later):
        row("Miss after that", (f"{fmean(abs(fmean(e)) for e in g):.3f}" for g in later))
        row("  in the worst trial", (f"{max(abs(fmean(e)) for e in g):.3f}" for g in later))
        report_enemies(trials)


def early_deaths(played: Played) -> int:
    return sum(each["score"] == 0 for each in played["rounds"][:FIRST_ROUNDS])


def report_enemies(trials: Sequence[Played]) -> None:
    costs = {name: species["cost"] for name, species in GAME["species"].items()}
    row("Enemies", costs)
    for style in STYLES:
        met = [played["met"] for played in trials if played["trial"]["style"] == style]
        counts = {name: sum(each[name]["count"] for each in met) for name in costs}
        spent = [costs[name] * counts[name] for name in costs]
        row(f"{style}: share of the budget", (f"{each / sum(spent):.0%}" for each in spent))
        for trait in ("resists_spark", "speed", "lead"):
            means = (sum(each[name][trait] for each in met) / counts[name] for name in costs)
            row(f"  {trait}", (f"{mean:.2f}" for mean in means))


def measure(folder: Path, seeds: range, should_learn: bool) -> None:
    godot = Godot(folder)
    playtest = {
        settings: godot.play(PLAYTEST_SEEDS, FIRST_ROUNDS, staircase=[*settings, TARGETS])
        for settings in STAIRCASES
    }
    if should_learn:
        learn([played for trials in playtest.values() for played in trials], folder)
        shutil.copy(GAME_FILE.with_name("fallback.json"), godot.game_file.parent)
    start, step = min(playtest, key=lambda settings: early_miss(playtest[settings]))
    staircase = godot.play(seeds, FIRST_ROUNDS, staircase=[start, step, TARGETS])
    report(f"The best staircase starts at {start}, with a step of {step}", staircase, staircase)
    report("With no server", godot.play(seeds, ALL_ROUNDS), staircase)

    settings = {"EVENMATCH_GAME": str(GAME_FILE), "EVENMATCH_PLAYER_RATE": "10000"}
    with child_server(None, seeds.start, settings=settings) as server:
        report("With a server", godot.play(seeds, ALL_ROUNDS, server.console_url), staircase)
    for key in ("make_up", "knowledge"):
        godot.drop_setting(key)
        report(f"With no server and no `{key}`", godot.play(seeds[::2], FIRST_ROUNDS), staircase)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=1000, help="the first that is measured")
    parser.add_argument("--seeds", type=int, default=40, help="how many, at least 3")
    parser.add_argument("--learn", action="store_true")
    arguments = parser.parse_args()
    if arguments.seed < PLAYTEST_SEEDS.stop or arguments.seeds < 3:
        parser.error(f"--seed must be at least {PLAYTEST_SEEDS.stop}, and --seeds at least 3")
    with TemporaryDirectory() as folder:
        seeds = range(arguments.seed, arguments.seed + arguments.seeds)
        measure(Path(folder), seeds, arguments.learn)


if __name__ == "__main__":
    main()
