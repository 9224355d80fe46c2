"""The benchmark's input files, which DuckDB writes on first use."""

import json
import os
import random
from dataclasses import dataclass
from pathlib import Path

import duckdb

HOME = Path(os.environ["YARDSTICK_HOME"])
OUT = HOME / "out"
MACROS = """
CREATE MACRO h(i, k) AS (hash(i * 1009 + k) >> 1)::BIGINT;
CREATE MACRO pick(i, k, items) AS items[h(i, k) % len(items) + 1];
CREATE MACRO word(i, k) AS pick(i, k, ['final', 'ironic', 'deposits', 'slyly', 'packages,',
  'even', 'bold', 'requests', 'accounts', 'furiously', 'pending', 'express', 'foxes', 'ideas',
  'sleep', 'wake', 'among', 'the', 'quickly', 'regular', 'pinto', 'beans', 'cajole', 'dogged']);
"""
# .txt is written as the portal's defaults write it.
WRITE_OPTIONS = {
    "txt": r"(FORMAT csv, ESCAPE '\', FORCE_QUOTE *, NEW_LINE '\r\n')",
    "csv.gz": "(FORMAT csv, COMPRESSION gzip)",
    "jsonl": "(FORMAT json)",
    "json": "(FORMAT json, ARRAY true)",
}

# A workbook keeps 16 digits of a number, and the milliseconds of a time.
WORKBOOK_VALUES = {"BIGINT": "{} % 1000000000000000", "TIMESTAMP": "date_trunc('ms', {})"}
WORKBOOK_CASTS = {"DOUBLE": "round({} * 1e6)"}


@dataclass
class Data:
    """One shape at one size. A column is its name, its type and its value in row `i`."""

    name: str
    rows: int
    columns: list[list[str]]

    @property
    def types(self) -> dict[str, str]:
        return {name: kind for name, kind, _ in self.columns}

    def file(self, extension: str) -> Path:
        path = HOME / "data" / f"{self.name}-{self.rows}.{extension}"
        if not path.exists():
            path.parent.mkdir(parents=True, exist_ok=True)
            partial = path.with_name(f"partial-{path.name}")
            self._write(partial, extension)
            partial.rename(path)
        return path

    def _write(self, path: Path, extension: str) -> None:
        select = ", ".join(f"({sql})::{kind} AS {name}" for name, kind, sql in self.columns)
        query = f"SELECT {select} FROM range({self.rows}) t(i)"
        database = duckdb.connect().execute(MACROS)
        if extension == "xlsx":
            database.sql(query).pl().write_excel(path, worksheet="Sheet1")
        else:
            database.execute(f"COPY ({query}) TO '{path}' {WRITE_OPTIONS.get(extension, '')}")

    def scaled(self, divisor: int) -> "Data":
        return Data(self.name, max(self.rows // divisor, 1), self.columns)

    def for_workbook(self) -> "Data":
        """The same shape, with values that a cell can hold."""
        columns = [
            [name, kind, WORKBOOK_VALUES.get(kind, "{}").format(f"({sql})::{kind}")]
            for name, kind, sql in self.columns
        ]
        return Data(f"{self.name}-sheet", self.rows, columns)

    def matches(self, relation: str, is_workbook: bool = False, is_ordered: bool = True) -> bool:
        """Whether the relation, cast to the shape's types, holds the shape's rows."""
        casts = WORKBOOK_CASTS if is_workbook else {}
        row = ", ".join(
            casts.get(kind, "{}").format(f"{name}::{kind}") for name, kind in self.types.items()
        )

        def digest(source: str) -> object:
            place = "row_number() OVER ()" if is_ordered else "0"
            hashes = f"SELECT hash({row}, {place}) h FROM {source}"
            return duckdb.sql(f"SELECT count(*), sum(h) FROM ({hashes})").fetchone()

        expected = f"'{self.file('parquet')}'"
        if is_workbook:  # Its readers leave out empty rows.
            expected += " WHERE " + " OR ".join(f"{name} IS NOT NULL" for name in self.types)
        return digest(relation) == digest(expected)


def read_shapes(path: Path, scale: float) -> list[Data]:
    """A shape with "repeat" has its columns that many times, with `{n}` counting in their SQL."""
    shapes = []
    for name, shape in json.loads(path.read_text()).items():
        columns = shape["columns"]
        if "repeat" in shape:
            columns = [
                [f"{column}{n}", kind, sql.replace("{n}", str(n))]
                for n in range(shape["repeat"])
                for column, kind, sql in columns
            ]
        shapes.append(Data(name, max(1, int(shape["rows"] * scale)), columns))
    return shapes


def tree(name: str, small_files: int, small_bytes: int, large_files: int = 0) -> Path:
    """Files of random bytes in 20 folders. A large one has 100 MB."""
    root = HOME / "data" / name
    if not root.exists():
        partial = root.with_name(f"partial-{name}")
        generator = random.Random(1)
        for n in range(small_files + large_files):
            size = generator.randrange(small_bytes) if n < small_files else 100_000_000
            (partial / str(n % 20)).mkdir(parents=True, exist_ok=True)
            (partial / f"{n % 20}/{n}.bin").write_bytes(generator.randbytes(size))
        partial.rename(root)
    return root
