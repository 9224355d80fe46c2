"""The DuckDB file that stands in for SQL Server under --local."""

import contextlib

import duckdb

from support.activities import activity
from support.databases.base import Database
from support.factory import reference


def script_activity(name, *texts):
    step = activity(name, "Script", scripts=[{"type": "Query", "text": text} for text in texts])
    return step | {"linkedServiceName": reference("Db", "LinkedService")}


class Embedded(Database):
    SERVICE, DATASET = "AzureSqlDatabase", "AzureSqlTable"
    SOURCE, SINK = "AzureSqlSource", "AzureSqlSink"
    QUERY = "sqlReaderQuery"
    ARGUMENTS = ("--local", "data")
    SCHEMA = "dbo"
    SLOW_QUERY = "WAITFOR DELAY '00:10:00'; SELECT 1 AS n"
    TYPES = Database.TYPES | {
        "boolean": "bit",
        "money": "money",
        "text": "nvarchar(max)",
        "text5": "nvarchar(5)",
        "text50": "nvarchar(50)",
        "bytes": "varbinary(max)",
        "guid": "uniqueidentifier",
        "datetime": "datetime2(6)",
        "datetimeoffset": "datetimeoffset(6)",
        "identity": "int identity primary key",
    }

    @property
    def file(self):
        return self.work.root / "data/Db.duckdb"

    def connect(self):
        connection = duckdb.connect(self.file)
        connection.execute(f"CREATE SCHEMA IF NOT EXISTS {self.SCHEMA}")
        return connection

    def create(self):
        self.file.parent.mkdir()
        # --local moves the files too.
        (self.file.parent / "Files").symlink_to(self.work.root)

    def drop(self):
        """It goes with the test's folder."""

    def service_properties(self, host, port, password):
        return {"server": "db.invalid", "database": "shop"}

    def table_properties(self, name):
        return {"schema": self.SCHEMA, "table": name}

    @contextlib.contextmanager
    def cursor(self):
        with self.connect() as connection:
            yield connection.execute(f"USE {self.SCHEMA}")

    def execute(self, *statements):
        """Through haul, since only it knows what their types mean."""
        self.factory(script_activity("Prepare", *statements)).save(self.work.root / "preparation")
        self.work.haul("run", "preparation", *self.ARGUMENTS).expect(0)
