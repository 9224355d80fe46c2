"""--spark, with real tasks and a stand-in for the scheduler. spark/ has those on a real cluster."""

import base64
import gzip
import io
import json
import random
import shutil
import signal
import sys
import threading
import zipfile

import fastavro
import pytest
from pyarrow import orc

from support import duck
from support.activities import activity, for_each, output_of
from support.cloud import Bucket, copying, each_cloud
from support.database_steps import ONE_FILE, SKIPPING, VERIFIED, extract, lines, verdict
from support.databases.base import Table
from support.databases.postgres import Postgres
from support.factory import (
    BINARY,
    PARQUET,
    TEXT,
    Factory,
    at,
    expression,
    log_settings,
    reading,
    typed,
    writing,
)
from support.logs import entries_in, log_folder, skipped_rows_in
from support.proxy import Proxy, refusal
from support.scale_out import OnStandIn, of_the_data, wait_until, without_guids
from support.web import Server
from support.workspace import PATIENCE_SECONDS, Workspace, finish
from test_every_format import SOURCES

cloud = each_cloud()

IDS = typed(id="Int32", note="String")
MERGED = {"sink": writing("MergeFiles")}
ONE_TEXT = TEXT | at(file="all.csv")
RANGES = {"partitionOption": "DynamicRange", "partitionSettings": {"partitionColumnName": "id"}}


@pytest.fixture
def work(tmp_path):
    return OnStandIn(tmp_path, task_size="1KB")


def numbered(first, count):
    return lines("id,note", (f"{n},note {n}" for n in range(first, first + count)))


def tables(count):
    return {f"{n}.csv": numbered(10 * n, 10) for n in range(count)}


def how(run):
    return run.output["haul"]["spark"]


def as_on_one_machine(work, status=0, read=lambda content: content):
    """Runs the saved factory both ways, and compares all that a user sees. Returns the second."""
    seen = []
    for each in (Workspace(work.root), work):
        shutil.rmtree(work.sink, ignore_errors=True)
        run = each.run().expect(status)
        files = without_guids({name: read(content) for name, content in work.files().items()})
        seen.append({"files": files, "output": of_the_data(run.output)})
        if "logFilePath" in run.output:
            folder = log_folder(work, run)
            seen[-1]["log"] = [(row["Level"], row["OperationItem"]) for row in entries_in(folder)]
            seen[-1]["skipped"] = skipped_rows_in(folder)
        if status != 0:  # How far it had come depends on the slices.
            seen[-1]["output"] = run.output["errors"]
    assert seen[1] == seen[0]
    assert work.staging() == []
    return run


# The same result.


def test_each_task_writes_and_verifies_its_own_files(work):
    work.task_size = "200KB"
    work.put(tables(9) | {"4.csv": "id,note\n1,a\nx,bad\n", "7.csv": "note,id\nswapped,7\n"})
    settings = {"translator": IDS, "logSettings": log_settings("Info")}
    work.define(TEXT, PARQUET, **settings, **SKIPPING, **VERIFIED)
    run = as_on_one_machine(work)
    assert (run.output["rowsSkipped"], verdict(run)) == (1, "Verified")
    assert how(run) == {
        "ranOn": "executors",
        "tasks": 3,
        "tasksRedoneByDriver": 0,
        "filesJoinedByDriver": 0,
    }


def test_bad_rows_of_a_cut_file_have_their_lines(work):
    work.put({"a.csv": numbered(0, 300).replace("\n150,", "\nx,").replace("\n290,", "\ny,")})
    work.define(translator=IDS, logSettings=log_settings(), **SKIPPING, **VERIFIED)
    run = as_on_one_machine(work)
    assert [row["line"] for row in skipped_rows_in(log_folder(work, run))] == [152, 292]
    assert (how(run)["tasks"], how(run)["filesJoinedByDriver"]) == (4, 1)
    work.define(translator=IDS)
    as_on_one_machine(work, 1).expect(1, "line 152")


def test_a_task_that_starts_inside_a_row_is_redone(work):
    decoy = '"' + "".join(f"{n},decoy\n" for n in range(9000)) + '"'
    work.task_size = "32KB"
    work.put({"a.csv": f"id,note\n1,{decoy}\n2,last\n"})
    work.define(translator=IDS)
    run = as_on_one_machine(work)
    assert run.output["rowsCopied"] == 2
    assert how(run)["tasksRedoneByDriver"] > 0


READERS = {
    "Json": lambda content: content,
    "Avro": lambda content: list(fastavro.reader(io.BytesIO(content))),
    "Orc": lambda content: orc.read_table(io.BytesIO(content)).to_pylist(),
    "DelimitedText": gzip.decompress,
}


@pytest.mark.parametrize("kind", READERS)
def test_files_of_any_format_are_joined_from_tasks(work, kind):
    work.put(tables(3))
    packing = {"compressionCodec": "gzip"} if kind == "DelimitedText" else {}
    work.define(TEXT, {"type": kind} | packing, translator=IDS, **MERGED, **VERIFIED)
    assert work.run().expect(0).output["rowsCopied"] == 30
    (joined,) = work.files().values()
    shutil.rmtree(work.sink)
    Workspace(work.root).run().expect(0)
    assert [READERS[kind](content) for content in work.files().values()] == [READERS[kind](joined)]


@pytest.mark.parametrize("name", SOURCES)
def test_tasks_read_any_format(work, name):
    source = SOURCES[name]
    work.put({"a": source.data, "b": source.data})
    work.define(source.dataset, ONE_TEXT, translator=source.mapping("Byte"), **MERGED, **SKIPPING)
    run = as_on_one_machine(work)
    assert (run.output["rowsCopied"], run.output["rowsSkipped"], how(run)["tasks"]) == (4, 2, 2)


def test_columns_that_the_driver_has_found_in_documents_reach_the_tasks(work):
    records = [{"id": n} for n in range(200)] + [{"id": 0.5, "late": {"a": [1]}}]
    work.put({"a.json": "\n".join(map(json.dumps, records))})
    work.define({"type": "Json"}, TEXT)
    assert how(as_on_one_machine(work))["tasks"] > 1


def test_a_compressed_file_stays_with_one_task(work):
    work.put({"a.csv.gz": gzip.compress(numbered(0, 1000).encode())})
    work.define(TEXT | {"compressionCodec": "gzip"}, translator=IDS)
    assert how(as_on_one_machine(work))["tasks"] == 1


def test_a_series_of_files_is_counted_first(work):
    work.put({"a.csv": numbered(0, 200)})
    work.define(sink={"formatSettings": {"maxRowsPerFile": 70}})
    assert as_on_one_machine(work).output["filesWritten"] == 3


def test_a_value_that_needs_a_wider_column_restarts_the_tasks(work):
    work.put({"a.csv": "t\n2025-01-01T00:00:00\n", "b.csv": "t\n2025-01-01T00:00:00.1234567\n"})
    work.define(TEXT, PARQUET, translator=typed(t="DateTime"))
    as_on_one_machine(work)
    assert duck.chunk_facts(work.sink / "b.parquet", "type") == [("INT96",)]


def test_bytes_are_moved_with_any_name(work):
    files = {"a/\udcff.bin": b"\0" * 2000, "b": b"", "c": b"c"}
    work.put(files)
    source = reading(recursive=True, deleteFilesAfterCompletion=True)
    run = work.copy(BINARY, BINARY, source=source, **VERIFIED)
    assert (work.files(), work.files("in"), work.staging()) == (files, {}, [])
    assert (how(run)["tasks"], verdict(run)) == (3, "Verified")


def test_the_values_of_a_run_reach_its_tasks(work):
    work.put({"a.csv": "id;note\n1;x\n"})
    factory = Factory()
    column = {"name": "item", "value": expression("@item()")}
    reads = TEXT | {"columnDelimiter": expression("@pipeline().parameters.mark")}
    writes = TEXT | at(file=expression("@concat(item(), '.csv')"))
    copy = factory.add_copy(reads, writes, source={"additionalColumns": [column]})
    factory.activities = [for_each("Each", "@createArray('@a', 'b')", [copy])]
    factory.parameters = {"mark": {"type": "string"}}
    run = work.play(factory, "-p", "mark=;").expect(0)
    assert output_of(run, "Load")["haul"]["spark"]["ranOn"] == "executors"
    assert work.files() == {
        f"{item}.csv": f'id,note,item\r\n"1","x","{item}"\r\n'.encode() for item in ("@a", "b")
    }


# Tasks that run twice, or fail.


@pytest.mark.parametrize("settings", [{}, {"translator": IDS}, MERGED], ids=["as-is", "own", "one"])
def test_repeated_tasks_double_nothing(work, cloud, settings):
    cloud.put(tables(3))
    work.save(copying(cloud.service(), TEXT | cloud.at("in"), TEXT | cloud.at("out"), **settings))
    run = work.run(environment={"STAND_IN_SPECULATES": "1"}).expect(0)
    rows = [row for text in cloud.files().values() for row in text.decode().splitlines()[1:]]
    assert [row.replace('"', "") for row in rows] == numbered(0, 30).splitlines()[1:]
    assert len(cloud.files()) == run.output["filesWritten"]


def test_a_task_is_tried_again_though_it_had_finished(work):
    work.put(tables(2))
    work.wrap_tasks('haul "$@" && test -e "$0.done" || { touch "$0.done"; exit 9; }')
    work.define(translator=IDS, **MERGED)
    as_on_one_machine(work)


def test_a_task_that_keeps_failing_fails_the_copy_with_its_own_words(work, cloud):
    cloud.put(tables(3))
    with Proxy(cloud.host) as proxy:
        proxy.on("get", lambda _: refusal(418), times=99, where="in/1.csv")
        work.save(copying(cloud.service(proxy), BINARY | cloud.at("in"), BINARY))
        work.run().expect(1, "SparkJobFailed", "in/1.csv", "418", "spark.log")
    assert work.staging() == []


def test_a_failed_copy_leaves_nothing_in_a_store(work, cloud):
    cloud.put(tables(3) | {"1.csv": "id,note\nx,bad\n"})
    ends = TEXT | cloud.at("in"), PARQUET | cloud.at("out")
    work.save(copying(cloud.service(), *ends, translator=IDS))
    work.run().expect(1, "1.csv, line 2")
    wait_until(lambda: cloud.files() == {})  # A task that was still running clears up after itself.


def test_a_cancelled_copy_leaves_nothing_in_a_store(work, cloud):
    work.put({"small": b"small", "large": bytes(20 << 20)})
    work.task_size = "256MB"
    with Proxy(cloud.host) as proxy:
        is_sending = threading.Event()
        proxy.on("part", lambda request: is_sending.set() or request.stall(), after=1)
        work.save(copying(cloud.service(proxy), BINARY, BINARY | cloud.at("out")))
        with work.start("run", "factory") as process:
            assert is_sending.wait(PATIENCE_SECONDS)
            process.send_signal(signal.SIGINT)
            finish(process).expect(130)
        wait_until(lambda: cloud.files() == {})
        wait_until(lambda: not isinstance(cloud, Bucket) or cloud.unfinished_uploads() == [])


def test_large_files_reach_a_store_whole(work, cloud):
    files = {"large": random.Random(1).randbytes(9 << 20), "small": b"small"}
    work.put(files)
    for settings in ({}, VERIFIED):
        folder = f"out{len(settings)}"
        work.save(copying(cloud.service(), BINARY, BINARY | cloud.at(folder), **settings))
        work.run().expect(0)
        assert cloud.files(folder) == files


@pytest.mark.parametrize("settings", [{}, {"translator": IDS}], ids=["bytes", "rows"])
def test_a_file_is_skipped_only_if_the_driver_misses_it_too(work, settings):
    work.put(tables(2))
    work.define(skipErrorFile={"fileMissing": True}, **settings)
    hidden, kept = work.source / "1.csv", work.root / "kept"
    work.wrap_tasks(
        f'mv "{hidden}" "{kept}"; answer=$(haul "$@"); mv "{kept}" "{hidden}"; echo $answer'
    )
    work.task_size = "1MB"
    work.run().expect(1, "1.csv", "the driver can read it")
    work.wrap_tasks(f'rm "{hidden}"; haul "$@"')
    assert work.run().expect(0).output["filesSkipped"] == 1
    assert len(work.files()) == 1


def test_an_executor_with_another_sink_says_so(work):
    work.put(tables(1))
    work.define()
    shutil.copytree(work.root / "factory", work.root / "elsewhere/factory")
    work.wrap_tasks('haul "${@/\\/factory//elsewhere/factory}"')
    work.run().expect(1, "on an executor", "same path")
    assert (work.files(), work.staging()) == ({}, [])


# Secrets.


def test_executors_find_their_own_secrets(work):
    bucket = Bucket()
    bucket.put(tables(1))
    factory = copying(bucket.service(), TEXT | bucket.at("in"), PARQUET)
    vault = {"type": "AzureKeyVaultSecret", "secretName": "key", "store": {"referenceName": "V"}}
    factory.other_services["Cloud"]["typeProperties"]["secretAccessKey"] = vault
    work.environment["HAUL_SECRET_KEY"] = bucket.key
    work.wrap_tasks(
        'echo "$@" >"$0.words"; haul "$@" < <(exec tee "$0.sent" 2>&-) | tee "$0.answer"'
    )
    assert how(work.play(factory).expect(0))["ranOn"] == "executors"
    told = (work.root / "task.sh.sent").read_text() + (work.root / "task.sh.answer").read_text()
    travelled = b"".join(map(base64.b64decode, told.split()))
    assert b"0.csv" in travelled
    assert bucket.key.encode() not in travelled + (work.root / "task.sh.words").read_bytes()
    work.wrap_tasks('HAUL_SECRET_KEY= haul "$@"')
    work.run().expect(1, "on an executor", "HAUL_SECRET_KEY")


@pytest.mark.parametrize("text", ["@pipeline().parameters.p", "@base64(pipeline().parameters.p)"])
def test_a_copy_with_a_secret_in_its_settings_stays_on_the_driver(work, text):
    work.put(tables(1))
    factory = Factory(parameters={"p": {"type": "SecureString"}})
    factory.add_copy(source={"additionalColumns": [{"name": "c", "value": expression(text)}]})
    work.wrap_tasks("exit 1")
    assert "secret" in how(work.play(factory, "-p", "p=open sesame").expect(0))["reason"]


# Databases, and what else may not spread.


def test_partitions_are_read_by_tasks(db):
    rows = [(None, "none"), *((n, f"row {n}") for n in range(12))]
    db.create_table("t", "id {int32}, v {text50}", rows)
    assert extract(db, source=RANGES, parallelCopies=3, **VERIFIED) == rows
    ran = how(db.work.run(*db.ARGUMENTS).expect(0))
    assert "local database" in ran["reason"] if db.ARGUMENTS else ran["tasks"] == 3


def test_tasks_share_the_drivers_snapshot(work):
    with Postgres(work) as db:
        db.create_table("t", "id {int32}", [(n,) for n in range(9)])
        login = f"'{db.user}', '{db.host}', '{db.name}', {db.port}, '{db.password}'"
        delete = f"import pg8000.native as p; p.Connection({login}).run('DELETE FROM t')"
        work.wrap_tasks(f'"{sys.executable}" -c "{delete}" && haul "$@"')
        assert extract(db, source=RANGES, parallelCopies=2) == [(n,) for n in range(9)]
        assert db.rows() == []


def test_a_load_and_an_unpartitioned_read_stay_on_the_driver(work):
    with Postgres(work) as db:
        db.create_table("t", "id {int32}, note {text50}")
        run = db.load(numbered(0, 5)).expect(0, "ran on the driver alone")
        assert "one transaction" in how(run)["reason"]
        run = db.copy(Table("t"), ONE_FILE).expect(0)
        assert (run.output["rowsCopied"], how(run)["ranOn"]) == (5, "driver")


def test_archives_and_limits_on_connections_stay_on_the_driver(work):
    work.put({"a": "a"})
    run = work.copy(BINARY, BINARY, source=reading(maxConcurrentConnections=1))
    assert "maxConcurrentConnections" in how(run)["reason"]
    with zipfile.ZipFile(work.source / "a", "w") as archive:
        archive.writestr("inside", "b")
    run = work.copy(BINARY | {"compression": {"type": "ZipDeflate"}}, BINARY | at("unpacked"))
    assert "archives" in how(run)["reason"]
    assert work.files("unpacked") == {"a/inside": b"b"}


# Starting Spark.


@pytest.mark.parametrize("master", ["spark://{odd}", "spark://{plain},{odd}", "k8s://{plain}"])
def test_a_master_that_is_not_plainly_this_machine_needs_live(work, master):
    work.define()
    with Server() as server:
        port = server.server_port
        master = master.format(plain=f"127.0.0.1:{port}", odd=f"127.1:{port}")
        run = Workspace(work.root).run("--spark", master, environment=work.environment)
    run.expect(2, "--live")


def test_a_missing_python_or_pyspark_is_named(work):
    work.put(tables(1))
    work.define()
    work.run(environment={"PYSPARK_DRIVER_PYTHON": "absent"}).expect(2, "absent", "PYSPARK_PYTHON")
    work.run(environment={"PYTHONPATH": ""}).expect(1, "lacks pyspark")
    assert (work.files(), work.staging()) == ({}, [])
    work.play(Factory(activity("Pause", "Wait", waitTimeInSeconds=0))).expect(0)
