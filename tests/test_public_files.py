"""Files that other programs wrote: csv-spectrum and parquet-testing."""

import base64
import csv
import json
from datetime import datetime
from decimal import Decimal

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from support import duck
from support.factory import PARQUET
from support.workspace import public_files

NULL = "<NULL>"
RFC_4180 = {"escapeChar": '"', "nullValue": NULL}

# DuckDB lacks the codec or encoding of the first three. It takes the old annotation on the last
# one's timestamps for local time, where the format says UTC. For these, Arrow reads the source.
BEYOND_DUCKDB = {
    "byte_stream_split_extended.gzip.parquet",
    "hadoop_lz4_compressed_larger.parquet",
    "non_hadoop_lz4_compressed.parquet",
    "nested_structs.rust.parquet",
}

# Both readers overflow on this file; these are the values that Spark was given.
SPARK = "int96_from_spark.parquet"
SPARK_TIMES = [
    "2024-01-01 20:34:56.123456",
    "2024-01-01 01:00:00",
    "9999-12-31 03:00:00",
    "2024-12-30 23:00:00",
    None,
    "290000-12-30 23:00:00",
]


def content_of(path, work):
    if path.name == SPARK:
        return {"columns": {"a": "TIMESTAMP"}, "rows": [[time] for time in SPARK_TIMES]}
    if path.name not in BEYOND_DUCKDB:
        return duck.table_of(path)
    pq.write_table(pq.read_table(path), work.root / "plain.parquet")
    return duck.table_of(work.root / "plain.parquet")


def parser_for(kind):
    """What makes a Python value of haul's text for an Arrow type."""
    if pa.types.is_floating(kind):
        return float
    if pa.types.is_integer(kind) or pa.types.is_decimal(kind):
        return Decimal
    if pa.types.is_boolean(kind):
        return {"True": True, "False": False}.__getitem__
    if pa.types.is_timestamp(kind):
        return datetime.fromisoformat
    if pa.types.is_binary(kind) or pa.types.is_fixed_size_binary(kind):
        return base64.b64decode
    return str


def assert_same_values(texts, column):
    assert [text == NULL for text in texts] == [not value.is_valid for value in column]
    if pa.types.is_nested(column.type):
        shape = dict if pa.types.is_struct(column.type) else list | dict
        assert all(isinstance(json.loads(text), shape) for text in texts if text != NULL)
    elif not pa.types.is_null(column.type):
        parse = parser_for(column.type)
        values = [None if text == NULL else parse(text) for text in texts]
        if pa.types.is_floating(column.type):
            # Rounded to the column's width, and as text, in which NaN equals itself.
            assert repr(pa.array(values, column.type).to_pylist()) == repr(column.to_pylist())
        else:
            assert values == column.to_pylist()


@pytest.mark.parametrize("path", public_files("csv/*.csv"))
def test_csv_to_parquet(work, path):
    work.put({"a.csv": path.read_bytes()})
    work.copy(RFC_4180, PARQUET)
    table = duck.table_of(work.sink / "a.parquet")
    records = [dict(zip(table["columns"], row, strict=True)) for row in table["rows"]]
    assert records == json.loads((path.parent / "expected" / f"{path.stem}.json").read_bytes())


@pytest.mark.parametrize("path", public_files("parquet/*.parquet"))
def test_parquet_to_parquet(work, path):
    work.put({"a.parquet": path.read_bytes()})
    run = work.copy(PARQUET, PARQUET | {"compressionCodec": "zstd"}, validateDataConsistency=True)
    assert run.output["haul"]["route"] == "rows"
    assert duck.table_of(work.sink / "a.parquet") == content_of(path, work)


@pytest.mark.parametrize("path", public_files("parquet/*.parquet"))
def test_parquet_to_text(work, path):
    work.put({"a.parquet": path.read_bytes()})
    work.copy(PARQUET, RFC_4180, validateDataConsistency=True)
    with (work.sink / "a.txt").open(newline="", encoding="utf-8") as file:
        names, *rows = csv.reader(file)
    if path.name == SPARK:
        texts = [text.removesuffix("0").removesuffix(".000000") for (text,) in rows]
        assert texts == [time or NULL for time in SPARK_TIMES]
        return
    table = pq.read_table(path, coerce_int96_timestamp_unit="us")
    assert names == table.column_names
    for index, column in enumerate(table.columns):
        assert_same_values([row[index] for row in rows], column)
