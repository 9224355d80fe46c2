"""Data Factory definitions for the benchmark's copies."""

import json
from dataclasses import dataclass, field
from pathlib import Path

from data import HOME

Json = dict[str, object]
INTERIM_TYPES = {
    "BIGINT": "Int64",
    "BOOLEAN": "Boolean",
    "DATE": "Date",
    "DOUBLE": "Double",
    "INTEGER": "Int32",
    "TIMESTAMP": "DateTime",
    "VARCHAR": "String",
}


@dataclass
class End:
    """A dataset, and the `formatSettings` of the source or sink that uses it."""

    kind: str
    path: Path
    properties: Json = field(default_factory=dict)
    format_settings: Json = field(default_factory=dict)

    def dataset(self) -> Json:
        folder = self.path.parent if self.path.suffix else self.path
        location = {"type": "FileServerLocation", "folderPath": str(folder.relative_to(HOME))}
        if self.path.suffix:
            location["fileName"] = self.path.name
        return {
            "type": self.kind,
            "linkedServiceName": reference("Disk", "LinkedService"),
            "typeProperties": {"location": location, **self.properties},
        }

    def as_source(self) -> Json:
        return {"type": f"{self.kind}Source"}

    def as_sink(self) -> Json:
        return {"type": f"{self.kind}Sink", "formatSettings": self.format_settings}


@dataclass
class Table(End):
    """The table `bench`. Without a login, it is in the embedded warehouse of the folder `path`."""

    login: Json = field(default_factory=dict)
    settings: Json = field(default_factory=dict)

    def dataset(self) -> Json:
        return {
            "type": f"{self.kind}Table",
            "linkedServiceName": reference("Database", "LinkedService"),
            "typeProperties": {"tableName": "bench"},
        }

    def as_sink(self) -> Json:
        return {"type": f"{self.kind}Sink", **self.settings}


def reference(name: str, kind: str) -> Json:
    return {"referenceName": name, "type": f"{kind}Reference"}


def text(path: Path, **format_settings: object) -> End:
    escape = "\\" if path.suffix == ".txt" else '"'
    properties: Json = {"escapeChar": escape, "firstRowAsHeader": True}
    return End("DelimitedText", path, properties, format_settings)


def typed_mapping(types: dict[str, str]) -> Json:
    def sink(name: str, kind: str) -> Json:
        if kind.startswith("DECIMAL"):
            precision, scale = map(int, kind[8:-1].split(","))
            return {"name": name, "type": "Decimal", "precision": precision, "scale": scale}
        return {"name": name, "type": INTERIM_TYPES[kind]}

    mappings = [
        {"source": {"name": name}, "sink": sink(name, kind)} for name, kind in types.items()
    ]
    return {"translator": {"type": "TabularTranslator", "mappings": mappings}}


def copy_activity(source: End, sink: End, settings: Json) -> Json:
    return {
        "name": "Copy",
        "type": "Copy",
        "inputs": [reference("Source", "Dataset")],
        "outputs": [reference("Sink", "Dataset")],
        "typeProperties": {
            "source": source.as_source(),
            "sink": sink.as_sink(),
            **settings,
        },
    }


def save_factory(haul: str, name: str, pipeline: Json, datasets: dict[str, End]) -> list[str]:
    """Gives the command that runs the pipeline."""
    disk: Json = {"type": "FileServer", "typeProperties": {"host": str(HOME)}}
    definitions = {
        "linkedService/Disk": disk,
        "pipeline/Bench": pipeline,
    } | {f"dataset/{dataset}": end.dataset() for dataset, end in datasets.items()}
    factory = HOME / "factories" / name
    command = [haul, "run", str(factory), "--json"]
    for end in datasets.values():
        if isinstance(end, Table):
            definitions["linkedService/Database"] = {"type": end.kind, "typeProperties": end.login}
            if not end.login:  # The binding keeps the files where they are.
                definitions["haul"] = {"linkedServices": {"Disk": disk}}
                command += ["--local", str(end.path)]
    for file, properties in definitions.items():
        path = factory / f"{file}.json"
        path.parent.mkdir(parents=True, exist_ok=True)
        content = {"name": path.stem, "properties": properties} if "/" in file else properties
        path.write_text(json.dumps(content, indent=2))
    return command


def haul_command(haul: str, name: str, source: End, sink: End, settings: Json) -> list[str]:
    """Saves a factory with this one copy, and gives the command that runs it."""
    pipeline: Json = {"activities": [copy_activity(source, sink, settings)]}
    return save_factory(haul, name, pipeline, {"Source": source, "Sink": sink})
