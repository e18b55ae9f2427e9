"""`evenmatch players`."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Annotated, Any

import typer

from evenmatch_service.cli.admin import remote
from evenmatch_service.cli.admin.remote import DEFAULT_SERVER, Game, Json, Server, Yes
from evenmatch_service.cli.terminal import fail, out, print_table
from evenmatch_service.game.wording import show

players = typer.Typer(help="List, pin, freeze, reset and delete players.", no_args_is_help=True)

Player = Annotated[str, typer.Argument(metavar="PLAYER")]
Level = Annotated[float | None, typer.Option(help="From 0 to 1.")]


@players.command("list")
def list_players(
    game: Game,
    page_size: remote.PageSize = 100,
    page_token: remote.PageToken = "",
    server: Server = DEFAULT_SERVER,
    json: Json = False,
) -> None:
    """Show a page of the players whom a game's director knows."""
    fields = {"game": game, "page_token": page_token}
    page = remote.list_page(server, "ListPlayers", "players", page_size, **fields)
    if json:
        return remote.print_json(page)
    _print(page.players)
    remote.print_next_page(page)


@players.command()
def get(game: Game, player: Player, server: Server = DEFAULT_SERVER, json: Json = False) -> None:
    """Show one player."""
    answer = remote.call(server, "GetPlayer", game=game, player=player)
    if json:
        return remote.print_json(answer)
    _print([answer.summary])


@players.command()
def pin(
    game: Game,
    player: Player,
    opponent_level: Level = None,
    ally_level: Level = None,
    server: Server = DEFAULT_SERVER,
) -> None:
    """Fix a player's levels. One that is left out is the director's."""
    if opponent_level is None and ally_level is None:
        fail("Give --opponent-level, --ally-level or both.")
    levels = {"opponent_level": opponent_level, "ally_level": ally_level}
    summary = remote.call(server, "PinPlayer", game=game, player=player, **levels).summary
    _print([summary])
    if not summary.active_time.seconds:
        spaces = " The id has a space at one end." if player != player.strip() else ""
        out.print(f"{show(player)} has never played, so the pin waits until they do.{spaces}")


@players.command()
def unpin(game: Game, player: Player, server: Server = DEFAULT_SERVER) -> None:
    """Give a player's levels back to the director."""
    _print([remote.call(server, "PinPlayer", game=game, player=player).summary])


@players.command()
def freeze(game: Game, player: Player, server: Server = DEFAULT_SERVER) -> None:
    """Stop the director from learning from a player's results."""
    _print([remote.call(server, "FreezePlayer", game=game, player=player, frozen=True).summary])


@players.command()
def thaw(game: Game, player: Player, server: Server = DEFAULT_SERVER) -> None:
    """Let the director learn from a frozen player again."""
    _print([remote.call(server, "FreezePlayer", game=game, player=player, frozen=False).summary])


@players.command()
def reset(game: Game, player: Player, server: Server = DEFAULT_SERVER, yes: Yes = False) -> None:
    """Make the director meet a player anew. Their populations stay."""
    remote.confirm(f"Forget all that the director knows of {show(player)}?", yes)
    if not remote.call(server, "ResetPlayer", game=game, player=player).existed:
        fail(f"The director does not know {show(player)}, so nothing was reset.")
    out.print(f"{show(player)} is a newcomer again.")


@players.command()
def delete(game: Game, player: Player, server: Server = DEFAULT_SERVER, yes: Yes = False) -> None:
    """Delete everything about a player in a game."""
    remote.confirm(f"Delete every record of {show(player)} in {show(game)}?", yes)
    count = remote.call(server, "DeletePlayer", game=game, player=player).record_count
    out.print(f"Records of {show(player)} deleted: {count}.")


def _print(summaries: Sequence[Any]) -> None:
    has_arms = any(each.arm for each in summaries)
    print_table(
        ["Player", *["Arm"] * has_arms, "Encounters", "Opponent", "Ally", "Last played", "State"],
        (
            [
                *(each.player, *[each.arm] * has_arms, str(each.counted_encounter_count)),
                *(_level(each, "opponent_level"), _level(each, "ally_level")),
                remote.when(each.active_time) or ("" if each.unreadable else "never"),
                remote.state(each),
            ]
            for each in summaries
        ),
        folds=False,
    )


def _level(summary: Any, field: str) -> str:
    """What they would get next, which a ladder or the off switch can keep from being their pin."""
    if not (summary.HasField("next") and (field != "ally_level" or summary.next.HasField(field))):
        return ""
    level = f"{getattr(summary.next, field):.2f}"
    if not summary.HasField(f"pinned_{field}"):
        return level
    pin = f"{getattr(summary, f'pinned_{field}'):.2f}"
    return f"{level} pinned" if pin == level else f"{level} (pin {pin})"
