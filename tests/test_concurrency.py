"""What happens to a run that is held in mid-copy: a signal, or a second run on its sink."""

import re
import signal
import time
from pathlib import Path

import pytest

from support.factory import BINARY, at, typed
from support.workspace import STAGING, finish

ROUTES = {
    "rows": {"writes": at(file="all"), "translator": typed(n="Int32")},
    "bytes": {"reads": BINARY, "writes": BINARY | at(file="all")},
}


@pytest.fixture(params=ROUTES.values(), ids=ROUTES)
def route(request, work):
    work.put({"a.csv": b"n\r\n1\r\n"})
    work.put({"all": b"old"}, "out")
    work.define(**request.param)
    return request.param


def deliver(process, number):
    """Returns when the signal has been taken, and the thread that took it sleeps again."""
    process.send_signal(number)
    tasks = Path(f"/proc/{process.pid}/task")
    asleep = re.compile(r"State:\s+S.*ShdPnd:\s+0+\n", re.DOTALL)
    while not all(asleep.search(path.read_text()) for path in tasks.glob("*/status")):
        assert process.poll() is None
        time.sleep(0.01)


@pytest.mark.usefixtures("route")
@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM], ids=lambda n: n.name)
def test_a_signal_cancels_and_leaves_the_old_file(work, number):
    (source,) = work.source.iterdir()
    source.write_text("n\n" + "1\n" * 20_000)  # A small file would be whole at its first write.
    with work.paused("write") as process:
        deliver(process, number)
        run = finish(process).expect(130)
    assert run.json["status"] == run.activity["status"] == "Cancelled"
    assert work.files() == {"all": b"old"}
    assert work.staging() == []


@pytest.mark.usefixtures("route")
def test_a_second_ctrl_c_ends_a_run_that_is_stuck(work):
    with work.paused("write") as process:
        deliver(process, signal.SIGINT)
        process.send_signal(signal.SIGINT)
        assert process.wait(60) == 130
    assert (work.sink / "all").read_bytes() == b"old"


def test_two_runs_on_one_sink_each_publish_a_whole_file(work, route):
    work.put({"a.csv": b"n\r\n2\r\n"}, "other")
    with work.paused("write") as first:
        work.copy(**route | {"reads": route.get("reads", {}) | at("other")})
        assert (work.sink / "all").read_bytes() == b"n\r\n2\r\n"
        finish(first).expect(0)
    assert work.files() == {"all": b"n\r\n1\r\n"}
    assert work.staging() == []


def test_two_runs_of_several_files_do_not_mix(work):
    for folder in ("in", "other"):
        work.put({f"{name}.csv": f"n\n{folder}\n" for name in "abc"}, folder)
    work.define(translator=typed(n="String"))
    # The first has published its journal and one of its files.
    with work.paused("rename", step=3) as first:
        work.define(at("other"), translator=typed(n="String"))
        with work.start("run", "factory") as second:
            wait_until_blocked_or_ended(second)
            finish(first).expect(0)
            finish(second).expect(0)
    assert list(work.files().values()) == [b'n\r\n"other"\r\n'] * 3


def wait_until_blocked_or_ended(process):
    waiting = re.compile(rf"-> FLOCK .* {process.pid} ")
    # Not every kernel lists who waits for a lock, so this gives up.
    for _ in range(200):
        if process.poll() is not None or waiting.search(Path("/proc/locks").read_text()):
            return
        time.sleep(0.01)


@pytest.mark.usefixtures("route")
def test_a_reader_of_the_sink_does_not_see_staged_files(work):
    with work.paused("fsync") as writer:
        assert any(STAGING in name for name in work.files())
        work.copy(BINARY | at("out"), BINARY | at("onward"))
        finish(writer).expect(0)
    assert work.files("onward") == {"all": b"old"}
