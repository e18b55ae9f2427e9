import sys
from pathlib import Path

USES_SHIPPED_TRANSPORT = True


def command(folder):
    return [sys.executable, "-P", str(Path(__file__).with_name("python_driver.py"))]
