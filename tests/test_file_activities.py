"""Lookup, GetMetadata, Validation and Delete."""

import base64
import csv
import hashlib
import io
import os
import zipfile

import duckdb
import pytest

from support.activities import activity, declared, for_each
from support.factory import BINARY, PARQUET, TEXT, Factory, at, log_settings

TREE = {"a.csv": "n\n1\n", "b.txt": "b", "sub/c.csv": "n\n2\n"}


def play(work, kind, dataset=TEXT, **properties):
    factory = Factory()
    factory.activities = [
        activity("A", kind, dataset=factory.add_dataset("D", dataset), **properties)
    ]
    return work.play(factory)


def look_up(work, dataset=TEXT, **more):
    kind = dataset.get("type", "DelimitedText")
    return play(work, "Lookup", dataset, **{"source": {"type": f"{kind}Source"}} | more)


def test_lookup_gives_the_first_row_by_default(work):
    work.put({"a.csv": "id,name\n007,\n1,2,3\n"})
    assert look_up(work).expect(0).output["firstRow"] == {"id": "007", "name": None}


def test_lookup_of_no_rows(work):
    work.put({"a.csv": "id\n"})
    assert "firstRow" not in look_up(work).expect(0).output
    assert look_up(work, firstRowOnly=False).expect(0).output.items() >= {"count": 0}.items()


def test_lookup_keeps_the_rows_that_adf_would_drop(work):
    work.put({"a.csv": "n\n" + "".join(f"{n}\n" for n in range(6000)), "b.csv": "n\nlast\n"})
    output = look_up(work, firstRowOnly=False).expect(0, "past 5,000").output
    assert output["count"] == 6001
    assert [row["n"] for row in output["value"]] == [*map(str, range(6000)), "last"]


def test_lookup_fails_on_a_bad_row(work):
    work.put({"a.csv": "id\n1\n2,3\n"})
    look_up(work, firstRowOnly=False).expect(1, "a.csv, line 3")


def test_lookup_fails_past_its_limit(work):
    work.put({"a.csv": "text\n" + ("x" * 2**20 + "\n") * 65})
    look_up(work, firstRowOnly=False).expect(1, "64 MiB")


def test_lookup_keeps_types_and_digits(work):
    work.source.mkdir()
    duckdb.sql(f"""COPY (SELECT 9007199254740993 AS id, true AS flag, 0.5::DOUBLE AS ratio,
        12.50::DECIMAL(9,2) AS price, 12345678901234567.89::DECIMAL(38,2) AS vast,
        DATE '2026-03-09' AS day, TIMESTAMP '2026-03-09 17:04:10.52' AS moment,
        [{{'a': 1}}] AS nested) TO '{work.source}/a.parquet'""")
    assert look_up(work, PARQUET).expect(0).output["firstRow"] == {
        "id": 9007199254740993,
        "flag": True,
        "ratio": 0.5,
        "price": 12.5,
        "vast": "12345678901234567.89",
        "day": "2026-03-09T00:00:00Z",
        "moment": "2026-03-09T17:04:10.52Z",
        "nested": [{"a": 1}],
    }


def test_metadata_of_a_file(work):
    work.put({"a.csv": "id,name\n1,x\n"})
    os.utime(work.source / "a.csv", (0, 1714979289))
    wanted = {
        "exists": True,
        "itemName": "a.csv",
        "itemType": "File",
        "size": 12,
        "lastModified": "2024-05-06T07:08:09Z",
        "contentMD5": base64.b64encode(hashlib.md5(b"id,name\n1,x\n").digest()).decode(),
        "structure": [{"name": "id", "type": "String"}, {"name": "name", "type": "String"}],
        "columnCount": 2,
    }
    output = play(work, "GetMetadata", at(file="a.csv"), fieldList=list(wanted)).expect(0).output
    assert {key: output[key] for key in wanted} == wanted


@pytest.mark.parametrize(
    ("window", "children"),
    [
        ({}, [("a.csv", "File"), ("b.txt", "File"), ("sub", "Folder")]),
        ({"modifiedDatetimeStart": "2001-01-01T00:00:00Z"}, [("b.txt", "File")]),
    ],
)
def test_child_items(work, window, children):
    work.put(TREE)
    os.utime(work.source / "a.csv", (0, 0))
    run = play(work, "GetMetadata", BINARY, fieldList=["childItems"], storeSettings=window).expect(
        0
    )
    assert [(each["name"], each["type"]) for each in run.output["childItems"]] == children


def test_metadata_of_what_is_not_there(work):
    assert (
        play(work, "GetMetadata", fieldList=["size", "exists"]).expect(0).output["exists"] is False
    )
    play(work, "GetMetadata", fieldList=["size"]).expect(1, "add exists to fieldList")


@pytest.mark.parametrize(
    ("dataset", "settings", "complaint"),
    [
        (at(file="b.txt"), {"minimumSize": 1}, None),
        ({"type": "Excel"} | at(file="b.txt"), {}, None),
        (BINARY, {"childItems": True}, None),
        (at("in/empty"), {"childItems": False}, None),
        (at(file="b.txt"), {"minimumSize": 2}, "it has 1 byte"),
        (at(file="other.txt"), {}, "No such file"),
        (BINARY, {"childItems": False}, "not empty"),
        (at("in/empty"), {"childItems": True}, "is empty"),
    ],
)
def test_validation(work, dataset, settings, complaint):
    work.put(TREE)
    (work.source / "empty").mkdir()
    run = play(work, "Validation", dataset, timeout="0.00:00:00", **settings)
    assert run.output["exists"] == (complaint is None)
    assert run.activity["status"] == ("TimedOut" if complaint else "Succeeded")
    assert (complaint or "") in run.stderr


@pytest.mark.parametrize(
    ("dataset", "settings", "left"),
    [
        (at(file="a.csv"), {}, ["b.txt", "sub/c.csv"]),
        (at(file="gone.csv"), {}, list(TREE)),
        (BINARY, {}, ["sub/c.csv"]),
        (BINARY, {"recursive": True}, []),
        (BINARY, {"recursive": True, "wildcardFileName": "*.csv"}, ["b.txt"]),
        (BINARY, {"recursive": True, "modifiedDatetimeEnd": "2001-01-01"}, list(TREE)),
    ],
)
def test_delete(work, dataset, settings, left):
    work.put(TREE)
    run = play(work, "Delete", dataset, storeSettings=settings).expect(0)
    assert list(work.files("in")) == left
    assert run.output["filesDeleted"] == len(TREE) - len(left)
    assert (work.source / "sub").exists() == work.source.exists() == bool(left)


def test_delete_does_not_follow_a_link(work):
    work.put(TREE)
    work.put({"keep.csv": "n"}, "elsewhere")
    (work.source / "link").symlink_to(work.root / "elsewhere")
    play(work, "Delete", BINARY, recursive=True).expect(0)
    assert not work.source.exists()
    assert list(work.files("elsewhere")) == ["keep.csv"]


def test_delete_logs_each_item(work):
    work.put({"sub/a,b.csv": "n"})
    place = log_settings()["logLocationSettings"]
    run = play(work, "Delete", recursive=True, enableLogging=True, logStorageSettings=place)
    log = (work.root / run.expect(0).output["logPath"]).read_text()
    assert list(csv.reader(io.StringIO(log))) == [
        ["Name", "Category", "Status", "Error"],
        ["in/sub/a,b.csv", "File", "Deleted", ""],
        ["in/sub", "Folder", "Deleted", ""],
        ["in", "Folder", "Deleted", ""],
    ]


def deleting(folder, file):
    factory = Factory(parameters=declared(path=("string", "")))
    place = at("@dataset().folder", "@dataset().file")
    dataset = factory.add_dataset("D", BINARY | place, folder=folder, file=file)
    delete = activity("Delete", "Delete", dataset=dataset, storeSettings={"recursive": True})
    factory.activities = [for_each("Each", "@createArray('')", [delete])]
    return factory


@pytest.mark.parametrize(
    ("folder", "file"),
    [
        ("", ""),
        ("/", ""),
        ("@pipeline().parameters.path", ""),
        ("@item()", ""),
        ("@item()", "a.csv"),
        ("in/@{item()}", ""),
        ("@{toLower('in/sub')}/@{item()}", ""),
        ("@toLower(concat('in/', item()))", ""),
        ("in", "@item()"),
        ("in", "@concat(item(), ' ')"),
    ],
)
def test_delete_refuses_a_path_that_comes_out_empty(work, folder, file):
    work.put(TREE)
    run = work.play(deleting(folder, file))
    assert run.status in (1, 2)
    assert "so nothing is deleted" in run.stderr
    assert list(work.files("in")) == list(TREE)


def test_delete_takes_a_file_name_that_is_left_empty_on_purpose(work):
    work.put(TREE)
    work.play(deleting("in/sub", "")).expect(0)
    assert list(work.files("in")) == ["a.csv", "b.txt"]


@pytest.mark.parametrize(
    "settings", [{"wildcardFileName": "@{item()}*"}, {"modifiedDatetimeEnd": "@item()"}]
)
def test_delete_refuses_a_filter_that_comes_out_empty(work, settings):
    work.put(TREE)
    factory = deleting("in", "")
    factory.activities[0]["typeProperties"]["activities"][0]["typeProperties"] |= {
        "storeSettings": settings
    }
    work.play(factory).expect(1, "so nothing is deleted")
    assert list(work.files("in")) == list(TREE)


def test_delete_takes_a_path_that_is_given_with_a_last_slash(work):
    work.put(TREE)
    work.play(deleting("@pipeline().parameters.path", ""), "-p", "path=in/sub/").expect(0)
    assert list(work.files("in")) == ["a.csv", "b.txt"]


def test_wildcards_in_a_datasets_own_path(work):
    work.put(TREE)
    run = play(work, "GetMetadata", at(file="*.csv"), fieldList=["childItems"]).expect(0)
    assert run.output["childItems"] == [{"name": "a.csv", "type": "File"}]
    play(work, "Delete", at("in/s*")).expect(0)
    assert list(work.files("in")) == ["a.csv", "b.txt"]


def test_structure_of_a_file_in_an_archive(work):
    work.source.mkdir()
    with zipfile.ZipFile(work.source / "a.zip", "w") as archive:
        archive.writestr("a.csv", "id,name\n1,x\n")
    zipped = at(file="a.zip") | {"compressionCodec": "ZipDeflate"}
    assert play(work, "GetMetadata", zipped, fieldList=["columnCount"]).output["columnCount"] == 2
