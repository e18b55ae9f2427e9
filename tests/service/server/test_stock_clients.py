"""Other people's HTTP clients, with their defaults."""

import gzip
import json
import socket
import subprocess
import sys
from pathlib import Path

import pytest

from evenmatch.v1 import difficulty_pb2 as pb
from evenmatch_service.engine.limits import MAX_MESSAGE_BYTES
from tests.support.processes import require
from tests.support.replicas import path_of

pytestmark = pytest.mark.slow

SPAWN = path_of("Spawn")
PROTOS = Path(__file__).parents[3] / "protos"
JAVA = """
import java.net.URI;
import java.net.http.*;

class Call {
    public static void main(String[] arguments) throws Exception {
        var client = HttpClient.newHttpClient();
        var request = HttpRequest.newBuilder(URI.create(arguments[0]))
            .header("Content-Type", "application/json")
            .POST(HttpRequest.BodyPublishers.ofString(arguments[1])).build();
        for (int count = 0; count < 2; count++)
            System.out.println(client.send(request, HttpResponse.BodyHandlers.ofString()).body());
    }
}
"""
CONNECT = """
import sys
from connectrpc.errors import ConnectError
from generated.evenmatch.v1.difficulty_connect import DifficultyServiceClientSync
from generated.evenmatch.v1.difficulty_pb import SpawnRequest

client = DifficultyServiceClientSync(sys.argv[1])
for species in ("wolf", "wolv"):
    request = SpawnRequest(game="forest", species=species, population=sys.argv[2], count=2)
    try:
        print(len(client.spawn(request).agents))
    except ConnectError as error:
        print(error.code.name, error.message)
"""


@pytest.fixture
def body(player):
    return json.dumps({"game": "forest", "species": "wolf", "population": player, "count": 2})


def lines_of(*command, cwd=None):
    ran = subprocess.run(command, cwd=cwd, capture_output=True, text=True, timeout=120)
    assert ran.returncode == 0, ran.stderr
    return ran.stdout.splitlines()


def agent_counts(answers):
    return [len(json.loads(answer)["agents"]) for answer in answers]


def test_javas_http_client(server, body, tmp_path):
    (tmp_path / "Call.java").write_text(JAVA)
    url = f"http://{server.http}{SPAWN}"
    assert agent_counts(lines_of(require("java"), tmp_path / "Call.java", url, body)) == [2, 2]


@pytest.mark.parametrize(
    "options",
    [
        ["--http2"],
        ["--http2", "-H", "Transfer-Encoding: chunked"],
        ["-H", "Expect: 100-continue", "--expect100-timeout", "999"],
        ["--http1.0"],
    ],
    ids=" ".join,
)
def test_curl(server, body, options):
    url, header = f"http://{server.http}{SPAWN}", "Content-Type: application/json"
    command = [require("curl"), "-sS", "--noproxy", "*", "-w", r"\n", "-H", header, "-d", body]
    assert agent_counts(lines_of(*command, *options, url, url)) == [2, 2]


def test_a_generated_connect_client(server, player, tmp_path):
    (tmp_path / "generated").mkdir()
    plugins = [
        argument
        for name in ("py", "connectrpc")
        for argument in (f"--plugin={require(f'protoc-gen-{name}')}", f"--{name}_out=generated")
    ]
    protoc = [sys.executable, "-m", "grpc_tools.protoc", f"-I{PROTOS}"]
    lines_of(*protoc, *plugins, *PROTOS.rglob("*.proto"), cwd=tmp_path)
    lines = lines_of(sys.executable, "-c", CONNECT, f"http://{server.http}", player, cwd=tmp_path)
    assert lines[0] == "2"
    assert lines[1].startswith("NOT_FOUND")
    assert "Did you mean" in lines[1]


def test_binary_is_answered_in_binary(server, player):
    request = pb.SpawnRequest(game="forest", species="wolf", population=player).SerializeToString()
    binary = {"Content-Type": "application/proto"}
    _, headers, answer = server.request("POST", SPAWN, request, binary)
    assert headers["content-type"] == "application/proto"
    assert len(pb.SpawnResponse.FromString(answer).agents) == 1
    assert (
        server.request("POST", SPAWN, b"\xff", binary)[1]["evenmatch-reason"] == "MALFORMED_REQUEST"
    )


@pytest.mark.parametrize(
    ("encoding", "encode", "status"),
    [
        ("gzip", lambda body: gzip.compress(body.ljust(MAX_MESSAGE_BYTES)), 200),
        ("gzip", lambda body: gzip.compress(body.ljust(MAX_MESSAGE_BYTES + 1)), 413),
        ("gzip", lambda body: gzip.compress(body)[:-4], 400),
        ("gzip", lambda body: gzip.compress(body) * 2, 400),
        ("gzip", bytes, 400),
        ("identity", bytes, 200),
        ("br", bytes, 501),
    ],
)
def test_gzip_works_within_the_size_limit(server, body, encoding, encode, status):
    headers = {"Content-Type": "application/json", "Content-Encoding": encoding}
    assert server.request("POST", SPAWN, encode(body.encode()), headers)[0] == status


async def test_a_preflight_allows_what_connect_clients_send(start_replica):
    replica = await start_replica(origins=["https://example.com"])
    asked = {"origin": "https://example.com", "access_control_request_method": "POST"}
    _, headers, _ = await replica.request("OPTIONS", SPAWN, **asked)
    sent = {"connect-protocol-version", "connect-timeout-ms", "content-encoding", "x-user-agent"}
    assert sent <= set(headers["access-control-allow-headers"].split(", "))


POST = f"POST {SPAWN} HTTP/1.1\r\nContent-Type: application/json\r\n"
CHUNKED = f"{POST}Transfer-Encoding: chunked\r\n\r\n"
NEXT = "GET /healthz HTTP/1.1\r\nConnection: close\r\n\r\n"


@pytest.mark.parametrize(
    ("sent", "statuses"),
    [
        (f"POST /nothing HTTP/1.1\r\nContent-Length: {len(NEXT)}\r\n\r\n{NEXT}", [404, 200]),
        ("HEAD /healthz HTTP/1.1\r\n\r\n", [200, 200]),
        (f"{CHUNKED}2;x=y\r\n{{}}\r\n0\r\n\r\n", [400, 200]),
        (f"{CHUNKED}0x2\r\n{{}}\r\n0\r\n\r\n", [400]),
        (f"{CHUNKED}1\r\n{{}}\r\n0\r\n\r\n", [400]),
        (f"{POST}Transfer-Encoding: chunked\r\nContent-Length: 5\r\n\r\n0\r\n\r\n", [400]),
        (f"{POST}Content-Length: 0\r\nContent-Length: 2\r\n\r\n", [400]),
        (f"{POST}Content-Length: -1\r\n\r\n", [400]),
        ("POST /nothing HTTP/1.1\r\nExpect: 100-continue\r\nContent-Length: 2\r\n\r\n", [404]),
        ("GET /healthz HTTP/1.1\nX: y\n\n", [400]),
        ("PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n", [400]),
        ("\r\n\r\n\r\n", [400]),
        ("\x16\x03\x01", [400]),
    ],
)
def test_a_connection_goes_on_only_if_the_end_of_a_request_is_certain(server, sent, statuses):
    with socket.create_connection(tuple(server.http.split(":")), timeout=60) as connection:
        connection.sendall((sent + NEXT).encode())
        answers = connection.makefile("rb").read().split(b"HTTP/1.1 ")[1:]
    assert [int(answer[:3]) for answer in answers] == statuses
