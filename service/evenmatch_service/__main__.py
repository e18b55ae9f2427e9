"""`python -m evenmatch_service` is the `evenmatch` command."""

from evenmatch_service.cli.main import app

if __name__ == "__main__":
    app(prog_name="evenmatch")
