"""Makes the swarm game's starting knowledge from a playtest by simulated players.

    uv run scripts/swarm_knowledge.py

Run it after changing the ladders, the rules or the simulated players.
"""

import csv
import random
import subprocess
import sys
import tempfile
from pathlib import Path

from evenmatch_sim.swarm import shipped
from evenmatch_sim.swarm.browser_game import KNOWLEDGE_FILE, SWARM_RUNGS
from evenmatch_sim.swarm.players import SKILLS
from evenmatch_sim.swarm.rounds import play_round

PLAYER_COUNTS = {"novice": 90, "casual": 30, "practised": 20, "expert": 10}
"""Most who open a game for the first time are new to it."""
ROUNDS_EACH = 20
SEED = 1


def playtest(rng):
    """Rows of a log. Levels are drawn at random, since play at one target hides the slope."""
    predators = shipped.ladder("predator")
    swarms = [shipped.ladder("swarm")[index] for index in SWARM_RUNGS.values()]
    skills = [skill for skill, count in PLAYER_COUNTS.items() for _ in range(count)]
    rng.shuffle(skills)
    for _ in range(ROUNDS_EACH):
        for player, skill in enumerate(skills):
            predator, swarm = rng.choice(predators), rng.choice(swarms)
            played = play_round(rng.getrandbits(32), predator.brain, swarm.brain, SKILLS[skill])
            yield player, int(played.won), predator.level, swarm.level, played.margin


def main():
    with tempfile.TemporaryDirectory() as folder:
        log, chart = Path(folder, "playtest.csv"), Path(folder, "playtest.png")
        with log.open("w", newline="") as file:
            writer = csv.writer(file)
            writer.writerow(["player", "won", "level", "ally_level", "margin"])
            writer.writerows(playtest(random.Random(SEED)))
        options = [f"--knowledge={KNOWLEDGE_FILE}", "--force", f"--out={chart}"]
        subprocess.run(
            [sys.executable, "-m", "evenmatch_service", "replay", log, *options], check=True
        )


if __name__ == "__main__":
    main()
