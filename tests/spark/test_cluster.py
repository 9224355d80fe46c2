"""--spark on a real standalone cluster, with MinIO as the store. An application is costly to
start, so each test has one."""

import os
import random
import signal
import threading
from pathlib import Path

import pytest
from spark_cluster import QUICK_START, family_of, running_cluster

from support import duck
from support.activities import output_of, runs_of
from support.cloud import Bucket, copying, on_cloud
from support.database_steps import SKIPPING, VERIFIED, lines
from support.databases.base import Table
from support.databases.postgres import Postgres
from support.factory import BINARY, PARQUET, TEXT, log_settings, typed, writing
from support.logs import skipped_rows_in
from support.proxy import Passing, Proxy
from support.scale_out import of_the_data, wait_until
from support.workspace import PATIENCE_SECONDS, files_in, finish

IDS = typed(id="Int64", note="String")
RANGES = {"partitionOption": "DynamicRange", "partitionSettings": {"partitionColumnName": "id"}}
VAULT = {"type": "AzureKeyVaultSecret", "secretName": "key", "store": {"referenceName": "Vault"}}
ROWS_PER_FILE = 50_000


@pytest.fixture(scope="module")
def standalone(tmp_path_factory):
    environment = os.environ | {"HAUL_SECRET_KEY": Bucket().key}
    with running_cluster(tmp_path_factory.mktemp("cluster"), environment) as cluster:
        yield cluster


@pytest.fixture
def cluster(standalone):
    standalone.fill_up()
    configure(standalone)
    return standalone


@pytest.fixture
def bucket():
    return Bucket()


@pytest.fixture
def proxy(bucket):
    with Proxy(bucket.host) as proxy:
        yield proxy


def configure(cluster, more=None):
    settings = {
        "spark.cores.max": "2",
        "spark.scheduler.minRegisteredResourcesRatio": "1",
        "spark.driver.extraJavaOptions": QUICK_START,
        "spark.executor.extraJavaOptions": QUICK_START,
        "spark.eventLog.enabled": "true",
        "spark.eventLog.compress": "false",
        "spark.eventLog.dir": str(cluster.home),
    }
    cluster.configure(settings | (more or {}))


def start(work, cluster, bucket, task_size):
    arguments = ["--json", "--spark", cluster.url, "--task-size", task_size]
    environment = {"SPARK_CONF_DIR": str(cluster.home), "HAUL_SECRET_KEY": bucket.key}
    return work.start("run", "factory", *arguments, environment=environment)


def service(bucket, proxy):
    found = bucket.service(proxy)
    found["typeProperties"]["secretAccessKey"] = VAULT
    return found


def table(number, rows=ROWS_PER_FILE):
    """Its notes do not compress, and some have a line break."""
    dice = random.Random(number)
    notes = (f'"{dice.randbytes(90).hex()}{"\n" * (n % 9 == 0)}"' for n in range(rows))
    return lines("id,note", (f"{number * rows + n},{note}" for n, note in enumerate(notes)))


def events(cluster):
    return b"".join(path.read_bytes() for path in cluster.home.glob("eventlog*/events*"))


def runs_a_task(worker):
    def is_task(process):
        try:
            return b"\0task\0" in Path(f"/proc/{process}/cmdline").read_bytes()
        except OSError:
            return False

    return any(map(is_task, family_of(worker.pid)))


def test_a_pipeline_gives_what_it_does_on_one_machine(work, cluster, bucket, proxy):
    bucket.put({f"{n}.csv": table(n) for n in range(4)})
    bucket.put({"bad.csv": table(9, 200_000).replace("\n1999990,", "\nx,")}, "large")
    texts, large = TEXT | bucket.at("in"), TEXT | bucket.at("large")
    with Postgres(work) as db:
        db.execute("CREATE TABLE t AS SELECT n AS id FROM generate_series(1, 1000) n")

        def define(folder):
            factory = db.factory()
            copies = {
                "Bytes": (BINARY | bucket.at("in"), BINARY, {}),
                "Own": (texts, PARQUET, {"translator": IDS}),
                "Merged": (texts, PARQUET, {"translator": IDS, "sink": writing("MergeFiles")}),
                "Cut": (
                    large,
                    PARQUET,
                    {"translator": IDS, "logSettings": log_settings()} | SKIPPING,
                ),
                "Broken": (large, PARQUET, {"translator": IDS}),
            }
            for name, (reads, writes, settings) in copies.items():
                place = bucket.at(f"{folder}/{name}", "all" if name == "Merged" else None)
                factory.add_copy(reads, writes | place, name, **settings, **VERIFIED)
            on_cloud(factory, service(bucket, proxy))
            db.add_copy(factory, Table("t"), PARQUET, "Table", source=RANGES, **VERIFIED)
            work.save(factory)

        define("alone")
        alone = work.run(environment={"HAUL_SECRET_KEY": bucket.key}).expect(1)
        (work.sink / "public.t.parquet").unlink()
        configure(cluster, {"spark.speculation": "true", "spark.speculation.quantile": "0.5"})
        proxy.on("part", Passing.stall, where="spread/Own")  # Only a rival can finish that task.
        define("spread")
        with start(work, cluster, bucket, "16MB") as process:
            spread = finish(process).expect(1)

    for name in ("Bytes", "Own", "Merged", "Cut"):
        assert of_the_data(output_of(spread, name)) == of_the_data(output_of(alone, name))
        assert output_of(spread, name)["haul"]["spark"]["tasks"] > 1
    assert runs_of(spread, "Broken")[0]["error"] == runs_of(alone, "Broken")[0]["error"]
    wait_until(lambda: len(bucket.names("spread/")) == 10)
    assert bucket.files("spread") == bucket.files("alone")
    assert bucket.unfinished_uploads() == []
    logs = [work.root / output_of(run, "Cut")["logFilePath"] for run in (spread, alone)]
    assert skipped_rows_in(logs[0]) == skipped_rows_in(logs[1]) != []

    assert output_of(spread, "Table")["haul"]["spark"]["tasks"] == 4
    ids = duck.query(f"FROM {duck.scan(work.sink / 'public.t.parquet')} ORDER BY 1")
    assert ids == [(n,) for n in range(1, 1001)]

    assert b'"Speculative":true' in events(cluster)
    for path, content in (files_in(cluster.home) | files_in(work.home)).items():
        assert bucket.key.encode() not in content, path


def test_cancelling_ends_the_tasks_and_leaves_nothing(work, cluster, bucket, proxy):
    bucket.put({f"{n}.csv": table(n) for n in range(4)})
    is_sending = threading.Event()
    proxy.on("part", lambda request: is_sending.set() or request.stall(), times=99, after=2)
    ends = TEXT | bucket.at("in"), PARQUET | bucket.at("out")
    work.save(copying(service(bucket, proxy), *ends, translator=IDS))
    with start(work, cluster, bucket, "8MB") as process:
        assert is_sending.wait(PATIENCE_SECONDS)
        process.send_signal(signal.SIGINT)
        finish(process).expect(130)

    wait_until(lambda: not any(map(runs_a_task, cluster.workers)))
    wait_until(lambda: bucket.names("out/") == bucket.unfinished_uploads() == [])
    wait_until(lambda: cluster.state()["activeapps"] == [])


# Last, so that no new worker is needed.
def test_a_worker_is_killed_in_mid_copy(work, cluster, bucket, proxy):
    bucket.put({f"{n}.csv": table(n) for n in range(6)})
    is_sending = threading.Event()
    proxy.on("part", lambda request: is_sending.set() or request.stall(), after=2)
    ends = TEXT | bucket.at("in"), PARQUET | bucket.at("out", "all.parquet")
    settings = {"translator": IDS, "sink": writing("MergeFiles")} | VERIFIED
    work.save(copying(service(bucket, proxy), *ends, **settings))
    with start(work, cluster, bucket, "16MB") as process:
        assert is_sending.wait(PATIENCE_SECONDS)
        wait_until(lambda: sum(map(runs_a_task, cluster.workers)) == 1)
        cluster.kill(next(filter(runs_a_task, cluster.workers)))
        run = finish(process).expect(0)

    assert b"ExecutorLostFailure" in events(cluster)
    assert run.output["dataConsistencyVerification"]["VerificationResult"] == "Verified"
    assert bucket.names("out/") == ["out/all.parquet"]
    assert bucket.unfinished_uploads() == []
    work.put(bucket.files(), "out")
    ids = duck.query(f"SELECT id FROM {duck.scan(work.sink / 'all.parquet')}")
    assert ids == [(n,) for n in range(6 * ROWS_PER_FILE)]
