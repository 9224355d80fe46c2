"""An independent reader, DuckDB, checks the Parquet that haul writes."""

import random

import pytest

from support import duck
from support.factory import PARQUET, TEXT, decimal, typed

GUID = "0a1b2c3d-4e5f-6071-8293-a4b5c6d7e8f9"

# Unlike the source's codec, so that rows are copied and not bytes.
RECODED = PARQUET | {"compressionCodec": "zstd"}

TYPES = [
    ("Boolean", "BOOLEAN", ["false", "true"]),
    ("SByte", "TINYINT", ["-128", "127"]),
    ("Byte", "SMALLINT", ["0", "255"]),
    ("Int16", "SMALLINT", ["-32768", "32767"]),
    ("UInt16", "INTEGER", ["0", "65535"]),
    ("Int32", "INTEGER", ["-2147483648", "2147483647"]),
    ("UInt32", "BIGINT", ["0", "4294967295"]),
    ("Int64", "BIGINT", ["-9223372036854775808", "9223372036854775807"]),
    ("UInt64", "DECIMAL(20,0)", ["0", "18446744073709551615"]),
    ("Single", "FLOAT", ["-1.5", "0.1"]),
    ("Double", "DOUBLE", ["-1.7976931348623157e+308", "5e-324"]),
    (decimal(9, 2), "DECIMAL(9,2)", ["-9999999.99", "0.01"]),
    (decimal(18, 4), "DECIMAL(18,4)", ["-0.0001", "99999999999999.9999"]),
    (decimal(38, 0), "DECIMAL(38,0)", ["-" + "9" * 38, "9" * 38]),
    ("String", "VARCHAR", ["z", "é€😀"]),
    ("Guid", "VARCHAR", [GUID, "f" + GUID[1:]]),
    ("Date", "DATE", ["0001-01-01", "9999-12-31"]),
    ("Time", "TIME", ["00:00:00", "23:59:59.999999"]),
    ("DateTime", "TIMESTAMP", ["0001-01-01 00:00:00", "9999-12-31 23:59:59.999999"]),
]

NULL_PATTERNS = {
    "none": lambda row: False,
    "all": lambda row: True,
    "alternate": lambda row: row % 2,
    "first": lambda row: row == 0,
    "all_but_one": lambda row: row != 4097,
    "runs": lambda row: row // 67 % 3,
    "random": lambda row: random.Random(row).random() < 0.3,
}


def as_csv(names, rows):
    return "".join(",".join(value or "" for value in row) + "\n" for row in [names, *rows])


def convert(work, rows, writes=PARQUET, **types):
    work.put({"a.csv": as_csv(types, rows)})
    work.copy(TEXT, writes, translator=typed(**types), validateDataConsistency=True)
    return work.sink / "a.parquet"


@pytest.mark.parametrize(("kind", "duck_type", "ends"), TYPES, ids=[str(t[0]) for t in TYPES])
def test_type_keeps_its_extremes_and_states_them(work, kind, duck_type, ends):
    rows = [["1", ends[1]], ["2", None], ["3", ends[0]]]
    path = convert(work, rows, id="String", v=kind)
    assert duck.types_of(path)["v"] == duck_type
    assert duck.rows_of(path) == rows
    facts = duck.chunk_facts(path, "stats_min_value", "stats_max_value", "stats_null_count")
    assert facts[1] == (*ends, 1)


def test_bytes_and_offsets(work):
    path = convert(work, [["AP8=", "2025-06-01T08:30:00+02:00"]], b="Byte[]", t="DateTimeOffset")
    assert duck.types_of(path) == {"b": "BLOB", "t": "TIMESTAMP WITH TIME ZONE"}
    assert duck.rows_of(path) == [[r"\x00\xFF", "2025-06-01 06:30:00+00"]]


@pytest.mark.parametrize(
    ("setting", "codec"),
    [
        (None, "SNAPPY"),
        ("none", "UNCOMPRESSED"),
        ("snappy", "SNAPPY"),
        ("GZip", "GZIP"),
        ("zstd", "ZSTD"),
        ("brotli", "BROTLI"),
        ("lz4", "LZ4_RAW"),
    ],
)
def test_codec(work, setting, codec):
    rows = [[str(row), f"the text of row {row}"] for row in range(2000)]
    path = convert(work, rows, PARQUET | {"compressionCodec": setting}, n="Int64", s="String")
    assert set(duck.chunk_facts(path, "compression")) == {(codec,)}
    assert duck.rows_of(path) == rows


@pytest.mark.parametrize("is_null", NULL_PATTERNS.values(), ids=NULL_PATTERNS)
def test_null_pattern(work, is_null):
    rows = [
        [None] * 4 if is_null(row) else [str(row), f"t{row % 5}", f"u{row}", "true"]
        for row in range(5003)
    ]
    path = convert(work, rows, n="Int32", few="String", many="String", flag="Boolean")
    assert duck.rows_of(path) == rows
    assert duck.chunk_facts(path, "sum(stats_null_count)") == [(4 * rows.count([None] * 4),)]


def test_only_repetitive_columns_get_a_dictionary(work):
    numbers = random.Random(1).sample(range(2**62), 70_000)
    # The last column starts like the first and ends like the second.
    rows = [
        [f"city {n % 9}", str(n), f"{n % 9 if row < 2000 else n}"] for row, n in enumerate(numbers)
    ]
    path = convert(work, rows, few="String", distinct="Int64", turning="String")
    encodings = dict(duck.chunk_facts(path, "path_in_schema", "encodings"))
    assert "DICTIONARY" in encodings["few"]
    assert "DICTIONARY" not in encodings["distinct"]
    assert duck.rows_of(path) == rows


def test_statistics_never_hide_a_row(work):
    """A reader skips a row group whose bounds exclude the value that it looks for."""
    texts = ["a" * 5000 + "b", "ÿ" * 3000, "a" * 5000 + "a"]
    path = convert(work, zip(texts, ["NaN", "-2", "1"], strict=True), s="String", x="Double")
    for condition in [*(f"s = '{text}'" for text in texts), "x = -2", "x = 1", "isnan(x)"]:
        assert duck.query(f"SELECT count(*) FROM '{path}' WHERE {condition}") == [(1,)]


def test_rows_keep_their_order_across_slices(work):
    padding = "x" * 1000
    work.put({"a.csv": "n,s\n" + "".join(f'{n},"{padding}\n{n},decoy"\n' for n in range(36_000))})
    work.copy(TEXT, PARQUET, translator=typed(n="Int32"))
    path = work.sink / "a.parquet"
    assert duck.query(f"FROM '{path}'") == [(n,) for n in range(36_000)]
    groups = duck.chunk_facts(path, "stats_min_value::INT", "stats_max_value::INT", "num_values")
    assert len(groups) > 1
    assert all(most - least + 1 == count for least, most, count in groups)


@pytest.mark.parametrize(("fraction", "physical"), [("1234560", "INT64"), ("1234567", "INT96")])
def test_only_a_seventh_fraction_digit_gives_int96(work, fraction, physical):
    # The deciding value comes late, when rows have been written already.
    times = ["9999-12-31 00:00:00.0000000", "2300-01-01 00:00:00.0000000"] * 3000
    times.append(f"2025-06-01 08:30:00.{fraction}")
    path = convert(work, [[time] for time in times], t="DateTime")
    assert set(duck.chunk_facts(path, "type")) == {(physical,)}
    assert duck.rows_of(path)[:2] == [["9999-12-31 00:00:00"], ["2300-01-01 00:00:00"]]

    work.copy(PARQUET | {"location": {"folderPath": "out"}}, {"location": {"folderPath": "back"}})
    assert work.files("back")["a.txt"].decode().splitlines() == ["t", *times]


def test_the_hosts_zone_and_locale_change_nothing(work):
    work.put({"a.csv": "t\n2025-06-01 08:30:00.123456\n03/04/2025\n"})
    work.define(TEXT, PARQUET, translator=typed(t="DateTime"))
    work.run(environment={"TZ": "NZST-12", "LC_ALL": "de_DE.UTF-8"}).expect(0)
    rows = duck.rows_of(work.sink / "a.parquet")
    assert rows == [["2025-06-01 08:30:00.123456"], ["2025-03-04 00:00:00"]]


@pytest.mark.parametrize(
    "select",
    [
        pytest.param(
            """SELECT n, CASE WHEN n % 5 > 0 THEN range(n % 4) END AS list,
                      CASE WHEN n % 7 > 0 THEN {'a': n, 'b': [{'c': 'x' || n}, NULL]} END AS struct,
                      MAP {'key': nullif(n % 3, 0)} AS map FROM range(5000) t(n)""",
            id="nested",
        ),
        pytest.param(
            f"""SELECT 255::UTINYINT a, 65535::USMALLINT b, 4294967295::UINTEGER c,
                       18446744073709551615::UBIGINT d, '{GUID}'::UUID e, '{{"a":1}}'::JSON f,
                       '2025-01-02 03:04:05.678'::TIMESTAMP_MS g, '01:02:03.456789'::TIME h,
                       '2025-01-02 03:04:05.123456789'::TIMESTAMP_NS i, '2025-01-02'::DATE j,
                       '2025-01-02 03:04:05+02'::TIMESTAMPTZ k, INTERVAL '1 month 2 days' l""",
            id="logical types",
        ),
        pytest.param("SELECT 1 AS n, 'a' AS s WHERE false", id="no rows"),
    ],
)
def test_parquet_keeps_its_types_and_values(work, select):
    duck.write_parquet(work.source / "a.parquet", select)
    run = work.copy(PARQUET, RECODED, validateDataConsistency=True)
    assert run.output["haul"]["route"] == "rows"
    assert duck.table_of(work.sink / "a.parquet") == duck.table_of(work.source / "a.parquet")


@pytest.mark.parametrize("settings", [{}, {"translator": typed(id="Guid")}], ids=["bare", "mapped"])
def test_a_uuid_becomes_text_in_its_own_byte_order(work, settings):
    duck.write_parquet(work.source / "a.parquet", f"SELECT '{GUID}'::UUID AS id")
    work.copy(PARQUET, TEXT, **settings)
    assert work.files() == {"a.txt": f"id\r\n{GUID}\r\n".encode()}


def test_nested_values_become_json_in_text(work):
    duck.write_parquet(work.source / "a.parquet", "SELECT [1, NULL] AS list, {'a': 'x'} AS struct")
    work.copy(PARQUET, {"escapeChar": '"'})
    assert work.files() == {"a.txt": b'list,struct\r\n"[1,null]","{""a"":""x""}"\r\n'}


def test_merging_widens_a_column_that_differs_between_files(work):
    duck.write_parquet(work.source / "a.parquet", "SELECT 1::INTEGER AS n")
    duck.write_parquet(work.source / "b.parquet", "SELECT 5000000000 AS n")
    work.copy(PARQUET, PARQUET, sink={"storeSettings": {"copyBehavior": "MergeFiles"}})
    (path,) = work.sink.iterdir()
    assert duck.table_of(path) == {"columns": {"n": "BIGINT"}, "rows": [["1"], ["5000000000"]]}
