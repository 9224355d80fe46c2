"""JSON sources and sinks, and the mappings that go with documents."""

import codecs
import gzip
import json
from decimal import Decimal
from pathlib import Path

import pytest

from support import duck
from support.factory import PARQUET, TEXT, at, decimal, reading, typed, writing
from support.logs import skipped_rows_in
from support.workspace import public_files

JSON = {"type": "Json"}
ARRAY = {"formatSettings": {"filePattern": "arrayOfObjects"}}
RECORDS = [{"id": 1, "tags": [{"id": "a"}]}, {"id": 2, "tags": []}]


def lines(*records):
    return "".join(json.dumps(record) + "\n" for record in records)


def paths(collection=None, **columns):
    """A translator. Each column is its path, or its path and what its sink adds."""
    mappings = []
    for name, column in columns.items():
        path, sink = column if isinstance(column, tuple) else (column, {})
        mappings.append({"source": {"path": path}, "sink": {"name": name} | sink})
    return {"type": "TabularTranslator", "mappings": mappings, "collectionReference": collection}


def to_parquet(work, text, **settings):
    work.put({"a.json": text})
    run = work.copy(JSON, PARQUET, validateDataConsistency=True, **settings)
    return run, duck.table_of(work.sink / "a.parquet")


def exactly(data):
    return json.loads(data, parse_float=Decimal)


def records_of(data):
    return [exactly(line) for line in data.splitlines()]


@pytest.mark.parametrize(
    "text",
    [
        lines(*RECORDS),
        "\ufeff\r\n" + lines(*RECORDS).replace("\n", "\r\n\r\n"),
        lines(*RECORDS).replace("\n", "\r"),
        "".join(map(json.dumps, RECORDS)),
        "\n".join(json.dumps(record, indent=2) for record in RECORDS),
        json.dumps(RECORDS),
        json.dumps(RECORDS, indent=0),
        "[\n" + ",\n".join(map(json.dumps, RECORDS)) + "\n]\n",
        lines(RECORDS[:1], [], RECORDS[1:]),
        json.dumps(RECORDS).encode("utf-16"),
    ],
    ids=range(10),
)
def test_every_layout_gives_the_same_rows(work, text):
    assert to_parquet(work, text)[1] == {
        "columns": {"id": "BIGINT", "tags": "VARCHAR"},
        "rows": [["1", '[{"id":"a"}]'], ["2", "[]"]],
    }


@pytest.mark.parametrize(
    ("values", "kind", "texts"),
    [
        (["true", "null"], "BOOLEAN", ["true", None]),
        (["9007199254740993", "-1"], "BIGINT", None),
        (["1", "0.30000000000000004"], "DOUBLE", ["1.0", "0.30000000000000004"]),
        (["9007199254740993", "0.5"], "DECIMAL(17,1)", ["9007199254740993.0", "0.5"]),
        (["123456789012345678901234567890"], "DECIMAL(30,0)", None),
        (["1" * 50, "1e400"], "VARCHAR", None),
        (["1.50", '"x"', "false"], "VARCHAR", ["1.50", "x", "false"]),
        (['"007"', '""', '"2024-01-02"'], "VARCHAR", ["007", "", "2024-01-02"]),
        ([r'"\u00e9\ud83d\ude00\n\"\/"'], "VARCHAR", ['é😀\n"/']),
        (["null"], "VARCHAR", [None]),
    ],
)
def test_a_column_gets_a_type_that_loses_nothing(work, values, kind, texts):
    _, table = to_parquet(work, "".join(f'{{"v": {value}}}\n' for value in values))
    assert table == {"columns": {"v": kind}, "rows": [[text] for text in texts or values]}


def test_the_last_record_can_add_a_column_and_widen_one(work):
    work.put({"a.json.gz": gzip.compress(b'{"n":1}\n' * 200_000 + b'{"late":true,"n":0.5}')})
    work.copy(JSON | {"compression": {"type": "gzip"}}, PARQUET)
    totals = duck.query(f"SELECT sum(n), count(late) FROM '{work.sink}/a.parquet'")
    assert totals == [(200_000.5, 1)]


def test_the_last_of_two_equal_keys_wins(work):
    assert to_parquet(work, r'{"a":1,"A":2,"\u0061":3}')[1]["rows"] == [["3", "2"]]


def test_merged_files_widen_their_types(work):
    work.put({"1": '{"a":1,"b":null,"c":1}', "2": '{"a":0.5,"b":2,"c":"x"}'})
    work.copy(JSON, PARQUET | at(file="m"), sink=writing("MergeFiles"))
    assert duck.table_of(work.sink / "m") == {
        "columns": {"a": "DOUBLE", "b": "BIGINT", "c": "VARCHAR"},
        "rows": [["1.0", None, "1"], ["0.5", "2", "x"]],
    }


def test_paths(work):
    text = '{"a": {"b.c": [10, {"d": "x"}], "it\'s": { "k" : [1, 2] }}}\n{"a": 5}'
    mapping = paths(
        first="$['a']['b.c'][0]", deep='$.a["b.c"][1].d', tree="$['a']['it\\'s']", none="$.b"
    )
    _, table = to_parquet(work, text, translator=mapping)
    assert table["rows"] == [["10", "x", '{"k":[1,2]}', None], [None] * 4]


def test_a_collection_gives_a_row_for_each_element(work):
    text = lines(
        {"lines": [{"sku": "A"}, {"sku": "B"}], "cart": 7},
        {"cart": 8, "lines": []},
        {"cart": 9},
        {"cart": 10, "lines": {"sku": "C"}},
    )
    mapping = paths("$['lines']", cart="$['cart']", sku="['sku']", top="$.lines[0].sku")
    run, table = to_parquet(work, text, translator=mapping)
    assert table["rows"] == [["7", "A", "A"], ["7", "B", "A"], ["10", "C", None]]
    assert run.output["haul"]["emptyCollections"] == 2
    assert "2 records gave no row" in run.stderr


def test_one_document_with_a_long_collection(work):
    text = json.dumps({"items": list(range(50_000)), "page": 3}, indent=1)
    mapping = {
        "collectionReference": "$.items",
        "schemaMapping": {"$.page": "page", "$.items[1]": "second"},
    }
    assert to_parquet(work, text, translator=mapping)[1]["rows"] == [["3", "1"]] * 50_000


def test_a_culture_applies_to_strings_and_not_to_numbers(work):
    mapping = paths(v=("$.v", decimal(9, 3))) | {"typeConversionSettings": {"culture": "de-DE"}}
    _, table = to_parquet(work, '{"v":1.500}{"v":"1.500,25"}', translator=mapping)
    assert table["rows"] == [["1.500"], ["1500.250"]]


def test_numbers_and_booleans_convert_as_such(work):
    mapping = paths(n=("$.v", {"type": "Int32"}), b=("$.w", {"type": "Boolean"}))
    _, table = to_parquet(work, '{"v":7.0,"w":1}{"v":true,"w":false}', translator=mapping)
    assert table["rows"] == [["7", "true"], ["1", "false"]]


def test_added_columns_can_be_mapped_by_path(work):
    work.put({"year=2024/a.json": '{"v":1}'})
    added = [{"name": "file", "value": "$$FILEPATH"}, {"name": "twin", "value": "$$COLUMN:v"}]
    source = reading(enablePartitionDiscovery=True) | {"additionalColumns": added}
    mapping = paths(y="$['year']", f="$['file']", t="$['twin']")
    work.copy(JSON, PARQUET | at(file="a"), source=source, translator=mapping)
    assert duck.rows_of(work.sink / "a") == [["2024", "year=2024/a.json", "1"]]


@pytest.mark.parametrize(
    "broken",
    [
        b'{"v":2',
        b'{"v":"open}',
        b'{"v":2,}',
        b'{"v":02}',
        b'{"v":2,"other":1.}',
        b'{"v":2,"other":.5}',
        b'{"v":2,"other":1.2.3}',
        b'{"v":2,"other":1/2}',
        b'{"v":NaN}',
        b'{"v":2,"other":[1 2]}',
        b'{"v":2,"other":"a":"b"}',
        b'{"v":"\\x"}',
        b'{"v":"\\ud800"}',
        b'{"v":"\xff"}',
        b'{"v":"x"}',
        b"some words",
        b"[1]",
        b'{"v":' + b"[" * 200 + b"]" * 200 + b"}",
    ],
    ids=range(18),
)
def test_a_bad_line_fails_or_is_skipped(work, broken):
    text = b'{"v":0}\n{"v":1}\n' + broken + b'\n{"v":3}\n'
    mapping = paths(v=("$.v", {"type": "Int32"}))
    work.put({"a.json": text})
    work.define(JSON, PARQUET, translator=mapping)
    work.run().expect(1, "a.json, line 3")
    assert work.files() == {}
    run, table = to_parquet(work, text, translator=mapping, enableSkipIncompatibleRow=True)
    assert (table["rows"], run.output["rowsSkipped"]) == ([["0"], ["1"], ["3"]], 1)


def test_each_bad_record_of_one_line_is_logged(work):
    text = json.dumps([{"v": "x" * 300}] * 2000 + [{"v": 1}])
    mapping = paths(v=("$.v", {"type": "Int32"}))
    run, _ = to_parquet(work, text, translator=mapping, enableSkipIncompatibleRow=True)
    assert len(skipped_rows_in(Path(run.output["haul"]["skippedPath"]))) == 2000


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('[{"v":1},{"v":2}', "cut off"),
        ('[{"v":1},{"v":', "cut off"),
        ('{"v":\n[1,', "cut off"),
        ('[{"v":1} {"v":2}]', "out of place"),
        ('[{"v":1},]', "out of place"),
        ('[{"v":1}]{"v":2}', "after the array"),
        ("v\n1\n", "not with an object or array"),
        ("{v:1}", "not valid JSON"),
    ],
)
def test_a_broken_file_fails_even_with_skipping(work, text, cause):
    work.put({"a.json": text})
    work.define(JSON, PARQUET, enableSkipIncompatibleRow=True)
    work.run().expect(1, "JsonInvalidDataFormat", cause)
    assert work.files() == {}


@pytest.mark.parametrize(
    ("source", "translator", "cause"),
    [
        (JSON, paths(v="$.a[*].b"), "not a path"),
        (JSON, paths("$.a"), "needs mappings"),
        (TEXT, paths("$.a", v="$.v"), "no documents"),
        (TEXT, paths(v="$.a.b"), "only columns"),
    ],
)
def test_refused_mappings(work, source, translator, cause):
    work.define(source, PARQUET, translator=translator)
    work.run().expect(2, cause)


def test_writes_each_type(work):
    duck.write_parquet(
        work.source / "a.parquet",
        """SELECT true b, 12345678901234567890.10::DECIMAL(30,2) d, 'nan'::DOUBLE f, 1e-7 e,
        'a"é' || chr(1) s, NULL::INT n, DATE '2024-02-29' AS day, 'ab'::BLOB y,
        TIMESTAMP '2024-02-29 10:00:00.12' t, TIMESTAMP '2024-02-29 10:00:00' u, {'k': [1, 2]} o""",
    )
    work.copy(PARQUET, JSON, validateDataConsistency=True)
    assert work.files()["a.json"].decode() == (
        '\ufeff{"b":true,"d":12345678901234567890.10,"f":"NaN","e":1E-07,"s":"a\\"é\\u0001",'
        '"n":null,"day":"2024-02-29","y":"YWI=","t":"2024-02-29T10:00:00.12",'
        '"u":"2024-02-29T10:00:00","o":{"k":[1,2]}}\r\n'
    )


@pytest.mark.parametrize("count", [0, 1, 100_000])
def test_writes_an_array(work, count):
    work.put({"a.csv": "n\n" + "".join(f"{n}\n" for n in range(count))})
    sink = JSON | {"encodingName": "UTF-8 without BOM"}
    work.copy(TEXT, sink, sink=ARRAY, translator=typed(n="Int32"), validateDataConsistency=True)
    written = work.files()["a.json"]
    assert not written.startswith(codecs.BOM_UTF8)
    assert json.loads(written) == [{"n": n} for n in range(count)]


def nesting(**sinks):
    return {
        "mappings": [
            {"source": {"name": name}, "sink": {"path": path}} for name, path in sinks.items()
        ]
    }


def test_columns_become_nested_members(work):
    work.put({"a.csv": "id,city,name,zip\n1,Ulm,Ann,\n"})
    mapping = nesting(city="$.to.at.city", id="$['id']", name="$.to.name", zip="$.to.at.zip")
    work.copy(TEXT, JSON, translator=mapping, validateDataConsistency=True)
    assert records_of(work.files()["a.json"]) == [
        {"to": {"at": {"city": "Ulm", "zip": None}, "name": "Ann"}, "id": "1"}
    ]


@pytest.mark.parametrize(("path", "cause"), [("$.a.b", "overlaps"), ("$.c[0]", "into an array")])
def test_sink_paths_that_cannot_be_written(work, path, cause):
    work.put({"a.csv": "x,y\n1,2\n"})
    work.define(TEXT, JSON, translator=nesting(x="$.a", y=path))
    work.run().expect(1, cause)


def test_documents_pass_unchanged(work):
    text = '{"a":1.10,"b":{"c":[1e400, null]}}\n{"a":"x","d":null}\n{}\n'
    work.put({"a.json": text})
    work.copy(JSON, JSON, sink=ARRAY, validateDataConsistency=True)
    assert exactly(work.files()["a.json"]) == records_of(text)


@pytest.mark.parametrize(("text", "count"), [("{}", 1), ("[{}, {}]", 2), ("[]", 0), ("", 0)])
def test_records_without_members_take_added_columns(work, text, count):
    work.put({"a.json": text})
    added = [{"name": "day", "value": "Monday"}, {"name": "twin", "value": "$$COLUMN:absent"}]
    source = {"additionalColumns": added}
    work.copy(JSON, JSON, source=source, sink=ARRAY, validateDataConsistency=True)
    assert exactly(work.files()["a.json"]) == [{"day": "Monday"}] * count


@pytest.mark.parametrize(("as_text", "tree"), [(False, {"c": [1]}), (True, '{"c":[1]}')])
def test_a_mapped_subtree_is_kept_or_becomes_text(work, as_text, tree):
    work.put({"a.json": '{"n": 1, "b": {"c": [1]}}'})
    mapping = paths(n="$.n", tree="$.b") | {"mapComplexValuesToString": as_text}
    work.copy(JSON, JSON, translator=mapping, validateDataConsistency=True)
    assert records_of(work.files()["a.json"]) == [{"n": 1, "tree": tree}]


@pytest.mark.parametrize("path", public_files("json/y_*.json"))
def test_public_values_survive(work, path):
    document = b'{"v":' + path.read_bytes() + b"}"
    work.put({"a.json": document})
    work.copy(JSON, JSON, sink=ARRAY, validateDataConsistency=True)
    assert exactly(work.files()["a.json"]) == [exactly(document)]
