"""Time CSV to Parquet with --spark beside Spark's own job, on one standalone cluster of two
workers on loopback. Then measure what a task and a file cost, for docs/scaling.md.

Start it with ./dev bench spark. Exit status 1 means that an output was wrong or a bar missed.
"""

import argparse
import json
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

import duckdb
from spark_cluster import WORKERS, Cluster, running_cluster

from data import HOME, OUT, Data, read_shapes
from definitions import End, Json, copy_activity, reference, save_factory, text, typed_mapping
from timing import BIN

BAR = 2
FILES = 16

# Both contenders first copy a few rows, so that the second copy finds its executors warm.
SPARKS_JOB = """
import sys, time
from pyspark.sql import SparkSession
master, schema, sample, source, out = sys.argv[1:]
spark = SparkSession.builder.master(master).getOrCreate()
for path, sink in ((sample, "sample"), (source, "rows")):
    start = time.perf_counter()
    rows = spark.read.csv(path, schema, header=True, escape='"', mode="FAILFAST")
    rows.write.parquet(f"{out}/{sink}")
print(time.perf_counter() - start)
spark.stop()
"""


@dataclass
class Figures:
    whole: float  # Seconds, from the start of the process to its end.
    copy: float  # Seconds of the second copy.
    cpu: float  # Seconds and bytes of the driver, without its JVM.
    peak: int


def measure(command: list[str]) -> Figures:
    shutil.rmtree(OUT, ignore_errors=True)
    usage = HOME / "usage"
    start = time.perf_counter()
    measured = [str(BIN / "time"), "-f", "%U %S %M", "-o", str(usage), *command]
    done = subprocess.run(measured, capture_output=True, text=True, check=False)
    whole = time.perf_counter() - start
    if done.returncode:
        sys.exit(done.stderr[-2000:])
    printed = json.loads(done.stdout)
    if isinstance(printed, dict):
        figures = printed["activityRuns"][-1]["output"]["haul"]
        assert figures["spark"]["ranOn"] == "executors", figures
        printed = figures["durationInMs"] / 1000
    user, system, peak = map(float, usage.read_text().split())
    return Figures(whole, printed, user + system, int(peak) * 1024)


def folder_of(data: Data, files: int, copies: int = 1) -> Path:
    """The rows in about so many files, each of which is there so many times."""
    folder = HOME / "data" / f"{data.name}-{data.rows}-in-{files}-times-{copies}"
    if not folder.exists():
        partial = folder.with_name(f"partial-{folder.name}")
        shutil.rmtree(partial, ignore_errors=True)
        size = data.file("csv").stat().st_size // files + 1000
        options = f"(FORMAT csv, FILE_SIZE_BYTES {size})"
        duckdb.sql(f"COPY (FROM '{data.file('parquet')}') TO '{partial}' {options}")
        for path in list(partial.iterdir()):
            for copy in range(1, copies):
                shutil.copy(path, path.with_stem(f"{path.stem}-{copy}"))
        partial.rename(folder)
    return folder


@dataclass
class Bench:
    haul: str
    cluster: Cluster
    data: Data

    @property
    def few_rows(self) -> Data:
        return Data(self.data.name, 5, self.data.columns)

    def hauls(self, source: Path, *options: str) -> list[str]:
        datasets = {
            "Source": text(source),
            "Sink": End("Parquet", OUT / "rows"),
            "SampleSource": text(folder_of(self.few_rows, 1, WORKERS)),
            "SampleSink": End("Parquet", OUT / "sample"),
        }
        copy = copy_activity(datasets["Source"], datasets["Sink"], typed_mapping(self.data.types))
        sample: Json = {
            "name": "Sample",
            "inputs": [reference("SampleSource", "Dataset")],
            "outputs": [reference("SampleSink", "Dataset")],
        }
        after: Json = {"dependsOn": [{"activity": "Sample", "dependencyConditions": ["Succeeded"]}]}
        pipeline: Json = {"activities": [copy | sample, copy | after]}
        command = save_factory(self.haul, "spark", pipeline, datasets)
        return [*command, "--spark", self.cluster.url, *options]

    def sparks(self, source: Path) -> list[str]:
        schema = ", ".join(
            f"{name} {'STRING' if kind == 'VARCHAR' else kind}"
            for name, kind in self.data.types.items()
        )
        paths = map(str, (folder_of(self.few_rows, 1, WORKERS), source, OUT))
        return [os.environ["PYSPARK_PYTHON"], "-c", SPARKS_JOB, self.cluster.url, schema, *paths]

    def compare(self, title: str, source: Path, runs: int) -> bool:
        size = self.data.file("csv").stat().st_size
        print(f"{title}, {size / 1e6:,.0f} MB", flush=True)
        commands = {"spark": self.sparks(source), "haul": self.hauls(source)}
        figures: dict[str, list[Figures]] = {name: [] for name in commands}
        for run in range(runs):
            for name, command in commands.items():
                figures[name].append(measure(command))
                written = f"'{OUT}/rows/*.parquet'"
                if run == 0 and not self.data.matches(written, is_ordered=False):
                    sys.exit(f"{name} wrote other rows")
        passes = True
        for label, field in {"the copy": "copy", "with Spark's start": "whole"}.items():
            theirs, ours = (
                statistics.median(getattr(each, field) for each in figures[name])
                for name in commands
            )
            ratio = theirs / ours
            passes &= ratio >= BAR
            verdict = f"{ratio:4.1f}x" + ("" if ratio >= BAR else f"  MISSES {BAR}x")
            print(f"  {label:19} spark {theirs:6.1f} s  haul {ours:6.1f} s  {verdict}", flush=True)
        return passes

    def costs(self, tasks: int, files: int) -> None:
        few = measure(self.hauls(folder_of(self.few_rows, 1, tasks), "--task-size", "64KB"))
        print(f"A task of five rows holds a core for {few.copy * WORKERS / tasks * 1e3:.0f} ms")
        many = measure(self.hauls(folder_of(self.few_rows, 1, files)))
        print(f"A file of five rows, among {files:,}, takes {many.copy / files * 1e6:.0f} us")
        cpu, memory = (many.cpu - few.cpu) / files, (many.peak - few.peak) / files
        print(f"  and of the driver {cpu * 1e6:.0f} us of CPU and {memory:,.0f} bytes")


def main() -> int:
    parser = argparse.ArgumentParser(prog="./dev bench spark", description=__doc__)
    parser.add_argument("--haul", required=True, help="the binary; ./dev gives the release build")
    parser.add_argument("--scale", type=float, default=1, help="1 is 18 million rows")
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--only", choices=["copies", "costs"])
    arguments = parser.parse_args()
    shapes = read_shapes(Path(__file__).with_name("shapes.json"), 6 * arguments.scale)
    data = next(shape for shape in shapes if shape.name == "lineitem")
    passed = []
    with (
        tempfile.TemporaryDirectory(prefix="haul-spark-") as home,
        running_cluster(Path(home), dict(os.environ)) as cluster,
    ):
        os.environ.update(SPARK_CONF_DIR=home, HAUL_HOME=str(HOME / "state"))
        cluster.configure(
            {
                "spark.cores.max": str(WORKERS),
                "spark.executor.memory": "2g",
                "spark.scheduler.minRegisteredResourcesRatio": "1",
            }
        )
        bench = Bench(os.path.abspath(arguments.haul), cluster, data)
        if arguments.only != "costs":
            passed.append(bench.compare("One file", data.file("csv"), arguments.runs))
            passed.append(bench.compare(f"{FILES} files", folder_of(data, FILES), arguments.runs))
        if arguments.only != "copies":
            scale = max(arguments.scale, 0.3)  # Fewer files would not show in the driver's memory.
            bench.costs(tasks=int(100 * scale), files=int(100_000 * scale))
    return 0 if all(passed) else 1


if __name__ == "__main__":
    sys.exit(main())
