"""The local stand-in for SQL Server gives that server's results, or refuses by name."""

import itertools
from decimal import Decimal

import pytest

from support.activities import runs_of
from support.databases.embedded import Embedded, script_activity
from support.tsql_cases import every_case
from support.workspace import Workspace

CASES = list(every_case())

REFUSED = {
    "SELECT 1 AS n FOR XML PATH": "FOR XML",
    "SELECT SOUNDEX('a')": "SOUNDEX",
    "SELECT dbo.mine(1)": "dbo.mine",
    "DECLARE rows CURSOR FOR SELECT 1": "CURSOR",
    "SET ANSI_NULLS OFF": "ANSI_NULLS OFF",
    "BEGIN TRAN SAVE TRAN here": "SAVE TRAN",
    "CREATE TABLE #t (n int) DELETE #t OUTPUT deleted.n": "OUTPUT",
    "CREATE TABLE #t (v sql_variant)": "sql_variant",
    "SELECT CONVERT(varchar, GETDATE(), 130)": "130",
    "SELECT * FROM sys.partitions": "sys.partitions",
    "BEGIN TRY EXEC('SELECT SOUNDEX(1)') END TRY BEGIN CATCH END CATCH": "SOUNDEX",
    "SELECT " + "(" * 5000 + "1" + ")" * 5000: "nested",
}


def run_each(db, scripts):
    """Runs the scripts one after the other, in one process, and gives their activities' runs."""
    steps = [script_activity(f"S{n}", script) for n, script in enumerate(scripts)]
    for before, step in itertools.pairwise(steps):
        step["dependsOn"] = [{"activity": before["name"], "dependencyConditions": ["Completed"]}]
    run = db.play(db.factory(*steps))
    assert run.status in (0, 1), run.stderr
    return {script: runs_of(run, f"S{n}")[0] for n, script in enumerate(scripts)}


def spelt(value):
    if value is None or isinstance(value, str):
        return "NULL" if value is None else value
    return format(Decimal(str(+value)).normalize(), "f")


def assert_outcome(case, run):
    if case.failure is not None:
        assert run["status"] == "Failed"
        assert case.failure in run["error"]["message"]
        assert "stand-in" not in run["error"]["message"]
        return
    assert run["status"] == "Succeeded", run["error"]["message"]
    rows = [row for result in run["output"]["resultSets"] for row in result["rows"]]
    assert ["|".join(map(spelt, row.values())) for row in rows] == case.rows


@pytest.fixture(scope="module")
def local_runs(tmp_path_factory):
    with Embedded(Workspace(tmp_path_factory.mktemp("tsql"))) as db:
        return run_each(db, [case.script for case in CASES] + [*REFUSED])


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.name)
def test_results_are_those_of_sql_server(local_runs, case):
    assert_outcome(case, local_runs[case.script])


@pytest.mark.parametrize(("script", "name"), REFUSED.items(), ids=list(REFUSED.values()))
def test_what_cannot_be_translated_is_refused_by_name(local_runs, script, name):
    message = local_runs[script]["error"]["message"]
    assert "cannot run" in message
    assert name in message
