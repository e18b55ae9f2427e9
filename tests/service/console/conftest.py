"""One service on SQLite for all of the console's tests, and a tab to open it in."""

import uuid

import pytest
from playwright.sync_api import expect

from tests.support.browser import browser, tabs  # noqa: F401
from tests.support.console import Game, directed, forest_named, watch_errors
from tests.support.processes import Server
from tests.support.replicas import ADMIN_KEY

expect.set_options(timeout=60_000)


@pytest.fixture(scope="session")
def folder(tmp_path_factory):
    """Holds the service's store, `evenmatch.db`."""
    return tmp_path_factory.mktemp("console")


@pytest.fixture(scope="session")
def service(folder):
    started = Server(folder, None, env={"EVENMATCH_ADMIN_KEY": ADMIN_KEY})
    yield started
    started.kill()


@pytest.fixture
def forest(service):
    """A game that belongs to one test."""
    return Game(service, forest_named(f"forest-{uuid.uuid4().hex[:8]}"))


@pytest.fixture
def game(service):
    """Another, with one knob and no species."""
    return directed(service, "knobs.n.range = [1, 9]\n")


@pytest.fixture
def page(tabs):  # noqa: F811
    opened = tabs.new_page()
    errors = watch_errors(opened)
    yield opened
    assert errors == []
