"""A real pipeline as a row of a table: what it is given, and all that it must leave behind."""

import json
import re
from dataclasses import dataclass, field

import pytest

from support import duck
from support.corpus import play, set_modified
from support.warehouse import rows_in
from support.web import Server
from support.workspace import GUID

# In parameters, bindings and answers, this stands for the URL of the scenario's server.
SERVER = "<server>"


@dataclass
class Parquet:
    """A file to give, of the rows that DuckDB selects."""

    select: str


@dataclass
class Scenario:
    """Paths start at the folder of `--local`."""

    factory: str
    pipeline: str
    parameters: dict = field(default_factory=dict)
    given: dict = field(default_factory=dict)
    modified: dict = field(default_factory=dict)  # The day on which a given file last changed.
    answers: dict = field(default_factory=dict)  # The server's, by path.
    # Sections of the bindings. A service may be just its type, where the factory lacks it.
    services: dict = field(default_factory=dict)
    stand_ins: dict = field(default_factory=dict)
    template: dict = field(default_factory=dict)
    # Every file that changes: its text, its rows if Parquet, its objects if JSON, or None if gone.
    writes: dict = field(default_factory=dict)
    rows: dict = field(default_factory=dict)  # By database, then by what follows DuckDB's FROM.
    sends: dict = field(default_factory=dict)  # The server's last JSON body, by path.

    def verify(self, work):
        _put(work, self.given)
        for name, day in self.modified.items():
            set_modified(work.root / "local" / name, day)
        before = work.files("local")
        with Server() as server:
            self._run(work, server).expect(0)
        assert _changes(work, before) == self.writes
        for database, tables in self.rows.items():
            path = work.root / f"local/{database}.duckdb"
            assert {table: rows_in(path, f"FROM {table}") for table in tables} == tables
        received = {each.target.partition("?")[0]: each for each in server.received}
        assert {path: received[path].json for path in self.sends} == self.sends

    def _run(self, work, server):
        def aimed(value):
            return json.loads(json.dumps(value).replace(SERVER, server.url))

        for path, body in self.answers.items():
            is_parquet = isinstance(body, Parquet)
            server.answer(path, _parquet_bytes(work, body) if is_parquet else aimed(body))
        services = {
            name: {"type": each} if isinstance(each, str) else each
            for name, each in self.services.items()
        }
        return play(
            work,
            self.factory,
            self.pipeline,
            aimed(self.parameters),
            linkedServices=aimed(services),
            activities=self.stand_ins,
            templateParameters=self.template,
        )


def each_of(scenarios):
    """Gives a test each as `scenario`."""
    return pytest.mark.parametrize("scenario", scenarios, ids=lambda each: each.pipeline)


def _parquet_bytes(work, parquet):
    path = work.root / "made.parquet"
    duck.write_parquet(path, parquet.select)
    return path.read_bytes()


def _put(work, files):
    for name, content in files.items():
        is_parquet = isinstance(content, Parquet)
        work.put({name: _parquet_bytes(work, content) if is_parquet else content}, "local")


def _content(path):
    if path.suffix == ".parquet":
        return [list(duck.types_of(path)), *duck.rows_of(path)]
    text = path.read_bytes().decode()
    if path.suffix == ".json":
        text = text.removeprefix("\N{BYTE ORDER MARK}")
        return json.loads(text) if text[0] == "[" else list(map(json.loads, text.splitlines()))
    return text


def _changes(work, before):
    after = work.files("local")
    return dict.fromkeys(before.keys() - after.keys()) | {
        re.sub(GUID, "GUID", name): _content(work.root / "local" / name)
        for name, content in after.items()
        if content != before.get(name) and not name.endswith(".duckdb")
    }
