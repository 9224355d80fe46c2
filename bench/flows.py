"""Time data flows: a small one, large ones beside DuckDB and Spark, and one beyond its memory.

Start it with ./dev bench flows. Exit status 1 means that an output was wrong or a bar missed.
"""

import argparse
import json
import sys
from dataclasses import dataclass
from pathlib import Path

import duckdb

from data import HOME, OUT
from definitions import End, Json, reference, save_factory, text
from timing import CORES, Timing, python, take_turns

SMALL_SECONDS = 0.3
TIMES_DUCKDB = 1.2
TIMES_SPARK = 3
TIGHT_MEGABYTES = 256

FLOW_TYPES = {"BIGINT": "long", "INTEGER": "integer", "VARCHAR": "string"}
TABLES = {
    "orders": {
        "id": ("BIGINT", "i"),
        "customer": ("INTEGER", "hash(i) % {customers}"),
        "day": ("DATE", "DATE '2024-01-01' + (hash(i, 1) % 900)::INTEGER"),
        "quantity": ("INTEGER", "1 + hash(i, 2) % 20"),
        "price": ("DECIMAL(9,2)", "hash(i, 3) % 100000 / 100"),
        "weight": ("DOUBLE", "hash(i, 4) % 4000 / 8"),
        "status": ("VARCHAR", "['open', 'paid', 'sent', 'void'][1 + (hash(i, 5) % 4)::INTEGER]"),
        "note": ("VARCHAR", "md5(i::VARCHAR)"),
    },
    "customers": {
        "key": ("INTEGER", "i"),
        "name": ("VARCHAR", "'Customer ' || i"),
        "region": ("VARCHAR", "'region-' || hash(i) % 50"),
    },
}


@dataclass
class Job:
    """The same work in the flow's script, whose last step is `Result`, and in SQL."""

    script: str
    sql: str


TOTALS = Job(
    """orders, customers join(customer == key, joinType: 'inner') ~> Joined
    Joined derive(amount = price * quantity, yr = year(day), area = upper(region)) ~> Derived
    Derived aggregate(groupBy(area, yr, status), n = count(), revenue = sum(amount),
        heaviest = max(weight)) ~> Result""",
    """SELECT upper(region) area, year(day) yr, status, count(*) n, sum(price * quantity) revenue,
        max(weight) heaviest FROM orders JOIN customers ON customer = key GROUP BY 1, 2, 3""",
)
ROW_BY_ROW = Job(
    """orders filter(status != 'void') ~> Kept
    Kept derive(amount = price * quantity) ~> Result""",
    "SELECT *, price * quantity amount FROM orders WHERE status <> 'void'",
)
SORTED = Job(
    """orders, customers join(customer == key, joinType: 'inner') ~> Joined
    Joined sort(asc(note, true)) ~> Sorted
    Sorted keyGenerate(output(place as long), startAt: 1L) ~> Result""",
    """SELECT *, row_number() OVER (ORDER BY note) place
        FROM orders JOIN customers ON customer = key""",
)

# It first runs the job on a few rows, so that neither start-up nor a cold JVM is timed.
SPARKS_JOB = """
from pyspark.sql import SparkSession
spark = (SparkSession.builder.master("local[{cores}]").config("spark.ui.enabled", False)
    .config("spark.driver.memory", "4g").config("spark.sql.shuffle.partitions", {cores})
    .getOrCreate())
def run(files, mode):
    for name, (path, schema) in files.items():
        read = spark.read.schema(schema).option("header", True).load(path, {form!r})
        read.createOrReplaceTempView(name)
    spark.sql({sql!r}).write.parquet({out!r}, mode)
run({few!r}, "overwrite")
"""


@dataclass
class Source:
    rows: int
    form: str  # csv or parquet

    def path(self, table: str) -> Path:
        path = HOME / "data" / f"flow-{table}-{self.rows}.{self.form}"
        if not path.exists():
            path.parent.mkdir(parents=True, exist_ok=True)
            customers = max(self.rows // 100, 1)
            values = ", ".join(
                f"({sql.format(customers=customers)})::{kind} AS {name}"
                for name, (kind, sql) in TABLES[table].items()
            )
            count = self.rows if table == "orders" else customers
            partial = path.with_name(f"partial-{path.name}")
            duckdb.sql(f"COPY (SELECT {values} FROM range({count}) t(i)) TO '{partial}'")
            partial.rename(path)
        return path

    def query(self, job: Job) -> str:
        """For DuckDB, which is told the types as the flow is."""
        tables = []
        for table, columns in TABLES.items():
            types = {name: kind for name, (kind, _) in columns.items()}
            options = f", columns = {types}, header = true, auto_detect = false"
            scan = f"read_{self.form}('{self.path(table)}'{options * (self.form == 'csv')})"
            tables.append(f"{table} AS (FROM {scan})")
        return f"WITH {', '.join(tables)} {job.sql}"

    def for_spark(self) -> dict[str, tuple[str, str]]:
        return {
            table: (
                str(self.path(table)),
                ", ".join(f"{name} {kind}" for name, (kind, _) in columns.items()).replace(
                    "VARCHAR", "STRING"
                ),
            )
            for table, columns in TABLES.items()
        }


def flow_command(haul: str, job: Job, source: Source) -> list[str]:
    datasets = {"Out": End("Parquet", OUT)}
    lines = [job.script, "Result sink() ~> Out"]
    for table, columns in TABLES.items():
        path = source.path(table)
        datasets[table] = text(path) if source.form == "csv" else End("Parquet", path)
        declared = (
            f"{n} as {FLOW_TYPES.get(kind, kind.lower())}" for n, (kind, _) in columns.items()
        )
        lines.append(f"source(output({', '.join(declared)})) ~> {table}")
    ends = [{"name": name, "dataset": reference(name, "Dataset")} for name in datasets]
    flow = {"sinks": ends[:1], "sources": ends[1:], "scriptLines": lines}
    call = {"dataflow": reference("Flow", "DataFlow")}
    activity: Json = {"name": "Run", "type": "ExecuteDataFlow", "typeProperties": call}
    command = save_factory(haul, "flow", {"activities": [activity]}, datasets)
    path = HOME / "factories/flow/dataflow/Flow.json"
    path.parent.mkdir(exist_ok=True)
    properties = {"type": "MappingDataFlow", "typeProperties": flow}
    path.write_text(json.dumps({"name": "Flow", "properties": properties}))
    return command


def digest(relation: str) -> object:
    """Of the rows as text, in any order."""
    hashes = f"SELECT hash(*COLUMNS(*)) h FROM (SELECT COLUMNS(*)::VARCHAR FROM ({relation}))"
    return duckdb.sql(f"SELECT count(*), sum(h) FROM ({hashes})").fetchone()


@dataclass
class Bench:
    haul: str
    runs: int
    has_failed: bool = False

    def time(self, title: str, job: Job, source: Source, *peers: str) -> dict[str, Timing]:
        print(f"{title}: {source.rows:,} rows of {source.form}", flush=True)
        commands = {"haul": flow_command(self.haul, job, source)}
        if "tight" in peers:
            commands["haul"][:0] = ["env", f"HAUL_FLOW_MEMORY_MB={TIGHT_MEGABYTES}"]
        if "DuckDB" in peers:
            copy = f"COPY ({source.query(job)}) TO '{OUT}/rows.parquet'"
            commands["DuckDB"] = python("import duckdb", f"duckdb.sql({copy!r})")
        if "Spark" in peers:
            few = Source(1000, source.form).for_spark()
            warm = SPARKS_JOB.format(
                cores=CORES, form=source.form, sql=job.sql, out=str(OUT), few=few
            )
            commands["Spark"] = python(warm, f"run({source.for_spark()!r}, 'overwrite')")
        expected = digest(source.query(job))

        def check(_name: str, _printed: str) -> str:
            return "" if digest(f"FROM '{OUT}/*.parquet'") == expected else "wrong rows"

        timings = take_turns(commands, check, self.runs)
        self.has_failed |= any(timing.fault for timing in timings.values())
        return {name: timing for name, timing in timings.items() if not timing.fault}

    def judge(self, claim: str, is_met: bool) -> None:
        print(f"  {'met' if is_met else 'MISSED'}: {claim}", flush=True)
        self.has_failed |= not is_met

    def compare(self, timings: dict[str, Timing]) -> None:
        if {"haul", "DuckDB"} <= timings.keys():
            ratio = timings["haul"].seconds / timings["DuckDB"].seconds
            self.judge(
                f"{ratio:.2f} of DuckDB's time; at most {TIMES_DUCKDB}", ratio <= TIMES_DUCKDB
            )
        if {"haul", "Spark"} <= timings.keys():
            ratio = timings["Spark"].seconds / timings["haul"].seconds
            self.judge(
                f"{ratio:.1f} times as fast as Spark; at least {TIMES_SPARK}", ratio >= TIMES_SPARK
            )


def main() -> None:
    parser = argparse.ArgumentParser(prog="./dev bench flows", description=__doc__)
    parser.add_argument("--haul", required=True, help="the binary; ./dev gives the release build")
    parser.add_argument("--rows", type=int, default=10_000_000)
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--without-spark", action="store_true")
    arguments = parser.parse_args()
    bench = Bench(arguments.haul, arguments.runs)
    peers = ["DuckDB"] if arguments.without_spark else ["DuckDB", "Spark"]

    if small := bench.time("A small flow", TOTALS, Source(1000, "csv")):
        bench.judge(f"under {SMALL_SECONDS} s", small["haul"].seconds < SMALL_SECONDS)
    for form in ["csv", "parquet"]:
        source = Source(arguments.rows, form)
        bench.compare(bench.time("Join, derive and aggregate", TOTALS, source, *peers))
    source = Source(arguments.rows, "csv")
    bench.time("Filter and derive", ROW_BY_ROW, source, "DuckDB")
    megabytes = source.path("orders").stat().st_size >> 20
    bench.time(
        f"Join, sort and number {megabytes} MiB in {TIGHT_MEGABYTES}", SORTED, source, "tight"
    )
    sys.exit(bench.has_failed)


if __name__ == "__main__":
    main()
