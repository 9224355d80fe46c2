"""SQL Server, or Babelfish in its place. tests/README.md says how to name one."""

import contextlib
import fcntl
import sys
from decimal import Decimal
from pathlib import Path

import pyodbc

from support.databases.base import Database

FREETDS = Path(sys.prefix) / "lib/libtdsodbc.so"

pyodbc.pooling = False
pyodbc.native_uuid = True


def literal(value):
    if value is None:
        return "NULL"
    if isinstance(value, bytes):
        return "0x" + value.hex()
    if isinstance(value, float):
        return f"{value:.17e}"
    if isinstance(value, int | Decimal):
        return f"{Decimal(value):f}"
    return "N'" + str(value).replace("'", "''") + "'"


class SqlServer(Database):
    VARIABLE = "HAUL_TEST_SQL_SERVER"
    SERVICE = "SqlServer"
    DATASET = "SqlServerTable"
    SOURCE = "SqlServerSource"
    SINK = "SqlServerSink"
    QUERY = "sqlReaderQuery"
    SCHEME, PASSWORD_VARIABLE = "sqlserver", "SQLCMDPASSWORD"
    QUOTES = "[]"
    TYPES = Database.TYPES | {
        "boolean": "bit",
        "double": "float",
        "money": "money",
        "text": "nvarchar(max)",
        "text50": "nvarchar(50)",
        "bytes": "varbinary(max)",
        "guid": "uniqueidentifier",
        "datetime": "datetime2(6)",
        "datetimeoffset": "datetimeoffset(6)",
        "identity": "int identity primary key",
    }
    SLOW_QUERY = "DECLARE @n int = 0; WHILE @n >= 0 SET @n = (SELECT 1 - @n); SELECT @n AS n"
    TRIGGER = (
        """CREATE TRIGGER changes ON t AFTER INSERT AS
           BEGIN SET NOCOUNT ON; UPDATE t SET amount = 20 WHERE amount = 20.25 END""",
    )

    DEVIATIONS = {"test_odd_names_stay_as_they_are": "Babelfish takes no ] in a name"}

    def connect(self, database=None):
        return pyodbc.connect(
            driver=str(FREETDS),
            server=self.host,
            port=self.port,
            database=database or self.name,
            uid=self.user,
            pwd=self.password,
            ClientCharset="UTF-8",
            autocommit=True,
        )

    def create(self):
        self._administer(f"CREATE DATABASE {self.name}")

    def drop(self):
        self.end_sessions()
        self._administer(f"DROP DATABASE {self.name}")

    def service_properties(self, host, port, password):
        return {
            "server": f"{host},{port}",
            "database": self.name,
            "authenticationType": "SQL",
            "userName": self.user,
            "password": {"type": "SecureString", "value": password},
            "trustServerCertificate": True,
        }

    def table_properties(self, name):
        return {"schema": "dbo", "table": name}

    def url(self, table=""):
        return super().url(table) + "?trustServerCertificate=true"

    def insert(self, table, rows):
        """By literals: Babelfish does not tell pyodbc the type of a NULL."""
        values = (", ".join(map(literal, row)) for row in rows)
        self.execute(*(f"INSERT INTO {self.quoted(table)} VALUES ({row})" for row in values))

    def end_sessions(self):
        sessions = f"SELECT spid FROM sys.sysprocesses WHERE dbid = DB_ID('{self.name}')"
        with contextlib.closing(self.connect("master")) as connection:
            while found := connection.execute(sessions).fetchall():
                with contextlib.suppress(pyodbc.Error):  # It may have ended by itself.
                    connection.execute(f"KILL {found[0][0]}")

    def _administer(self, statement):
        # Babelfish fails if two of these run at once. Each test's folder is in that of its worker.
        with (
            (self.work.root.parents[1] / "sql-server.lock").open("w") as lock,
            contextlib.closing(self.connect("master")) as connection,
        ):
            fcntl.flock(lock, fcntl.LOCK_EX)
            connection.execute(statement)
