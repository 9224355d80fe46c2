"""A standalone Spark master and two workers of one core each, all on loopback."""

import contextlib
import json
import os
import signal
import subprocess
import time
import urllib.request
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from launches import free_port

PATIENCE_SECONDS = 180
WORKERS = 2

# Short lives gain nothing from the optimising compiler.
QUICK_START = "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC"


def family_of(process: int) -> list[int]:
    """A process and all its descendants."""
    family = [process]
    for listing in Path(f"/proc/{process}/task").glob("*/children"):
        with contextlib.suppress(OSError):
            for child in listing.read_text().split():
                family += family_of(int(child))
    return family


class Cluster:
    """Workers get `environment`. Applications that are given `home` as SPARK_CONF_DIR find the
    settings of `configure`."""

    def __init__(self, home: Path, environment: dict[str, str]) -> None:
        self.home = home
        self.environment = environment | {
            "SPARK_DAEMON_JAVA_OPTS": f"{QUICK_START} -Dspark.master.rest.enabled=false",
            "SPARK_LOCAL_DIRS": str(home),
        }
        self.port, self.page_port = free_port(), free_port()
        self.url = f"spark://127.0.0.1:{self.port}"
        self.workers: list[subprocess.Popen[bytes]] = []
        # Spark gives a slow task a rival only on another host.
        self.hosts = (f"127.0.0.{number}" for number in range(2, 255))
        ports = ["--port", self.port, "--webui-port", self.page_port]
        self.master = self.start("master.Master", "127.0.0.1", *ports)

    def start(self, role: str, host: str, *arguments: object) -> subprocess.Popen[bytes]:
        command = ["spark-class", f"org.apache.spark.deploy.{role}", "--host", host]
        with (self.home / "daemons.log").open("ab") as log:
            return subprocess.Popen(
                [*command, *map(str, arguments)],
                env=self.environment | {"SPARK_LOCAL_IP": host},
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
            )

    def state(self) -> dict[str, Any]:
        direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        url = f"http://127.0.0.1:{self.page_port}/json/"
        with contextlib.suppress(OSError), direct.open(url) as page:
            return dict(json.load(page))
        return {}

    def await_workers(self, count: int) -> None:
        deadline = time.monotonic() + PATIENCE_SECONDS
        while self.state().get("aliveworkers") != count:
            if time.monotonic() > deadline or self.master.poll() is not None:
                raise RuntimeError((self.home / "daemons.log").read_text())
            time.sleep(0.2)

    def fill_up(self) -> None:
        """Starts the workers that it lacks."""
        self.await_workers(len(self.workers))
        while len(self.workers) < WORKERS:
            host = next(self.hosts)
            options = ["--cores", 1, "--memory", "2g", "--work-dir", self.home / host]
            options += ["--webui-port", free_port(), self.url]
            self.workers.append(self.start("worker.Worker", host, *options))
        self.await_workers(WORKERS)

    def configure(self, settings: dict[str, str]) -> None:
        settings = {"spark.driver.host": "127.0.0.1", "spark.ui.enabled": "false"} | settings
        text = "".join(f"{name} {value}\n" for name, value in settings.items())
        (self.home / "spark-defaults.conf").write_text(text)

    def kill(self, daemon: subprocess.Popen[bytes]) -> None:
        """As if its machine had lost power."""
        for process in family_of(daemon.pid):
            with contextlib.suppress(ProcessLookupError):
                os.kill(process, signal.SIGKILL)
        daemon.wait()
        self.workers = [worker for worker in self.workers if worker is not daemon]


@contextlib.contextmanager
def running_cluster(home: Path, environment: dict[str, str]) -> Iterator[Cluster]:
    cluster = Cluster(home, environment)
    try:
        cluster.fill_up()
        yield cluster
    finally:
        for daemon in [*cluster.workers, cluster.master]:
            if daemon.poll() is None:
                cluster.kill(daemon)
