"""The conformance suite of databases: types and names."""

import datetime as dt
import json
from decimal import Decimal
from uuid import UUID

import pytest

from support import duck
from support.database_steps import (
    GUID,
    ODD_TEXT,
    ONE_FILE,
    VERIFIED,
    WITH_NULLS,
    T,
    counts,
    extract,
    lines,
    upsert,
    verdict,
)
from support.databases.base import Table
from support.factory import PARQUET, at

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
