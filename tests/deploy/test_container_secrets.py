"""The `secrets` service, and the health check, against a real Redis and a real server."""

import base64
import http.client
import os
import re
import shlex
import stat
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest
import redis
import yaml
from typer.testing import CliRunner

from evenmatch_client import Client, EvenmatchError
from service.deploy import generate_secrets
from tests.support.processes import free_port, needs_posix, require, wait_for

pytestmark = needs_posix

ROOT = Path(__file__).parents[2]
SERVICES = yaml.safe_load((ROOT / "docker-compose.yml").read_text())["services"]
DATA_SOURCES = ROOT / "service/deploy/grafana/provisioning/datasources/prometheus.yml"


class Volumes:
    def __init__(self, root):
        self.root = root
        for name in generate_secrets.UIDS:
            (root / name).mkdir(parents=True)

    def run(self, action, exit_code=0):
        result = CliRunner().invoke(generate_secrets.app, [action, f"--root={self.root}"])
        assert result.exit_code == exit_code, result.output
        assert not any(secret in result.output for secret in self.read().values())
        return self.read()

    def read(self):
        return {f"{p.parent.name}/{p.name}": p.read_text().strip() for p in self.root.glob("*/*")}

    def moved(self, text):
        """A setting of docker-compose.yml, with the volumes where the test has them."""
        return text.replace("/run/evenmatch", str(self.root))


@pytest.fixture
def volumes(tmp_path, monkeypatch):
    if os.geteuid() != 0:
        own = dict.fromkeys(generate_secrets.UIDS, os.geteuid())
        monkeypatch.setattr(generate_secrets, "UIDS", own)
    return Volumes(tmp_path / "volumes")


@pytest.fixture
def serve(volumes, start_server):
    """Starts a server with the keys that docker-compose.yml gives it."""
    settings = SERVICES["evenmatch"]["environment"]
    keys = {name: volumes.moved(path) for name, path in settings.items() if "KEY" in name}
    return lambda *arguments: start_server(None, *arguments, games=[], env=keys)


def scrapes(server, token):
    return server.request("GET", "/metrics", headers={"Authorization": f"Bearer {token}"})[0] == 200


def spawns(server, token):
    with Client("arena", server.grpc, key=token, timeout_s=60) as client:
        try:
            return bool(client.spawn("predator", "someone"))
        except EvenmatchError as error:
            if error.code.name not in ("UNAUTHENTICATED", "PERMISSION_DENIED"):
                raise
            return False


def check_health(port):
    command = [sys.executable, "-S", ROOT / "service/deploy/check_health.py"]
    environment = os.environ | {"EVENMATCH_HTTP_PORT": port}
    done = subprocess.run(command, env=environment, capture_output=True, text=True)
    return done.returncode, done.stderr


def test_secrets_are_new_for_each_installation_and_then_kept(volumes, tmp_path):
    first, second = volumes.run("generate"), volumes.run("generate")
    other = Volumes(tmp_path / "other").run("generate")
    names = ["evenmatch/admin-key", "redis/password", "grafana/admin-password"]
    names += ["grafana/prometheus-password"]
    assert [first[name] for name in names] == [second[name] for name in names]
    assert len({files[name] for files in (first, other) for name in names}) == 8


def test_only_its_own_user_can_read_a_secret(volumes):
    for name in volumes.run("generate"):
        status = (volumes.root / name).stat()
        assert status.st_uid == generate_secrets.UIDS[name.partition("/")[0]]
        assert stat.S_IMODE(status.st_mode) == 0o400


def test_every_secret_that_a_service_is_told_to_read_is_written(volumes):
    told = yaml.dump(SERVICES) + (ROOT / "service/deploy/prometheus/prometheus.yml").read_text()
    told += DATA_SOURCES.read_text()
    assert set(re.findall(r"/run/evenmatch/(\w+/[\w.-]+)", told)) == set(volumes.run("generate"))


def test_tokens_allow_only_their_job_and_follow_a_rotation(volumes, serve):
    old = volumes.run("generate")
    server = serve()
    assert scrapes(server, old["prometheus/token"])
    assert spawns(server, old["arena/token"])
    assert not spawns(server, old["prometheus/token"])
    assert not scrapes(server, old["arena/token"])

    new = volumes.run("rotate")
    assert volumes.run("rotate", exit_code=1) == new
    volumes.run("generate")
    server = serve()
    assert spawns(server, old["arena/token"])
    assert spawns(server, new["arena/token"])

    volumes.run("retire")
    server = serve()
    assert not spawns(server, old["arena/token"])
    assert not spawns(server, old["evenmatch/admin-key"])
    assert spawns(server, new["arena/token"])
    assert scrapes(server, new["prometheus/token"])


def test_redis_starts_with_its_command_and_needs_the_password(volumes, tmp_path):
    files, port = volumes.run("generate"), free_port()
    program, *arguments = shlex.split(volumes.moved(SERVICES["redis"]["command"]))
    command = [require(program), *arguments, "--port", str(port), "--bind", "127.0.0.1"]
    check = volumes.moved(SERVICES["redis"]["healthcheck"]["test"]).replace("$$", "$")
    check = check.replace("redis-cli", f"redis-cli -p {port}")
    url = files["evenmatch/store-url"].replace("@redis:6379", f"@127.0.0.1:{port}")
    with subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.DEVNULL) as process:
        try:
            wait_for(lambda: subprocess.run(check, shell=True).returncode == 0, "Redis")
            with redis.Redis.from_url(url) as client:
                assert client.config_get("appendonly") == {"appendonly": "yes"}
            with pytest.raises(redis.AuthenticationError):
                redis.Redis.from_url(f"redis://127.0.0.1:{port}").ping()
        finally:
            process.kill()


def test_prometheus_starts_with_its_command_and_answers_only_grafanas_login(volumes, tmp_path):
    volumes.run("generate")
    address, service = f"127.0.0.1:{free_port()}", SERVICES["prometheus"]
    (tmp_path / "prometheus.yml").write_text("{}")
    command = [require("prometheus"), f"--web.listen-address={address}"]
    for flag in service["command"]:
        command.append(volumes.moved(re.sub("=(/etc)?/prometheus", f"={tmp_path}", flag)))
    check = service["healthcheck"]["test"].replace("127.0.0.1:9090", address)
    check = check.replace("wget", f"{require('wget')} --no-proxy")
    (source,) = yaml.safe_load(volumes.moved(DATA_SOURCES.read_text()))["datasources"]
    file = re.fullmatch(r"\$__file\{(.+)\}", source["secureJsonData"]["basicAuthPassword"])[1]

    def status(password):
        login = base64.b64encode(f"{source['basicAuthUser']}:{password}".encode()).decode()
        headers = {"Authorization": f"Basic {login}"} if password else {}
        with closing(http.client.HTTPConnection(address, timeout=60)) as connection:
            connection.request("GET", "/api/v1/query?query=1", headers=headers)
            return connection.getresponse().status

    assert subprocess.run(check, shell=True).returncode != 0
    with subprocess.Popen(command, stderr=subprocess.DEVNULL) as process:
        try:
            wait_for(lambda: subprocess.run(check, shell=True).returncode == 0, "Prometheus")
            wait_for(lambda: status(Path(file).read_text().strip()) == 200, "an answer")
            assert status(None) == status("a-guess") == 401
        finally:
            process.kill()


def test_the_health_check_follows_the_store(start_server, redis_server):
    server = start_server(redis_server.url)
    port = server.http.rpartition(":")[2]
    assert check_health(port) == (0, "")
    redis_server.stop()
    wait_for(lambda: server.request("GET", "/healthz")[0] == 503, "the service to notice")
    assert check_health(port) == (1, "/healthz answered 503\n")
    server.kill()
    code, message = check_health(port)
    assert (code, message.partition(":")[0]) == (1, f"no answer on port {port}")


def test_the_health_check_works_with_tls(start_server, tmp_path):
    request = "req -x509 -newkey rsa:2048 -nodes -subj /CN=elsewhere.test -out cert -keyout key"
    subprocess.run([require("openssl"), *request.split()], cwd=tmp_path, check=True)
    server = start_server(None, "--tls-cert=cert", "--tls-key=key")
    log = server.log
    assert check_health(server.http.rpartition(":")[2]) == (0, "")
    assert server.log == log
