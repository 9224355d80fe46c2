"""Write the inputs from which a fuzzer starts. Each fuzzer's source says how they are laid out.

Usage: seeds.py FUZZER FOLDER
"""

import bz2
import gzip
import hashlib
import io
import json
import re
import struct
import sys
import tarfile
import zipfile
import zlib
from collections.abc import Iterator
from datetime import UTC, date, datetime, time
from decimal import Decimal
from pathlib import Path
from typing import Any

import fastavro
import pyarrow as pa

from support.tsql_cases import every_case
from support.workbooks import record, xls

ROOT = Path(__file__).resolve().parent.parent
TEXT = b'id,name\r\n1,"a ""b"" \\"c\\"\nd"\r\n2,\r\n'


def delimited() -> Iterator[bytes]:
    for path in sorted(ROOT.glob("tests/cases/*/in/*.csv")):
        yield b"\0\1" + path.read_bytes()
    marks = [b", \n", b", \r\n", b"; \r\n", b"\t \n", b", \r", b"|~| \n", b", ~~"]
    for dialect, pair in enumerate(marks):
        delimiter, row_end = pair.split(b" ")
        yield bytes([dialect, 0]) + TEXT.replace(b",", delimiter).replace(b"\r\n", row_end) * 4


def json_records() -> Iterator[bytes]:
    one = {"id": -1.5e30, "s": 'é😀\n"}{', "list": [{"k": True}, {"k": None}, []], "o": {"n": 7}}
    lines = "".join(json.dumps(each) + "\n" for each in (one, {"late": 1}, one))
    for text in (lines, json.dumps([one, {}, one]), json.dumps(one, indent=1) * 2):
        for flags in range(8):
            for paths in (b"", b"$.list ['k'] $.id $['o']['n'] $.list[0]"):
                yield bytes([flags]) + paths + b"\0" + text.encode()


def workbooks() -> Iterator[bytes]:
    rows = [
        '<c r="A1" t="s"><v>0</v></c><c r="B1" t="s"><v>1</v></c><c t="b"><v>1</v></c>',
        '<c r="A2" s="1"><v>45351.5</v></c><c s="2"><f>1+1</f><v>2.10000000000000009</v></c>',
        '<c t="inlineStr"><is><t>_x000D_&#x42;<![CDATA[<]]></t></is></c><!-- <row r="9"> --><c/>',
        '<c t="d"><v>2024-02-29T10:00:00</v></c><c r="C4" t="e"><v>#N/A</v></c>',
    ]
    sheet = "".join(f'<row r="{n}">{cells}</row>' for n, cells in enumerate(rows, 1))
    link = '<Relationship Id="{0}" Type="/{0}" Target="{1}.xml"/>'.format
    parts = [
        f'<w><dimension ref="A1:C4"/><sheetData>{sheet}</sheetData></w>',
        "<si><t>a&amp;</t></si><si><r><t>é</t></r><rPh><t>e</t></rPh></si>",
        '<numFmts><numFmt numFmtId="99" formatCode="[h]:mm"/></numFmts>'
        '<cellXfs><xf/><xf numFmtId="22"/><xf numFmtId="99"/></cellXfs>',
        '<workbookPr date1904="0"/><sheet name="S" r:id="worksheet"/>',
        link("worksheet", "worksheets/sheet1")
        + link("sharedStrings", "sharedStrings")
        + link("styles", "styles"),
        link("officeDocument", "xl/workbook"),
    ]
    cells = [
        record(0xFD, "HHHI", 0, 0, 0, 0),
        record(0x203, "HHHd", 0, 1, 1, 45351.0),
        record(0xBD, "HHHIHIH", 1, 2, 0, 603, 0, 0x40000000, 3),
        record(0x06, "HHHBxBxxxH", 2, 1, 0, 0, 0, 0xFFFF) + record(0x207, "HB2s", 2, 0, b"ok"),
        record(0x205, "HHHBB", 3, 3, 0, 7, 1),
    ]
    settings = record(0x22, "H", 1) + record(0x41E, "HHB3s", 14, 3, 0, b"h:m")
    for flags in (0, 1, 3, 7):
        yield bytes([flags]) + "\0".join(parts).encode()
        yield bytes([flags]) + xls(b"".join(cells), settings)


def avro() -> Iterator[bytes]:
    point = {"type": "record", "name": "P", "fields": [{"name": "x", "type": "float"}]}
    samples: list[tuple[Any, Any]] = [
        ({"type": "enum", "name": "E", "symbols": ["a", "b"]}, "b"),
        ({"type": "fixed", "name": "F", "size": 16, "logicalType": "uuid"}, b"0123456789abcdef"),
        ({"type": "fixed", "name": "F", "size": 12, "logicalType": "duration"}, b"0123456789ab"),
        ({"type": "array", "items": ["null", point]}, [None, {"x": 1.5}]),
        ({"type": "map", "values": {"type": "long", "logicalType": "time-micros"}}, {"k": time(7)}),
        (["long", "null", "string", "boolean", "double"], "é"),
        (
            {"type": "bytes", "logicalType": "decimal", "precision": 50, "scale": 2},
            Decimal("-0.05"),
        ),
        ({"type": "bytes", "logicalType": "decimal", "precision": 9, "scale": 2}, Decimal("1.25")),
        ({"type": "long", "logicalType": "timestamp-millis"}, datetime(1950, 1, 1, tzinfo=UTC)),
        ({"type": "int", "logicalType": "date"}, date(2024, 2, 29)),
    ]
    for kind, value in samples:
        schema = {"type": "record", "name": "n.R", "fields": [{"name": "v", "type": kind}]}
        row = io.BytesIO()
        fastavro.schemaless_writer(row, schema, {"v": value})
        yield b"\1" + json.dumps(schema).encode() + b"\0\2" + row.getvalue() * 2
    for codec in ("null", "deflate", "bzip2"):
        file = io.BytesIO()
        fastavro.writer(file, "string", ["some text"] * 6, codec=codec, sync_interval=20)
        yield b"\0" + file.getvalue()


def containers() -> Iterator[bytes]:
    yield from avro()
    snappy = pa.compress(TEXT, "snappy", asbytes=True)
    streams = [
        gzip.compress(TEXT, mtime=0) * 2,
        zlib.compress(TEXT * 9, wbits=-15),
        bz2.compress(TEXT),
        struct.pack(">II", len(TEXT), len(snappy)) + snappy,
        pa.compress(TEXT, "lz4", asbytes=True),
        pa.compress(TEXT, "zstd", asbytes=True),
    ]
    for codec, stream in enumerate(streams):
        yield bytes([2, codec]) + stream
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        for method in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED, zipfile.ZIP_BZIP2):
            archive.writestr(zipfile.ZipInfo(f"a/{method}"), TEXT, method)
    yield b"\3" + file.getvalue()
    entry = tarfile.TarInfo("a/b")
    entry.size = len(TEXT)
    yield b"\4" + entry.tobuf() + TEXT.ljust(1536, b"\0")


def values() -> Iterator[bytes]:
    for path in sorted(ROOT.glob("src/expr/*_test.cc")):
        for expression in re.findall(r'\{"@?(\w+\(.*?)",', path.read_text()):
            yield b"@" + expression.encode()
    # By their place in Kind.
    texts = {
        range(1): ["True", "0"],
        range(1, 13): ["-1,234.50", "1.2e3", "18446744073709551615", "0.001", "NaN"],
        range(13, 15): ["AP8=", "{0f8fad5b-d9cb-469f-a165-70867728950e}"],
        range(15, 19): [
            "2024-02-29T23:59:59.1234567+01:00",
            "2/29/2024 1:05 PM",
            "29 February 2024",
            "dddd, dd MMM yy hh:mm:ss.FFF tt zzz\0Thursday, 29 Feb 24 01:05:09.12 PM +01:00",
            "o\0" + "0001-01-01T00:00:00.0000000Z",
        ],
        range(19, 20): ["-1.02:03:04.5", "d\\.hh\\:mm\0" + "1.02:03"],
    }
    for kinds, samples in texts.items():
        for kind in kinds:
            for text in samples:
                yield bytes([kind, 0]) + (text if "\0" in text else "\0" + text).encode()


def scripts() -> Iterator[bytes]:
    for case in every_case():
        yield case.script.encode()


def flow_scripts() -> Iterator[bytes]:
    yield b"parameters{ p as string[] (['a']) } source(output(a as (b as [string,long])[])) ~> S"
    yield b"Twice(double, string[]) as decimal(9,2) = i1 * 2"
    tests = (ROOT / "tests/test_flow_steps.py").read_text()
    for script in re.findall(r'"""(.*?)"""', tests, re.DOTALL):
        yield script.encode()


SEEDS = {
    "container": containers,
    "delimited": delimited,
    "flow_script": flow_scripts,
    "json": json_records,
    "tsql": scripts,
    "value": values,
    "workbook": workbooks,
}

if __name__ == "__main__":
    folder = Path(sys.argv[2])
    folder.mkdir(parents=True, exist_ok=True)
    for seed in SEEDS[sys.argv[1]]():
        (folder / hashlib.sha1(seed).hexdigest()).write_bytes(seed)
