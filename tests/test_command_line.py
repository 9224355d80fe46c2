"""What `haul run` takes, prints and returns."""

import contextlib
import os
import pty
import re

import pytest

from support.factory import BINARY, PARQUET, TEXT, Factory, at, expression, log_settings, typed
from support.workspace import GUID, files_in, finish

SECRET = 'hunter2"pass'


def test_json_has_the_shape_of_adfs_api(work):
    work.put({"a.csv": "n\n1\n"})
    run = work.copy(TEXT, PARQUET, parallelCopies=2)
    assert re.fullmatch(GUID, run.json["runId"])
    assert run.json.items() >= {"pipelineName": "Main", "status": "Succeeded"}.items()
    assert run.json["message"] == ""
    assert isinstance(run.json["durationInMs"], int)
    assert re.fullmatch(GUID, run.activity["activityRunId"])
    wanted = {"activityName": "Load", "activityType": "Copy", "status": "Succeeded", "error": None}
    assert run.activity.items() >= wanted.items()
    assert run.activity["input"]["parallelCopies"] == 2


def test_output_has_adfs_fields_and_one_of_its_own(work):
    work.put({"a.csv": "n\n1\n"})
    output = work.copy(TEXT, PARQUET).output
    assert set(output) == {
        *("dataRead", "dataWritten", "filesRead", "filesWritten", "rowsRead", "rowsCopied"),
        *("sourcePeakConnections", "sinkPeakConnections", "usedParallelCopies", "errors"),
        *("copyDuration", "throughput", "durationInQueue", "effectiveIntegrationRuntime"),
        *("executionDetails", "dataConsistencyVerification", "haul"),
    }
    assert (output["dataRead"], output["dataWritten"]) == (4, len(work.files()["a.parquet"]))
    (details,) = output["executionDetails"]
    assert (details["source"]["type"], details["status"]) == ("FileServer", "Succeeded")
    assert re.fullmatch(r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d\.\d{7}Z", details["start"])


def test_json_of_a_failed_run(work):
    work.put({"a.csv": "n\noops\n"})
    work.define(translator=typed(n="Int32"))
    run = work.run().expect(1)
    error = run.activity["error"]
    assert run.json["status"] == run.activity["status"] == "Failed"
    assert run.json["message"] == f"Operation on target Load failed: {error['message']}"
    assert error["message"].startswith("ErrorCode=TypeConversionFailure,")
    wanted = {"errorCode": "2200", "failureType": "UserError", "target": "Load"}
    assert error.items() >= wanted.items()
    assert run.output["errors"][0]["Message"] == error["message"]
    assert run.output["filesWritten"] == 0


def test_the_summary_goes_to_standard_output_and_a_pipe_gets_no_bar(work):
    work.put({"a.csv": "n\n1\n2\n"})
    work.define(TEXT, PARQUET)
    run = work.haul("run", "factory", "Main").expect(0)
    assert re.search(r'Copy "Load": Succeeded .* 2 rows from 1 file', run.stdout)
    assert run.stderr == ""


def test_a_terminal_shows_a_progress_bar_and_erases_it(work):
    work.put({"a.csv": "n\n1\n2\n"})
    work.define(TEXT, PARQUET)
    screen, terminal = pty.openpty()
    with work.start("run", "factory", stderr=terminal) as process:
        os.close(terminal)
        finish(process).expect(0)
    shown = b""
    with contextlib.suppress(OSError):  # This is how a terminal says that it has ended.
        while more := os.read(screen, 4096):
            shown += more
    os.close(screen)
    assert re.search(r'"Load".*█.* of .*2 rows, .*/s, .* left', shown.decode())
    assert shown.endswith(b"\r\x1b[K")


@pytest.mark.parametrize(("option", "text"), [("--help", "run"), ("--version", "haul ")])
def test_help_and_version(work, option, text):
    assert text in work.haul(option).expect(0).stdout


@pytest.mark.parametrize(
    ("arguments", "fragment"),
    [
        ([], "subcommand"),
        (["run"], "FACTORY"),
        (["run", "nowhere"], "nowhere"),
        (["run", "factory", "--jsno"], "--jsno"),
        (["run", "factory", "Mian"], 'Did you mean "Main"'),
        (["run", "factory", "-p", "count"], "NAME=VALUE"),
        (["run", "factory", "-p", "cuont=1"], 'Did you mean "count"'),
        (["run", "factory", "-p", "count=many"], '"many"'),
    ],
    ids=str,
)
def test_bad_usage_runs_nothing(work, arguments, fragment):
    work.put({"a.csv": "n\n1\n"})
    factory = Factory()
    factory.parameters["count"] = {"type": "int", "defaultValue": 1}
    factory.add_copy()
    work.save(factory)
    assert work.haul(*arguments).expect(2, fragment).stdout == ""
    assert not work.sink.exists()


def test_one_of_several_pipelines_must_be_named(work):
    work.put({"a.csv": "n\n1\n"})
    work.define()
    work.put({"Other.json": '{"name":"Other","properties":{"activities":[]}}'}, "factory/pipeline")
    work.run().expect(2, '"Main"', '"Other"')
    assert work.run("Main").expect(0).json["pipelineName"] == "Main"


def test_broken_json_is_placed(work):
    work.define()
    work.put({"LoadSink.json": '{\n  "name": "LoadSink",\n  oops\n}'}, "factory/dataset")
    work.run().expect(2, "LoadSink.json", "line 3")


def test_a_cloud_store_needs_a_stand_in(work):
    factory = Factory()
    factory.service = {"type": "AzureBlobFS", "typeProperties": {}}
    factory.add_copy()
    work.save(factory)
    work.run().expect(2, "Files.json", "--local")


@pytest.mark.parametrize("file", ["a.csv", SECRET], ids=["in a bad value", "in a missing path"])
def test_a_secure_parameter_is_never_printed_or_logged(work, file):
    work.put({"a.csv": "n\n1\n"})
    factory = Factory()
    factory.parameters["key"] = {"type": "SecureString"}
    factory.add_copy(
        at(file=file),
        source={"additionalColumns": [{"name": "k", "value": "@pipeline().parameters.key"}]},
        translator=typed(k="Int32"),
        enableSkipIncompatibleRow=True,
        logSettings=log_settings("Info"),
    )
    work.save(factory)
    run = work.run("-p", f"key={SECRET}").expect(int(file == SECRET), "***")
    kept = b"".join((work.files("logs") | files_in(work.home)).values()).decode("latin-1")
    assert "Load" in kept
    assert "hunter2" not in run.stdout + run.stderr + kept


def test_a_secure_parameter_is_hidden_in_a_refusal(work):
    factory = Factory()
    factory.parameters["key"] = {"type": "SecureString"}
    factory.add_copy(parallelCopies=expression("@pipeline().parameters.key"))
    work.save(factory)
    assert "hunter2" not in work.run("-p", f"key={SECRET}").expect(1, "parallelCopies").stderr


def test_a_linked_services_password_is_never_printed(work):
    factory = Factory()
    factory.service["typeProperties"]["password"] = {"type": "SecureString", "value": SECRET}
    factory.add_copy(BINARY, BINARY)
    work.save(factory)
    run = work.run().expect(1, "UserErrorFileNotFound")
    assert "hunter2" not in run.stdout + run.stderr


def test_secure_input_and_output_are_hidden(work):
    work.put({"a.csv": "n\n1\n"})
    factory = Factory()
    factory.add_copy()["policy"] = {"secureInput": True, "secureOutput": True}
    work.save(factory)
    run = work.run().expect(0)
    assert list(run.activity["input"]) == ["SecureInput"]
    assert list(run.output) == ["SecureOutput"]
