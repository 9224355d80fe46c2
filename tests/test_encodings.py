"""Each of ADF's encoding names, held against Python's codecs."""

import codecs
import gzip

import pytest

from support import duck
from support.factory import PARQUET, TEXT

PLAIN = {"rowDelimiter": "\n", "quoteChar": ""}

# ADF's name, Python's, and a text that needs that encoding.
ENCODINGS = [
    ("UTF-7", "utf-7", "é李"),
    ("US-ASCII", "ascii", "plain"),
    ("BIG5", "big5", "體"),
    ("EUC-JP", "euc_jp", "日本語"),
    ("EUC-KR", "euc_kr", "한국"),
    ("GB2312", "gb2312", "简体"),
    ("GB18030", "gb18030", "简😀"),
    ("SHIFT-JIS", "cp932", "日本語"),
    ("ISO-2022-JP", "iso2022_jp", "日本語"),
    ("ISO-2022-KR", "iso2022_kr", "한국"),
    ("CP866", "cp866", "Ольга"),
    ("CP875", "cp875", "αβ"),
    ("IBM00858", "cp858", "€"),
    ("IBM01140", "cp1140", "€"),
    ("IBM737", "cp737", "αβ"),
    ("IBM855", "cp855", "Ольга"),
    ("IBM864", "cp864", "°"),
    ("IBM869", "cp869", "αβ"),
    *((f"IBM{n}", f"cp{n}", "é") for n in ("037", 273, 437, 500, 775, 850, 852, 857, 860, 861)),
    *((f"IBM{n}", f"cp{n}", "é") for n in (863, 865)),
    *((f"ISO-8859-{n}", f"iso8859-{n}", "é") for n in (1, 2, 3, 4, 9, 13, 15)),
    *((f"ISO-8859-{n}", f"iso8859-{n}", text) for n, text in enumerate("Оبαא", 5)),
    ("WINDOWS-874", "cp874", "ไทย"),
    *((f"WINDOWS-{n}", f"cp{n}", "€") for n in range(1250, 1259)),
]
MARKED = [
    ("UTF-16", "utf-16-le"),
    ("UTF-16BE", "utf-16-be"),
    ("UTF-32", "utf-32-le"),
    ("UTF-32BE", "utf-32-be"),
]


def table(work):
    return duck.table_of(work.sink / "a.parquet")


@pytest.mark.parametrize(("name", "codec", "text"), ENCODINGS)
def test_reads_and_writes(work, name, codec, text):
    work.put({"a.csv": f"{text},b\n1,{text}\n".encode(codec)})
    sink = PLAIN | {"encodingName": name, "columnDelimiter": ";"}
    work.copy({"encodingName": name}, sink, validateDataConsistency=True)
    assert work.files()["a.txt"].decode(codec) == f"{text};b\n1;{text}\n"


@pytest.mark.parametrize("name", ["IBM870", *(f"IBM0{n}" for n in range(1141, 1150))])
def test_code_pages_that_python_lacks(work, name):
    work.put({"a.csv": "n\né\n"})
    work.copy(TEXT, PLAIN | {"encodingName": name}, validateDataConsistency=True)
    assert work.files()["a.txt"][:2] == "n\n".encode("cp037")


@pytest.mark.parametrize(("name", "codec"), MARKED)
def test_wide_encodings_get_one_mark(work, name, codec):
    text = "n\n" + "é😀\n" * 150_000
    work.put({"a.csv": text})
    work.copy(TEXT, PLAIN | {"encodingName": name}, validateDataConsistency=True)
    assert work.files()["a.txt"] == f"\ufeff{text}".encode(codec)


@pytest.mark.parametrize("name", [None, "UTF-16", "WINDOWS-1252"])
@pytest.mark.parametrize("codec", ["utf-8", *(codec for _, codec in MARKED)])
def test_a_mark_overrides_the_name(work, name, codec):
    work.put({"a.csv": "\ufeffGröße\n€5\n".encode(codec)})
    work.copy({"encodingName": name}, PARQUET)
    assert table(work) == {"columns": {"Größe": "VARCHAR"}, "rows": [["€5"]]}


def test_utf_16_without_a_mark_is_little_endian(work):
    work.put({"a.csv.gz": gzip.compress("n\né\n".encode("utf-16-le"))})
    work.copy({"encodingName": "UTF-16", "compressionCodec": "gzip"}, PARQUET)
    assert table(work)["rows"] == [["é"]]


def test_half_a_character_fails(work):
    work.put({"a.csv": codecs.BOM_UTF16_LE + "n\n1\n".encode("utf-16-le")[:-1]})
    work.define(TEXT, PARQUET)
    work.run().expect(1, "not UTF-16LE", "encodingName")


def test_a_character_that_the_sink_lacks_fails(work):
    work.put({"a.csv": "n\n李\n"})
    work.define(TEXT, {"encodingName": "WINDOWS-1252"})
    work.run().expect(1, 'WINDOWS-1252 has no character "李"')
    assert work.files() == {}


def test_an_unknown_name_is_refused(work):
    work.define({"encodingName": "Klingon"}, PARQUET)
    work.run().expect(2, "encodingName", "Klingon")
