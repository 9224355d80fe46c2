"""Time loads and reads of PostgreSQL, MySQL and the embedded warehouse, beside the fastest peers.

Start it with ./dev bench databases. The exit status is as for ./dev bench.
"""

import sys
from collections.abc import Callable

from data import Data
from definitions import haul_command, text
from own_cases import SKIPPING, reports
from peer_cases import PARQUET, PARQUET_SINK, Case, arrow, arrow_csv
from servers import Database, Embedded, MySql, Postgres, Server
from timing import CORES, take_turns
from yardstick import compare, read_arguments

KEY = "row_id"


def adbc(data: Data, steps: list[str]) -> list[str]:
    return arrow(data, "; ".join(steps), "import adbc_driver_postgresql.dbapi as adbc", "ADBC")


def keyed(data: Data, name: str = "keyed", key: str = "i") -> Data:
    return Data(f"{data.name}-{name}", data.rows, [[KEY, "BIGINT", key], *data.columns])


def load(database: Database, client: str, data: Data, bar: float = 1) -> Case:
    """Each contender must first empty the table."""

    def reset() -> None:
        database.create(data)
        database.run(f"INSERT INTO bench ({data.columns[0][0]}) VALUES (NULL)")

    emptying = "TRUNCATE TABLE bench" if isinstance(database, Postgres) else "DELETE FROM bench"
    peers = {client: database.command(emptying, database.loading(data))}
    sink = database.table(preCopyScript=emptying)
    return Case(bar, text(data.file("csv")), sink, peers, lambda: database.holds(data), reset=reset)


def csv_postgres(data: Data) -> Case:
    """The server is the limit: ready-made binary rows load only 1.15x as fast as psql's CSV."""
    database = Postgres()
    case = load(database, "psql", data, 1.1)
    steps = [
        f"db = adbc.connect('{database.uri}')",
        "db.cursor().execute('TRUNCATE bench')",
        f"db.cursor().adbc_ingest('bench', {arrow_csv(data.file('csv'))}, mode='append')",
        "db.commit()",
    ]
    case.peers["adbc"] = adbc(data, steps)
    return case


def read(server: Server, data: Data, bar: float) -> Case:
    server.create(data)
    server.run(server.loading(data))
    parts = {"partition_on": data.columns[0][0], "partition_num": CORES}
    peers = {
        "connectorx": server.connectorx(PARQUET),
        "connectorx-parts": server.connectorx(PARQUET, **parts),
    }
    return Case(
        bar,
        server.table(),
        PARQUET_SINK,
        peers,
        lambda: data.matches(f"'{PARQUET}'", is_ordered=False),
        types=data.types,
    )


def postgres_parquet(data: Data) -> Case:
    server = Postgres()
    case = read(server, data, 1.5)
    server.alone("VACUUM FREEZE ANALYZE bench")
    steps = [
        f"rows = adbc.connect('{server.uri}').cursor()",
        "rows.execute('SELECT * FROM bench')",
        f"pq.write_table(rows.fetch_arrow_table(), '{PARQUET}')",
    ]
    case.peers["adbc"] = adbc(data, steps)
    return case


def upsert(data: Data) -> Case:
    """The table has half of the keys, with another value. The peer would fail on a repeated key."""
    server, data = Postgres(), keyed(data)

    def reset() -> None:
        server.create(data, KEY)
        server.run(server.loading(data.scaled(2)), f"UPDATE bench SET {data.columns[1][0]} = NULL")
        server.alone("VACUUM ANALYZE bench")

    assignments = ", ".join(f"{name} = excluded.{name}" for name in data.types if name != KEY)
    peer = server.command(
        "CREATE TEMPORARY TABLE interim (LIKE bench)",
        server.loading(data, "interim"),
        f"INSERT INTO bench TABLE interim ON CONFLICT ({KEY}) DO UPDATE SET {assignments}",
    )
    sink = server.table(writeMethod="Upsert", upsertSettings={"keys": [KEY]})
    source = text(data.file("csv"))
    return Case(1, source, sink, {"psql": peer}, lambda: server.holds(data), reset=reset)


def refused_rows(haul: str, database: Database, data: Data, runs: int) -> bool:
    """Ten rows, spread evenly, repeat an earlier key. The clean load is not set to skip rows."""
    step = data.rows // 10
    clean = keyed(data)
    spoilt = keyed(data, "repeats", f"IF(i % {step} = {step // 2} AND i < {10 * step}, 0, i)")
    commands = {
        name: haul_command(haul, name, text(shape.file("csv")), database.table(), settings)
        for name, shape, settings in [("clean", clean, {}), ("ten refused", spoilt, SKIPPING)]
    }
    check = reports("rowsCopied", {"clean": data.rows, "ten refused": data.rows - 10})
    good, bad = take_turns(commands, check, runs, lambda: database.create(clean, KEY)).values()
    if good.fault or bad.fault:
        return False
    print(f"  ten refused rows take {bad.seconds / good.seconds:.2f}x the clean time (limit 2x)")
    return bad.seconds < 2 * good.seconds


PEER_CASES: dict[str, Callable[[Data], Case]] = {
    "csv-postgres": lambda data: csv_postgres(data.scaled(2)),
    "postgres-parquet": lambda data: postgres_parquet(data.scaled(2)),
    "upsert-postgres": lambda data: upsert(data.scaled(3)),
    "csv-mysql": lambda data: load(MySql(), "mysql", data.scaled(3)),
    "mysql-parquet": lambda data: read(MySql(), data.scaled(3), 1),
    "csv-embedded": lambda data: load(Embedded(), "duckdb", data),
}
REFUSING: dict[str, Callable[[], Database]] = {
    "refused-postgres": Postgres,
    "refused-mysql": MySql,
    "refused-embedded": Embedded,
}


def main() -> int:
    arguments, shapes = read_arguments(__doc__, [*PEER_CASES, *REFUSING], ["lineitem", "customers"])
    haul, runs = arguments.haul, arguments.runs
    verdicts = []
    for name in arguments.cases:
        if name in REFUSING:
            print(name)
            verdicts.append(refused_rows(haul, REFUSING[name](), shapes[0].scaled(3), runs))
        else:
            make = PEER_CASES[name]
            verdicts += [compare(f"{name}/{data.name}", make(data), haul, runs) for data in shapes]
    return 0 if all(verdicts) else 1


if __name__ == "__main__":
    sys.exit(main())
