"""`haul serve` on a workspace's factory, and a client for it."""

import contextlib
import http.client
import json
import os
import subprocess
import time
from pathlib import Path
from urllib.parse import urlsplit

import pytest

from support.workspace import PATIENCE_SECONDS, finish

TOKEN = "a-token-for-tests"
ROOT = "/subscriptions/s/resourceGroups/g/providers/Microsoft.DataFactory/factories/f"


def eventually(look):
    """Returns the first true value."""
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not (value := look()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.03)
    return value


class Served:
    def __init__(self, process):
        self.process = process
        line = process.stdout.readline()
        assert line.startswith("Serving "), process.stderr.read()
        self.url = line.split()[1]

    def send(self, method, path, body=None, **headers):
        """Returns the status and the text."""
        place = urlsplit(self.url).netloc
        with contextlib.closing(http.client.HTTPConnection(place)) as connection:
            connection.request(method, path, body, {"Authorization": f"Bearer {TOKEN}"} | headers)
            response = connection.getresponse()
            return response.status, response.read().decode()

    def call(self, path, body=None, status=200):
        """A POST if it has a body."""
        method, text = ("GET", None) if body is None else ("POST", json.dumps(body))
        got, answer = self.send(method, ROOT + path, text)
        assert got == status, answer
        return json.loads(answer or "null")

    def start(self, pipeline="Main", query="", **arguments):
        return self.call(f"/pipelines/{pipeline}/createRun?{query}", arguments)["runId"]

    def status(self, run):
        return self.call(f"/pipelineruns/{run}")["status"]

    def until(self, run, status):
        eventually(lambda: self.status(run) == status)
        return run

    def runs(self, **filters):
        """Oldest first."""
        tests = [{"operand": key, "operator": "In", "values": [filters[key]]} for key in filters]
        query = {"filters": tests, "orderBy": [{"orderBy": "RunStart", "order": "ASC"}]}
        found = []
        while True:
            page = self.call("/queryPipelineRuns", query)
            found += page["value"]
            if "continuationToken" not in page:
                return found
            query["continuationToken"] = page["continuationToken"]

    def activities(self, run):
        return self.call(f"/pipelineruns/{run}/queryActivityruns", {})["value"]

    def stop(self):
        self.process.terminate()
        return finish(self.process)


@contextlib.contextmanager
def serving(work, factory, *arguments, token=TOKEN):
    """The factory may be None, for the one that is saved. The server must then stop cleanly."""
    if factory:
        work.save(factory)
    command = ["serve", "factory", "--port", "0", *arguments]
    with work.start(*command, environment={"HAUL_TOKEN": token}) as process:
        served = Served(process)
        yield served
        if process.poll() is None:
            served.stop().expect(0)


def run_client(script, *arguments, **environment):
    """Runs a script of tests/clients on Node.js, and returns the JSON that it prints."""
    if "HAUL_TEST_PROGRAMS" not in os.environ:
        pytest.skip("it needs the packages that ./dev serve installs")
    programs = os.environ["HAUL_TEST_PROGRAMS"]
    modules = next(Path(each).parent for each in programs.split(":") if each.endswith("/.bin"))
    done = subprocess.run(
        ["node", Path(__file__).parents[1] / "clients" / script, *arguments],
        env=os.environ | {"PATH": programs, "NODE_PATH": str(modules)} | environment,
        capture_output=True,
        text=True,
        timeout=PATIENCE_SECONDS,
        check=False,
    )
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)
