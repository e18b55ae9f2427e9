"""Files rotate, stay private and whole, and a folder's trouble never reaches a call."""

import errno
import io
import shutil
import stat

import numpy as np
import pytest

from evenmatch_client import Result
from evenmatch_service.engine.event_log import folder as folder_module
from evenmatch_service.engine.event_log import writer
from evenmatch_service.engine.event_log.folder import EventFolder
from evenmatch_service.local import LocalClient
from tests.support.event_files import lines_in
from tests.support.games import FOREST_FILE
from tests.support.processes import needs_posix, run_command, until


@pytest.fixture
def folder(tmp_path):
    return tmp_path / "logs" / "events"


@pytest.fixture
def disk(monkeypatch):
    """Real files, on a disk that takes only `room` more bytes, as a real one does: in part."""

    class File(io.FileIO):
        room, can_truncate = 1 << 30, True

        def write(self, data):
            if not File.room:
                raise OSError(errno.ENOSPC, "No space left on device")
            File.room -= (count := super().write(data[: File.room]))
            return count

        def truncate(self, size):
            if not File.can_truncate:
                raise OSError(errno.EIO, "Input/output error")
            return super().truncate(size)

    monkeypatch.setattr(folder_module, "FileIO", File)
    return File


def play(client, count=1):
    for _ in range(count):
        receipt = client.end_encounter("p", client.begin_encounter("p").id, Result.WON)
        assert receipt.status.name == "RECORDED"


def numbers_in(folder):
    return [line["number"] for line in lines_in(folder, "encounter_ended")]


def test_files_rotate_by_size_and_by_day_and_their_names_sort(folder, clock):
    events = EventFolder(folder, max_file_bytes=2000)
    with LocalClient(FOREST_FILE, events=events, clock=clock) as client:
        play(client, 31)
        clock.now += 16 * 3600
        play(client)
    *earlier, last = sorted(folder.iterdir())
    assert len(earlier) > 10
    assert all(file.stat().st_size < 2700 for file in earlier)
    assert {file.name[:19] for file in earlier} == {"2027-01-15T080000Z-"}
    assert (last.name[:19], len(last.read_text().splitlines())) == ("2027-01-16T000000Z-", 2)
    assert numbers_in(folder) == list(range(32))


@needs_posix
@pytest.mark.parametrize(("for_group", "modes"), [(False, (0o700, 0o600)), (True, (0o750, 0o640))])
def test_files_are_private(folder, for_group, modes):
    with LocalClient(FOREST_FILE, events=EventFolder(folder, for_group=for_group)) as client:
        play(client)
    assert tuple(stat.S_IMODE(p.stat().st_mode) for p in (folder, *folder.iterdir())) == modes


def test_a_python_game_may_give_numpys_numbers(folder):
    with LocalClient(FOREST_FILE, events=folder) as client:
        begun = client.begin_encounter("p", opponent_level=np.float32(0.5))
        client.end_encounter("p", begun.id, Result.WON, margin=np.float64(1), assisted=np.False_)
    ended = lines_in(folder)[1]
    assert (ended["opponent_level"], ended["margin"]) == (0.5, 1)
    assert ended["assisted"] is False


def test_a_full_disk_leaves_no_half_line_and_lines_wait_for_room(folder, disk, caplog):
    with LocalClient(FOREST_FILE, events=folder) as client:
        play(client)
        disk.room = 100
        play(client, 5)
        assert (numbers_in(folder), client.engine.event_writer.is_failing) == ([0], True)
        disk.room = 1 << 30
        play(client)
        assert (numbers_in(folder), client.engine.event_writer.is_failing) == ([*range(7)], False)
    assert len(list(folder.iterdir())) == 1
    assert caplog.text.count("No space left on device") == 1


def test_a_half_line_that_cannot_be_cut_off_stays_the_end_of_its_file(folder, disk):
    with LocalClient(FOREST_FILE, events=folder) as client:
        disk.room, disk.can_truncate = 1200, False
        play(client, 3)
        disk.room = 1 << 30
    torn, whole = (file.read_text().split("\n") for file in sorted(folder.iterdir()))
    assert (len(torn), torn[-1][:8], len(whole), whole[-1]) == (3, '{"type":', 5, "")


def test_only_so_much_waits_and_the_rest_is_counted_as_lost(folder, disk, monkeypatch):
    monkeypatch.setattr(writer, "MAX_WAITING_BYTES", 5000)
    with LocalClient(FOREST_FILE, events=folder) as client:
        disk.room = 0
        play(client, 50)
        disk.room = 1 << 30
    assert 5 < len(lines_in(folder)) == 100 - client.engine.event_writer.lost_count < 15


@needs_posix
def test_a_file_that_is_taken_away_is_followed_by_a_new_one(folder, clock):
    with LocalClient(FOREST_FILE, events=folder, clock=clock) as client:
        play(client)
        next(folder.iterdir()).unlink()
        clock.now += 0.1
        play(client)
    assert numbers_in(folder) == [1]


@needs_posix
async def test_a_folder_that_vanishes_shows_in_the_metrics_until_it_is_back(start_replica, folder):
    replica = await start_replica(events=folder)

    async def is_failing():
        return b"evenmatch_events_failing 1.0" in (await replica.request("GET", "/metrics"))[2]

    await replica.play("WON")
    assert not await is_failing()
    shutil.rmtree(folder)
    await replica.play("WON")
    assert await is_failing()
    folder.mkdir()
    await until(lambda: any(folder.iterdir()), "writing to resume, with no call")
    assert (numbers_in(folder), await is_failing()) == ([1], False)


@pytest.mark.slow
@pytest.mark.parametrize("path", ["file", "file/events"])
def test_a_bad_folder_stops_the_start(tmp_path, path):
    (tmp_path / "file").touch()
    result = run_command(tmp_path, "serve", "--events", path)
    assert result.returncode == 1
    assert result.stderr.startswith(f"--events: cannot write files in {path}: ")
