"""The AzureFunction activity, against a server on loopback."""

import json

import pytest

from support.factory import reference
from support.web import assert_hidden, calling, serve

server = pytest.fixture(serve)


def define(work, app, **properties):
    factory = calling(
        "AzureFunctionActivity",
        {"functionName": "Load", "method": "GET"} | properties,
        linkedServiceName=reference("Files", "LinkedService"),
    )
    factory.service = {"type": "AzureFunction", "typeProperties": app}
    work.save(factory)


def test_calls_the_function_with_its_key(work, server):
    server.answer("/api/Load", {"saw": "app-key"})
    key = {"type": "SecureString", "value": "app-key"}
    app = {"functionAppUrl": f"{server.url}/", "functionKey": key, "authentication": "Anonymous"}
    define(work, app, functionName="Load?day=@{add(1, 2)}", method="POST", body={"a": 1})
    run = work.run().expect(0)
    [request] = server.received
    assert (request.method, request.target, request.json) == ("POST", "/api/Load?day=3", {"a": 1})
    assert request.headers["x-functions-key"] == "app-key"
    assert run.output["saw"] == "**********"
    assert_hidden(work, run, "app-key")


def test_a_202_is_the_result(work, server):
    status_url = f"{server.url}/status?code=system-key"
    server.answer("/api/Load", {"statusQueryGetUri": status_url}, 202, {"Location": status_url})
    define(work, {"functionAppUrl": server.url})
    run = work.run().expect(0)
    assert len(server.received) == 1
    assert_hidden(work, run, "system-key")


def test_a_failing_status_is_error_3608(work, server):
    server.answer("/api/Load", status=500)
    define(work, {"functionAppUrl": server.url})
    assert work.run().expect(1).activity["error"]["errorCode"] == "3608"


def test_a_managed_identity_needs_a_token(work, server):
    define(work, {"functionAppUrl": server.url, "authentication": "MSI", "resourceId": "api://1-a"})
    work.run().expect(2, "HAUL_TOKEN_1_A")
    work.run(environment={"HAUL_TOKEN_1_A": "token-123"}).expect(0)
    assert server.received[0].headers["Authorization"] == "Bearer token-123"


def test_a_binding_supplies_a_sealed_key(work, server):
    define(work, {"functionAppUrl": server.url, "encryptedCredential": "sealed"})
    work.run().expect(2, "Set functionKey in a binding")
    binding = {"linkedServices": {"Files": {"typeProperties": {"functionKey": "bound-key"}}}}
    work.put({"haul.json": json.dumps(binding)}, "factory")
    work.run().expect(0)
    assert server.received[0].headers["x-functions-key"] == "bound-key"


def test_refuses_the_functions_of_fabric(work, server):
    define(work, {"functionAppUrl": server.url}, parameters={"a": 1})
    work.run().expect(2, "does not support parameters")
