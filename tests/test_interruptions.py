"""Kills haul, or fails a call, at every step of a copy; then runs it again."""

import itertools
import shutil
import signal
from dataclasses import dataclass, field

import pytest

from support.factory import BINARY, TEXT, log_settings, reading, typed, writing
from support.logs import entries_in, skipped_rows_in
from support.workspace import INTERRUPTED, STAGING, Workspace, fault

SOURCES = {"a.csv": b"n\n1\n2\n", "b.csv": b"n\n3\n", "sub/c.csv": b"n\n4\n"}
CONVERTED = {"a.txt": b"n\r\n1\r\n2\r\n", "b.txt": b"n\r\n3\r\n", "sub/c.txt": b"n\r\n4\r\n"}
MERGED = {"all": b"n\r\n1\r\n2\r\n3\r\n4\r\n"}
BYTES = {"reads": BINARY, "writes": BINARY}
ROWS = {"reads": TEXT, "translator": typed(n="Int32")}
MOVE = {"source": reading(deleteFilesAfterCompletion=True)}


@dataclass
class Scenario:
    copy: dict
    new: dict
    old: dict = field(default_factory=dict)
    sources: dict = field(default_factory=SOURCES.copy)


def visible(work):
    return {name: content for name, content in work.files().items() if STAGING not in name}


def interrupted_runs(root, scenario, action):
    """Yields a fresh workspace and its run, interrupted one step later each time."""
    for step in itertools.count(1):
        work = Workspace(root / f"{action}-at-{step}")
        work.put(scenario.sources)
        work.put(scenario.old, "out")
        work.define(**scenario.copy)
        run = work.run(environment=fault(action, step))
        if INTERRUPTED not in run.stderr:
            run.expect(0)
            assert step > 10, "the library has not seen haul's calls"
            return
        # A failure to tidy up need not fail the copy.
        assert run.status in ([-signal.SIGKILL] if action == "kill" else [0, 1]), run.stderr
        print(work.root.name, run.stderr)  # Pytest shows this if the step fails.
        yield work, run
        shutil.rmtree(work.root)


def run_again(work, first):
    """A run that succeeded is not repeated: under generated names, that makes a second copy."""
    if first.status != 0:
        work.run().expect(0)
        assert work.staging() == []


@pytest.fixture(params=["kill", "enospc"])
def action(request):
    return request.param


REPLACING = {
    "rows": Scenario(ROWS, CONVERTED, old={"a.txt": b"old", "sub/c.txt": b"old"}),
    "bytes": Scenario(BYTES | {"validateDataConsistency": True}, SOURCES, old={"b.csv": b"old"}),
}


@pytest.mark.parametrize("scenario", REPLACING.values(), ids=REPLACING)
def test_each_file_is_the_old_or_the_whole_new_one(tmp_path, scenario, action):
    for work, run in interrupted_runs(tmp_path, scenario, action):
        left = visible(work)
        assert left.items() <= scenario.old.items() | scenario.new.items()
        assert left.keys() >= scenario.old.keys()
        assert run.status != 0 or left == scenario.new
        run_again(work, run)
        assert visible(work) == scenario.new
        assert work.files("in") == SOURCES


@pytest.mark.parametrize("settings", [{}, MOVE], ids=["copy", "move"])
def test_generated_names_hold_each_file_once(tmp_path, settings, action):
    scenario = Scenario(BYTES | settings | {"sink": writing("FlattenHierarchy")}, SOURCES)
    contents = set(SOURCES.values())
    for work, run in interrupted_runs(tmp_path, scenario, action):
        assert {*visible(work).values(), *work.files("in").values()} == contents
        run_again(work, run)
        assert sorted(visible(work).values()) == sorted(contents)
        assert work.files("in") == ({} if settings else SOURCES)


@pytest.mark.parametrize(
    ("behavior", "new"),
    [("FlattenHierarchy", CONVERTED), ("MergeFiles", MERGED)],
    ids=["flattened", "merged"],
)
def test_generated_names_hold_each_row_once(tmp_path, behavior, new, action):
    scenario = Scenario(ROWS | {"sink": writing(behavior)}, new)
    for work, run in interrupted_runs(tmp_path, scenario, action):
        assert set(visible(work).values()) <= set(new.values())
        run_again(work, run)
        assert sorted(visible(work).values()) == sorted(new.values())


def test_a_move_logs_each_file_reliably_before_deleting_it(tmp_path, action):
    def logged(work):
        entries = entries_in(work.root / "logs")
        return {e["OperationItem"] for e in entries if "successfully copied" in e["Message"]}

    scenario = Scenario(BYTES | MOVE | {"logSettings": log_settings("Info", True)}, SOURCES)
    for work, run in interrupted_runs(tmp_path, scenario, action):
        deleted = SOURCES.keys() - work.files("in").keys()
        assert deleted <= logged(work) <= visible(work).keys()
        assert visible(work).items() <= SOURCES.items()
        run_again(work, run)
        assert (work.files("in"), visible(work)) == ({}, SOURCES)
        assert logged(work) == SOURCES.keys()


def test_no_file_is_published_before_its_skipped_rows_are_kept(tmp_path, action):
    copy = ROWS | {"enableSkipIncompatibleRow": True}
    scenario = Scenario(copy, {"a.txt": b"n\r\n1\r\n"}, sources={"a.csv": b"n\n1\noops\n"})
    for work, _ in interrupted_runs(tmp_path, scenario, action):
        if visible(work):
            assert visible(work) == scenario.new
            (kept,) = work.home.rglob("skipped-rows.jsonl")
            assert [row["text"] for row in skipped_rows_in(kept.parent)] == ["oops\n"]
