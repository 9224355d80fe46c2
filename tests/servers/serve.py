"""Runs a command while the servers that the tests need listen on free ports of loopback.

Usage: serve.py CONDA_PREFIX NPM_PREFIX DEBIAN_PREFIX COMMAND...

The command finds each through a variable $HAUL_TEST_<NAME>: the server's address or port, a user
and a key, with spaces between. What the file servers hold is below $HAUL_TEST_SERVED, and their
tools are on the path $HAUL_TEST_PROGRAMS.
"""

import base64
import os
import secrets
import signal
import socket
import subprocess
import sys
import tempfile
import time
import urllib.request
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from launches import Launch, Site, all_launches

PATIENCE_SECONDS = 180


@contextmanager
def running(launch: Launch, site: Site) -> Iterator[subprocess.Popen[bytes]]:
    environment = {"PATH": site.programs, "HOME": str(site.home)} | launch.environment
    with (
        (site.home / f"{launch.name}.log").open("wb") as log,
        subprocess.Popen(
            launch.command, env=environment, stdin=subprocess.DEVNULL, stdout=log, stderr=log
        ) as server,
    ):
        try:
            yield server
        finally:
            server.send_signal(launch.stop_signal)


def answers(launch: Launch) -> bool:
    try:
        socket.create_connection(("127.0.0.1", launch.port)).close()
        if launch.health_path:
            direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
            url = f"http://127.0.0.1:{launch.port}{launch.health_path}"
            direct.open(url, timeout=PATIENCE_SECONDS).close()
    except OSError:
        return False
    return True


def await_answer(launch: Launch, server: subprocess.Popen[bytes], site: Site) -> None:
    deadline = time.monotonic() + PATIENCE_SECONDS
    while server.poll() is None and time.monotonic() < deadline:
        if answers(launch):
            return
        time.sleep(0.1)
    sys.exit(f"{launch.name} does not answer:\n{(site.home / f'{launch.name}.log').read_text()}")


def main() -> int:
    conda, npm, debian, *command = sys.argv[1:]
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(1))
    with ExitStack() as stack:
        home = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="haul-servers-")))
        key = base64.b64encode(secrets.token_bytes(30)).decode()
        site = Site(Path(conda), Path(npm), Path(debian), home, key)
        launches = all_launches(site)
        servers = [stack.enter_context(running(launch, site)) for launch in launches]
        variables = {"HAUL_TEST_SERVED": str(home), "HAUL_TEST_PROGRAMS": site.programs}
        for launch, server in zip(launches, servers, strict=True):
            await_answer(launch, server, site)
            variables[f"HAUL_TEST_{launch.name}"] = f"{launch.address} {launch.user} {key}"
        return subprocess.run(command, env=os.environ | variables, check=False).returncode


if __name__ == "__main__":
    sys.exit(main())
