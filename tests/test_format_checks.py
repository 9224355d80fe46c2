"""`haul check` finds no fault in a format's settings that only a run will know."""

import pytest

from support.activities import declared
from support.factory import Factory

LATER = "@pipeline().parameters.p.x"
KEYS = {
    "DelimitedText": ["compressionCodec", "compressionLevel"],
    "Json": ["encodingName", "compression"],
    "Excel": ["sheetName", "sheetIndex", "range", "nullValue", "compression"],
    "Orc": ["orcCompressionCodec"],
    "Avro": ["avroCompressionCodec"],
}


def problems_of(work, *datasets, **settings):
    factory = Factory(parameters=declared(p="object"))
    factory.add_copy(*datasets, **settings)
    work.save(factory)
    (pipeline,) = work.haul("check", "factory", "--json").json["pipelines"]
    return [problem for problem in pipeline["problems"] if problem["kind"] != "warning"]


@pytest.mark.parametrize("kind", KEYS)
def test_datasets(work, kind):
    dataset = {"type": kind} | dict.fromkeys(KEYS[kind], LATER)
    assert problems_of(work, dataset, dataset) == []


@pytest.mark.parametrize(
    "mappings", [LATER, [{"source": {"path": LATER}, "sink": {"name": LATER}}]]
)
def test_documents_and_their_mappings(work, mappings):
    keys = ["validationMode", "namespaces", "namespacePrefixes", "compressionProperties"]
    settings = {
        "source": {"formatSettings": dict.fromkeys(keys, LATER)},
        "sink": {"formatSettings": {"filePattern": LATER}},
        "translator": {"collectionReference": "$.a", "mappings": mappings},
    }
    assert problems_of(work, {"type": "Xml"}, {"type": "Json"}, **settings) == []
