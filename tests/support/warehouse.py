"""Factories that load a dedicated SQL pool from a lake, for which `--local` stands in."""

import duckdb

from support.factory import TEXT, Factory, merged, reference

LOCAL = ("--local", "local")
LAKE = {"type": "AzureBlobFS", "typeProperties": {"url": "https://lake.example.invalid"}}
POOL = {"type": "AzureSqlDW", "typeProperties": {"server": "pool.example.invalid"}}
STAGED = {
    "enableStaging": True,
    "stagingSettings": {
        "linkedServiceName": reference("Files", "LinkedService"),
        "path": "scratch/loads",
    },
}

# Text that each method can read itself.
FOR_COPY = TEXT | {"rowDelimiter": "\n", "quoteChar": '"', "escapeChar": '"'}
FOR_POLYBASE = TEXT


def by_copy(defaults=None, **options):
    values = [{"columnName": key, "defaultValue": text} for key, text in (defaults or {}).items()]
    settings = {"defaultValues": values, "additionalOptions": options}
    return {"allowCopyCommand": True, "copyCommandSettings": settings}


def by_polybase(**settings):
    return {"allowPolyBase": True, "polyBaseSettings": settings}


def loading(reads, sink, lake=LAKE, **settings):
    """Copies the folder `raw/in` to the table `t`."""
    container = "fileSystem" if lake["type"] == "AzureBlobFS" else "container"
    place = {"location": {"type": None, container: "raw"}}
    factory = Factory()
    factory.add_copy(merged(place, reads), sink={"type": "SqlDWSink"} | sink, **settings)
    factory.service = lake
    factory.other_services["Pool"] = POOL
    factory.datasets["LoadSink"] = {
        "type": "AzureSqlDWTable",
        "linkedServiceName": reference("Pool", "LinkedService"),
        "typeProperties": {"schema": "dbo", "table": "t"},
    }
    return factory


def rows_in(database, query):
    """Read by DuckDB itself, and sorted."""
    with duckdb.connect(database) as connection:
        return connection.execute(f"FROM ({query}) ORDER BY ALL").fetchall()


class Warehouse:
    def __init__(self, work):
        self.work = work

    def create(self, columns, *more):
        self.work.put({"Pool.sql": ";\n".join([f"CREATE TABLE dbo.t ({columns})", *more])}, "local")

    def put(self, files):
        self.work.put(files, "local/Files/raw/in")

    def load(self, *definition, **settings):
        return self.work.play(loading(*definition, **settings), *LOCAL)

    def check(self, *definition, **settings):
        self.work.save(loading(*definition, **settings))
        return self.work.haul("check", "factory", "--json", *LOCAL).json["pipelines"][0]

    def rows(self, columns="*"):
        return rows_in(self.work.root / "local/Pool.duckdb", f"SELECT {columns} FROM dbo.t")

    def staged_files(self):
        return list(self.work.files("local/Files/scratch"))
