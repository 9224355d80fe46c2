"""Jobs that haul and its peers both do, and how each result is checked."""

import hashlib
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from pathlib import Path

import duckdb

from data import OUT, Data, tree
from definitions import End, Json, text, typed_mapping
from timing import BIN, python

PARQUET, CSV, TREE = OUT / "out.parquet", OUT / "out.csv", OUT / "tree"
PARQUET_SINK = End("Parquet", PARQUET)
SINK_PARQUET = f".sink_parquet('{PARQUET}', compression='snappy')"
AS_TEXT = """all_varchar = true, header = true, delim = ',', quote = '"', escape = '"'"""
VERIFIED: Json = {"validateDataConsistency": True}


@dataclass
class Case:
    bar: float  # How many times as fast as the fastest peer haul must be.
    source: End
    sink: End
    peers: dict[str, list[str]]
    is_correct: Callable[[], bool]
    settings: Json = field(default_factory=dict)
    types: dict[str, str] | None = None  # What haul's Parquet file must declare.
    reset: Callable[[], None] = lambda: None  # Before each run.


def duck(sql: str) -> list[str]:
    imports = "import duckdb; db = duckdb.connect(); db.sql('SET enable_progress_bar = false')"
    return python(imports, f"db.sql({sql!r})")


def polars(data: Data, code: str) -> list[str]:
    schema = f"pl.scan_parquet('{data.file('parquet')}').collect_schema()"
    return python(f"import polars as pl; S = {schema}", code)


def arrow(data: Data, code: str, imports: str = "", environment: str = "") -> list[str]:
    schema = f"pq.read_schema('{data.file('parquet')}')"
    return python(
        f"import pyarrow.csv as csv, pyarrow.parquet as pq; S = {schema}\n{imports}",
        code,
        environment,
    )


def arrow_csv(path: Path) -> str:
    """Code for `arrow` that reads the file with its types."""
    escape = path.suffix == ".txt" and "chr(92)"
    parse = f"csv.ParseOptions(newlines_in_values=True, escape_char={escape})"
    convert = "csv.ConvertOptions(column_types=S, strings_can_be_null=True)"
    return f"csv.read_csv('{path}', parse_options={parse}, convert_options={convert})"


def gzipped(end: End) -> End:
    return replace(end, properties=end.properties | {"compressionCodec": "gzip"})


def declared_types() -> dict[str, str]:
    return {name: kind for name, kind, *_ in duckdb.sql(f"DESCRIBE FROM '{PARQUET}'").fetchall()}


def csv_parquet(data: Data, extension: str = "csv", bar: float = 2, **settings: object) -> Case:
    path = data.file(extension)
    is_portal = extension == "txt"
    escape = "\\" if is_portal else '"'
    options = f"columns = {data.types}, header = true, auto_detect = false, escape = '{escape}'"
    peers = {
        "duckdb": duck(f"COPY (FROM read_csv('{path}', {options})) TO '{PARQUET}'"),
        "pyarrow": arrow(data, f"pq.write_table({arrow_csv(path)}, '{PARQUET}')"),
    }
    if not is_portal:  # Polars has no escape character.
        peers["polars"] = polars(data, f"pl.scan_csv('{path}', schema=S){SINK_PARQUET}")
    return Case(
        bar,
        gzipped(text(path)) if extension == "csv.gz" else text(path),
        PARQUET_SINK,
        peers,
        lambda: data.matches(f"'{PARQUET}'"),
        typed_mapping(data.types) | settings,
        data.types,
    )


def csv_parquet_text(data: Data) -> Case:
    path = data.file("csv")
    rows = f"read_csv('{path}', all_varchar = true, header = true)"
    peers = {
        "duckdb": duck(f"COPY (FROM {rows}) TO '{PARQUET}'"),
        "polars": polars(data, f"pl.scan_csv('{path}', infer_schema=False){SINK_PARQUET}"),
    }
    return Case(2, text(path), PARQUET_SINK, peers, lambda: data.matches(f"'{PARQUET}'"))


def parquet_csv(data: Data) -> Case:
    path = data.file("parquet")
    peers = {
        "duckdb": duck(f"COPY (FROM '{path}') TO '{CSV}'"),
        "polars": polars(data, f"pl.scan_parquet('{path}').sink_csv('{CSV}')"),
        "pyarrow": arrow(data, f"csv.write_csv(pq.read_table('{path}'), '{CSV}')"),
    }
    sink = text(CSV, quoteAllText=False)
    # Its parallel reader can be misled by line breaks inside quotes.
    written = f"read_csv('{CSV}', {AS_TEXT}, parallel = false)"
    return Case(1.5, End("Parquet", path), sink, peers, lambda: data.matches(written))


def json_parquet(data: Data, extension: str, bar: float) -> Case:
    path = data.file(extension)
    rows = f"read_json('{path}', columns = {data.types})"
    peers = {"duckdb": duck(f"COPY (FROM {rows}) TO '{PARQUET}'")}
    if extension == "jsonl":
        peers["polars"] = polars(data, f"pl.scan_ndjson('{path}'){SINK_PARQUET}")
    return Case(
        bar,
        End("Json", path),
        PARQUET_SINK,
        peers,
        lambda: data.matches(f"'{PARQUET}'"),
        typed_mapping(data.types),
        data.types,
    )


def parquet_jsonl(data: Data) -> Case:
    path, out = data.file("parquet"), OUT / "out.jsonl"
    peers = {
        "duckdb": duck(f"COPY (FROM '{path}') TO '{out}' (FORMAT json)"),
        "polars": polars(data, f"pl.scan_parquet('{path}').sink_ndjson('{out}')"),
    }
    sink = End("Json", out, {"encodingName": "UTF-8 without BOM"})
    written = f"read_json('{out}', columns = {data.types})"
    return Case(1, End("Parquet", path), sink, peers, lambda: data.matches(written))


def parquet_gzip(data: Data) -> Case:
    """Both sides compress at zlib's default level."""
    path, out = data.file("parquet"), OUT / "out.csv.gz"
    peers = {"duckdb": duck(f"COPY (FROM '{path}') TO '{out}' (COMPRESSION gzip)")}
    sink = gzipped(text(out, quoteAllText=False))
    sink.properties["compressionLevel"] = "Optimal"
    written = f"read_csv('{out}', {AS_TEXT})"
    return Case(1, End("Parquet", path), sink, peers, lambda: data.matches(written))


def xlsx_parquet(data: Data) -> Case:
    path = data.file("xlsx")
    code = f"pl.read_excel('{path}').write_parquet('{PARQUET}', compression='snappy')"
    return Case(
        2,
        End("Excel", path, {"sheetName": "Sheet1", "firstRowAsHeader": True}),
        PARQUET_SINK,
        {"polars+calamine": polars(data, code)},
        lambda: data.matches(f"'{PARQUET}'", is_workbook=True),
        typed_mapping(data.types),
        data.types,
    )


def files_verified() -> Case:
    """2,000 small files and 4 large ones, each checked after it is written."""
    source = tree("tree", small_files=2000, small_bytes=100_000, large_files=4)

    def listing(root: Path) -> object:
        files = (path for path in root.rglob("*") if path.is_file())
        return {path.relative_to(root): hashlib.sha1(path.read_bytes()).digest() for path in files}

    rclone = [str(BIN / "rclone"), "copy", "-q", "--config", "/dev/null", "--checksum"]
    return Case(
        2,
        End("Binary", source),
        End("Binary", TREE),
        {"rclone": [*rclone, str(source), str(TREE)]},
        lambda: listing(source) == listing(TREE),
        VERIFIED,
    )


ROW_CASES: dict[str, Callable[[Data], Case]] = {
    "csv-parquet": csv_parquet,
    "csv-parquet-text": csv_parquet_text,
    "csv-parquet-portal": lambda data: csv_parquet(data, "txt"),
    # The peers verify nothing.
    "csv-parquet-verified": lambda data: csv_parquet(data, "csv", 1, validateDataConsistency=True),
    "parquet-csv": parquet_csv,
    "gzip-parquet": lambda data: csv_parquet(data.scaled(2), "csv.gz", 1.5),
    "parquet-gzip": lambda data: parquet_gzip(data.scaled(10)),
    "jsonl-parquet": lambda data: json_parquet(data.scaled(2), "jsonl", 1.5),
    "json-array-parquet": lambda data: json_parquet(data.scaled(2), "json", 1),
    "parquet-jsonl": lambda data: parquet_jsonl(data.scaled(2)),
    "xlsx-parquet": lambda data: xlsx_parquet(data.scaled(20).for_workbook()),
}
