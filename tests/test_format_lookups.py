"""Lookup and GetMetadata read every format through the same code as a copy."""

import gzip
import io
import json
import zipfile

import openpyxl

from support.activities import activity
from support.factory import Factory

JSON = {"type": "Json"}


def output_of(work, kind, dataset, **properties):
    factory = Factory()
    reference = factory.add_dataset("D", dataset)
    factory.activities = [activity("A", kind, dataset=reference, **properties)]
    return work.play(factory).expect(0).output


def look_up(work, dataset):
    source = {"type": dataset.get("type", "DelimitedText") + "Source"}
    return output_of(work, "Lookup", dataset, source=source, firstRowOnly=False)["value"]


def test_json_records_come_as_they_are(work):
    records = [
        {"table": "a", "keys": ["id", 2], "load": {"full": True, "since": None}},
        {"table": 9007199254740993, "ratio": 0.30000000000000004, "load": None, "e": 1e30},
    ]
    work.put({"a.json.gz": gzip.compress(json.dumps(records, indent=2).encode())})
    assert look_up(work, JSON | {"compression": {"type": "gzip"}}) == records


def test_all_files_of_an_archive_are_read(work):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        archive.writestr("a.csv", "n\n1\n")
        archive.writestr("b.csv", "n\n2\n".encode("utf-16"))
    work.put({"a.zip": buffer.getvalue()})
    assert look_up(work, {"compressionCodec": "ZipDeflate"}) == [{"n": "1"}, {"n": "2"}]


def test_xml(work):
    work.put({"a.xml": '<r a="x"><b>1</b><b>2</b></r>'})
    assert look_up(work, {"type": "Xml"}) == [{"r": {"@a": "x", "b": [1, 2]}}]


def test_a_sheet_and_its_structure(work):
    book = openpyxl.Workbook()
    book.active.append(["n"])
    book.active.append([1.5])
    work.source.mkdir()
    book.save(work.source / "a.xlsx")
    dataset = {"type": "Excel", "sheetIndex": 0, "firstRowAsHeader": True}
    assert look_up(work, dataset) == [{"n": "1.5"}]
    output = output_of(work, "GetMetadata", dataset, fieldList=["structure"])
    assert output["structure"] == [{"name": "n", "type": "String"}]
