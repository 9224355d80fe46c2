"""The examples do what the manual says they do."""

import shutil
import subprocess
from pathlib import Path

import pytest

from support import duck
from support.workspace import HAUL

EXAMPLES = Path(__file__).resolve().parent.parent / "examples"


@pytest.fixture
def run_example(work):
    shutil.copytree(EXAMPLES / "data", work.root / "demo")

    def run(pipeline):
        return work.haul("run", EXAMPLES / "orders", pipeline, "--local", "demo", "--json").expect(
            0
        )

    return run


def test_demo_shows_the_converted_rows(tmp_path):
    shown = subprocess.check_output([EXAMPLES / "demo.sh", HAUL, tmp_path], encoding="utf-8")
    assert '1002,"Dübel; grau",2026-04-14,1204.00' in shown


def test_verify(run_example):
    assert run_example("Verify").output["haul"]["verification"]["rowsReadBack"] == 3


def test_skip_bad_rows(work, run_example):
    assert run_example("SkipBadRows").output["rowsSkipped"] == 3
    path = work.root / "demo/Lake/curated/orders.parquet"
    assert duck.query(f"SELECT id FROM {duck.scan(path)}") == [(1004,), (1007,)]


def test_archive(work, run_example):
    run_example("Archive")
    assert work.files("demo/Lake/archive") == work.files("demo/Lake/raw")
