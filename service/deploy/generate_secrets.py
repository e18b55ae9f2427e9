"""The `secrets` service of docker-compose.yml: gives each other service its own secrets.

Each folder is a volume that only that service mounts. No secret is printed.
"""

import os
import secrets
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import bcrypt
import typer

from evenmatch_service.cli.terminal import fail, file_errors, out
from evenmatch_service.server.access.grants import Grant, Role
from evenmatch_service.server.access.keyring import Keyring
from evenmatch_sim.arena import GAME

UIDS = {"evenmatch": 10001, "arena": 10001, "redis": 999, "prometheus": 65534, "grafana": 472}
"""Each service's `user` in docker-compose.yml, which is the one that its image comes with."""
_ADMIN_KEY = "evenmatch/admin-key"
_OLD_ADMIN_KEY = "evenmatch/old-admin-key"
"""The same as the admin key, except between `rotate` and `retire`."""
_RESTART = "To apply it: docker compose restart evenmatch"

app = typer.Typer(add_completion=False, pretty_exceptions_enable=False)


class Action(StrEnum):
    GENERATE = "generate"
    ROTATE = "rotate"
    RETIRE = "retire"


class SecretFiles:
    def __init__(self, root: Path) -> None:
        self._root = root

    def read_or_write(self, name: str, first_value: str) -> str:
        path = self._root / name
        return path.read_text().strip() if path.exists() else self.write(name, first_value)

    def write(self, name: str, value: str) -> str:
        """Replaces the file in one step, so that no reader or crash finds half of a secret."""
        path = self._root / name
        draft = path.with_suffix(".draft")
        draft.unlink(missing_ok=True)
        with os.fdopen(os.open(draft, os.O_WRONLY | os.O_CREAT, 0o400), "w") as file:
            file.write(f"{value}\n")
            file.flush()
            os.fchown(file.fileno(), UIDS[path.parent.name], -1)
            os.fsync(file.fileno())
        draft.replace(path)
        return value


@app.command()
def main(
    action: Annotated[Action, typer.Argument()] = Action.GENERATE,
    root: Annotated[Path, typer.Option(help="Holds the volumes.")] = Path("/run/evenmatch"),
) -> None:
    """Generate the secrets that are missing, rotate the admin key, or retire the old one."""
    files = SecretFiles(root)
    with file_errors(root):
        key = files.read_or_write(_ADMIN_KEY, _new_secret())
        old_key = files.read_or_write(_OLD_ADMIN_KEY, key)
        message = "The secrets are in place."
        if action is Action.ROTATE:
            if old_key != key:
                fail("The key before this one still works. Run `retire` first.")
            key = files.write(_ADMIN_KEY, _new_secret())
            message = f"There is a new admin key. The old one works until `retire`. {_RESTART}"
        elif action is Action.RETIRE:
            files.write(_OLD_ADMIN_KEY, key)
            message = f"The old admin key is retired, with every token that it minted. {_RESTART}"
        _write_tokens(files, key)
        _write_passwords(files)
    out.print(message)


def _write_tokens(files: SecretFiles, admin_key: str) -> None:
    """Minted at every run, so they follow the admin key however it was changed."""
    keyring = Keyring([admin_key])
    files.write("prometheus/token", keyring.mint(Grant(Role.READER)))
    files.write("arena/token", keyring.mint(Grant(Role.GAME, GAME)))


def _write_passwords(files: SecretFiles) -> None:
    files.read_or_write("grafana/admin-password", _new_secret())
    password = files.read_or_write("grafana/prometheus-password", _new_secret())
    # The least cost will do, since a random password is in no list of guesses.
    hashed = bcrypt.hashpw(password.encode(), bcrypt.gensalt(rounds=4)).decode()
    files.write("prometheus/login.yml", f"basic_auth_users: {{admin: '{hashed}'}}")
    password = files.read_or_write("redis/password", _new_secret())
    # As an argument, the password would show in the host's list of processes.
    files.write("redis/password.conf", f"requirepass {password}")
    files.write("evenmatch/store-url", f"redis://:{password}@redis:6379")


def _new_secret() -> str:
    """Hex, which no URL, shell or configuration file needs to quote."""
    return secrets.token_hex(24)


if __name__ == "__main__":
    app()
