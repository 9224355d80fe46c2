"""XML sources, which are mapped as the JSON that they stand for."""

import json

import pytest

from support import duck
from support.factory import PARQUET

XML = {"type": "Xml"}
JSON = {"type": "Json"}
ORDERS = """<?xml version="1.0"?>
<orders day="Monday">
  <order id="1"><total>1.50</total></order>
  <!-- none -->
  <order id="2"><total>oops</total></order>
</orders>"""
MAPPING = {
    "collectionReference": "$['orders']['order']",
    "mappings": [
        {"source": {"path": "$['orders']['@day']"}, "sink": {"name": "day"}},
        {"source": {"path": "['@id']"}, "sink": {"name": "id"}},
        {"source": {"path": "['total']"}, "sink": {"name": "total", "type": "Double"}},
    ],
}


def tree_of(work, document, dataset=XML, **settings):
    work.put({"a.xml": document})
    work.copy(dataset, JSON, source={"formatSettings": settings}, validateDataConsistency=True)
    return json.loads(work.files()["a.json"])


def test_attributes_text_and_repeated_elements(work):
    document = """<!DOCTYPE r [<!ENTITY e "é">]><r a="1"> x<b>true</b><c/>
        <b>007</b><d k="v">&e;<![CDATA[<]]>&amp;</d><s> </s></r>"""
    assert tree_of(work, document)["r"] == {
        "@a": 1,
        "b": [True, "007"],
        "c": None,
        "d": {"@k": "v", "_value_": "é<&"},
        "s": " ",
        "_value_": " x\n        ",
    }


def test_types_and_nulls_can_be_set(work):
    tree = tree_of(
        work, "<r><a>1</a><b/><c>-</c></r>", XML | {"nullValue": "-"}, detectDataType=False
    )
    assert tree == {"r": {"a": "1", "b": "", "c": None}}


@pytest.mark.parametrize(
    ("settings", "tree"),
    [
        ({}, {"r": {"p:a": 1}}),
        ({"namespacePrefixes": {"urn:d": "d", "urn:p": "q"}}, {"d:r": {"q:a": 1}}),
        ({"namespaces": False}, {"r": {"@xmlns": "urn:d", "@xmlns:p": "urn:p", "p:a": 1}}),
    ],
)
def test_namespaces(work, settings, tree):
    document = '<r xmlns="urn:d" xmlns:p="urn:p"><p:a>1</p:a></r>'
    assert tree_of(work, document, **settings) == tree


@pytest.mark.parametrize(
    ("declared", "codec", "name"),
    [
        ("ISO-8859-1", "latin-1", None),
        ("UTF-16", "utf-16", None),
        ("UTF-16", "cp1252", "WINDOWS-1252"),
    ],
)
def test_encodings(work, declared, codec, name):
    document = f'<?xml version="1.0" encoding="{declared}"?><r>é</r>'.encode(codec)
    assert tree_of(work, document, XML | {"encodingName": name}) == {"r": "é"}


def test_a_bad_element_is_placed_by_its_line_or_skipped(work):
    work.put({"a.xml": ORDERS})
    work.define(XML, PARQUET, translator=MAPPING)
    work.run().expect(1, 'a.xml, line 5, column "total"')
    work.copy(XML, PARQUET, translator=MAPPING, enableSkipIncompatibleRow=True)
    assert duck.rows_of(work.sink / "a.parquet") == [["Monday", "1", "1.5"]]


def laughs():
    levels = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(10))
    return f'<!DOCTYPE r [<!ENTITY e0 "ha">{levels}]><r>&e10;</r>'


@pytest.mark.parametrize(
    ("document", "cause"),
    [
        (ORDERS[:-3], "cut off"),
        ("", "XmlInvalidDataFormat"),
        ('<!DOCTYPE r [<!ENTITY e SYSTEM "other.txt">]><r>&e;</r>', "is external"),
        ('<!DOCTYPE r SYSTEM "r.dtd"><r>&e;</r>', "'e' not defined"),
        ("<a>" * 100 + "</a>" * 100, "63 deep"),
        (laughs(), "amplification"),
    ],
    ids=range(6),
)
def test_bad_documents(work, document, cause):
    work.put({"a.xml": document})
    work.define(XML, JSON)
    work.run().expect(1, cause)
    assert work.files() == {}


def test_what_is_refused(work):
    work.define(XML, JSON, source={"formatSettings": {"validationMode": "xsd"}})
    work.run().expect(2, "validationMode")
    work.define(JSON, XML)
    work.run().expect(2, "does not write Xml")
