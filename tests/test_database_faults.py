"""Whatever breaks, and whenever, a table is left as it was or as it should become."""

import itertools
import queue
import signal
from dataclasses import dataclass, field

import pytest

from support import duck
from support.databases.base import Table
from support.factory import PARQUET, TEXT, at
from support.relay import Relay
from support.restarting_postgres import RestartingPostgres
from support.workspace import finish

OLD = [(1, "old"), (100, "old")]
LOADED = [(1, "new"), (2, "new"), (3, "new")]


@dataclass
class Load:
    new: list
    sink: dict = field(default_factory=dict)


APPEND = Load(sorted(OLD + LOADED))
REPLACE = Load(LOADED, {"preCopyScript": "DELETE FROM t", "writeBatchSize": 2})
TRUNCATE = Load(LOADED, {"preCopyScript": "TRUNCATE TABLE t"})
UPSERT = Load([*LOADED, OLD[1]], {"writeBehavior": "upsert", "upsertSettings": {"keys": ["id"]}})


def with_old_rows(db):
    db.create_table("t", "id {int32}, v {text5}", OLD)
    db.work.put({"a.csv": "id,v\n" + "".join(f"{n},{v}\n" for n, v in LOADED)})
    return db


@pytest.fixture
def server(db):
    if not db.VARIABLE:
        pytest.skip("it has no server")
    return with_old_rows(db)


def through(relay, db, *ends, policy=None, **settings):
    """Saves a copy whose connections go through the relay, and gives the arguments that run it."""
    factory = db.factory()
    factory.other_services["Db"] = db.service(port=relay.port)
    db.add_copy(factory, *ends, **settings)["policy"] = policy or {}
    db.work.save(factory)
    return "run", "factory", "--json", *db.ARGUMENTS


def broken_runs(db, *ends, act=lambda process: None, **settings):
    """Runs a copy once for each step of its talk with the server, and breaks it there."""
    for step in itertools.count(1):
        started = queue.SimpleQueue()
        with (
            Relay(db.port, step, lambda started=started: act(started.get())) as relay,
            db.work.start(*through(relay, db, *ends, **settings)) as process,
        ):
            started.put(process)
            run = finish(process)
        if not relay.has_cut:
            run.expect(0)
            assert step > 3
            return
        yield run


def outcomes(db, load, **options):
    """The exit status of each broken load, and whether it has left the new table."""
    for run in broken_runs(db, TEXT, Table("t"), sink=load.sink, **options):
        rows = db.rows()
        assert rows in (OLD, load.new), run.stderr
        assert run.status != 0 or rows == load.new
        yield run.status, rows == load.new
        if rows != OLD:
            db.execute("DELETE FROM t")
            db.insert("t", OLD)
    assert db.rows() == load.new


@pytest.mark.parametrize("load", [REPLACE, UPSERT], ids=["replace", "upsert"])
def test_a_kill_at_any_step(server, load):
    seen = set(outcomes(server, load, act=lambda process: process.kill()))
    assert {(-signal.SIGKILL, False), (-signal.SIGKILL, True)} <= seen


def test_a_session_that_the_server_ends_at_any_step(server):
    load = TRUNCATE if server.ROLLS_BACK_DEFINITIONS else REPLACE
    seen = set(outcomes(server, load, act=lambda _: server.end_sessions()))
    assert (1, False) in seen
    assert {status for status, _ in seen} <= {0, 1}


def test_a_server_that_crashes_and_restarts_at_any_step(work, tmp_path_factory):
    with RestartingPostgres(work, tmp_path_factory.mktemp("postgres")) as db:
        seen = set(outcomes(with_old_rows(db), TRUNCATE, act=lambda _: db.crash_and_restart()))
    assert (1, False) in seen
    assert {status for status, _ in seen} <= {0, 1}


def test_a_retry_after_a_dropped_connection_adds_no_duplicates(server):
    """Among the steps is the commit, whose answer is lost."""
    seen = list(outcomes(server, APPEND, policy={"retry": 1, "retryIntervalInSeconds": 0}))
    assert {status for status, _ in seen} <= {0, 1}
    assert sum(status != 0 for status, _ in seen) <= 1


def test_a_dropped_connection_gives_no_part_of_a_result(server):
    file = server.work.sink / "a.parquet"
    for run in broken_runs(server, Table("t"), PARQUET | at(file=file.name)):
        assert run.status == (0 if file.exists() else 1), run.stderr
        if file.exists():
            assert sorted(duck.query(f"FROM {duck.scan(file)}")) == OLD
            file.unlink()


def test_a_result_that_breaks_off_is_no_result(server):
    server.load("id,v\n" + "".join(f"{n},rows\n" for n in range(30_000))).expect(0)
    with Relay(server.port, most_bytes=100_000) as relay:
        run = server.work.haul(*through(relay, server, Table("t"), PARQUET))
    run.expect(1)
    assert server.work.files() == {}


def test_a_check_connects_to_nothing(server):
    with Relay(server.port) as relay:
        through(relay, server, TEXT, Table("t"), sink=REPLACE.sink)
        server.work.haul("check", "factory", "Main").expect(0)
    assert relay.connections == 0
