"""The conformance suite of databases: loads, upserts, refused rows and verification."""

from decimal import Decimal
from pathlib import Path

import pytest

from support.database_steps import SKIPPING, VERIFIED, T, act, counts, lines, upsert, verdict
from support.databases.base import Table
from support.factory import TEXT, decimal, log_settings, typed
from support.logs import entries_in, log_folder, skipped_rows_in

# Writing.


def test_a_load_appends(db):
    db.create_table("t", "n {int32}", [(100,)])
    run = db.load(lines("n", range(5)), sink={"writeBatchSize": 2}, **VERIFIED).expect(0)
    assert (counts(run), verdict(run)) == ([5, 5, 0], "Verified")
    assert db.rows() == [(n,) for n in [*range(5), 100]]


@pytest.mark.parametrize("emptying", ["DELETE FROM t", "TRUNCATE TABLE t"], ids=["delete", "cut"])
def test_the_script_and_the_load_are_all_or_nothing(db, emptying):
    db.create_table("t", "n {int32} PRIMARY KEY CHECK (n > 0)", [(100,), (200,)])
    sink = {"preCopyScript": emptying, "writeBatchSize": 2}
    db.load("n\n1\n2\n3\noops\n", sink=sink).expect(1, "oops")
    assert db.rows() == [(100,), (200,)]
    db.load("n\n1\n2\n3\n1\n", sink=sink).expect(1)
    assert db.rows() == [(100,), (200,)]
    refused = db.load("n\n1\n2\n3\n-1\n", sink=sink).expect(1)
    if db.ROLLS_BACK_DEFINITIONS or "DELETE" in emptying:
        assert db.rows() == [(100,), (200,)]
    else:
        assert db.rows() == []
        assert "what the script did remains" in refused.stderr
    for _ in range(2):
        db.load("n\n1\n2\n3\n", sink=sink, **VERIFIED).expect(0)
        assert db.rows() == [(1,), (2,), (3,)]


def test_a_script_that_fails_undoes_its_first_statement(db):
    db.create_table("t", "n {int32}", [(100,)])
    db.load("n\n1\n", sink={"preCopyScript": "DELETE FROM t; DELETE FROM absent"}).expect(
        1, "absent"
    )
    assert db.rows() == [(100,)]


def test_the_script_runs_for_a_source_without_rows(db):
    db.create_table("t", "n {int32}", [(100,)])
    db.load("n\n", sink={"preCopyScript": "DELETE FROM t"}).expect(0)
    assert db.rows() == []


def test_the_script_runs_once_for_many_files(db):
    db.create_table("t", "n {int32}", [(100,)])
    db.work.put({f"{n}.csv": f"n\n{n}\n" for n in range(4)})
    db.copy(TEXT, T, sink={"preCopyScript": "DELETE FROM t"}, parallelCopies=4).expect(0)
    assert db.rows() == [(n,) for n in range(4)]


def test_a_table_can_be_its_own_source(db):
    db.create_table("t", "n {int32}", [(1,), (2,)])
    db.copy(Table(), T, source={"query": "SELECT n + 10 AS n FROM t"}).expect(0)
    assert db.rows() == [(1,), (2,), (11,), (12,)]


def test_a_created_table_takes_its_types_from_the_mapping(db):
    types = typed(id="Int64", total=decimal(9, 3), note="String")
    sink = {"tableOption": "autoCreate"}
    for _ in range(2):
        db.load("id,total,note\n1,-0.05,007\n", sink=sink, translator=types).expect(0)
    assert db.rows() == [(1, Decimal("-0.050"), "007")] * 2


def test_a_failed_load_leaves_no_created_table(db):
    sink = {"tableOption": "autoCreate"}
    db.load("n\n1\noops\n", sink=sink, translator=typed(n="Int32")).expect(1, "oops")
    if db.ROLLS_BACK_DEFINITIONS:
        assert act(db, "GetMetadata", "t", fieldList=["exists"]).output["exists"] is False
    else:
        assert db.rows() == []


def test_an_identity_is_generated_or_kept(db):
    db.create_table("t", "sk {identity}, code {text5}")
    db.load("code\na\n").expect(0)
    db.load("sk,code\n0,b\n70,c\n", **VERIFIED).expect(0)
    assert db.rows() == [(0, "b"), (1, "a"), (70, "c")]


def test_a_write_ends_at_its_timeout(db):
    if not db.VARIABLE:
        pytest.skip("no other client can hold its locks")
    db.create_table("t", "n {int32} PRIMARY KEY")
    with db.cursor() as other:
        other.execute(db.BEGIN)
        other.execute("INSERT INTO t VALUES (2)")
        run = db.load("n\n1\n2\n", sink={"writeBatchTimeout": "00:00:01"})
        other.execute("ROLLBACK")
    run.expect(1, "writeBatchTimeout")
    assert db.rows() == []


# Upsert.


def merges(run):
    keys = ("rowsInserted", "rowsUpdated", "rowsSuperseded", "rowsWithNullKey")
    return [run.output["haul"].get(key, 0) for key in keys]


@pytest.mark.parametrize("sink", [upsert("id"), upsert(writeBatchSize=1)], ids=["keys", "primary"])
def test_the_last_row_of_a_key_wins(db, sink):
    db.create_table("t", "id {int32} PRIMARY KEY, v {text50}", [(4, "kept"), (5, "old")])
    run = db.load("id,v\n5,first\n6,one\n5,second\n6,two\n", sink=sink, **VERIFIED).expect(0)
    assert db.rows() == [(4, "kept"), (5, "second"), (6, "two")]
    assert (merges(run), verdict(run)) == ([1, 1, 2, 0], "Verified")


def test_the_last_file_of_a_key_wins(db):
    db.create_table("t", "id {int32} PRIMARY KEY, v {int32}")
    rows = 5_000
    files = {f"{f}.csv": lines("id,v", (f"{n},{f}" for n in range(rows))) for f in range(3)}
    db.work.put(files)
    run = db.copy(TEXT, T, sink=upsert("id"), parallelCopies=3).expect(0)
    assert db.rows() == [(n, 2) for n in range(rows)]
    assert merges(run) == [rows, 0, 2 * rows, 0]


def test_an_upsert_needs_no_index(db):
    """A join that compared each row with each would take minutes."""
    db.create_table("t", "code {text}, v {int32}")
    rows = 30_000
    db.load(lines("code,v", (f"c{n},0" for n in range(rows)))).expect(0)
    newer = lines("code,v", (f"c{n},1" for n in range(1, rows + 1)))
    run = db.load(newer, sink=upsert("code"), **VERIFIED).expect(0)
    assert merges(run) == [1, rows - 1, 0, 0]


def test_null_keys_match_each_other(db):
    db.create_table("t", "shop {text50}, till {int32}, total {int32}", [("north", 1, 5)])
    db.load("shop,till,total\nnorth,,10\n", sink=upsert("shop", "till")).expect(0)
    run = db.load("shop,till,total\nnorth,,12\n", sink=upsert("shop", "till"), **VERIFIED)
    assert merges(run.expect(0)) == [0, 1, 0, 1]
    assert db.rows() == [("north", None, 12), ("north", 1, 5)]


def test_an_upsert_keeps_identities_and_other_columns(db):
    db.create_table("t", "sk {identity}, code {text5}, label {text50}, note {text50}")
    db.execute("INSERT INTO t (code, label, note) VALUES ('a', 'old', 'kept')")
    db.load("code,label\na,new\nb,fresh\n", sink=upsert("code"), **VERIFIED).expect(0)
    first, second = db.rows()
    assert (first, second[1:]) == ((1, "a", "new", "kept"), ("b", "fresh", None))


def test_an_upsert_may_be_keyed_on_its_identity(db):
    db.create_table("t", "sk {identity}, label {text50}")
    db.execute("INSERT INTO t (label) VALUES ('old')")
    db.load("sk,label\n1,new\n9,fresh\n", sink=upsert()).expect(0)
    assert db.rows() == [(1, "new"), (9, "fresh")]


def test_an_upsert_may_have_only_keys(db):
    db.create_table("t", "id {int32} PRIMARY KEY", [(1,)])
    db.load("id\n1\n2\n2\n", sink=upsert()).expect(0)
    assert db.rows() == [(1,), (2,)]


def test_an_upsert_is_all_or_nothing(db):
    db.create_table("t", "id {int32} PRIMARY KEY, v {int32} CHECK (v > 0)", [(1, 1)])
    db.load("id,v\n1,2\n2,-1\n", sink=upsert()).expect(1)
    assert db.rows() == [(1, 1)]


def test_an_upsert_needs_keys_that_the_source_has(db):
    db.create_table("t", "id {int32}, v {int32}", [(1, 1)])
    db.load("id,v\n1,2\n", sink=upsert()).expect(1, "keys")
    db.load("v\n2\n", sink=upsert("id")).expect(1, '"id"')
    assert db.rows() == [(1, 1)]


# Rows that the database refuses.

ORDERS = "id {int32} PRIMARY KEY, code {text5} NOT NULL, qty {int32}"
FAULTY = lines(
    "id,code,qty", ["2,a,1", "1,b,1", "3,,1", "4,toolong,1", "5,c,many", "2,d,1", "6,e,1"]
)


def test_refused_rows_are_skipped_and_logged_with_their_line(db):
    db.create_table("t", ORDERS, [(1, "old", 1)])
    run = db.load(FAULTY, logSettings=log_settings(), **SKIPPING, **VERIFIED).expect(0)
    assert db.rows() == [(1, "old", 1), (2, "a", 1), (6, "e", 1)]
    assert (counts(run), verdict(run)) == ([7, 2, 5], "Verified")
    folder = log_folder(db.work, run)
    skipped = sorted(skipped_rows_in(folder), key=lambda row: row["line"])
    assert [(row["file"], row["line"]) for row in skipped] == [("rows.csv", n) for n in range(3, 8)]
    assert all(row["reason"] for row in skipped)
    assert "toolong" in skipped[2]["text"]
    assert sum(entry["OperationName"] == "TabularRowSkip" for entry in entries_in(folder)) == 5


def test_without_skipping_a_refused_row_fails_the_load(db):
    db.create_table("t", ORDERS, [(1, "old", 1)])
    for row in ["1,b,1", "3,,1"]:
        db.load(lines("id,code,qty", ["2,a,1", row])).expect(1)
    assert db.rows() == [(1, "old", 1)]


def test_a_repeated_key_among_many_rows_is_found(db):
    db.create_table("t", "id {int32} PRIMARY KEY, v {text5}")
    rows = [*(f"{n},a" for n in range(1, 20_001)), "17,b"]
    run = db.load(lines("id,v", rows), **SKIPPING).expect(0)
    assert counts(run) == [20_001, 20_000, 1]
    assert db.query("SELECT COUNT(*), MAX(v) FROM t") == [(20_000, "a")]
    (skipped,) = skipped_rows_in(Path(run.output["haul"]["skippedPath"]))
    assert skipped["line"] == 20_002


def test_an_upsert_skips_refused_rows_too(db):
    db.create_table("t", ORDERS, [(1, "old", 1)])
    text = lines("id,code,qty", ["1,new,2", "2,,1", "3,toolong,1", "4,d,1"])
    run = db.load(text, sink=upsert(), **SKIPPING, **VERIFIED).expect(0)
    assert db.rows() == [(1, "new", 2), (4, "d", 1)]
    skipped = skipped_rows_in(Path(run.output["haul"]["skippedPath"]))
    assert sorted(row["line"] for row in skipped) == [3, 4]


# Verification.


@pytest.mark.parametrize("sink", [{}, upsert("id")], ids=["insert", "upsert"])
def test_verification_finds_a_value_that_a_trigger_changed(db, sink):
    if not db.TRIGGER:
        pytest.skip("it has no triggers")
    db.create_table("t", "id {int32}, amount {money}")
    db.execute(*db.TRIGGER)
    text = "id,amount\n1,10.50\n2,20.25\n"
    db.load(text, sink=sink, **VERIFIED).expect(1, '"amount"')
    assert db.rows() == []
    db.load(text, sink=sink).expect(0)
    assert db.rows() == [(1, Decimal("10.5")), (2, Decimal("20"))]


def test_verification_says_what_it_checked(db):
    db.create_table("t", "id {int32}, v {text50}", [(1, "a")])
    figures = db.load("id,v\n1,a\n2,b\n", **VERIFIED).expect(0).output["haul"]["verification"]
    assert {"rowCount", "columnChecksums", "rowChecksum"} <= set(figures["checks"])
