import contextlib

import pg8000.dbapi

from support.databases.base import Database


class Postgres(Database):
    VARIABLE = "HAUL_TEST_POSTGRES"
    SERVICE = "AzurePostgreSql"
    DATASET = "AzurePostgreSqlTable"
    SOURCE = "AzurePostgreSqlSource"
    SINK = "AzurePostgreSqlSink"
    SCHEME, PASSWORD_VARIABLE = "postgresql", "PGPASSWORD"
    PLACEHOLDER = "%s"
    PARAMETER = "${number}"
    PARTITIONED_TABLE = (
        "CREATE TABLE t (id integer) PARTITION BY RANGE (id)",
        "CREATE TABLE low PARTITION OF t FOR VALUES FROM (MINVALUE) TO (10)",
        "CREATE TABLE high PARTITION OF t DEFAULT",
    )
    SLOW_QUERY = "SELECT 1 AS n FROM pg_sleep(600)"
    TRIGGER = (
        """CREATE FUNCTION change() RETURNS trigger LANGUAGE plpgsql AS
           'BEGIN IF NEW.amount = 20.25 THEN NEW.amount = 20; END IF; RETURN NEW; END'""",
        "CREATE TRIGGER change BEFORE INSERT ON t FOR EACH ROW EXECUTE FUNCTION change()",
    )

    def connect(self, database=None):
        connection = pg8000.dbapi.connect(
            self.user, self.host, database or self.name, self.port, self.password, ssl_context=False
        )
        connection.autocommit = True
        return connection

    def create(self):
        self._administer(f"CREATE DATABASE {self.name}")

    def drop(self):
        self._administer(f"DROP DATABASE {self.name} WITH (FORCE)")

    def table_properties(self, name):
        return {"schema": "public", "table": name}

    def end_sessions(self):
        sessions = f"pg_stat_activity WHERE datname = '{self.name}'"
        self._administer(f"SELECT pg_terminate_backend(pid, 60000) FROM {sessions}")

    def _administer(self, statement):
        with contextlib.closing(self.connect("postgres")) as connection:
            connection.cursor().execute(statement)
