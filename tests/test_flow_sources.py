"""What a data flow reads: which files, with which columns, and what becomes of them."""

import gzip
import io
import json
import os
import random
import zipfile
from datetime import date

import pytest

from support import duck
from support.factory import PARQUET, TEXT, at
from support.flows import READ, SINGLE, flowing, inline, metrics, passing, texts
from support.workbooks import saved, workbook

JSON = {"type": "Json"}
TREE = {
    "a.csv": "n\n1\n",
    "b.txt": "n\n2\n",
    "_SUCCESS": "",
    "x/c.csv": "n\n3\n",
    "x/y/d.csv": "n\n4\n",
    "z/e.csv": "n\n5\n",
}


def read(work, options="", **ends):
    run = work.play(passing(options, **ends)).expect(0)
    return run, texts(work)["a.csv"]


@pytest.mark.parametrize(
    ("patterns", "numbers"),
    [
        (["in/*.csv"], "1"),
        (["in/?.*"], "12"),
        (["in/**/*.csv"], "1345"),
        (["in/*/*.csv"], "35"),
        (["/in/[xy]"], "3"),
        (["in/{z,x/y}/*"], "45"),
        (["in/z", "in/a.csv", "in/*/e.csv"], "51"),
    ],
    ids=str,
)
def test_wildcards_start_at_the_container(work, patterns, numbers):
    work.put(TREE)
    _, text = read(work, f"wildcardPaths: {patterns}", In=TEXT | at("elsewhere"))
    assert text.split() == ["n", *numbers]


def test_a_folder_is_read_without_its_subfolders_and_says_so(work):
    work.put(TREE)
    run, text = read(work)
    assert text == "n\n1\n2\n"
    run.expect(0, "does not read subfolders")
    assert metrics(run)["sources"] == {"In": {"rowsRead": 2}}


def test_a_list_of_files_and_a_window_of_time(work):
    work.put(TREE | {"list": "in/z/e.csv\r\nin/a.csv\r\n"})
    assert read(work, "fileList: true", In=TEXT | at("in", "list"))[1] == "n\n5\n1\n"
    os.utime(work.source / "a.csv", (0, 0))
    since = "modifiedAfter: (toTimestamp('2001-01-01 00:00:00'))"
    assert read(work, f"wildcardPaths: ['in/?.*'], {since}")[1] == "n\n2\n"


@pytest.mark.parametrize("pattern", ["absent/*.csv", "in/*.none"])
def test_no_files_are_an_error_unless_allowed(work, pattern):
    work.put(TREE)
    options = f"output(n as integer), wildcardPaths: ['{pattern}']"
    work.play(passing(options)).expect(1, "step In")
    assert read(work, f"{options}, ignoreNoFilesFound: true")[1] == "n\n"


def test_folders_and_the_file_s_name_become_columns(work):
    work.put({"y=1/k=a%2Fb/f.csv": "n\n1\n", "y=2/k=__HIVE_DEFAULT_PARTITION__/g.csv": "n\n2\n"})
    options = "wildcardPaths: ['in/**/*.csv'], partitionRootPath: 'in', rowUrlColumn: 'file'"
    assert read(work, options)[1].splitlines() == [
        "n,y,k,file",
        "1,1,a/b,/in/y=1/k=a%2Fb/f.csv",
        "2,2,,/in/y=2/k=__HIVE_DEFAULT_PARTITION__/g.csv",
    ]


def test_files_meet_by_name_and_repeated_names_get_their_position(work):
    work.put({"1.csv": "a,b\n1,2\n", "2.csv": "B,c,c\n3,4,5\n", "3.csv": ""})
    assert read(work)[1] == "a,b,c,c2\n1,2,,\n,3,4,5\n"


def test_a_file_without_a_header(work):
    work.put({"a.csv": "title\n1,x\n"})
    options = "output(n as integer), allowSchemaDrift: true, skipLines: 1"
    assert read(work, options, In=READ | {"firstRowAsHeader": False})[1] == "n,_col1_\n1,x\n"


def test_compressed_files_and_archives(work):
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w") as members:
        members.writestr("m.csv", "n\n2\n")
    work.put({"gz/a.gz": gzip.compress(b"n\n1\n"), "zip/a.zip": archive.getvalue()})
    for folder, codec, text in [("gz", "gzip", "n\n1\n"), ("zip", "ZipDeflate", "n\n2\n")]:
        assert read(work, In=TEXT | at(f"in/{folder}") | {"compressionCodec": codec})[1] == text


def test_slices_that_guess_wrong_lose_no_row_and_keep_the_order(work):
    # Each value is most of a slice, and holds lines that look like rows.
    decoy = "".join(f"{n},decoy\n" for n in range(100_000))
    work.put({"a.csv": "n,t\n" + "".join(f'{n},"{decoy}"\n{n},x\n' for n in range(6))})
    script = f"""source(output(n as string, t as string)) ~> In
        In derive(t = length(t)) ~> D
        D sink({SINGLE}) ~> Out"""
    work.play(flowing(script)).expect(0)
    expected = "".join(f"{n},{len(decoy)}\n{n},1\n" for n in range(6))
    assert texts(work) == {"a.csv": "n,t\n" + expected}


def test_a_compressed_file_that_is_far_larger_than_it_seems(work):
    noise = random.Random(1)
    rows = [f"{n},{noise.randbytes(8).hex()}" for n in range(100_000)] + [
        "1," + "x" * 200
    ] * 150_000
    work.put({"a.gz": gzip.compress("\n".join(["n,t", *rows, ""]).encode(), 1)})
    assert read(work, In=READ | {"compressionCodec": "gzip"})[1].split() == ["n,t", *rows]


def test_a_bad_row_in_a_late_slice_has_its_line(work):
    work.put(
        {"a.csv": "a,b\n" + "1234567890,1234567890\n" * 250_000 + "1,2,3\n" + "1,2\n" * 600_000}
    )
    work.play(passing()).expect(1, "step In", "a.csv, line 250002")
    assert work.files() == {}


def test_values_that_do_not_convert_are_counted_by_column(work):
    work.put({"a.csv": "n,d\n1.9,2026-03-01\nx,never\n,\n1e3,2026-03-02\n"})
    run, text = read(work, "output(n as integer, d as date)")
    assert text == "n,d\n1,2026-03-01\n,\n,\n,2026-03-02\n"
    counted = {each["column"]: each["count"] for each in run.output["haul"]["failedConversions"]}
    assert counted == {"n": 2, "d": 1}
    run.expect(0, '2 values of the column "n" did not convert')


EVERY_TYPE = """SELECT * FROM (VALUES
    (true, 1::TINYINT, 2::SMALLINT, 3, 4::BIGINT, 1.5::FLOAT, 'nan'::DOUBLE, -1.25::DECIMAL(4,2),
     1.5::DECIMAL(9,1), -7::DECIMAL(18,3), -1e20::DECIMAL(38,5), 'longer than twelve bytes é',
     '\\xFF'::BLOB, DATE '1969-12-31', TIMESTAMP '1969-12-31 23:59:59.999999', [1, NULL],
     {'a': [{'b': 'x', 'c': -1.5::DECIMAL(20,2)}, NULL], 'd': DATE '2026-03-01', 'e': -2::SMALLINT},
     MAP {'k': TIMESTAMP '2026-03-01 10:00:00.5'}),
    (NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL,
     NULL, NULL),
    (false, -128, -2, -3, -4, -0.0, 1e300, 0, 0, 0, 0, '', '', DATE '9999-12-31',
     TIMESTAMP '0001-01-01', [], {'a': NULL, 'd': NULL, 'e': NULL}, MAP {})), range(1500)"""


def test_every_type_comes_through_unchanged(work):
    duck.write_parquet(work.source / "a.parquet", EVERY_TYPE)
    ends = {"In": PARQUET | at("in"), "Out": PARQUET | at("out")}
    work.play(passing(sink="partitionFileNames: ['a.parquet']", **ends)).expect(0)
    assert duck.table_of(work.sink / "a.parquet") == duck.table_of(work.source / "a.parquet")


def test_types_that_flows_lack(work):
    select = """SELECT 255::UTINYINT a, 18446744073709551615::UBIGINT b, TIME '01:02:03' c,
        '0a1b2c3d-4e5f-6071-8293-a4b5c6d7e8f9'::UUID d, TIMESTAMPTZ '2026-03-01 10:00:00+02' e,
        [4294967295::UINTEGER] f"""
    duck.write_parquet(work.source / "a.parquet", select)
    _, text = read(work, In=PARQUET | at("in"))
    assert text.splitlines()[1].split(",") == [
        "255",
        "18446744073709551615",
        "01:02:03",
        "0a1b2c3d-4e5f-6071-8293-a4b5c6d7e8f9",
        "2026-03-01 08:00:00",
        "[4294967295]",
    ]


@pytest.mark.parametrize("projection", ["", "output(id as long, o as (a as long[], s as string))"])
def test_documents_keep_their_structure(work, projection):
    documents = [
        {"id": 1, "o": {"a": [1, 2], "s": "x"}, "t": "[1]", "big": [2**64], "ok": True},
        {"id": 2, "o": {"a": [], "s": None}, "t": "y", "big": None, "ok": False},
    ]
    work.put({"a.json": json.dumps(documents)})
    options = ", ".join(filter(None, [projection, "allowSchemaDrift: true"]))
    _, text = read(work, options, In=JSON | at("in"), Out=JSON | at("out"))
    assert [json.loads(line) for line in text.splitlines()] == documents


def test_a_sheet_and_xml(work):
    work.put({"a.xlsx": saved(workbook([["n", "d"], [7, date(2026, 3, 1)]]))})
    sheet = "format: 'excel', folderPath: 'in', sheetIndex: 0, firstRowAsHeader: true"
    _, text = read(work, f"output(n as integer, d as date), {sheet}", In=inline())
    assert text == "n,d\n7,2026-03-01\n"
    work.put({"a.xml": "<r><i>1</i><i>2</i></r>"}, "xml")
    _, text = read(work, "format: 'xml', folderPath: 'xml'", In=inline(), Out=JSON | at("out"))
    assert json.loads(text) == {"r": {"i": [1, 2]}}


@pytest.mark.parametrize("format_name", ["delimited", "parquet", "json", "avro", "orc"])
def test_inline_ends_write_and_read_each_format(work, format_name):
    work.put({"a.csv": 'n,t\n1,"a;b"\n2,\n'})
    options = f"format: '{format_name}', folderPath: 'mid'"
    if format_name == "delimited":
        options += ", columnDelimiter: ';', columnNamesAsHeader: true, compressionCodec: 'gzip'"
    work.play(passing("output(n as integer, t as string)", options, Out=inline())).expect(0)
    assert read(work, options, In=inline())[1] == "n,t\n1,a;b\n2,\n"


@pytest.mark.parametrize(
    ("option", "left"),
    [("purgeFiles: true", {}), ("moveFiles: ['in/x', 'done']", {"c.csv": 3, "y/d.csv": 4})],
    ids=["purge", "move"],
)
def test_files_are_moved_or_deleted_only_after_success(work, option, left):
    work.put(TREE)
    work.put({"out": "a file, where the sink needs a folder"}, ".")
    factory = passing(f"wildcardPaths: ['in/x/**'], {option}")
    work.play(factory).expect(1)
    assert texts(work, "in") == TREE
    work.sink.unlink()
    work.play(factory).expect(0)
    assert sorted(work.files("in")) == ["_SUCCESS", "a.csv", "b.txt", "z/e.csv"]
    assert texts(work, "done") == {name: f"n\n{n}\n" for name, n in left.items()}


def test_a_file_that_the_sink_has_replaced_is_not_deleted(work):
    work.put({"a.csv": "n\n1\n", "b.csv": "n\n2\n"})
    work.play(passing("purgeFiles: true", Out=READ)).expect(0, "has changed since")
    assert texts(work, "in") == {"a.csv": "n\n1\n2\n"}


def test_a_move_that_has_no_place_for_a_file_writes_nothing(work):
    work.put({"a.csv": "n\n1\n"})
    work.play(passing("moveFiles: ['other', 'done']")).expect(1, "moveFiles")
    assert work.files() == {}
