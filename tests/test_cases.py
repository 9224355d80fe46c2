"""Runs each folder of cases/ through the binary. README.md describes what a folder holds."""

import json
import os
import re
import shutil
from datetime import datetime
from pathlib import Path

import pytest

from support import duck
from support.workspace import GUID, files_in

CASES = sorted(path.parent for path in Path(__file__).parent.glob("cases/*/case.json"))
KEYS = {"about", "copy", "arguments", "modified", "sinkFolder", "exit", "output", "stderr"}


def set_up(work, folder, case):
    shutil.copytree(
        folder, work.root, dirs_exist_ok=True, ignore=shutil.ignore_patterns("expected")
    )
    if not (folder / "factory").exists():
        work.define(**case.get("copy", {}))
    for name, time in case.get("modified", {}).items():
        seconds = datetime.fromisoformat(time).timestamp()
        os.utime(work.source / name, (seconds, seconds))


def written(sink):
    files = []
    for name, content in files_in(sink).items():
        stable_name = re.sub(GUID, "GUID", name)
        if name.endswith(".parquet"):
            files.append((f"{stable_name}.json", in_order(duck.table_of(sink / name))))
        else:
            files.append((stable_name, content))
    return sorted(files)


def expected(folder):
    return sorted(
        (name, in_order(json.loads(content)) if name.endswith(".parquet.json") else content)
        for name, content in files_in(folder).items()
    )


def in_order(table):
    """Dictionaries would be equal with their columns in any order."""
    return list(table["columns"].items()), table["rows"]


def narrowed(actual, wanted):
    """The part of `actual` of which `wanted` speaks; a missing key gives None."""
    if isinstance(actual, dict) and isinstance(wanted, dict):
        return {key: narrowed(actual.get(key), value) for key, value in wanted.items()}
    return actual


@pytest.mark.parametrize("folder", CASES, ids=lambda folder: folder.name)
def test_case(work, folder):
    case = json.loads((folder / "case.json").read_bytes())
    assert case.keys() <= KEYS
    set_up(work, folder, case)
    before = set(work.root.rglob("*"))

    run = work.run(*case.get("arguments", []))

    run.expect(case.get("exit", 0), *case.get("stderr", []))
    assert written(work.root / case.get("sinkFolder", "out")) == expected(folder / "expected")
    assert work.files("in") == files_in(folder / "in")
    assert work.staging() == []
    if "output" in case:
        assert narrowed(run.output, case["output"]) == case["output"]
    if run.status == 2:
        assert set(work.root.rglob("*")) == before
