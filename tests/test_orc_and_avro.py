"""ORC held against Arrow's reader and writer, and Avro against fastavro."""

import io
import uuid
from datetime import UTC, date, datetime, time
from decimal import Decimal

import fastavro
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from pyarrow import orc

from support.factory import PARQUET, TEXT, typed
from support.workspace import public_files

AVRO = {"type": "Avro"}
ORC = {"type": "Orc"}
ROW = {
    "flag": True,
    "small": -7,
    "ratio": 0.1,
    "price": Decimal("-1.28"),
    "vast": Decimal("1234567890123456789012345.678"),
    "text": "é李",
    "blob": b"\0\xff",
    "day": date(1, 1, 1),
    "moment": datetime(1950, 2, 28, 1, 2, 3, 456_789),
    "instant": datetime(2024, 2, 29, tzinfo=UTC),
}
ROWS = [ROW, dict.fromkeys(ROW)] * 5000


def avro_file(fields, records, **options):
    schema = {"type": "record", "name": "R", "namespace": "n"}
    schema["fields"] = [{"name": name, "type": kind} for name, kind in fields.items()]
    buffer = io.BytesIO()
    fastavro.writer(buffer, schema, records, **options)
    return buffer.getvalue()


def arrow_file(write, rows, **options):
    buffer = io.BytesIO()
    write(pa.Table.from_pylist(rows), buffer, **options)
    return buffer.getvalue()


def as_parquet(work, dataset, data, **settings):
    work.put({"a": data})
    work.copy(dataset, PARQUET, validateDataConsistency=True, **settings)
    return pq.read_table(work.sink / "a.parquet")


@pytest.mark.parametrize("codec", ["none", "zlib", "snappy", "lz4", "zstd"])
def test_writes_orc(work, codec):
    work.put({"a": arrow_file(pq.write_table, ROWS)})
    work.copy(PARQUET, ORC | {"orcCompressionCodec": codec}, validateDataConsistency=True)
    file = orc.ORCFile(work.sink / "a.orc")
    # Parquet's instants are read as DateTime.
    assert file.read().to_pylist()[-2:] == [ROW | {"instant": datetime(2024, 2, 29)}, ROWS[1]]
    assert file.nrows == len(ROWS)


def test_reads_orc(work):
    rows = [ROW | {"tags": [{"k": 1}, None]}, dict.fromkeys([*ROW, "tags"])] * 3000
    data = arrow_file(orc.write_table, rows, stripe_size=1024, batch_size=1000)
    assert as_parquet(work, ORC, data).to_pylist() == rows


def test_orc_keeps_the_whole_calendar(work):
    times = [
        "0001-01-01 00:00:00.0000000",
        "1969-12-31 23:59:58.5000000",
        "1969-12-31 23:59:59.0000001",
        "9999-12-31 23:59:59.9999999",
    ]
    text = "".join(f"{line}\r\n" for line in ["t", *times])
    work.put({"a.csv": text})
    work.copy(TEXT, ORC, translator=typed(t="DateTime"), validateDataConsistency=True)
    (work.sink / "a.orc").replace(work.source / "a.csv")
    work.copy(ORC, TEXT)
    assert work.files()["a.txt"].decode() == text


def test_orc_refuses_the_second_that_it_would_change(work):
    work.put({"a.csv": "t\n1969-12-31 23:59:59.5\n"})
    work.define(TEXT, ORC, translator=typed(t="DateTime"))
    work.run().expect(1, "no fractions of the second")


@pytest.mark.parametrize("codec", ["none", "deflate", "bzip2"])
def test_writes_avro(work, codec):
    work.put({"a": arrow_file(pq.write_table, ROWS)})
    sink = {"formatSettings": {"recordName": "Sale", "recordNamespace": "shop.data"}}
    dataset = AVRO | {"avroCompressionCodec": codec}
    work.copy(PARQUET, dataset, sink=sink, validateDataConsistency=True)
    reader = fastavro.reader(io.BytesIO(work.files()["a.avro"]))
    assert list(reader) == [ROW | {"instant": datetime(2024, 2, 29)}, ROWS[1]] * 5000
    assert reader.writer_schema["name"] == "shop.data.Sale"


def test_avro_renames_and_widens_what_it_cannot_hold(work):
    work.put({"a.csv": "a b,a_b\n2024-01-01 00:00:00.0000001,x\n"})
    mapping = typed(**{"a b": "DateTime", "a_b": "String"})
    run = work.copy(TEXT, AVRO, translator=mapping, validateDataConsistency=True)
    records = list(fastavro.reader(io.BytesIO(work.files()["a.avro"])))
    assert records == [{"a_b_": "2024-01-01 00:00:00.0000001", "a_b": "x"}]
    assert 'does not allow the name "a b"' in run.stderr


@pytest.mark.parametrize("codec", ["null", "deflate", "bzip2"])
def test_reads_avro(work, codec):
    point = {"type": "record", "name": "Point", "fields": [{"name": "x", "type": "float"}]}
    fields = {
        "suit": {"type": "enum", "name": "Suit", "symbols": ["red", "black"]},
        "code": {"type": "fixed", "name": "Code", "size": 2},
        "from": point,
        "path": {"type": "array", "items": ["null", "n.Point"]},
        "map": {"type": "map", "values": {"type": "long", "logicalType": "time-micros"}},
        "any": ["long", "null", "string"],
        "wide": {"type": "bytes", "logicalType": "decimal", "precision": 50, "scale": 2},
        "at": {"type": "long", "logicalType": "timestamp-millis"},
    }
    record = {
        "suit": "black",
        "code": b"ab",
        "from": {"x": 0.5},
        "path": [None, {"x": 1.5}],
        "map": {"k": time(7, 5)},
        "any": "text",
        "wide": Decimal("-0.05"),
        "at": datetime(1950, 1, 1, 0, 0, 0, 1000, tzinfo=UTC),
    }
    table = as_parquet(work, AVRO, avro_file(fields, [record] * 2000, codec=codec))
    changes = {"map": [("k", time(7, 5))], "any": {"member0": None, "member1": "text"}}
    assert table.to_pylist() == [record | changes] * 2000


@pytest.mark.parametrize(
    ("dataset", "data"),
    [
        (AVRO, avro_file({"n": "long"}, [{"n": 1}, {"n": 999}, {"n": 3}])),
        (ORC, arrow_file(orc.write_table, [{"n": 1}, {"n": 999}, {"n": 3}])),
    ],
    ids=["avro", "orc"],
)
class TestBadInput:
    def test_a_bad_row_fails_or_is_skipped(self, work, dataset, data):
        work.put({"a": data})
        work.define(dataset, PARQUET, translator=typed(n="Byte"))
        work.run().expect(1, 'row 2, column "n"')
        table = as_parquet(
            work, dataset, data, translator=typed(n="Byte"), enableSkipIncompatibleRow=True
        )
        assert table["n"].to_pylist() == [1, 3]

    def test_a_cut_off_file_fails(self, work, dataset, data):
        work.put({"a": data[:-5]})
        work.define(dataset, PARQUET)
        work.run().expect(1, "cut off")
        assert work.files() == {}

    def test_another_format_fails(self, work, dataset, data):
        work.put({"a": b"n\n1\n" + data[4:20]})
        work.define(dataset, PARQUET)
        work.run().expect(1, f"{dataset['type']}InvalidFile")


def test_a_recursive_avro_schema_is_refused(work):
    work.put({"a": avro_file({"next": ["null", "n.R"]}, [{"next": None}])})
    work.define(AVRO, PARQUET)
    work.run().expect(1, "holds itself")


@pytest.mark.parametrize("path", public_files("orc/*.orc"))
def test_public_orc_files(work, path):
    theirs = orc.read_table(path)
    work.put({"a": path.read_bytes()})
    work.copy(ORC, PARQUET)
    if not theirs.num_columns:
        assert work.files() == {}
        return
    ours = pq.read_table(work.sink / "a.parquet")
    assert (ours.column_names, ours.num_rows) == (theirs.column_names, theirs.num_rows)
    for field in theirs.schema:
        if pa.types.is_union(field.type):
            members = [(value or {}).values() for value in ours[field.name].to_pylist()]
            chosen = [next((m for m in each if m is not None), None) for each in members]
            assert chosen == theirs[field.name].to_pylist()
        else:
            assert ours[field.name].cast(field.type).equals(theirs[field.name]), field.name


def comparable(value):
    """Arrow gives a map as pairs, haul a union as a struct, and NaN equals nothing."""
    if isinstance(value, dict):
        if "member0" in value:
            return next(comparable(member) for member in value.values() if member is not None)
        return [(key, comparable(member)) for key, member in value.items()]
    if isinstance(value, list | tuple):
        return type(value)(map(comparable, value))
    return str(value) if isinstance(value, float | uuid.UUID) else value


def snappy_block(stream):
    block = fastavro.schemaless_reader(stream, "bytes")[:-4]
    size = 0
    for place, byte in enumerate(block):
        size |= (byte & 0x7F) << 7 * place
        if byte < 0x80:
            break
    return io.BytesIO(pa.decompress(block, size, "snappy", asbytes=True))


def zstandard_block(stream):
    block = pa.BufferReader(fastavro.schemaless_reader(stream, "bytes"))
    return io.BytesIO(pa.CompressedInputStream(block, "zstd").read())


@pytest.mark.parametrize("path", public_files("avro/**/*.avro"))
def test_public_avro_files(work, path, monkeypatch):
    if ".xz." in path.name:
        work.put({"a": path.read_bytes()})
        work.define(AVRO, PARQUET)
        work.run().expect(1, 'the codec "xz"')
        return
    ours = as_parquet(work, AVRO, path.read_bytes())
    if path.name == "syncInMeta.avro":  # fastavro cannot read its header.
        assert ours.num_rows > 0
        return
    monkeypatch.setitem(fastavro.read.BLOCK_READERS, "snappy", snappy_block)
    monkeypatch.setitem(fastavro.read.BLOCK_READERS, "zstandard", zstandard_block)
    for i, name in enumerate(ours.column_names):
        if name.endswith("nanos"):  # fastavro leaves these as counts.
            ours = ours.set_column(i, name, ours[name].cast(pa.timestamp("ns")).cast(pa.int64()))
    with path.open("rb") as file:
        assert comparable(ours.to_pylist()) == comparable(list(fastavro.reader(file)))
