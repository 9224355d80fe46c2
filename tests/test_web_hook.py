"""The WebHook activity, against a server on loopback."""

import http.client
import json
import signal
from urllib.parse import urlsplit

import pytest

from support.web import calling, serve
from support.workspace import PATIENCE_SECONDS, finish

server = pytest.fixture(serve)


def post(url, body):
    """With the content type that curl gives any body."""
    parts = urlsplit(url)
    assert parts.hostname == "127.0.0.1"
    connection = http.client.HTTPConnection(parts.netloc)
    form = {"Content-Type": "application/x-www-form-urlencoded"}
    connection.request("POST", parts.path, body, form)
    status = connection.getresponse().status
    connection.close()
    return status


def define(work, server, **properties):
    defaults = {"url": server.url, "method": "POST", "body": {"job": 7}}
    work.save(calling("WebHook", defaults | properties))


def call_back(work, server, answer, **properties):
    """Runs a hook whose endpoint calls back even before it responds."""
    text = answer if isinstance(answer, str) else json.dumps(answer)
    server.answer("/", first=lambda request: post(request.json["callBackUri"], text))
    define(work, server, **properties)
    return work.run()


def test_waits_for_a_call_to_its_own_path(work, server):
    define(work, server)
    answer = {"rows": "x" * 20_000}
    with work.start("run", "factory", "--json") as process:
        assert server.was_called.wait(PATIENCE_SECONDS)
        sent = server.received[0].json
        assert post(sent["callBackUri"][:-1], "{}") == 404
        assert post(sent["callBackUri"], json.dumps(answer)) == 200
        assert finish(process).expect(0).output == answer
    assert sent["job"] == 7


def test_ignores_a_reported_status_by_default(work, server):
    assert call_back(work, server, {"StatusCode": "500"}).expect(0).output == {"StatusCode": "500"}


@pytest.mark.parametrize(
    ("answer", "output"), [({"Output": {"a": 1}, "StatusCode": 200}, {"a": 1}), ("", {})]
)
def test_takes_a_reported_output(work, server, answer, output):
    assert call_back(work, server, answer, reportStatusOnCallBack=True).expect(0).output == output


def test_fails_with_a_reported_error(work, server):
    answer = {"Error": {"ErrorCode": "E7", "Message": "no stock"}, "StatusCode": "403"}
    error = call_back(work, server, answer, reportStatusOnCallBack=True).expect(1).activity["error"]
    assert (error["errorCode"], error["message"]) == ("E7", "no stock")


def test_a_report_must_be_json(work, server):
    run = call_back(work, server, "done", reportStatusOnCallBack=True).expect(1)
    assert "the callback: not valid JSON" in run.activity["error"]["message"]


def test_times_out_without_a_callback(work, server):
    define(work, server, timeout="00:00:01")
    assert work.run().expect(1).activity["status"] == "TimedOut"


def test_does_not_wait_if_the_endpoint_fails(work, server):
    server.answer("/", status=500)
    define(work, server)
    assert "status 500" in work.run().expect(1).activity["error"]["message"]


def test_ctrl_c_ends_the_wait(work, server):
    define(work, server)
    with work.start("run", "factory", "--json") as process:
        assert server.was_called.wait(PATIENCE_SECONDS)
        process.send_signal(signal.SIGINT)
        finish(process).expect(130)


def test_the_body_must_be_an_object(work, server):
    define(work, server, body="[1]")
    work.run().expect(2, "must be a JSON object")
