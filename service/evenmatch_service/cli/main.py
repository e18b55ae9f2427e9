"""Lists the commands, the lab's too. Each imports what is slow to load only once it runs."""

import io
import sys

import typer

from evenmatch_lab.commands.arena import arena
from evenmatch_lab.commands.bench import bench
from evenmatch_lab.commands.coevolve import coevolve
from evenmatch_lab.commands.demo import demo
from evenmatch_lab.commands.experiment import experiment
from evenmatch_lab.commands.play import play
from evenmatch_lab.commands.simulate import simulate
from evenmatch_lab.commands.templates import templates
from evenmatch_service.cli.admin.arms import arms
from evenmatch_service.cli.admin.contents import contents
from evenmatch_service.cli.admin.games import games
from evenmatch_service.cli.admin.keys import public_keys, token
from evenmatch_service.cli.admin.players import players
from evenmatch_service.cli.admin.populations import populations
from evenmatch_service.cli.admin.transfer import export, import_
from evenmatch_service.cli.check import check
from evenmatch_service.cli.fallback import fallback
from evenmatch_service.cli.replay import replay
from evenmatch_service.cli.serve import serve

app = typer.Typer(
    help="Adjusts any game's difficulty to each player.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode="markdown",
)


@app.callback()
def _prepare() -> None:
    # A name that the terminal cannot show is printed escaped, instead of ending the command.
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")


for command in (demo, play, check, simulate, replay, serve, fallback, arena, coevolve, templates):
    app.command()(command)
app.add_typer(experiment, name="experiment")
app.add_typer(bench, name="bench")

_ADMINISTRATION = "Administration"
app.command(rich_help_panel=_ADMINISTRATION)(arms)
app.command(rich_help_panel=_ADMINISTRATION)(token)
app.command(rich_help_panel=_ADMINISTRATION)(export)
app.command("import", rich_help_panel=_ADMINISTRATION)(import_)
for name, group in (
    ("games", games),
    ("populations", populations),
    ("players", players),
    ("contents", contents),
    ("public-keys", public_keys),
):
    app.add_typer(group, name=name, rich_help_panel=_ADMINISTRATION)
