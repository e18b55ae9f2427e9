"""The `evenmatch` command, which is also `python -m evenmatch_service`."""

import gc

_ALLOCATIONS_PER_COLLECTION = 50_000
"""Imports make many objects and no garbage, so Python's usual 700 would slow every start."""


def main() -> None:
    gc.set_threshold(_ALLOCATIONS_PER_COLLECTION)
    from evenmatch_service.cli.main import app

    try:
        app(prog_name="evenmatch")
    finally:
        gc.freeze()  # Or Python would search them all for garbage as it exits.


if __name__ == "__main__":
    main()
