"""The conformance suite: what haul does with every database in support/databases."""

import datetime as dt
import json
from decimal import Decimal
from pathlib import Path
from uuid import UUID

import pytest

from support import duck
from support.activities import activity, output_of
from support.databases.base import Table
from support.factory import PARQUET, TEXT, at, decimal, log_settings, reference, typed
from support.logs import entries_in, log_folder, skipped_rows_in
from support.workspace import files_in

T = Table("t")
ONE_FILE = PARQUET | at(file="a.parquet")
WITH_NULLS = TEXT | {"nullValue": "NULL"}  # By default, empty text in a file is NULL.
SKIPPING = {"enableSkipIncompatibleRow": True}
VERIFIED = {"validateDataConsistency": True}
GUID = "0a1b2c3d-4e5f-6071-8293-a4b5c6d7e8f9"
ODD_TEXT = 'it\'s \\ "Größe"\n\t李 🚚 ; -- ?'

# For each of Database.TYPES: DuckDB's name for it, and values at its edges.
SAMPLES = {
    "boolean": ("BOOLEAN", [False, True]),
    "int16": ("SMALLINT", [-(2**15), 2**15 - 1]),
    "int32": ("INTEGER", [-(2**31), 2**31 - 1]),
    "int64": ("BIGINT", [-(2**63), 2**63 - 1]),
    "single": ("FLOAT", [-0.5, 16777215.0]),
    "double": ("DOUBLE", [0.1 + 0.2, -1.7976931348623157e308]),
    "money": ("DECIMAL(19,4)", [Decimal("-0.0500"), Decimal("922337203685477.5807")]),
    "decimal38": ("DECIMAL(38,10)", [Decimal("-0.0000000001"), Decimal("9" * 28 + "." + "9" * 10)]),
    "text": ("VARCHAR", ["", ODD_TEXT]),
    "bytes": ("BLOB", [b"", bytes(range(256))]),
    "guid": ("UUID", [GUID, "00000000-0000-0000-0000-000000000000"]),
    "date": ("DATE", [dt.date(1, 1, 1), dt.date(9999, 12, 31)]),
    "time": ("TIME", [dt.time(), dt.time(23, 59, 59, 999999)]),
    "datetime": (
        "TIMESTAMP",
        [dt.datetime(2025, 6, 1, 8, 30, 0, 123456), dt.datetime(9999, 12, 31, 23, 59, 59)],
    ),
}


def lines(header, rows):
    return header + "\n" + "".join(f"{row}\n" for row in rows)


def counts(run):
    return [run.output.get(key, 0) for key in ("rowsRead", "rowsCopied", "rowsSkipped")]


def verdict(run):
    return run.output["dataConsistencyVerification"]["VerificationResult"]


def upsert(*keys, **more):
    settings = {"keys": list(keys)} if keys else {}
    return {"writeBehavior": "upsert", "upsertSettings": settings, **more}


def extract(db, dataset=T, **settings):
    """Copies to Parquet, and gives the rows in order."""
    db.copy(dataset, ONE_FILE, **settings).expect(0)
    return duck.query(f"FROM {duck.scan(db.work.sink / 'a.parquet')} ORDER BY 1 NULLS FIRST")


def act(db, kind, table=None, **properties):
    """Runs one activity on a dataset."""
    factory = db.factory()
    dataset = db.add_dataset(factory, "Data", table)
    factory.activities.append(activity("Act", kind, dataset=dataset, **properties))
    return db.play(factory)


def script(db, *scripts, **settings):
    step = activity("Act", "Script", scripts=list(scripts), **settings)
    return db.play(db.factory(step | {"linkedServiceName": reference("Db", "LinkedService")}))


# Types.


class Samples:
    """A table with a column of each type: two rows of values, and one of NULLs."""

    def __init__(self, db):
        self.db = db
        self.kinds = [kind for kind in SAMPLES if db.TYPES[kind]]
        self.types = {"id": "INTEGER"} | {f"a_{kind}": SAMPLES[kind][0] for kind in self.kinds}
        self.rows = [(n, *(SAMPLES[kind][1][n] for kind in self.kinds)) for n in (0, 1)]
        self.rows.append((2, *[None] * len(self.kinds)))

    def create(self, table, rows=()):
        columns = "".join(f", a_{kind} {{{kind}}}" for kind in self.kinds)
        self.db.create_table(table, "id {int32}" + columns, rows)

    def write_parquet(self):
        def literal(value, kind):
            if isinstance(value, bytes):
                return f"from_hex('{value.hex()}')"
            text = "NULL" if value is None else "'" + str(value).replace("'", "''") + "'"
            return f"{text}::{kind}"

        rows = (f"({', '.join(map(literal, row, self.types.values()))})" for row in self.rows)
        select = f"FROM (VALUES {', '.join(rows)}) v({', '.join(self.types)})"
        duck.write_parquet(self.db.work.source / "a.parquet", select)

    def assert_in(self, table):
        # Some clients get a float of four bytes as six digits.
        widened = f"CAST(a_single AS {self.db.TYPES['double']})"
        columns = ", ".join(widened if name == "a_single" else name for name in self.types)
        assert self.db.query(f"SELECT {columns} FROM {table} ORDER BY id") == self.rows


def test_types_are_read_exactly(db):
    samples = Samples(db)
    samples.create("t", samples.rows)
    db.copy(T, ONE_FILE, **VERIFIED).expect(0)
    file = db.work.sink / "a.parquet"
    texts = {f"a_{kind}": "VARCHAR" for kind in db.READ_AS_TEXT if kind in samples.kinds}
    assert duck.types_of(file) == samples.types | texts
    columns = ", ".join(f"{name}::{kind}" for name, kind in samples.types.items())
    rows = duck.query(f"SELECT {columns} FROM {duck.scan(file)} ORDER BY id")
    assert [
        tuple(str(v) if isinstance(v, UUID) else v for v in row) for row in rows
    ] == samples.rows


@pytest.mark.parametrize("table", ["existing", "created"])
def test_types_are_written_exactly(db, table):
    samples = Samples(db)
    samples.write_parquet()
    if table == "existing":
        samples.create("t")
    run = db.copy(PARQUET, T, sink={"tableOption": "autoCreate"}, **VERIFIED).expect(0)
    assert (counts(run), verdict(run)) == ([3, 3, 0], "Verified")
    samples.assert_in("t")


@pytest.mark.parametrize("way", ["directly", "text"])
def test_types_survive_the_way_to_another_table(db, way):
    samples = Samples(db)
    samples.create("t", samples.rows)
    samples.create("u")
    if way == "directly":
        db.copy(T, Table("u")).expect(0)
    else:
        text = WITH_NULLS | at("out", "a.csv")
        db.copy(T, text).expect(0)
        db.copy(text, Table("u")).expect(0)
    samples.assert_in("u")


def test_a_time_with_an_offset_keeps_its_instant(db):
    if not db.TYPES["datetimeoffset"]:
        pytest.skip("it has no such type")
    db.create_table("t", "seen {datetimeoffset}")
    db.load("seen\n2025-06-01T08:30:00.123456+02:00\n", **VERIFIED).expect(0)
    db.copy(T, ONE_FILE).expect(0)
    in_utc = duck.query(f"SELECT seen::TIMESTAMP FROM {duck.scan(db.work.sink / 'a.parquet')}")
    assert in_utc == [(dt.datetime(2025, 6, 1, 6, 30, 0, 123456),)]


def test_a_guid_is_the_same_as_text(db):
    db.create_table("t", "id {guid}")
    db.create_table("u", "id {text50}")
    db.load(f"id\n{GUID.upper()}\n").expect(0)
    db.copy(T, Table("u")).expect(0)
    assert db.rows("t") == db.rows("u") == [(GUID,)]


def test_decimals_never_pass_through_a_float(db):
    db.create_table("t", "n {decimal38}")
    values = ["0.1", "123456789012345678.12345678"]
    db.load(lines("n", values)).expect(0)
    assert db.rows() == [(Decimal(value),) for value in values]


def test_null_and_empty_text_stay_apart(db):
    db.create_table("t", "id {int32}, v {text50}")
    db.load('id,v\n1,NULL\n2,""\n3,"a\nb"\n4,"NULL"\n5,  \n', reads=WITH_NULLS).expect(0)
    expected = [(1, None), (2, ""), (3, "a\nb"), (4, "NULL"), (5, "  ")]
    assert db.rows() == extract(db) == expected


def test_long_values_arrive_whole(db):
    db.create_table("t", "id {int32}, v {text}")
    long = "李🚚'" * 200_000
    db.load(lines("id,v", ["1,short", f"2,{long}", "3,"]), **VERIFIED).expect(0)
    assert db.rows() == extract(db) == [(1, "short"), (2, long), (3, None)]


def test_text_is_never_cut(db):
    db.create_table("t", "code {text5}")
    db.load("code\nABCDE\nABCDEFG\n").expect(1, '"code"', "7 characters", "(5)")
    assert db.rows() == []


def test_digits_are_lost_only_if_that_is_allowed(db):
    db.create_table("t", "n {int32}")
    duck.write_parquet(db.work.source / "a.parquet", "SELECT 7.25 AS n")
    db.copy(PARQUET, T).expect(1, '"n"', "allowDataTruncation")
    assert db.rows() == []
    lossy = {"type": "TabularTranslator", "typeConversionSettings": {"allowDataTruncation": True}}
    db.copy(PARQUET, T, translator=lossy, **VERIFIED).expect(0)
    assert db.rows() == [(7,)]


def test_a_time_is_not_rounded_silently(db):
    db.create_table("t", "seen {datetime}")
    db.load("seen\n2025-06-01 08:30:00.1234567\n").expect(1, '"seen"')
    assert db.rows() == []


# Names.


def test_odd_names_stay_as_they_are(db):
    table = "a.b'; DROP TABLE t --]\"`"
    names = ["Unit Price", "Lot #", "select", "a]b\"c`d'e\\", "Größe", "{x}?"]
    db.create_table("t", "n {int32}", [(1,)])
    db.work.put({"a.json": json.dumps(dict.fromkeys(names, "x"))})
    sink = upsert(names[3], tableOption="autoCreate")
    for _ in range(2):
        db.copy({"type": "Json"}, Table(table), sink=sink, **VERIFIED).expect(0)
    assert db.column_names(table) == names
    assert db.rows(table) == extract(db, Table(table)) == [("x",) * len(names)]
    assert list(duck.types_of(db.work.sink / "a.parquet")) == names
    assert db.rows("t") == [(1,)]


def test_columns_match_by_name_and_the_others_take_their_defaults(db):
    db.create_table("t", "a {int32}, b {int32} DEFAULT 7, c {int32}, d {int32}")
    db.load("C,a\n3,1\n").expect(0)
    assert db.rows() == [(1, 7, 3, None)]


def test_a_column_that_the_table_lacks_fails_before_any_change(db):
    db.create_table("t", "quantity {int32}", [(1,)])
    db.load("quantiy\n2\n", sink={"preCopyScript": "DELETE FROM t"}).expect(1, '"quantity"')
    assert db.rows() == [(1,)]


def test_a_mapping_renames_columns(db):
    db.create_table("t", "id {int32}")
    mapping = [{"source": {"name": "Nr"}, "sink": {"name": "id"}}]
    db.load("Nr,x\n1,y\n", translator={"type": "TabularTranslator", "mappings": mapping}).expect(0)
    assert db.rows() == [(1,)]


def test_a_missing_table_is_named(db):
    db.copy(Table("absent"), ONE_FILE).expect(1, "absent")
    db.load("n\n1\n", "absent").expect(1, "absent", "autoCreate")
    assert db.work.files() == {}


# Reading.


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


# Other activities.


def test_lookup_gives_typed_rows(db):
    columns = "id {int32}, ok {boolean}, total {money}, seen {datetime}, v {text50}"
    seen = dt.datetime(2025, 6, 1, 8, 30)
    db.create_table("t", columns, [(1, True, Decimal("2.5"), seen, None), (2, None, 0, seen, "b")])
    source = db.source("SELECT * FROM t ORDER BY id")
    first = act(db, "Lookup", source=source).expect(0).output["firstRow"]
    assert first.pop("seen").startswith("2025-06-01T08:30:00")
    assert first == {"id": 1, "ok": True, "total": 2.5, "v": None}
    output = act(db, "Lookup", "t", source=db.source(), firstRowOnly=False).expect(0).output
    assert (output["count"], sorted(row["id"] for row in output["value"])) == (2, [1, 2])


def test_lookup_of_no_rows_has_no_first_row(db):
    db.create_table("t", "id {int32}")
    assert "firstRow" not in act(db, "Lookup", "t", source=db.source()).expect(0).output


def test_lookup_goes_past_five_thousand_rows(db):
    db.create_table("t", "n {int32}")
    db.load(lines("n", range(30_000))).expect(0)
    every = act(db, "Lookup", "t", source=db.source(), firstRowOnly=False).expect(0)
    assert every.output["count"] == 30_000
    first = act(db, "Lookup", source=db.source("SELECT n FROM t ORDER BY n")).expect(0)
    assert first.output["firstRow"] == {"n": 0}


def test_get_metadata_describes_a_table(db):
    db.create_table("t", "id {int32}, v {text50}")
    output = act(db, "GetMetadata", "t", fieldList=["exists", "columnCount", "structure"]).output
    assert (output["exists"], output["columnCount"]) == (True, 2)
    columns = [(column["name"], column["type"]) for column in output["structure"]]
    assert columns == [("id", "Int32"), ("v", "String")]
    assert act(db, "GetMetadata", "u", fieldList=["exists"]).expect(0).output["exists"] is False
    act(db, "GetMetadata", "absent", fieldList=["columnCount"]).expect(1, "absent")


def test_validation_waits_for_a_table(db):
    db.create_table("t", "id {int32}")
    assert act(db, "Validation", "t").expect(0).output["exists"] is True
    run = act(db, "Validation", "u", timeout="0.00:00:01", sleep=1).expect(1)
    assert (run.activity["status"], run.output["exists"]) == ("TimedOut", False)


def test_a_script_runs_its_blocks_in_order(db):
    db.create_table("t", "id {int32}")
    run = script(
        db,
        {"type": "NonQuery", "text": "INSERT INTO t VALUES (1), (2); DELETE FROM t WHERE id = 1"},
        {"type": "Query", "text": "SELECT id FROM t; SELECT id + 1 AS more FROM t"},
    ).expect(0)
    assert (run.output["recordsAffected"], run.output["resultSetCount"]) == (3, 2)
    assert [each["rows"] for each in run.output["resultSets"]] == [[{"id": 2}], [{"more": 3}]]
    assert db.rows() == [(2,)]


def test_the_parameters_of_a_script_stay_values(db):
    db.create_table("t", "id {int32}, v {text50}, w {text50}")
    values = {"id": ("Int32", 7), "v": ("String", ODD_TEXT), "w": ("String", None)}
    parameters = [
        {"name": name, "type": kind, "value": value, "direction": "Input"}
        for name, (kind, value) in values.items()
    ]
    marks = (db.PARAMETER.format(name=name, number=n) for n, name in enumerate(values, 1))
    text = f"INSERT INTO t VALUES ({', '.join(marks)})"
    script(db, {"type": "NonQuery", "text": text, "parameters": parameters}).expect(0)
    assert db.rows() == [(7, ODD_TEXT, None)]


def test_a_script_stops_at_a_failure_or_its_timeout(db):
    db.create_table("t", "id {int32}")
    later = {"type": "NonQuery", "text": "INSERT INTO t VALUES (1)"}
    script(db, {"text": "SELECT id FROM t; SELECT id FROM absent"}, later).expect(1, "absent")
    script(db, {"text": db.SLOW_QUERY}, later, scriptBlockExecutionTimeout="00:00:01").expect(
        1, "scriptBlockExecutionTimeout"
    )
    assert db.rows() == []


def test_a_lookup_feeds_a_copy(db):
    db.create_table("t", "id {int32}", [(1,), (2,), (3,)])
    db.create_table("marks", "id {int32}", [(1,)])
    factory = db.factory()
    marks = db.add_dataset(factory, "Marks", "marks")
    factory.activities.append(activity("Mark", "Lookup", dataset=marks, source=db.source()))
    query = "SELECT id FROM t WHERE id > @{activity('Mark').output.firstRow.id}"
    copy = db.add_copy(factory, Table(), Table("marks"), source={"query": query})
    copy["dependsOn"] = [{"activity": "Mark", "dependencyConditions": ["Succeeded"]}]
    assert output_of(db.play(factory).expect(0), "Load")["rowsCopied"] == 2
    assert db.rows("marks") == [(1,), (2,), (3,)]


# Signing in.


@pytest.fixture
def server(db):
    if not db.VARIABLE:
        pytest.skip("it has no server")
    return db


def reading_with(db, **login):
    factory = db.factory()
    factory.other_services["Db"] = db.service(**login)
    db.add_copy(factory, T, ONE_FILE)
    return factory


@pytest.mark.parametrize("is_right", [True, False], ids=["right", "wrong"])
def test_a_password_is_never_shown(server, work, is_right):
    server.create_table("t", "id {int32}")
    password = server.password if is_right else "hunter2-swordfish"
    run = server.play(reading_with(server, password=password)).expect(0 if is_right else 1)
    checked = work.haul("check", "factory", "Main").expect(0)
    assert password not in run.stdout + run.stderr + checked.stdout + checked.stderr
    assert password.encode() not in b"".join(files_in(work.home).values())


def test_another_host_needs_live(server, work):
    server.play(reading_with(server, host="db.invalid")).expect(2, "db.invalid", "--live")
    (checked,) = work.haul("check", "factory", "--json").expect(0).json["pipelines"]
    assert "credential" in [problem["kind"] for problem in checked["problems"]]
