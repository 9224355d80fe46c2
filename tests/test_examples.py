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

    def run(pipeline, *arguments, factory="orders"):
        command = ["run", EXAMPLES / factory, pipeline, "--local", "demo", "--json", *arguments]
        return work.haul(*command).expect(0)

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


def test_await_drop(work, run_example):
    run_example("AwaitDrop", "--now", "2026-03-01", factory="loads")
    loaded = work.root / "demo/Lake/curated/2026-03-01-stock.parquet"
    assert duck.rows_of(loaded) == [["M4", "250"], ["M6", "80"]]
    assert "stock.csv" not in work.files("demo/Lake/drop")


def test_load_tables(work, run_example):
    run_example("LoadTables", factory="loads")
    stock, prices = (
        work.root / f"demo/Lake/curated/{name}.parquet" for name in ("stock", "prices")
    )
    assert duck.query(f"SELECT sum(quantity) FROM {duck.scan(stock)}") == [(330,)]
    assert duck.query(f"SELECT month(valid_from) FROM {duck.scan(prices)}") == [(4,), (5,)]
