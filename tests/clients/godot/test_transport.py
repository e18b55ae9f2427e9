"""Kept-alive connections, against a server that does as each request's body says."""

import asyncio
import ssl
from contextlib import suppress

import pytest

from tests.support.cluster import tls_options

GAME = """
const Transport = preload("res://addons/evenmatch/transport.gd")
var transport = Transport.new()

func post(bodies):
    var requests = []
    for body in bodies:
        var request = Transport._Request.new()
        request.url = ProjectSettings.get_setting("test/url")
        request.body = body.to_utf8_buffer()
        request.timeout_s = 100
        transport.send(request)
        requests.append(request)
    while transport.pending_count() > 0:
        await get_tree().process_frame
    print(">", " ".join(requests.map(func(request): return request.response)))

func _process(_delta):
    transport.poll()

func _ready():
    for body in ["answer", "chunks", "answer, then close"]:
        await post([body])
    while not transport._idle.is_empty():
        await get_tree().process_frame
    for body in ["answer", "close if reused", "answer, then cut", "answer", "close"]:
        await post([body])
    await post(["answer", "answer"])
    await post(["answer", "answer"])
    get_tree().quit()
"""


class Server:
    """Each answer is the number of its connection, in braces."""

    def __init__(self):
        self.connection_count, self.paths = 0, set()

    async def serve(self, reader, writer):
        self.connection_count += 1
        number, is_reused = self.connection_count, False
        with suppress(OSError, asyncio.IncompleteReadError):
            while True:
                head = (await reader.readuntil(b"\r\n\r\n")).decode().split()
                self.paths.add(head[1])
                order = await reader.readexactly(int(head[head.index("Content-Length:") + 1]))
                if order == b"close" or (order == b"close if reused" and is_reused):
                    break
                rest = b"Content-Length: 3\r\n\r\n{%d}"
                if order == b"chunks":
                    rest = b"Transfer-Encoding: chunked\r\n\r\n1\r\n{\r\n2\r\n%d}\r\n0\r\n\r\n"
                writer.write(b"HTTP/1.1 200 OK\r\n" + rest % number)
                if order.endswith(b"then cut"):
                    writer.transport.abort()  # With no farewell in TLS.
                if b"then" in order:
                    break
                is_reused = True
        writer.close()


@pytest.mark.parametrize("scheme", ["http", "https"])
async def test_a_connection_is_kept_until_the_server_closes_it(godot, tmp_path, scheme):
    server, context, settings = Server(), None, {}
    if scheme == "https":
        certificate, _ = tls_options(tmp_path)
        context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
        context.load_cert_chain(certificate, certificate.with_name("key.pem"))
        settings["network/tls/certificate_bundle_override"] = str(certificate)
    async with await asyncio.start_server(server.serve, "127.0.0.1", 0, ssl=context) as listener:
        settings["test/url"] = f"{scheme}://127.0.0.1:{listener.sockets[0].getsockname()[1]}/a/b"
        *alone, pair, again = await godot.run(GAME, auto_start=False, **settings)
    assert alone == ["{1}", "{1}", "{1}", "{2}", "{3}", "{3}", "{4}", "the connection broke"]
    assert sorted(pair.split()) == sorted(again.split()) == ["{6}", "{7}"]
    assert server.paths == {"/a/b"}
