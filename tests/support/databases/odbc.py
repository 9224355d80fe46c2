"""The Odbc connector, through psqlODBC to the PostgreSQL server."""

import os
from pathlib import Path

from support.databases.postgres import Postgres


def psqlodbc():
    programs = os.environ["HAUL_TEST_PROGRAMS"].split(os.pathsep)[0]
    return Path(programs).parent / "lib/psqlodbcw.so"


class Odbc(Postgres):
    SERVICE = "Odbc"
    DATASET = "OdbcTable"
    SOURCE = "OdbcSource"
    SINK = "OdbcSink"
    PASSWORD_VARIABLE = "HAUL_ODBC_PASSWORD"
    PARAMETER = "?"
    PARTITIONED_TABLE = ()
    DEVIATIONS = {
        "test_a_result_that_breaks_off_is_no_result": (
            "psqlODBC 17 can crash the process when its connection breaks inside a FETCH"
        ),
    }

    def service_properties(self, host, port, password):
        text = f"Driver={psqlodbc()};Server={host};Port={port};Database={self.name}"
        return {
            "connectionString": text,
            "authenticationType": "Basic",
            "userName": self.user,
            "password": {"type": "SecureString", "value": password},
        }

    def url(self, table=""):
        place = f"Server={self.host}&Port={self.port}&Database={self.name}"
        return f"odbc://{self.user}@/{table}?Driver={psqlodbc()}&{place}"

    def table_properties(self, name):
        return {"tableName": f"public.{self.quoted(name)}"}
