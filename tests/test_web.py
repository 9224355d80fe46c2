"""The Web activity, against servers on loopback."""

import base64
import gzip
import json
import signal
import ssl

import pytest

from support.factory import expression, reference
from support.web import Server, assert_hidden, calling, self_signed, serve
from support.workspace import PATIENCE_SECONDS, finish

MOST_BYTES = 4 << 20
AT_ONCE = {"Retry-After": "0"}

server = pytest.fixture(serve)
elsewhere = pytest.fixture(serve)


def call(work, url, method="GET", environment=None, **properties):
    work.save(calling("WebActivity", {"url": url, "method": method, **properties}))
    return work.run(environment=environment)


def test_the_response_is_the_output_for_later_activities(work, server):
    server.answer("/a", {"rows": [{"id": 7}]}, headers={"X-Page": "é2".encode().decode("latin-1")})
    factory = calling("WebActivity", {"url": f"{server.url}/a", "method": "get"})
    query = (
        "id eq @{body('Call').rows[0].id}&@{body('Call').ADFWebActivityResponseHeaders['x-page']}"
    )
    factory.activities.append(
        {
            "name": "Next",
            "type": "WebActivity",
            "dependsOn": [{"activity": "Call", "dependencyConditions": ["Succeeded"]}],
            "typeProperties": {"url": expression(f"{server.url}/b?{query}"), "method": "GET"},
        }
    )
    work.save(factory)
    work.run().expect(0)
    assert [request.target for request in server.received] == ["/a", "/b?id%20eq%207&%C3%A92"]


@pytest.mark.parametrize("body", ["[1, 2]", "plain é", "", "{broken"])
def test_any_other_response_is_wrapped(work, server, body):
    server.answer("/", body)
    assert call(work, server.url).expect(0).output["Response"] == body


@pytest.mark.parametrize(
    ("method", "body", "sent", "content_type"),
    [
        ("POST", {"a": "@add(1, 2)"}, b'{"a":3}', "application/json"),
        ("PUT", '{ "a": 1 }', b'{ "a": 1 }', "application/json"),
        ("PATCH", "é", "é".encode(), "text/plain; charset=utf-8"),
        ("POST", "@base64ToBinary('AP8=')", b"\0\xff", "application/octet-stream"),
        ("PUT", {}, b"{}", "application/json"),
        ("POST", "", b"", None),
        ("DELETE", "", b"", None),
        ("GET", {"left": "over"}, b"", None),
    ],
)
def test_sends_the_body(work, server, method, body, sent, content_type):
    call(work, server.url, method, body=body).expect(0)
    [request] = server.received
    assert (request.method, request.body) == (method, sent)
    assert request.headers["Content-Type"] == content_type


def test_sends_headers_but_measures_the_body_itself(work, server):
    headers = {"Content-type": "text/csv", "X-N": "@add(1, 2)", "X-None": "", "Content-Length": "0"}
    call(work, server.url, "POST", body="a,b", headers=headers).expect(0)
    [request] = server.received
    assert request.headers.get_all("Content-Type") == ["text/csv"]
    assert (request.headers["X-N"], request.headers["X-None"], request.body) == ("3", "", b"a,b")


@pytest.mark.parametrize(
    ("properties", "message"),
    [
        ({"headers": {"X-A": "a\r\nX-B: b"}}, "line break"),
        ({"headers": {"X-A: a\r\nX-B": "b"}}, "cannot be the name of a header"),
        ({"headers": "X-A: a"}, "must be an object"),
        ({"method": "FETCH"}, '"FETCH" is not one of its values'),
        ({"httpRequestTimeout": "00:11:00"}, "00:10:00"),
        ({"authentication": {"type": "Digest"}}, '"Digest"'),
        ({"authentication": {"type": "MSI"}}, "resource"),
        ({"authentication": {"type": "ClientCertificate", "pfx": "*"}}, "Base64"),
        ({"retries": 3}, "retries"),
    ],
)
def test_a_bad_definition_sends_nothing(work, server, properties, message):
    call(work, server.url, **properties).expect(2, message)
    assert server.received == []


def test_a_file_is_no_url(work):
    work.put({"a.json": "{}"})
    call(work, (work.source / "a.json").as_uri()).expect(2, "neither http nor https")


def test_a_failing_status_is_error_2108(work, server):
    server.answer("/a", "no such order", status=404)
    error = call(work, f"{server.url}/a").expect(1).activity["error"]
    assert error["errorCode"] == "2108"
    assert "status 404: 'no such order'" in error["message"]
    assert work.run().output == {"Response": "no such order"}


def test_a_response_may_have_4_mib_once_decompressed(work, server):
    for size in (MOST_BYTES, MOST_BYTES + 1):
        server.answer("/", gzip.compress(b"x" * size), headers={"Content-Encoding": "gzip"})
    assert len(call(work, server.url).expect(0).output["Response"]) == MOST_BYTES
    assert "larger than" in call(work, server.url).expect(1).activity["error"]["message"]


def test_a_silent_server_meets_the_request_timeout(work, server):
    server.never_answer("/")
    activity = call(work, server.url, httpRequestTimeout="00:00:01").expect(1).activity
    assert (activity["status"], activity["error"]["errorCode"]) == ("Failed", "2108")
    assert "timed out" in activity["error"]["message"]


def test_ctrl_c_ends_a_request(work, server):
    server.never_answer("/")
    properties = {"url": server.url, "method": "GET", "httpRequestTimeout": "00:10:00"}
    work.save(calling("WebActivity", properties))
    with work.start("run", "factory", "--json") as process:
        assert server.was_called.wait(PATIENCE_SECONDS)
        process.send_signal(signal.SIGINT)
        assert finish(process).expect(130).activity["status"] == "Cancelled"


def test_polls_a_202_on_one_connection(work, server):
    server.answer("/start", status=202, headers={"Location": "status"} | AT_ONCE)
    server.answer("/status", status=202, headers=AT_ONCE)
    server.answer("/status", {"done": True})
    run = call(work, f"{server.url}/start", "POST", body="x", headers={"X-Mine": "1"}).expect(0)
    assert run.output["done"]
    assert [(r.method, r.target, r.body, r.headers["X-Mine"]) for r in server.received] == [
        ("POST", "/start", b"x", "1"),
        ("GET", "/status", b"", "1"),
        ("GET", "/status", b"", "1"),
    ]
    assert len({request.client_port for request in server.received}) == 1


def test_turn_off_async_takes_the_202(work, server):
    server.answer("/", {"id": 1}, status=202, headers={"Location": "/status"})
    assert call(work, server.url, turnOffAsync=True).expect(0).output["id"] == 1
    assert len(server.received) == 1


@pytest.mark.parametrize(
    ("status", "method", "body"), [(302, "GET", b""), (303, "GET", b""), (307, "POST", b"x")]
)
def test_follows_a_redirect(work, server, status, method, body):
    server.answer("/", status=status, headers={"Location": "/b"})
    call(work, server.url, "POST", body="x", headers={"X-Mine": "1"}).expect(0)
    last = server.received[-1]
    assert (last.method, last.target, last.body, last.headers["X-Mine"]) == (
        method,
        "/b",
        body,
        "1",
    )


def test_endless_redirects_fail(work, server):
    server.answer("/", status=302, headers={"Location": "/"})
    assert "10 redirects" in call(work, server.url).expect(1).activity["error"]["message"]


@pytest.mark.parametrize("status", [202, 302, 307])
def test_another_origin_gets_no_credentials_or_headers(work, server, elsewhere, status):
    server.answer("/", status=status, headers={"Location": elsewhere.url} | AT_ONCE)
    basic = {"type": "Basic", "username": "ann", "password": "hunter2"}
    call(work, server.url, headers={"X-Mine": "1"}, authentication=basic).expect(0)
    [request] = elsewhere.received
    assert {"Authorization", "X-Mine"} <= set(server.received[0].headers)
    assert not {"Authorization", "X-Mine"} & set(request.headers)


def test_loopback_is_not_sent_through_a_proxy(work, server, elsewhere):
    call(work, server.url, environment={"http_proxy": elsewhere.url, "no_proxy": ""}).expect(0)
    assert (len(server.received), elsewhere.received) == (1, [])


def test_basic_authentication_takes_its_password_from_the_vault(work, server):
    encoded = base64.b64encode(b"ann:hunter2").decode()
    server.answer("/", f"{encoded} is not hunter2", status=401)
    password = {"type": "AzureKeyVaultSecret", "secretName": "web-password"}
    basic = {"type": "Basic", "username": "ann", "password": password}
    environment = {"HAUL_SECRET_WEB_PASSWORD": "hunter2"}
    run = call(work, server.url, authentication=basic, environment=environment).expect(1)
    assert server.received[0].headers["Authorization"] == f"Basic {encoded}"
    assert_hidden(work, run, "hunter2", encoded)


@pytest.mark.parametrize(
    "identity", [{"type": "MSI"}, {"type": "ServicePrincipal", "username": "a", "userTenant": "t"}]
)
def test_an_entra_token_comes_from_the_environment(work, server, identity):
    authentication = identity | {"resource": "https://my-api.invalid/"}
    variable = "HAUL_TOKEN_MY_API_INVALID"
    call(work, server.url, authentication=authentication).expect(2, variable, "get-access-token")
    server.answer("/", {"saw": "token-123"})
    run = call(work, server.url, authentication=authentication, environment={variable: "token-123"})
    assert [request.headers["Authorization"] for request in server.received] == ["Bearer token-123"]
    assert_hidden(work, run.expect(0), "token-123")


@pytest.mark.parametrize("status", [200, 500])
def test_keys_in_urls_headers_and_responses_stay_hidden(work, server, status):
    body = {"echo": "header-key url+signature", "access_token": "fresh-token"}
    server.answer("/", body, status, {"Set-Cookie": "id=session-cookie"})
    run = call(work, f"{server.url}/?sig=url%2Bsignature", headers={"X-Api-Key": "header-key"})
    assert server.received[0].headers["X-Api-Key"] == "header-key"
    assert_hidden(work, run, "header-key", "signature", "fresh-token", "session-cookie")


def test_checks_the_certificate_of_the_server_unless_told_not_to(work):
    context, _ = self_signed(work.root, "unused")
    with Server(context) as server:
        assert "certificate" in call(work, server.url).expect(1).activity["error"]["message"]
        assert server.received == []
        call(work, server.url, disableCertValidation=True).expect(0)


def test_presents_a_client_certificate(work):
    context, pkcs12 = self_signed(work.root, "hunter2")
    context.verify_mode = ssl.CERT_REQUIRED
    pfx = base64.b64encode(pkcs12).decode()
    certificate = {"type": "ClientCertificate", "pfx": pfx, "password": "hunter2"}
    with Server(context) as server:
        call(work, server.url, disableCertValidation=True).expect(1)
        run = call(work, server.url, disableCertValidation=True, authentication=certificate)
    assert_hidden(work, run.expect(0), pfx, "hunter2")


def test_adds_datasets_and_linked_services_to_the_body(work, server):
    properties = {
        "url": server.url,
        "method": "POST",
        "body": '{"a": 1}',
        "datasets": [reference("Orders", "Dataset") | {"parameters": {"day": "@add(1, 2)"}}],
        "linkedServices": [reference("Files", "LinkedService")],
    }
    factory = calling("WebActivity", properties)
    dataset = {"type": "Binary", "parameters": {"day": {"type": "Int"}}}
    factory.datasets["Orders"] = dataset | {"typeProperties": {"day": "@dataset().day"}}
    work.save(factory)
    work.run().expect(0)
    assert server.received[0].json == {
        "a": 1,
        "datasets": [{"name": "Orders", "properties": dataset | {"typeProperties": {"day": 3}}}],
        "linkedServices": [{"name": "Files", "properties": factory.service}],
    }


def test_a_linked_service_is_sent_as_it_is_bound_and_its_key_stays_hidden(work, server):
    server.answer("/", {"saw": "bound-key"})
    bound = {"host": "here", "code": {"type": "SecureString", "value": "bound-key"}}
    bindings = {"linkedServices": {"Files": {"typeProperties": bound}}}
    work.put({"haul.json": json.dumps(bindings)}, "factory")
    run = call(
        work, server.url, "POST", body={}, linkedServices=[reference("Files", "LinkedService")]
    )
    assert server.received[0].json["linkedServices"][0]["properties"]["typeProperties"] == bound
    assert_hidden(work, run.expect(0), "bound-key")
