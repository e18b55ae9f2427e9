"""What the commands share: their options, the connection, and how an answer is printed."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Annotated, Any

import typer

from evenmatch_service.cli.credentials import ca_file, client_key
from evenmatch_service.cli.terminal import fail, fail_on, out

if TYPE_CHECKING:
    from google.protobuf.message import Message
    from google.protobuf.timestamp_pb2 import Timestamp

DEFAULT_SERVER = "127.0.0.1:7610"
_TIMEOUT_S = 120.0
"""Long enough to compile a new game's kernels, or to scan a large store for one player."""

Server = Annotated[
    str,
    typer.Option(
        envvar="EVENMATCH_SERVER",
        metavar="ADDRESS",
        help="The gRPC port, as HOST:PORT or grpcs://HOST:PORT. "
        "The key is read from EVENMATCH_KEY or EVENMATCH_ADMIN_KEY.",
    ),
]
Game = Annotated[str, typer.Argument(metavar="GAME", help="The game's name.")]
Json = Annotated[bool, typer.Option("--json", help="Print the service's answer as JSON.")]
Yes = Annotated[bool, typer.Option("--yes", help="Do not ask first.")]
PageSize = Annotated[int, typer.Option(min=1, max=1000)]
PageToken = Annotated[str, typer.Option(help="From the page before.", show_default=False)]


@contextmanager
def connection(server: str) -> Iterator[tuple[Any, tuple[tuple[str, str], ...]]]:
    """Gives a channel and the metadata for its calls. A call that fails ends the command."""
    import grpc

    from evenmatch_client.channel import key_metadata, open_channel
    from evenmatch_client.errors import reason_of

    with fail_on(OSError, ValueError):
        metadata, channel = key_metadata(client_key()), open_channel(grpc, server, ca_file())
    try:
        with channel:
            yield channel, metadata
    except grpc.RpcError as error:
        reason = reason_of(error)
        if reason == "KEY_REQUIRED":
            fail(f"{server} needs a key. Put it in EVENMATCH_KEY or EVENMATCH_ADMIN_KEY.")
        if reason:
            fail(f"{reason}: {error.details()}")
        question = (
            "does EVENMATCH_CA_FILE name its certificate's authority"
            if server.startswith("grpcs://")
            else "does it need grpcs://"
        )
        fail(
            f"No answer from {server}. Is the service running, is that its gRPC port, and "
            f"{question}? ({error.details()})"
        )


def call(server: str, method: str, **fields: object) -> Any:
    """Makes one call of any service that designers and operators use."""
    from google.protobuf.message_factory import GetMessageClass

    from evenmatch.v1 import access_pb2, admin_pb2, experiment_pb2, insight_pb2

    (descriptor,) = (
        service.methods_by_name[method]
        for module in (access_pb2, admin_pb2, experiment_pb2, insight_pb2)
        for service in module.DESCRIPTOR.services_by_name.values()
        if method in service.methods_by_name
    )
    try:
        request = GetMessageClass(descriptor.input_type)(**fields)
    except ValueError as error:
        fail(f"An argument cannot be sent: {error}")
    with connection(server) as (channel, metadata):
        send = channel.unary_unary(f"/{descriptor.containing_service.full_name}/{method}")
        answer = send(request.SerializeToString(), timeout=_TIMEOUT_S, metadata=metadata)
    return GetMessageClass(descriptor.output_type).FromString(answer)


def list_page(server: str, method: str, field: str, page_size: int, **fields: object) -> Any:
    """A full page or the last one, from as many of the service's short pages as that takes."""
    page = call(server, method, page_size=page_size, **fields)
    while page.next_page_token and (room := page_size - len(getattr(page, field))):
        fields["page_token"] = page.next_page_token
        page.ClearField("next_page_token")
        page.MergeFrom(call(server, method, page_size=room, **fields))
    return page


def print_json(answer: Message) -> None:
    from google.protobuf.json_format import MessageToJson

    print(MessageToJson(answer, always_print_fields_with_no_presence=True))


def print_next_page(page: Any) -> None:
    if page.next_page_token:
        out.print(f"\nThere are more: add --page-token={page.next_page_token}")


def confirm(question: str, yes: bool) -> None:
    if not yes:
        typer.confirm(f"{question} This cannot be undone.", abort=True, err=True)


def when(time: Timestamp) -> str:
    return f"{time.ToDatetime():%Y-%m-%d %H:%M} UTC" if time.seconds else ""


def state(summary: Any) -> str:
    """Of a player or a population."""
    return "unreadable" if summary.unreadable else "frozen" if summary.frozen else ""
