"""What docker-compose.yml and the Dockerfile promise, as far as it shows without an engine."""

import re
import shutil
import subprocess
import sys
import sysconfig
import tomllib
from pathlib import Path

import pytest
import typer
import yaml

from evenmatch_service.cli.main import app
from evenmatch_service.server.ports import _DRAIN_S
from service.deploy.generate_secrets import UIDS

ROOT = Path(__file__).parents[2]
COMPOSE = (ROOT / "docker-compose.yml").read_text()
DOCKERFILE = (ROOT / "service/deploy/Dockerfile").read_text()
SERVICES = yaml.safe_load(COMPOSE)["services"]
LASTING = {name: service for name, service in SERVICES.items() if name != "secrets"}


def mounts(name):
    return [volume.split(":") for volume in SERVICES[name]["volumes"]]


@pytest.mark.parametrize(
    "command",
    [
        "check-jsonschema --builtin-schema vendor.compose-spec docker-compose.yml",
        pytest.param(
            "hadolint service/deploy/Dockerfile",
            marks=pytest.mark.skipif(sys.platform == "win32", reason="has no wheel for Windows"),
        ),
    ],
)
def test_linters_pass(command):
    program, *arguments = command.split()
    program = shutil.which(program, path=sysconfig.get_path("scripts"))
    result = subprocess.run([program, *arguments], cwd=ROOT, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout + result.stderr


def test_ports_are_published_on_loopback_and_never_for_redis():
    published = {name for name, service in SERVICES.items() if "ports" in service}
    assert published == {"evenmatch", "prometheus", "grafana"}
    for name in published:
        assert all(port.startswith("127.0.0.1:") for port in SERVICES[name]["ports"])
    assert {service.get("network_mode") for service in SERVICES.values()} == {None, "none"}


def test_only_the_service_can_reach_redis():
    assert SERVICES["redis"]["networks"] == ["store"]
    assert {n for n in SERVICES if "store" in SERVICES[n].get("networks", [])} == {
        "evenmatch",
        "redis",
    }


def test_redis_keeps_everything_on_a_volume():
    assert "--appendonly yes" in SERVICES["redis"]["command"]
    assert "--maxmemory-policy noeviction" in SERVICES["redis"]["command"]
    assert ["redis-data", "/data"] in mounts("redis")


def test_no_secret_is_written_in_either_file():
    settings = re.findall(r"(\w*(?:KEY|PASSWORD|TOKEN|SECRET|STORE)\w*)[:=]", COMPOSE + DOCKERFILE)
    assert settings
    assert all(name.endswith("_FILE") for name in settings)
    assert "requirepass" not in COMPOSE


@pytest.mark.parametrize("name", LASTING)
def test_a_service_gets_its_own_secrets_and_no_others(name):
    own = [f"{name}-secrets", f"/run/evenmatch/{name}"]
    assert [mount for mount in mounts(name) if "secrets" in mount[0]] == [[*own, "ro"]]
    assert own in mounts("secrets")
    assert int(SERVICES[name]["user"]) == UIDS[name] != 0


@pytest.mark.parametrize("name", LASTING)
def test_a_service_is_confined_restarted_and_started_after_its_secrets(name):
    service = SERVICES[name]
    assert (service["read_only"], service["cap_drop"]) == (True, ["ALL"])
    assert service["restart"] == "unless-stopped"
    assert service["depends_on"] in (
        {"evenmatch": {"condition": "service_healthy"}},
        service["depends_on"] | {"secrets": {"condition": "service_completed_successfully"}},
    )


def test_other_images_are_pinned_and_have_health_checks():
    pulled = [service for service in SERVICES.values() if "build" not in service]
    assert len(pulled) == 3
    for service in pulled:
        assert re.search(r":v?\d+\.\d+\.\d+", service["image"])
        assert service["healthcheck"]["test"]


def test_the_image_has_a_health_check_and_the_services_user():
    assert "healthcheck" not in SERVICES["evenmatch"]
    assert "\nHEALTHCHECK " in DOCKERFILE
    assert f"\nUSER {UIDS['evenmatch']}:" in DOCKERFILE


def test_the_grace_period_outlasts_the_drain_with_room_for_the_last_commits():
    assert int(SERVICES["evenmatch"]["stop_grace_period"].removesuffix("s")) > 2 * _DRAIN_S


def test_every_variable_is_one_that_the_commands_read():
    known = {option.envvar for option in typer.main.get_command(app).commands["serve"].params}
    for module in (ROOT / "service/evenmatch_service/cli").glob("*.py"):
        known |= {f"{name}_FILE" for name in re.findall(r'secret\("(\w+)"\)', module.read_text())}
    health_check = (ROOT / "service/deploy/check_health.py").read_text()
    assert set(re.findall(r"EVENMATCH_\w+", COMPOSE + DOCKERFILE + health_check)) <= known


def test_the_arena_is_sent_to_the_services_grpc_port():
    name, *arguments = SERVICES["arena"]["command"]
    commands = typer.main.get_command(app).commands
    port = commands["serve"].make_context("serve", []).params["grpc_port"]
    assert commands[name].make_context(name, arguments).params["server"] == f"evenmatch:{port}"


def test_only_the_arena_needs_a_profile():
    assert {n: s["profiles"] for n, s in SERVICES.items() if "profiles" in s} == {
        "arena": ["arena"]
    }


def test_every_path_in_the_repository_exists():
    paths = [source for name in SERVICES for source, *_ in mounts(name) if "/" in source]
    paths += [service["build"]["dockerfile"] for service in SERVICES.values() if "build" in service]
    for folder, name in re.findall(
        r"/(deploy|grafana/dashboards)/(\w+\.\w+)", COMPOSE + DOCKERFILE
    ):
        paths.append(f"service/deploy/{folder.removeprefix('deploy')}/{name}")
    assert [path for path in paths if not (ROOT / path).exists()] == []


def test_the_build_context_holds_all_that_the_wheel_is_made_of():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())
    packages = project["tool"]["hatch"]["build"]["targets"]["wheel"]["packages"]
    allowed = (ROOT / ".dockerignore").read_text().splitlines()
    for path in [*packages, "README.md", "pyproject.toml"]:
        assert f"!{path}" in allowed
