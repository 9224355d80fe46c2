"""The benchmark's databases. Each has one table, `bench`, and is reached without TLS."""

import os
import subprocess
from abc import ABC, abstractmethod
from pathlib import Path
from urllib.parse import quote

import duckdb

from data import HOME, Data
from definitions import Json, Table
from peer_cases import AS_TEXT
from timing import BIN, python

READ_BACK = HOME / "read-back"


class Database(ABC):
    @abstractmethod
    def command(self, *statements: str) -> list[str]:
        """Runs them in one transaction, by the database's own client."""

    @abstractmethod
    def loading(self, data: Data, table: str = "bench") -> str:
        """Its fastest statement to load the CSV file."""

    @abstractmethod
    def table(self, **settings: object) -> Table:
        """For haul, with the settings of its source or sink."""

    @abstractmethod
    def export(self, data: Data) -> str:
        """Writes the table to READ_BACK, and gives the SQL by which DuckDB reads that."""

    def type_of(self, kind: str) -> str:
        return kind

    def run(self, *statements: str) -> None:
        subprocess.run(self.command(*statements), check=True, stdout=subprocess.DEVNULL)

    def create(self, data: Data, key: str = "") -> None:
        columns = [f"{name} {self.type_of(kind)}" for name, kind in data.types.items()]
        columns += [f"PRIMARY KEY ({key})"] * bool(key)
        self.run("DROP TABLE IF EXISTS bench", f"CREATE TABLE bench ({', '.join(columns)})")

    def holds(self, data: Data) -> bool:
        return data.matches(self.export(data), is_ordered=False)


class Server(Database):
    """One of those that `./dev serve` starts."""

    def __init__(self, scheme: str, variable: str, database: str, kind: str) -> None:
        self.port, self.user, self.password = os.environ[variable].split()
        login = f"{self.user}:{quote(self.password, safe='')}"
        self.uri = f"{scheme}://{login}@127.0.0.1:{self.port}/{database}"
        self.database, self.kind = database, kind

    def table(self, **settings: object) -> Table:
        login: Json = {
            "server": "127.0.0.1",
            "port": self.port,
            "database": self.database,
            "username": self.user,
            "password": {"type": "SecureString", "value": self.password},
            "sslMode": 0,
        }
        return Table(self.kind, Path(), login=login, settings=settings)

    def connectorx(self, file: Path, **options: object) -> list[str]:
        rows = f"cx.read_sql('{self.uri}', 'SELECT * FROM bench', return_type='arrow', **{options})"
        # It gives a timestamp as a date64, of which Parquet would keep only the day.
        fields = "[f.with_type(pa.timestamp('ms')) if f.type == 'date64' else f for f in r.schema]"
        return python(
            "import connectorx as cx, pyarrow as pa, pyarrow.parquet as pq",
            f"r = {rows}; pq.write_table(r.cast(pa.schema({fields})), '{file}')",
            "CONNECTORX",
        )


class Postgres(Server):
    def __init__(self) -> None:
        super().__init__("postgresql", "HAUL_TEST_POSTGRES", "postgres", "AzurePostgreSql")
        self.uri += "?sslmode=disable"
        for setting in ("max_wal_size = '16GB'", "autovacuum = off", "client_min_messages = error"):
            self.alone(f"ALTER SYSTEM SET {setting}")
        self.alone("SELECT pg_reload_conf()")

    def command(self, *statements: str) -> list[str]:
        each = (f"--command={statement}" for statement in statements)
        return [str(BIN / "psql"), "-qX1", "-v", "ON_ERROR_STOP=1", *each, self.uri]

    def alone(self, statement: str) -> None:
        """Runs a statement that no transaction may hold."""
        command = [str(BIN / "psql"), "-qX", "-c", statement, self.uri]
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL)

    def loading(self, data: Data, table: str = "bench") -> str:
        return f"\\copy {table} FROM '{data.file('csv')}' CSV HEADER"

    def export(self, data: Data) -> str:
        self.run(f"\\copy bench TO '{READ_BACK}' CSV HEADER")
        return f"read_csv('{READ_BACK}', {AS_TEXT}, parallel = false)"

    def type_of(self, kind: str) -> str:
        return "FLOAT8" if kind == "DOUBLE" else kind

    def create(self, data: Data, key: str = "") -> None:
        super().create(data, key)
        self.alone("CHECKPOINT")


class MySql(Server):
    def __init__(self) -> None:
        super().__init__("mysql", "HAUL_TEST_MYSQL", "mysql", "AzureMySql")
        self.run(
            "SET GLOBAL local_infile = ON",  # For the peer.
            f"SET GLOBAL innodb_buffer_pool_size = {2 << 30}",
            f"SET GLOBAL innodb_redo_log_capacity = {2 << 30}",
            "CREATE DATABASE IF NOT EXISTS bench",
        )
        super().__init__("mysql", "HAUL_TEST_MYSQL", "bench", "AzureMySql")

    def command(self, *statements: str) -> list[str]:
        return [
            *("env", f"MYSQL_PWD={self.password}", str(BIN / "mysql"), "--no-defaults"),
            *("--host=127.0.0.1", f"--port={self.port}", f"--user={self.user}", self.database),
            *("--ssl-mode=DISABLED", "--get-server-public-key", "--local-infile"),
            "--default-character-set=utf8mb4",
            f"--execute=BEGIN; {'; '.join(statements)}; COMMIT",
        ]

    def loading(self, data: Data, table: str = "bench") -> str:
        """It has no way to read an empty field as NULL but through a variable, which costs time."""
        counts = duckdb.sql(f"SELECT count(COLUMNS(*)) FROM '{data.file('parquet')}'").fetchall()
        values = {
            name: f"NULLIF(@{name}, '')" + " = 'true'" * (kind == "BOOLEAN")
            for (name, kind), count in zip(data.types.items(), counts[0], strict=True)
            if count < data.rows or kind == "BOOLEAN"
        }
        targets = ", ".join("@" * (name in values) + name for name in data.types)
        assignments = ", ".join(f"{name} = {value}" for name, value in values.items())
        return (
            f"LOAD DATA LOCAL INFILE '{data.file('csv')}' INTO TABLE {table} CHARACTER SET utf8mb4"
            """ FIELDS TERMINATED BY ',' OPTIONALLY ENCLOSED BY '"' ESCAPED BY '' IGNORE 1 LINES"""
            f" ({targets}){f' SET {assignments}' * bool(values)}"
        )

    def export(self, data: Data) -> str:
        members = ", ".join(f"'{name}', CAST({name} AS char)" for name in data.types)
        command = self.command(f"SELECT JSON_OBJECT({members}) FROM bench")
        with READ_BACK.open("w") as file:
            subprocess.run([*command, "--raw", "--skip-column-names"], check=True, stdout=file)
        return f"read_ndjson('{READ_BACK}', columns = {dict.fromkeys(data.types, 'VARCHAR')})"

    def type_of(self, kind: str) -> str:
        return {"VARCHAR": "VARCHAR(1000)", "TIMESTAMP": "DATETIME(6)"}.get(kind, kind)


class Embedded(Database):
    """What `--local` makes of a warehouse."""

    FILE = HOME / "local" / "Database.duckdb"

    def command(self, *statements: str) -> list[str]:
        start = "SET enable_progress_bar = false; CREATE SCHEMA IF NOT EXISTS dbo; USE dbo"
        script = f"{start}; BEGIN; {'; '.join(statements)}; COMMIT"
        return python(
            "import duckdb", f"db = duckdb.connect('{self.FILE}'); db.sql({script!r}); db.close()"
        )

    def loading(self, data: Data, table: str = "bench") -> str:
        options = f"columns = {data.types}, header = true, auto_detect = false, escape = '\"'"
        return f"INSERT INTO {table} FROM read_csv('{data.file('csv')}', {options})"

    def table(self, **settings: object) -> Table:
        return Table("SqlServer", self.FILE.parent, settings=settings)

    def create(self, data: Data, key: str = "") -> None:
        self.FILE.parent.mkdir(exist_ok=True)
        self.FILE.unlink(missing_ok=True)
        super().create(data, key)

    def export(self, data: Data) -> str:
        self.run(f"COPY bench TO '{READ_BACK}' (FORMAT parquet)")
        return f"read_parquet('{READ_BACK}')"
