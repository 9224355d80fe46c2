"""Copy logs have ADF's layout, columns and messages, so that existing queries read them."""

import json
import re

import pytest

from support import duck
from support.factory import BINARY, PARQUET, TEXT, log_settings, reference, typed
from support.logs import entries_in, log_folder, record_in
from support.workspace import GUID

HEADER = b"Timestamp,Level,OperationName,OperationItem,Message\r\n"
SKIPPING = {"enableSkipIncompatibleRow": True, "translator": typed(n="Int32")}


@pytest.fixture(autouse=True)
def _one_bad_row(work):
    work.put({"sub/a.csv": 'n,note\n1,fine\noops,"a,\\"b"\n'})


def operations(work):
    return [entry["OperationName"] for entry in entries_in(work.root / "logs")]


def test_layout_and_bytes(work):
    run = work.copy(TEXT, PARQUET, logSettings=log_settings(), **SKIPPING)
    folder = f"logs/copyactivity-logs/Load/{run.activity['activityRunId']}/"
    assert run.output["logFilePath"] == folder
    (path,) = (work.root / folder).glob("*.txt")
    assert re.fullmatch(rf"{GUID}_0\.txt", path.name)
    line = rb'\d{4}-\d\d-\d\d \d\d:\d\d:\d\d\.\d{7},Warning,TabularRowSkip,".*",".*"\r\n'
    assert re.fullmatch(HEADER + line, path.read_bytes())


def test_a_skipped_row_is_one_field(work):
    run = work.copy(TEXT, PARQUET, logSettings=log_settings(), **SKIPPING)
    (entry,) = entries_in(log_folder(work, run))
    assert entry["OperationItem"] == '"oops","a,""b"'
    for fragment in ("TypeConversionFailure", "sub/a.csv", "line 3", 'column "n"'):
        assert fragment in entry["Message"]
    assert run.output["haul"]["skippedPath"] == str(log_folder(work, run))


@pytest.mark.parametrize("reliable", [False, True], ids=["best effort", "reliable"])
@pytest.mark.parametrize("datasets", [(BINARY, BINARY), (TEXT, PARQUET)], ids=["bytes", "rows"])
def test_info_has_four_lines_for_a_file(work, datasets, reliable):
    run = work.copy(*datasets, logSettings=log_settings("Info", reliable))
    read_start, write_start, read_end, write_end = entries = entries_in(log_folder(work, run))
    assert operations(work) == ["FileRead", "FileWrite"] * 2
    assert {entry["Level"] for entry in entries} == {"Info"}
    assert read_start["OperationItem"] == "sub/a.csv"
    details = json.loads(read_start["Message"].removeprefix("Start to read file: "))
    assert details["Size"] == (work.source / "sub/a.csv").stat().st_size
    assert {"Path", "ItemType", "LastModified", "ETag", "ContentMD5", "ObjectName"} < set(details)
    assert write_start["Message"].startswith("Start to write file")
    assert read_end["Message"].startswith("Complete reading file")
    assert re.match("Complete writing file.*a.csv.*successfully copied", write_end["Message"])


def test_warning_leaves_copied_files_out(work):
    (path,) = log_folder(work, work.copy(logSettings=log_settings("Warning"))).glob("*.txt")
    assert path.read_bytes() == HEADER


def test_a_log_that_is_switched_off_is_not_written(work):
    run = work.copy(logSettings=log_settings("Info") | {"enableCopyActivityLog": False})
    assert "logFilePath" not in run.output
    assert not (work.root / "logs").exists()


def test_legacy_settings(work):
    service = reference("Files", "LinkedService")
    work.copy(logStorageSettings={"linkedServiceName": service, "path": "logs", "logLevel": "Info"})
    assert operations(work) == ["FileRead", "FileWrite"] * 2


def test_one_wildcard_query_reads_the_logs_of_several_runs(work):
    work.copy(TEXT, PARQUET, logSettings=log_settings("Info"), **SKIPPING)
    work.run().expect(0)
    logs = f"read_csv('{work.root}/logs/copyactivity-logs/Load/*/*.txt', header = true)"
    counts = duck.query(f"SELECT Level, count(Timestamp::TIMESTAMP) FROM {logs} GROUP BY 1")
    assert dict(counts) == {"Info": 8, "Warning": 2}


def test_the_record_of_the_run(work):
    run = work.copy(BINARY, BINARY, logSettings=log_settings(), validateDataConsistency=True)
    record = record_in(log_folder(work, run))
    wanted = {
        "pipelineName": "Main",
        "pipelineRunId": run.json["runId"],
        "activityName": "Load",
        "activityRunId": run.activity["activityRunId"],
        "status": "Succeeded",
        "source": {"type": "FileServer", "path": str(work.source)},
        "sink": {"type": "FileServer", "path": str(work.sink)},
    }
    assert {key: record[key] for key in wanted} == wanted
    assert record["durationInMs"] >= 0
    for key in ("filesRead", "filesWritten", "dataWritten", "dataConsistencyVerification"):
        assert record["output"][key] == run.output[key]
    (file,) = record["files"]
    assert file.pop("time") >= record["start"]
    assert file == {
        "name": "sub/a.csv",
        "verificationResult": "Verified",
        "inconsistentData": "None",
        "reason": None,
    }


def test_a_failed_run_is_recorded_and_claims_no_file(work):
    work.define(translator=typed(n="Int32"), logSettings=log_settings("Info"))
    folder = log_folder(work, work.run().expect(1))
    assert record_in(folder)["status"] == "Failed"
    assert "TypeConversionFailure" in record_in(folder)["output"]["errors"][0]["Message"]
    assert not any("successfully copied" in entry["Message"] for entry in entries_in(folder))


def test_nothing_is_copied_if_the_log_cannot_be_written(work):
    work.put({"logs": "a file, where the folder should be"}, ".")
    work.define(logSettings=log_settings("Info", reliable=True))
    work.run().expect(1, "logs")
    assert work.files() == {}
