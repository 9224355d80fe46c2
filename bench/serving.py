"""`haul serve` under many runs, through its API."""

import contextlib
import http.client
import json
import os
import secrets
import statistics
import subprocess
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from data import HOME, OUT, Data
from definitions import End, Json, copy_activity, save_factory, text

ROOT = "/subscriptions/s/resourceGroups/g/providers/Microsoft.DataFactory/factories/f"
UNFINISHED = ("Queued", "InProgress")


class Server:
    def __init__(self, process: subprocess.Popen[str], token: str) -> None:
        assert process.stdout
        self.pid = process.pid
        self.headers = {"Authorization": f"Bearer {token}"}
        self.link = http.client.HTTPConnection(
            urlsplit(process.stdout.readline().split()[1]).netloc
        )

    def post(self, path: str, body: Json) -> Any:
        self.link.request("POST", ROOT + path, json.dumps(body), self.headers)
        response = self.link.getresponse()
        answer = json.load(response)
        if response.status != http.HTTPStatus.OK:
            raise RuntimeError(answer)
        return answer

    def start(self, **arguments: object) -> None:
        self.post("/pipelines/Bench/createRun", arguments)

    def count(self, *statuses: str) -> int:
        query, found = where("Status", *statuses), 0
        while True:
            page = self.post("/queryPipelineRuns", query)
            found += len(page["value"])
            if "continuationToken" not in page:
                return found
            query["continuationToken"] = page["continuationToken"]

    def settle(self) -> None:
        while self.count(*UNFINISHED):
            time.sleep(0.001)

    def mib(self, field: str) -> float:
        status = Path(f"/proc/{self.pid}/status").read_text()
        return int(status.split(f"{field}:")[1].split()[0]) / 1024


def where(operand: str, *values: str) -> Json:
    return {"filters": [{"operand": operand, "operator": "In", "values": values}]}


@contextlib.contextmanager
def serving(haul: str, pipeline: Json, datasets: dict[str, End]) -> Iterator[Server]:
    """With a history of its own."""
    factory = save_factory(haul, "served", pipeline, datasets)[2]
    token = secrets.token_hex()
    with tempfile.TemporaryDirectory(dir=HOME) as state:
        environment = os.environ | {"HAUL_HOME": state, "HAUL_TOKEN": token}
        command = [haul, "serve", factory, "--port", "0"]
        with subprocess.Popen(
            command, env=environment, stdout=subprocess.PIPE, text=True
        ) as process:
            try:
                yield Server(process, token)
            finally:
                process.terminate()


def serving_copies(
    haul: str, data: Data, wait_seconds: int
) -> contextlib.AbstractContextManager[Server]:
    """Each run waits, and then copies ten rows to the file that its parameter names."""
    source = text(Data(data.name, 10, data.columns).file("csv"))
    sink = End("Parquet", OUT / "@{pipeline().parameters.n}.parquet")
    wait = {"name": "Wait", "type": "Wait", "typeProperties": {"waitTimeInSeconds": wait_seconds}}
    copy = copy_activity(source, sink, {})
    copy["dependsOn"] = [{"activity": "Wait", "dependencyConditions": ["Succeeded"]}]
    pipeline: Json = {"activities": [wait, copy], "parameters": {"n": {"type": "Int"}}}
    return serving(haul, pipeline, {"Source": source, "Sink": sink})


def at_once(haul: str, data: Data, _runs: int) -> bool:
    count, wait_seconds = 200, 5
    with serving_copies(haul, data, wait_seconds) as server:
        start = time.perf_counter()
        for number in range(count):
            server.start(n=number)
        held = server.count("InProgress")
        server.settle()
        extra = time.perf_counter() - start - wait_seconds
        print(f"  {held} at once take {extra:.2f} s beside their wait")
        print(f"  peak {server.mib('VmHWM'):.0f} MiB")
        return held == server.count("Succeeded") == count


def in_a_row(haul: str, data: Data, _runs: int) -> bool:
    count = 10_000
    with serving_copies(haul, data, 0) as server:
        start, peaks = time.perf_counter(), []
        for number in range(1, count + 1):
            server.start(n=0)
            server.settle()
            if number in (count // 5, count):
                peaks.append(server.mib("VmHWM"))
        print(f"  a run takes {(time.perf_counter() - start) / count * 1000:.1f} ms")
        print(f"  peak {peaks[0]:.0f} MiB after a fifth, {peaks[1]:.0f} MiB after all (limit 1.1x)")
        return server.count("Succeeded") == count and peaks[1] <= 1.1 * peaks[0]


def listing(haul: str, _data: Data, runs: int) -> bool:
    queries: dict[str, Json] = {
        "the latest": {},
        "the oldest": {"orderBy": [{"orderBy": "RunStart", "order": "ASC"}]},
        "no reruns": where("LatestOnly", "true"),
        "a status that none has": where("Status", "Failed"),
        "a pipeline that has none": where("PipelineName", "Other"),
        "a time that has none": {"lastUpdatedBefore": "2000-01-01T00:00:00Z"},
    }
    setting = {"variableName": "v", "value": "x"}
    pipeline: Json = {
        "activities": [{"name": "Set", "type": "SetVariable", "typeProperties": setting}],
        "variables": {"v": {"type": "String"}},
    }
    with serving(haul, pipeline, {}) as server:
        for _ in range(100_000):
            server.start()
        server.settle()

        def milliseconds(query: Json) -> float:
            start = time.perf_counter()
            server.post("/queryPipelineRuns", query)
            return (time.perf_counter() - start) * 1000

        times = {
            title: statistics.median(milliseconds(query) for _ in range(runs))
            for title, query in queries.items()
        }
        for title, taken in times.items():
            print(f"  {title:26} {taken:5.1f} ms (limit 50 ms)")
        return server.count("Succeeded") == 100_000 and max(times.values()) < 50


SERVING_CASES = {"serve-at-once": at_once, "serve-in-a-row": in_a_row, "serve-listing": listing}
