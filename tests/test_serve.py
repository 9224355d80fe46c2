"""The API of `haul serve`, its guards, and its page."""

import json
import shutil
import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest

from support.activities import activity, fail, wait
from support.factory import PARQUET, TEXT, Factory, at, expression, reference, typed
from support.served import ROOT, TOKEN, eventually, run_client, serving

SECONDS = {"seconds": {"type": "int", "defaultValue": 0}}
PAUSE = wait("Pause", expression("@pipeline().parameters.seconds"))
DAILY = {
    "type": "ScheduleTrigger",
    "runtimeState": "Stopped",
    "pipelines": [{"pipelineReference": reference("Main", "Pipeline")}],
    "typeProperties": {"recurrence": {"frequency": "Day", "startTime": "2100-01-01T06:00:00Z"}},
}


def pausing(*more):
    return Factory(PAUSE, *more, parameters=SECONDS)


def test_microsofts_client_works_over_tls(work):
    request = "req -x509 -newkey rsa:2048 -noenc -subj /CN=test -keyout key.pem -out cert.pem"
    command = ["openssl", *request.split(), "-addext", "subjectAltName=IP:127.0.0.1"]
    subprocess.run(command, cwd=work.root, check=True, capture_output=True)
    factory = pausing(fail("Break", "Pause"))
    factory.triggers["Daily"] = DAILY
    with serving(work, factory, "--certificate", "cert.pem", "--key", "key.pem") as server:
        trust = {"NODE_EXTRA_CA_CERTS": str(work.root / "cert.pem"), "NO_PROXY": "127.0.0.1"}
        assert run_client("arm.cjs", server.url.rstrip("/"), TOKEN, **trust) == {
            "names": [["Main"], ["Files"], ["Daily"]],
            "defined": ["Pause", "Break"],
            "statuses": ["Failed", "Failed", "Cancelled"],
            "isOneGroup": True,
            "latest": [True, False],
            "activities": [["Pause", "Succeeded"], ["Break", "Failed"]],
            "states": ["Started", "Stopped"],
            "missing": 404,
        }


def test_only_the_right_token_host_and_origin_get_in(work):
    with serving(work, pausing(), "--name", "haul.example") as server:
        path = f"{ROOT}/pipelines/Main/createRun"
        for headers, status in [
            ({"Authorization": ""}, 401),
            ({"Authorization": f"Bearer {TOKEN}x"}, 401),
            ({"Host": "other.example"}, 403),
            ({"Origin": "http://other.example"}, 403),
            ({"Origin": "null"}, 403),
        ]:
            assert server.send("POST", path, **headers)[0] == status
        assert server.runs() == []
        assert server.send("GET", "/metrics", Authorization="")[0] == 401
        assert server.send("GET", "/health", Authorization="") == (200, "ok\n")
        assert server.send("POST", path, Host="haul.example:1")[0] == 200


def test_it_makes_a_token_if_none_is_set(work):
    with serving(work, pausing(), token="") as server:
        token = server.url.split("#token=")[1]
        assert len(token) >= 32
        assert server.send("GET", ROOT)[0] == 401
        assert server.send("GET", ROOT, Authorization=f"Bearer {token}")[0] == 200


@pytest.mark.parametrize(
    ("path", "body", "status", "fragment"),
    [
        ("/pipelines/Mian/createRun", "{}", 404, "Did you mean"),
        ("/pipelines/Main/createRun", '{"second": 1}', 400, "seconds"),
        ("/pipelines/Main/createRun", '{"seconds": "soon"}', 400, "seconds"),
        ("/pipelines/Main/createRun", "[1", 400, "the body"),
        ("/pipelines/Main/createRun?startFromFailure=true", "", 400, "isRecovery"),
        ("/pipelines/Main/createRun", " " * (1 << 20) + "{}", 413, ""),
        ("/pipelineruns/0000/cancel", "", 404, "no run"),
        ("/queryPipelineRuns", '{"lastUpdatedAfter": "x"}', 400, "must be a time"),
        ("/queryPipelineRuns", '{"filters": [{"operand": "x"}]}', 400, "operand"),
        ("/triggers/Nothing/start", "", 404, "no trigger"),
    ],
    ids=lambda value: str(value)[:40],
)
def test_a_bad_request_names_its_fault(work, path, body, status, fragment):
    with serving(work, pausing()) as server:
        got, text = server.send("POST", ROOT + path, body)
        assert (got, fragment in text, server.runs()) == (status, True, []), text


def test_no_answer_has_a_secret(work):
    secret = "hunter2-hunter2"
    factory = Factory(
        wait("Pause"), parameters={"key": {"type": "securestring", "defaultValue": secret}}
    )
    factory.other_services["Db"] = {
        "type": "AzureSqlDatabase",
        "typeProperties": {"connectionString": f"Server=x;Password={secret}"},
    }
    call = activity("Call", "WebActivity", url=f"https://x/?sig={secret}", method="GET")
    call["typeProperties"]["headers"] = {"Authorization": f"Bearer {secret}"}
    factory.add_pipeline("Other", call)
    factory.other_services["Db"]["parameters"] = {"conn": {"defaultValue": secret}}
    start = {"pipelineReference": {"referenceName": "Main"}, "parameters": {"key": secret}}
    factory.triggers = {"Daily": {"type": "ScheduleTrigger", "pipelines": [start]}}
    with serving(work, factory) as server:
        server.until(server.start(key=secret), "Succeeded")
        paths = ("/pipelines", "/linkedservices", "/triggers/Daily", "/haul/check")
        answers = [server.call(path) for path in paths]
        assert "connectionString" in json.dumps(answers)
        assert secret not in json.dumps([answers, server.runs()])


@pytest.mark.parametrize(
    ("how", "reused"),
    [("", []), ("startFromFailure=true", ["A", "B"]), ("startActivityName=B", ["A"])],
)
def test_a_recovery_starts_where_it_is_told(work, how, reused):
    factory = Factory(wait("A"), wait("B", after="A"), fail("C", "B"), parameters=SECONDS)
    with serving(work, factory) as server:
        first = server.until(server.start(seconds=7), "Failed")
        query = f"referencePipelineRunId={first}&isRecovery=true&{how}"
        second = server.until(server.start(query=query), "Failed")
        marked = [each for each in server.activities(second) if each.get("haul", {}).get("reused")]
        assert [each["activityName"] for each in marked] == reused
        (latest,) = server.runs(LatestOnly="true")
        assert (latest["runId"], latest["parameters"]) == (second, {"seconds": "7"})


def test_runs_past_the_concurrency_wait_their_turn(work):
    factory = pausing()
    factory.concurrency = 1
    with serving(work, factory) as server:
        runs = [server.start(seconds=600) for _ in range(3)]
        assert list(map(server.status, runs)) == ["InProgress", "Queued", "Queued"]
        for i, run in enumerate(runs):
            server.until(run, "InProgress")
            assert [each["runId"] for each in server.runs(Status="Queued")] == runs[i + 1 :]
            server.call(f"/pipelineruns/{run}/cancel", {})


def test_many_runs_go_at_once_and_come_in_pages(work):
    with serving(work, pausing()) as server, ThreadPoolExecutor(8) as pool:
        runs = list(pool.map(lambda _: server.start(seconds=600), range(120)))
        assert {each["runId"] for each in server.runs(Status="InProgress")} == set(runs)
        assert "haul_active_runs 120\n" in server.send("GET", "/metrics")[1]
        list(pool.map(lambda run: server.call(f"/pipelineruns/{run}/cancel", {}), runs))
        total = 'haul_pipeline_runs_total{pipeline="Main",status="Cancelled"} 120\n'
        eventually(lambda: total in server.send("GET", "/metrics")[1])


def gated(*more):
    """It waits for the file `in/go`."""
    factory = Factory(*more)
    gate = factory.add_dataset("Gate", TEXT | at("in", "go"))
    factory.activities.insert(0, activity("Gate", "Validation", dataset=gate, sleep=0))
    return factory


def test_an_edit_is_picked_up_but_not_by_a_run_in_progress(work):
    with serving(work, gated(wait("Old", after="Gate"))) as server:
        before = server.start()
        work.save(gated(wait("New", after="Gate")))
        eventually(lambda: "New" in server.send("GET", f"{ROOT}/pipelines")[1])
        runs = [before, server.start()]
        work.put({"go": ""})
        ends = [server.activities(server.until(run, "Succeeded"))[-1] for run in runs]
        assert [each["activityName"] for each in ends] == ["Old", "New"]


def test_sigterm_lets_runs_end_and_starts_none(work):
    with serving(work, gated()) as server:
        run = server.start()
        server.process.terminate()
        assert "Waiting for 1 run" in server.process.stderr.readline()
        eventually(lambda: server.send("POST", f"{ROOT}/pipelines/Main/createRun")[0] == 429)
        work.put({"go": ""})
        assert server.process.wait() == 0
    assert work.haul("runs", run, "--json").json["status"] == "Succeeded"


def test_a_killed_run_has_failed_and_a_factory_has_one_server(work):
    with serving(work, gated()) as server:
        run = server.start()
        work.haul("serve", "factory", "--port", "0").expect(1, "another haul serve")
        server.process.kill()
        server.process.wait()
    with serving(work, None) as server:
        assert [each["runId"] for each in server.runs(Status="Failed")] == [run]


def test_the_page_works_by_keyboard_and_keeps_text_as_text(work):
    if not (chromium := shutil.which("chromium")):
        pytest.skip("it needs chromium")
    factory = Factory(wait("Pause", 600, "Load"), parameters={"note": {"type": "string"}})
    factory.triggers["Daily"] = DAILY
    checked = {"enableSkipIncompatibleRow": True, "validateDataConsistency": True}
    factory.add_copy(TEXT, PARQUET, translator=typed(n="Int32"), **checked)
    work.put({"a.csv": "n\n1\n<b>2</b>\n"})
    with serving(work, factory, token="") as server:
        seen = run_client("page.cjs", chromium, server.url, str(work.root))
    assert (seen["errors"], seen["images"]) == ([], 0)
    assert seen["origins"] == [server.url.split("/#")[0]]
    assert "token" not in seen["address"]
    for text in ["<img src=x>", "<b>2</b>", "FileServer → rows → FileServer", "InProgress"]:
        assert text in seen["texts"]["run"]
    assert seen["texts"]["runs"].count("Manual") == 2
    assert "Stopped" in seen["texts"]["triggers"]
