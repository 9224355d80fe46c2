"""The corpus's data flows, unchanged, between stores and databases that `--local` stands in for."""

import csv
import functools
import io
import json
import re
from dataclasses import dataclass
from pathlib import Path

from support import duck
from support.activities import activity
from support.corpus import CORPUS, NOW
from support.factory import Factory, reference
from support.flows import problems
from support.warehouse import LAKE, LOCAL, POOL, rows_in

DATABASE = {"type": "AzureSqlDatabase", "typeProperties": {"server": "sql.example.invalid"}}
DYNAMICS = {
    "type": "Dynamics",
    "typeProperties": {
        "deploymentType": "Online",
        "serviceUri": "https://crm.example.invalid",
        "authenticationType": "ManagedIdentity",
    },
}
STORES = {"sqlserver": DATABASE, "dynamics": DYNAMICS}
TABLES = {"AzureSqlTable": DATABASE, "AzureSqlDWTable": POOL}


@dataclass
class RealFlow:
    name: str
    path: Path
    definition: dict  # Its typeProperties.
    dataset_types: dict  # By name, as far as its own file has them.

    @property
    def script(self):
        """Empty for an old flow, whose steps have their own."""
        return self.definition.get("script") or "\n".join(self.definition.get("scriptLines", []))


def name_of(resource):
    return re.sub(r".*/|'\)\]$", "", resource["name"])


def resources_in(value):
    yield value
    for resource in value.get("resources", []):
        yield from resources_in(resource)


@functools.cache
def real_flows():
    flows = []
    for path in sorted(CORPUS.rglob("*.json")):
        text = path.read_text("utf-8-sig", errors="replace")
        if "MappingDataFlow" not in text:
            continue
        resources = [each for each in resources_in(json.loads(text)) if "properties" in each]
        types = {name_of(each): each["properties"].get("type") for each in resources}
        flows += [
            RealFlow(name_of(each), path, each["properties"]["typeProperties"], types)
            for each in resources
            if each["properties"].get("type") == "MappingDataFlow"
        ]
    return flows


def real_flow(name, place=""):
    """`place` is a part of its path, where several have the name."""
    (flow,) = [each for each in real_flows() if each.name == name and place in str(each.path)]
    return flow


class Stand:
    """Gives a flow new datasets. Each end's files are in a container of its name, under `data/`.

    Its table has its name too, unless `tables` says otherwise.
    """

    def __init__(self, work, flow, default_type="DelimitedText", headless=False, **tables):
        self.work = work
        self.factory = Factory()
        self.factory.service = LAKE
        self.definition = json.loads(json.dumps(flow.definition))
        for end in self.definition["sources"] + self.definition["sinks"]:
            if "dataset" in end:
                kind = flow.dataset_types.get(end["dataset"]["referenceName"], default_type)
                has_header = not headless or end in self.definition["sinks"]
                self._add_dataset(end["name"], kind, has_header, tables.get(end["name"]))
                end["dataset"] = reference(end["name"], "Dataset")
            elif "linkedService" in end:
                end["linkedService"] = reference(
                    self._add_service(flow, end["name"]), "LinkedService"
                )

    def _add_service(self, flow, end):
        """For an inline end."""
        step = flow.script[: flow.script.index(f"~> {end}")].rpartition("~>")[2]
        for store, service in STORES.items():
            if f"store: '{store}'" in step:
                self.factory.other_services[store] = service
                return store
        return "Files"

    def _add_dataset(self, name, kind, has_header, table):
        if kind in TABLES:
            self.factory.other_services["Db"] = TABLES[kind]
            service, properties = "Db", {"schema": "dbo", "table": table or name}
        else:
            place = {
                "type": "AzureBlobFSLocation",
                "fileSystem": name.lower(),
                "folderPath": "data",
            }
            service, properties = "Files", {"location": place}
            if kind == "DelimitedText":
                properties["firstRowAsHeader"] = has_header
        self.factory.datasets[name] = {
            "type": kind,
            "linkedServiceName": reference(service, "LinkedService"),
            "typeProperties": properties,
        }

    def folder(self, end):
        return self.work.root / "local/Files" / end.lower()

    def put(self, end, content, path="data/a"):
        """`content` is a file's text, or a list of JSON documents."""
        text = content if isinstance(content, str) else "\n".join(map(json.dumps, content))
        self.work.put({path: text}, self.folder(end))

    def put_parquet(self, end, select, folder="data"):
        self.factory.datasets[end]["typeProperties"]["location"]["folderPath"] = folder
        duck.write_parquet(self.folder(end) / folder / "a.parquet", select)

    def create(self, *statements):
        self.work.put({"Db.sql": ";\n".join(statements)}, "local")

    def _finish(self, arguments):
        self.factory.flows["Flow"] = {"type": "MappingDataFlow", "typeProperties": self.definition}
        call = reference("Flow", "DataFlow") | {"parameters": arguments}
        staging = {"linkedService": reference("Files", "LinkedService"), "folderPath": "stage/x"}
        self.factory.activities = [
            activity("Run", "ExecuteDataFlow", dataflow=call, staging=staging)
        ]
        return self.factory

    def run(self, **arguments):
        return self.work.play(self._finish(arguments), "--now", NOW, *LOCAL).expect(0)

    def check(self, **arguments):
        """The problems that would stop a run."""
        found = problems(self.work, self._finish(arguments), *LOCAL)
        return [each for each in found if not each.startswith(("warning", "credential"))]

    def files(self, end):
        return self.work.files(self.folder(end) / "data")

    def csv(self, end, *columns):
        """Sorted; only `columns`, if any are given."""
        readers = [csv.DictReader(io.StringIO(text.decode())) for text in self.files(end).values()]
        rows = [row for reader in readers for row in reader]
        return sorted(tuple(row[name] for name in columns or row) for row in rows)

    def documents(self, end):
        lines = [line for text in self.files(end).values() for line in text.splitlines()]
        return sorted(map(json.loads, lines), key=repr)

    def parquet(self, end):
        return duck.query(f"FROM {duck.scan(self.folder(end) / 'data/*.parquet')} ORDER BY ALL")

    def table(self, name, columns="*"):
        return rows_in(self.work.root / "local/Db.duckdb", f"SELECT {columns} FROM dbo.{name}")
