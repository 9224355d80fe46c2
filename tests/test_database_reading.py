"""The conformance suite of databases: reading."""

import datetime as dt

import pytest

from support import duck
from support.database_steps import (
    ONE_FILE,
    VERIFIED,
    counts,
    extract,
    lines,
)
from support.databases.base import Table


def test_a_query_is_run_as_it_is_written(db):
    db.create_table("t", "id {int32}, v {text50}", [(1, "a"), (2, "?;'"), (3, "?;'")])
    query = "SELECT id * 2 AS twice FROM t WHERE v = '?;''' AND id < 3 -- why"
    assert extract(db, Table(), source={"query": query}) == [(4,)]


def test_no_rows_still_give_their_columns(db):
    db.create_table("t", "id {int32}, v {text50}")
    assert extract(db) == []
    assert duck.types_of(db.work.sink / "a.parquet") == {"id": "INTEGER", "v": "VARCHAR"}


def test_a_faulty_query_writes_nothing(db):
    db.create_table("t", "id {int32}")
    db.copy(Table(), ONE_FILE, source={"query": "SELECT absent FROM t"}).expect(1, "absent")
    assert db.work.files() == {}


@pytest.mark.parametrize("level", ["ReadUncommitted", "Serializable"])
def test_isolation_levels_are_taken(db, level):
    db.create_table("t", "id {int32}", [(1,)])
    assert extract(db, source={"isolationLevel": level}) == [(1,)]


def test_many_rows_go_in_and_come_out(db):
    db.create_table("t", "id {int32}, v {text50}")
    rows = [(n, f"row {n}" if n % 7 else None) for n in range(30_000)]
    text = lines("id,v", (f"{n},{v or ''}" for n, v in rows))
    assert counts(db.load(text, **VERIFIED).expect(0)) == [30_000, 30_000, 0]
    assert db.rows() == extract(db) == rows


RANGES = {
    "detected": {"partitionColumnName": "k"},
    "bounded": {"partitionColumnName": "k", "partitionLowerBound": 3, "partitionUpperBound": 6},
    "dates": {"partitionColumnName": "d"},
    "key": {},
}


@pytest.mark.parametrize("settings", RANGES.values(), ids=RANGES)
def test_ranges_cover_every_row_once(db, settings):
    rows = [(n, n - 2, dt.date(2025, 1, 1 + n)) for n in range(12)] + [(12, None, None)]
    db.create_table("t", "id {int32} PRIMARY KEY, k {int32}, d {date}", rows)
    source = {"partitionOption": "DynamicRange", "partitionSettings": settings}
    assert extract(db, source=source, parallelCopies=4) == rows


def test_ranges_go_where_a_query_says(db):
    db.create_table("t", "id {int32}, k {int32}", [(n, n or None) for n in range(10)])
    source = {"partitionOption": "DynamicRange", "partitionSettings": RANGES["detected"]}
    query = "SELECT id, k FROM t WHERE ?AdfDynamicRangePartitionCondition AND id < 8"
    rows = extract(db, Table(), source=source | {"query": query}, parallelCopies=3)
    assert rows == [(n, n or None) for n in range(8)]
    db.copy(Table(), ONE_FILE, source=source | {"query": "SELECT id, k FROM t"}).expect(
        2, "?AdfDynamicRangePartitionCondition"
    )


def test_physical_partitions_cover_every_row_once(db):
    if not db.PARTITIONED_TABLE:
        pytest.skip("it has no partitions")
    source = {"partitionOption": "PhysicalPartitionsOfTable"}
    db.execute(*db.PARTITIONED_TABLE)
    db.insert("t", [(n,) for n in range(5, 15)])
    assert extract(db, source=source, parallelCopies=2) == [(n,) for n in range(5, 15)]
    db.create_table("u", "id {int32}")
    db.copy(Table("u"), ONE_FILE, source=source).expect(1, "partitions")


def test_a_query_ends_at_its_timeout(db):
    source = {"query": db.SLOW_QUERY, "queryTimeout": "00:00:01"}
    db.copy(Table(), ONE_FILE, source=source).expect(1, "queryTimeout")
    assert db.work.files() == {}
