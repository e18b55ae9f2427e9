"""`evenmatch contents`."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Annotated, Any

import typer

from evenmatch_service.cli.admin import remote
from evenmatch_service.cli.admin.remote import DEFAULT_SERVER, Game, Json, Server, Yes
from evenmatch_service.cli.terminal import fail, out, print_table
from evenmatch_service.game.wording import show

contents = typer.Typer(help="List, show and reset maps, bosses and modes.", no_args_is_help=True)

Content = Annotated[str, typer.Argument(metavar="CONTENT")]


@contents.command("list")
def list_contents(
    game: Game,
    page_size: remote.PageSize = 100,
    page_token: remote.PageToken = "",
    server: Server = DEFAULT_SERVER,
    json: Json = False,
) -> None:
    """Show a page of the contents that a game's director knows."""
    fields = {"game": game, "page_token": page_token}
    page = remote.list_page(server, "ListContents", "contents", page_size, **fields)
    if json:
        return remote.print_json(page)
    _print(page.contents)
    remote.print_next_page(page)


@contents.command()
def get(game: Game, content: Content, server: Server = DEFAULT_SERVER, json: Json = False) -> None:
    """Show one content."""
    answer = remote.call(server, "GetContent", game=game, content=content)
    if json:
        return remote.print_json(answer)
    _print([answer.summary])


@contents.command()
def reset(game: Game, content: Content, server: Server = DEFAULT_SERVER, yes: Yes = False) -> None:
    """Make the director meet a content anew, as after you have rebuilt it."""
    remote.confirm(f"Forget all that the game has learned of {show(content)}?", yes)
    if not remote.call(server, "ResetContent", game=game, content=content).existed:
        fail(f"The director does not know {show(content)}, so nothing was reset.")
    out.print(f"{show(content)} is new to the director again.")
    out.print("Players keep their skills, and their own recent results on it.")


def _print(summaries: Sequence[Any]) -> None:
    has_targets = any(each.HasField("target_win_rate") for each in summaries)
    counts = ["Tries", "Won", "First tries", "Won", "To win", "Helped", "Last seen", "Left"]
    headers = [*counts, "In level", "Last played", "State"]
    print_table(
        ["Content", *["Own target"] * has_targets, *headers],
        (
            [
                each.content,
                *[f"{each.target_win_rate:.0%}" if each.target_win_rate else ""] * has_targets,
                *([""] * len(counts) if each.unreadable else _counts(each)),
                _extra(each),
                remote.when(each.active_time),
                _state(each),
            ]
            for each in summaries
        ),
        folds=False,
    )
    out.print("\nIn level, +0.10 is like an opponent 0.10 higher than in an ordinary encounter.")
    out.print("Players who were last seen there may still be playing. After 7 days they have left.")


def _counts(summary: Any) -> list[str]:
    play, try_count = summary.play, summary.tries.count
    return [
        *_tries(summary.tries),
        *_tries(summary.first_tries),
        f"{play.tries_to_win:.1f}" if play.tries_to_win else "",
        f"{play.helped_count / try_count:.0%}" if try_count else "",
        str(play.last_seen_count),
        str(play.left_count),
    ]


def _tries(tries: Any) -> tuple[str, str]:
    return str(tries.count), f"{tries.win_rate:.0%}" if tries.count else ""


def _extra(summary: Any) -> str:
    if not summary.HasField("extra_level"):
        return ""
    return f"{summary.extra_level:+z.2f} ± {summary.extra_level_sd:.2f}"


def _state(summary: Any) -> str:
    from evenmatch.v1.admin_pb2 import SURE_RESULT_LOSS, SURE_RESULT_WIN

    is_unplayed = summary.HasField("extra_level") and not summary.active_time.seconds
    direction = "harder" if summary.got_harder else "easier"
    states = {
        "unreadable": summary.unreadable,
        "seems unlosable": summary.sure_result == SURE_RESULT_WIN,
        "seems unwinnable": summary.sure_result == SURE_RESULT_LOSS,
        f"got {direction} {remote.when(summary.change_time)}": summary.HasField("change_time"),
        "from starting knowledge": summary.in_starting_knowledge and is_unplayed,
    }
    return ", ".join(state for state, holds in states.items() if holds)
