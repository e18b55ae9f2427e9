from pathlib import Path

from tests.support.processes import require

USES_SHIPPED_TRANSPORT = True


def command(folder):
    return [require("node"), str(Path(__file__).parents[2] / "js" / "driver.mjs")]
