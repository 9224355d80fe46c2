"""A temporary folder in which to run the binary, and what a run leaves behind."""

import contextlib
import json
import os
import subprocess
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import pytest

from support.factory import Factory

CHECKOUT = Path(__file__).resolve().parents[2]
HAUL = Path(os.environ.get("HAUL", CHECKOUT / "build/release/bin/haul")).absolute()
TEST_DATA = CHECKOUT.parent / "shared/testdata"
STAGING = ".haul-staging"
GUID = r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}"

# How the library of tests/faults/interrupt.cc says that it has acted.
INTERRUPTED = "interrupt: "

# Only so that a hang ends; no test measures time.
PATIENCE_SECONDS = 300


def files_in(folder):
    """Every file below `folder`, hidden ones too, as bytes by relative path."""
    paths = sorted(path for path in folder.rglob("*") if path.is_file())
    return {str(path.relative_to(folder)): path.read_bytes() for path in paths}


def on_path(folder):
    """The environment of a shell that finds haul, and keeps its state in `folder`."""
    own = {"PATH": f"{HAUL.parent}:{os.environ['PATH']}", "HAUL_HOME": str(folder / "state")}
    return os.environ | own | {"TMPDIR": str(folder)}


def public_files(pattern):
    """Parameters for the public test files, which are kept beside the checkout."""
    absent = pytest.mark.skip(reason=f"{TEST_DATA} is absent")
    found = [pytest.param(path, id=path.name) for path in sorted(TEST_DATA.glob(pattern))]
    return found or [pytest.param(None, marks=absent)]


def fault(action, step=1, call=""):
    """The environment in which tests/faults/interrupt.cc acts on one of haul's calls."""
    library = HAUL.with_name("libinterrupt.so")
    assert library.is_file(), f"{library} has not been built"
    return {
        "LD_PRELOAD": str(library),
        "ASAN_OPTIONS": os.environ.get("ASAN_OPTIONS", "") + ":verify_asan_link_order=0",
        "INTERRUPT_WITH": action,
        "INTERRUPT_AT": str(step),
        "INTERRUPT_CALL": call,
    }


@dataclass
class Run:
    status: int
    stdout: str
    stderr: str

    def __post_init__(self):
        # A sanitizer's exit status can pass for that of a failed copy.
        assert "Sanitizer" not in self.stderr, self.stderr
        assert "runtime error:" not in self.stderr, self.stderr

    @cached_property
    def json(self):
        return json.loads(self.stdout)

    @property
    def activity(self):
        return self.json["activityRuns"][-1]

    @property
    def output(self):
        return self.activity["output"]

    def expect(self, status, *fragments):
        """Checks the exit status, and that standard error holds every fragment."""
        assert self.status == status, f"exit status {self.status}: {self.stderr}"
        for fragment in fragments:
            assert fragment in self.stderr, f"{fragment!r} is not in {self.stderr!r}"
        return self


class Workspace:
    def __init__(self, root):
        self.root = root
        self.source = root / "in"
        self.sink = root / "out"
        self.home = root / "home"
        self.launcher = []

    def put(self, files, folder="in"):
        for name, content in files.items():
            path = self.root / folder / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content.encode() if isinstance(content, str) else content)

    def files(self, folder="out"):
        return files_in(self.root / folder)

    def staging(self):
        return list(self.root.rglob(STAGING))

    def save(self, factory):
        factory.save(self.root / "factory")

    def define(self, *datasets, **settings):
        """Saves a factory with one copy; the arguments are those of `Factory.add_copy`."""
        factory = Factory()
        factory.add_copy(*datasets, **settings)
        self.save(factory)

    def copy(self, *datasets, **settings):
        """Defines a copy and runs it. It must succeed."""
        self.define(*datasets, **settings)
        return self.run().expect(0)

    def play(self, factory, *arguments, **options):
        """Saves a factory, and runs its pipeline `Main`."""
        self.save(factory)
        return self.run("Main", *arguments, **options)

    def run(self, *arguments, **options):
        return self.haul("run", "factory", "--json", *arguments, **options)

    def haul(self, *arguments, **options):
        with self.start(*arguments, **options) as process:
            return finish(process)

    @contextlib.contextmanager
    def start(self, *arguments, environment=None, stderr=subprocess.PIPE):
        with subprocess.Popen(
            [*self.launcher, HAUL, *arguments],
            cwd=self.root,
            env=os.environ | {"HAUL_HOME": str(self.home)} | (environment or {}),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=stderr,
            encoding="utf-8",
        ) as process:
            try:
                yield process
            finally:
                process.kill()

    @contextlib.contextmanager
    def paused(self, call, *arguments, step=1):
        """A run that is held just before one of its calls, until it is given to `finish`."""
        self.home.mkdir(exist_ok=True)  # So that the first mkdir is a copy's.
        environment = fault("pause", step, call)
        with self.start("run", "factory", "--json", *arguments, environment=environment) as process:
            # A byte at a time: what a buffer took past the line would be lost to `finish`.
            line = b""
            while not line.endswith(b"\n") and (byte := os.read(process.stderr.fileno(), 1)):
                line += byte
            assert line.decode().startswith(INTERRUPTED), line
            yield process

    def cap_memory(self, size):
        """From here on, haul has two cores and can allocate no more.

        A sanitizer reserves terabytes, so its build has the cap on each allocation alone.
        """
        cores = ",".join(map(str, sorted(os.sched_getaffinity(0))[:2]))
        if b"__asan_init" in HAUL.read_bytes():
            cap = ["env", f"ASAN_OPTIONS=max_allocation_size_mb={size >> 20}"]
        else:
            cap = ["prlimit", f"--data={size}"]
        self.launcher = ["taskset", "--cpu-list", cores, *cap]

    def obey_permissions(self):
        """From here on, file modes bind haul even if the tests run as root.

        Becoming another user would not do, since the libraries may lie in root's home folder.
        """
        if os.geteuid() == 0:
            dropped = "-dac_override,-dac_read_search"
            self.launcher = ["setpriv", f"--bounding-set={dropped}", f"--inh-caps={dropped}"]


def finish(process):
    stdout, stderr = process.communicate(timeout=PATIENCE_SECONDS)
    return Run(process.returncode, stdout, stderr or "")
