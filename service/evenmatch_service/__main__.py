"""`python -m evenmatch_service` is the `evenmatch` command."""

from evenmatch_service.cli.main import app

app(prog_name="evenmatch")
