"""The DuckDB file that stands in for PostgreSQL under --local."""

from support.databases.base import Database
from support.databases.embedded import Embedded
from support.databases.postgres import Postgres

NO_IDENTITY = "DuckDB's own SQL has no identity columns"


class EmbeddedPostgres(Embedded):
    SERVICE, DATASET = Postgres.SERVICE, Postgres.DATASET
    SOURCE, SINK = Postgres.SOURCE, Postgres.SINK
    QUERY, PARAMETER = Postgres.QUERY, Postgres.PARAMETER
    SCHEMA = "public"
    SLOW_QUERY = "SELECT max(hash(range)) AS n FROM range(10_000_000_000_000)"
    TYPES = Database.TYPES | {"time": "time", "datetimeoffset": "timestamptz"}
    DEVIATIONS = {
        "test_an_identity_is_generated_or_kept": NO_IDENTITY,
        "test_an_upsert_keeps_identities_and_other_columns": NO_IDENTITY,
        "test_an_upsert_may_be_keyed_on_its_identity": NO_IDENTITY,
        "test_the_server_may_give_new_rows_their_keys": NO_IDENTITY,
    }
