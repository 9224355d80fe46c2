"""Other hosts need `--live`. A proxy on loopback stands in for them, so no call can leave."""

import pytest

from support.activities import activity, fail, only_if, wait
from support.factory import Factory
from support.web import serve

REMOTE = "http://remote.invalid/orders"

server = pytest.fixture(serve)
proxy = pytest.fixture(serve)


def calling(url, after=None):
    return activity("Call", "WebActivity", after, url=url, method="GET")


def play(work, proxy, factory, *arguments):
    return work.play(factory, *arguments, environment={"http_proxy": proxy.url, "no_proxy": ""})


def test_nothing_runs_without_live(work, proxy):
    factory = Factory(wait("First"), calling(REMOTE, "First"))
    assert play(work, proxy, factory).expect(2, "remote.invalid", "--live").stdout == ""
    (checked,) = work.haul("check", "factory", "--json").expect(0).json["pipelines"]
    assert [problem["kind"] for problem in checked["problems"]] == ["credential"]
    assert proxy.received == []
    play(work, proxy, factory, "--live").expect(0)
    assert [request.target for request in proxy.received] == [REMOTE]


def test_a_call_that_the_run_does_not_come_to_is_no_obstacle(work, proxy):
    play(work, proxy, Factory(only_if("If", "@false", [calling(REMOTE)]))).expect(0)
    play(work, proxy, Factory(fail("Boom"), calling(REMOTE, {"Boom": "Failed"}))).expect(
        1, "--live"
    )
    assert proxy.received == []


@pytest.mark.parametrize("status", [302, 202])
def test_a_server_cannot_send_haul_to_another_host(work, server, proxy, status):
    server.answer("/a", status=status, headers={"Location": REMOTE, "Retry-After": "0"})
    play(work, proxy, Factory(calling(f"{server.url}/a"))).expect(1, "remote.invalid", "--live")
    assert (len(server.received), proxy.received) == (1, [])
