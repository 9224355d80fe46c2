"""DuckDB as a reader and writer that shares no code with haul."""

import functools

import duckdb


@functools.cache
def _connection():
    connection = duckdb.connect(config={"threads": 1, "autoinstall_known_extensions": False})
    connection.execute("SET TimeZone = 'UTC'")
    # Tests that follow each other can have one path, and the cache would mistake their files.
    connection.execute("SET enable_external_file_cache = false")
    return connection


def query(sql):
    return _connection().execute(sql).fetchall()


def write_parquet(path, select):
    path.parent.mkdir(parents=True, exist_ok=True)
    query(f"COPY ({select}) TO '{path}' (FORMAT parquet)")


def scan(path):
    """Only what the file holds: DuckDB would add columns for folders called `key=value`."""
    return f"read_parquet('{path}', hive_partitioning = false)"


def types_of(path):
    return {name: kind for name, kind, *_ in query(f"DESCRIBE FROM {scan(path)}")}


def rows_of(path):
    """As text, in which NaN equals itself and no digit is lost to Python's types."""
    return [list(row) for row in query(f"SELECT COLUMNS(*)::VARCHAR FROM {scan(path)}")]


def table_of(path):
    return {"columns": types_of(path), "rows": rows_of(path)}


def chunk_facts(path, *facts):
    """Rows of DuckDB's `parquet_metadata`: one for each column of each row group."""
    return query(f"SELECT {', '.join(facts)} FROM parquet_metadata('{path}')")
