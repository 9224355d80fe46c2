"""Azure Table storage as a source, on Azurite."""

import datetime
import json
import os
import uuid
from urllib.parse import urlsplit

import pytest

from support import duck
from support.cloud import account_signature, exchange
from support.factory import PARQUET, TEXT, at
from support.tables import from_table, looking_up, to_table

KIND = ("AzureTableStorage", "AzureTable", "AzureTable")
FILE = PARQUET | at(file="a.parquet")
GUID = "ef9619ff-8b86-d011-b42d-00c04fc964ff"


class Table:
    def __init__(self):
        if "HAUL_TEST_AZURE_TABLES" not in os.environ:
            pytest.skip("it needs the server that $HAUL_TEST_AZURE_TABLES names")
        self.address, self.user, self.key = os.environ["HAUL_TEST_AZURE_TABLES"].split()
        self.signature = account_signature(self.user, self.key, "t", "rwdlacu")
        self.name = f"t{uuid.uuid4().hex}"

    def post(self, path, body):
        url = urlsplit(self.address)
        kind = "application/json;odata=nometadata"
        headers = {"Content-Type": "application/json", "Accept": kind}
        target = f"{url.path}/{path}?{self.signature}"
        answer = exchange(url.netloc, "POST", target, headers, json.dumps(body))
        assert answer.status < 300, answer

    def fill(self, *entities):
        self.post("Tables", {"TableName": self.name})
        for number, entity in enumerate(entities):
            self.post(self.name, {"PartitionKey": "p", "RowKey": f"{number:04}"} | entity)

    def reading(self, service=None, key=None, **source):
        text = f"AccountName={self.user};AccountKey={key or self.key};TableEndpoint={self.address}"
        service = service or {"connectionString": text}
        return from_table(KIND, service, {"tableName": self.name}, source, FILE)


@pytest.fixture
def table():
    return Table()


def copied(work, columns):
    return duck.query(f"SELECT {columns} FROM {duck.scan(work.sink / 'a.parquet')}")


def test_types_are_kept_and_no_property_is_lost(work, table):
    typed = {"big": ("Int64", str(2**63 - 1)), "at": ("DateTime", "2026-03-01T06:00:00Z")}
    typed |= {"id": ("Guid", GUID), "raw": ("Binary", "AP8="), "real": ("Double", 2.0)}
    first = {name: value for name, (_, value) in typed.items()}
    first |= {f"{name}@odata.type": f"Edm.{kind}" for name, (kind, _) in typed.items()}
    table.fill(first | {"ok": True, "mixed": 1}, {"mixed": "x", "late": "007"})
    work.play(table.reading()).expect(0)
    time = datetime.datetime(2026, 3, 1, 6)
    assert copied(work, 'RowKey, big, "at"::timestamp, id, raw, real, ok, mixed, late') == [
        ("0000", 2**63 - 1, time, GUID, b"\0\xff", 2.0, True, "1", None),
        ("0001", *[None] * 6, "x", "007"),
    ]


def test_every_page_is_read(work, table):
    table.fill(*({"n": n} for n in range(1005)))
    work.play(table.reading()).expect(0)
    assert copied(work, "n") == [(n,) for n in range(1005)]


def test_a_lookup_with_a_filter_and_a_signature(work, table):
    table.fill({"v": "a&b"}, {"v": "c"})
    service = {"sasUri": f"{table.address}?{table.signature}"}
    run = work.play(looking_up(table.reading(service, azureTableSourceQuery="v eq 'a&b'")))
    assert [row["RowKey"] for row in run.expect(0).output["value"]] == ["0000"]
    assert table.signature.split("sig=")[1] not in run.stdout + run.stderr


def test_a_missing_table_fails_unless_it_may_be_missing(work, table):
    assert "TableNotFound" in work.play(table.reading()).expect(1).stderr
    work.play(table.reading(azureTableSourceIgnoreTableNotFound=True)).expect(0)
    assert copied(work, "RowKey") == []


def test_a_wrong_key_is_no_empty_table(work, table):
    table.fill({})
    factory = table.reading(key="d3Jvbmcga2V5", azureTableSourceIgnoreTableNotFound=True)
    assert "403" in work.play(factory).expect(1).stderr


def test_a_sink_is_refused(work):
    factory = to_table(KIND, {"connectionString": "AccountName=a"}, {"tableName": "t"}, {}, TEXT)
    assert "only reads" in work.play(factory).expect(2).stderr
