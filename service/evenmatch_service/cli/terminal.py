"""How commands print, and how they fail."""

import unicodedata
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import NoReturn

import typer
from rich import box
from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeElapsedColumn
from rich.table import Column, Table

# Names come from users' files, so nothing printed is read as markup or emoji codes.
out = Console(markup=False, emoji=False, highlight=False, soft_wrap=True)
err = Console(markup=False, emoji=False, highlight=False, soft_wrap=True, stderr=True)
_unfolded = Console(markup=False, emoji=False, highlight=False, width=1 << 16)


def fail(message: object) -> NoReturn:
    err.print(str(message), style="red")
    raise typer.Exit(1)


@contextmanager
def fail_on(*expected: type[Exception]) -> Iterator[None]:
    """Ends the command with the message of an error that is written for the user."""
    try:
        yield
    except expected as error:
        fail(error)


@contextmanager
def file_errors(path: Path) -> Iterator[None]:
    """Ends the command if the system refuses a file, naming `path` unless the error names one."""
    try:
        yield
    except OSError as error:
        fail(f"{error.filename or path}: {error.strerror}")


def printable(text: str) -> str:
    """With control characters escaped, so that an id cannot drive the terminal or forge a line."""
    return "".join(ascii(c)[1:-1] if unicodedata.category(c) == "Cc" else c for c in text)


def print_table(
    headers: Sequence[str], rows: Iterable[Sequence[str]], *, folds: bool = True
) -> None:
    """A table of ids should not fold to the terminal's width: they get copied, and searched for."""
    columns = (Column(header, overflow="fold") for header in headers)
    table = Table(*columns, box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for row in rows:
        table.add_row(*map(printable, row))
    out.print()
    (out if folds else _unfolded).print(table, soft_wrap=False)


@contextmanager
def progress_bar(label: str, total: int) -> Iterator[Callable[[int], None]]:
    """Gives a function to call with how much is done so far."""
    columns = (label, BarColumn(), MofNCompleteColumn(), TimeElapsedColumn())
    with Progress(*columns, console=err) as progress:
        task = progress.add_task(label, total=total)
        yield lambda done: progress.update(task, completed=done)
