"""Runs a data flow's script from files to Parquet, for tests of what its steps compute."""

import re
from dataclasses import dataclass

from support import duck
from support.factory import PARQUET, TEXT, at
from support.flows import flowing


@dataclass
class Text:
    """A delimited source."""

    content: str
    has_header: bool = True


def values(columns, *rows):
    """A SELECT, for a Parquet source."""
    return f"SELECT * FROM (VALUES {', '.join(rows)}) t({columns})"


def put_source(work, name, source):
    if isinstance(source, Text):
        work.put({f"{name}/a.csv": source.content})
        return TEXT | {"firstRowAsHeader": source.has_header} | at(f"in/{name}")
    duck.write_parquet(work.source / name / "a.parquet", source)
    return PARQUET | at(f"in/{name}")


def scripted(work, script, arguments=None, **sources):
    """A factory with the flow. A sink called `...Cache` has no dataset."""
    ends = {name: put_source(work, name, source) for name, source in sources.items()}
    for name in re.findall(r"\bsink\(.*?~> (\w+)", script, re.DOTALL):
        if not name.endswith("Cache"):
            ends[name] = PARQUET | at(f"out/{name}")
    return flowing(script, {"dataflow": {"parameters": arguments or {}}}, **ends)


@dataclass
class Table:
    types: dict
    rows: list

    @property
    def names(self):
        return list(self.types)

    @property
    def sorted(self):
        return sorted(self.rows, key=repr)


def table_in(folder):
    files = f"{folder}/*.parquet"
    return Table(duck.types_of(files), duck.query(f"FROM {duck.scan(files)}"))


def compute(work, script, arguments=None, **sources):
    """What each sink has written, by its name."""
    work.play(scripted(work, script, arguments, **sources)).expect(0)
    return {folder.name: table_in(folder) for folder in work.sink.iterdir()}
