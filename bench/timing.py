"""Times commands. They take turns, and the median counts."""

import os
import shutil
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from data import HOME, OUT

BIN = Path(sys.executable).parent
CORES = len(os.sched_getaffinity(0))


@dataclass
class Timing:
    runs: list[float] = field(default_factory=list)
    peak_mib: float = 0
    written_mib: float = 0
    fault: str = ""

    @property
    def seconds(self) -> float:
        return statistics.median(self.runs)

    def __str__(self) -> str:
        if self.fault:
            return self.fault
        sizes = f"peak {self.peak_mib:5.0f} MiB  wrote {self.written_mib:4.0f} MiB"
        return f"{self.seconds:7.3f} s  {sizes}"


# Takes a contender's name and what it printed. Says what is wrong with its output, if anything.
Check = Callable[[str, str], str]


def python(imports: str, code: str, environment: str = "") -> list[str]:
    """A peer that is timed after its imports. ./dev names an `environment` of its own."""
    timed = f"t = time.perf_counter()\n{code}\nprint('SECONDS', time.perf_counter() - t)"
    folder = Path(os.environ[f"HAUL_{environment}_ENV"], "bin") if environment else BIN
    return [str(folder / "python"), "-c", f"import time\n{imports}\n{timed}"]


def run_once(name: str, command: list[str], check: Check, timing: Timing) -> None:
    shutil.rmtree(OUT, ignore_errors=True)
    OUT.mkdir(parents=True)
    usage = HOME / "usage"
    measured = [str(BIN / "time"), "-f", "%M", "-o", str(usage), *command]
    start = time.perf_counter()
    done = subprocess.run(measured, capture_output=True, text=True, check=False)
    seconds = time.perf_counter() - start
    if done.returncode:
        timing.fault = "failed: " + " ".join((done.stderr or done.stdout).split())[-160:]
        return
    if command[0].endswith("/python"):
        seconds = float(done.stdout.rsplit("SECONDS", 1)[1])
    timing.peak_mib = max(timing.peak_mib, int(usage.read_text()) / 1024)
    if not timing.runs:
        timing.written_mib = sum(p.stat().st_size for p in OUT.rglob("*") if p.is_file()) / 2**20
        timing.fault = check(name, done.stdout)
    timing.runs.append(seconds)


def take_turns(
    commands: dict[str, list[str]],
    check: Check,
    runs: int,
    reset: Callable[[], None] = lambda: None,
) -> dict[str, Timing]:
    timings = {name: Timing() for name in commands}
    for _ in range(runs):
        for name, command in commands.items():
            if not timings[name].fault:
                reset()
                run_once(name, command, check, timings[name])
    for name, timing in timings.items():
        print(f"  {name:16} {timing}", flush=True)
    return timings
