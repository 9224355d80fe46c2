"""Runs with --spark, and what must be the same about them as on one machine."""

import re
import sys
import time
from pathlib import Path

from support.workspace import GUID, HAUL, PATIENCE_SECONDS, Workspace

STAND_IN = {
    "PYTHONPATH": str(Path(__file__).with_name("spark_stand_in")),
    "PYSPARK_DRIVER_PYTHON": sys.executable,
    "SPARK_HOME": "",
}
OF_THE_RUN = {
    *("copyDuration", "durationInMs", "executionDetails", "throughput", "logFilePath", "spark"),
    *("sinkPeakConnections", "sourcePeakConnections", "usedParallelCopies", "skippedPath"),
}


class OnStandIn(Workspace):
    """Its runs have real tasks, which the stand-in for pyspark schedules."""

    def __init__(self, root, task_size="256MB"):
        super().__init__(root)
        self.task_size = task_size
        self.environment = dict(STAND_IN)

    def start(self, *arguments, environment=None, **options):
        spark = ("--spark", "local", "--task-size", self.task_size)
        environment = self.environment | (environment or {})
        return super().start(*arguments, *spark, environment=environment, **options)

    def wrap_tasks(self, script):
        """Each task is now this shell script, in which `haul` is the binary."""
        path = self.root / "task.sh"
        path.write_text(f'#!/bin/bash\nhaul() {{ "{HAUL}" "$@"; }}\n{script}\n')
        path.chmod(0o755)
        self.environment["STAND_IN_EXECUTABLE"] = str(path)


def of_the_data(output):
    """A Copy's output, without what depends on when and where it ran."""
    if isinstance(output, dict):
        return {key: of_the_data(value) for key, value in output.items() if key not in OF_THE_RUN}
    return output


def without_guids(files):
    return sorted((re.sub(GUID, "GUID", name), content) for name, content in files.items())


def wait_until(is_due):
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not is_due():
        assert time.monotonic() < deadline
        time.sleep(0.05)
