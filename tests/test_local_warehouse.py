"""The file that stands in for SQL Server: its first script, its procedures, and who shares it."""

import json
import re

import pytest

from support.activities import activity, for_each, output_of
from support.corpus import CORPUS, needs_corpus
from support.databases.base import Table
from support.databases.embedded import Embedded, script_activity
from support.factory import reference
from support.workspace import finish

DB = {"linkedServiceName": reference("Db", "LinkedService")}


@pytest.fixture
def local(work):
    with Embedded(work) as database:
        yield database


def first_script(local, text):
    local.work.put({"Db.sql": text}, "data")


def test_a_first_script_that_fails_leaves_nothing(local):
    first_script(local, "CREATE TABLE t (n int)\nGO\nINSERT t VALUES (1)\nINSERT absent VALUES (1)")
    local.load("n\n2\n").expect(1, "Db.sql, line 4", "absent")
    first_script(local, "CREATE TABLE t (n int)\nGO\nINSERT t VALUES (1)")
    for _ in range(2):
        local.load("n\n2\n").expect(0)
    assert local.rows() == [(1,), (2,), (2,)]


def test_parallel_activities_take_turns(local):
    first_script(local, "CREATE TABLE t (n int) INSERT t VALUES (0)")
    step = script_activity("Add", "CREATE TABLE t@{item()} (n int) UPDATE t SET n += 1")
    local.play(local.factory(for_each("Each", "@range(0, 20)", [step]))).expect(0)
    assert local.rows() == [(20,)]


def test_a_second_process_waits(local):
    local.create_table("t", "n int", [(0,)])
    script = "DECLARE @n int = (SELECT n FROM t) WAITFOR DELAY '0:00:01' UPDATE t SET n = @n + 1"
    local.work.save(local.factory(script_activity("Add", script)))
    run = ("run", "factory", *local.ARGUMENTS)
    with local.work.start(*run) as first, local.work.start(*run) as second:
        finish(first).expect(0)
        finish(second).expect(0)
    assert local.rows() == [(2,)]


@pytest.mark.parametrize("source", [{}, {"isolationLevel": "Serializable"}], ids=["plain", "level"])
def test_a_source_may_write_beside_its_sink(local, source):
    local.create_table("t", "n int", [(1,)])
    local.create_table("log", "n int")
    query = "INSERT log VALUES (1) SELECT n + 1 AS n FROM t INSERT log VALUES (2)"
    local.copy(Table(), Table("t"), source=source | {"query": query}).expect(0)
    assert (local.rows(), local.rows("log")) == ([(1,), (2,)], [(1,), (2,)])


def test_a_procedure_takes_the_rows_in_batches(local):
    first_script(
        local,
        """CREATE TABLE t (size int, total int, tag varchar(5))
        CREATE TYPE dbo.Numbers AS TABLE (n int, unused int)
        GO
        CREATE PROC Keep @rows Numbers READONLY, @tag varchar(5) AS
        INSERT t SELECT COUNT(*), SUM(n), @tag FROM @rows""",
    )
    sink = {
        "sqlWriterStoredProcedureName": "[dbo].[Keep]",
        "sqlWriterTableType": "Numbers",
        "storedProcedureTableTypeParameterName": "rows",
        "storedProcedureParameters": {"tag": {"value": "x"}},
        "writeBatchSize": 2,
    }
    local.load("n\n1\n2\n3\n4\n5\n", sink=sink).expect(0)
    assert local.rows() == [(1, 5, "x"), (2, 3, "x"), (2, 7, "x")]


def test_parameters_go_in_and_come_out(local):
    values = {
        "Boolean": True,
        "Int64": 2**62,
        "Decimal": -1.25,
        "String": "it's",
        "Guid": "0a1b2c3d-4e5f-6071-8293-a4b5c6d7e8f9",
        "Byte[]": "AP8=",
    }
    parameters = []
    for n, (kind, value) in enumerate(values.items()):
        parameters += [
            {"name": f"in{n}", "type": kind, "value": value, "direction": "Input"},
            {"name": f"out{n}", "type": kind, "direction": "Output"},
        ]
    text = " ".join(f"SET @out{n} = @in{n}" for n in range(len(values)))
    step = activity("Act", "Script", scripts=[{"text": text, "parameters": parameters}])
    run = local.play(local.factory(step | DB)).expect(0)
    assert list(output_of(run, "Act")["outputParameters"].values()) == list(values.values())


def test_a_load_keeps_the_declared_types(local):
    local.create_table("t", "code char(3), at datetime, seen datetimeoffset, twice AS code + code")
    text = "code,at,seen\na,2025-01-01 00:00:00.003,2025-06-01T08:30:00+02:00\n"
    local.load(text, validateDataConsistency=True).expect(0)
    local.execute(
        "SELECT twice, CONVERT(varchar, at, 114) a, CONVERT(varchar(40), seen, 120) s INTO u FROM t"
    )
    assert local.rows("u") == [("a  a  ", "00:00:00:003", "2025-06-01 08:30:00 +02:00")]


def test_another_programs_table_is_read_and_written(local):
    with local.cursor() as cursor:
        cursor.execute("CREATE TABLE t (id INTEGER PRIMARY KEY, n TINYINT DEFAULT 7, s VARCHAR)")
    local.load("id,s\n1,a\n").expect(0)
    local.execute("UPDATE t SET n = n / 2, s += 'b' WHERE s = 'A'")
    assert local.rows() == [(1, 3, "ab")]


def sql_texts(value):
    """The texts that a definition sends to SQL Server, with a word for each interpolation."""
    if isinstance(value, dict):
        kind = str(value.get("type"))
        found = [each.get("text") for each in value.get("scripts", [])]
        if "Sql" in kind and "Postgre" not in kind and "MySql" not in kind:
            found += [value.get("sqlReaderQuery"), value.get("preCopyScript")]
        for each in found:
            text = each.get("value") if isinstance(each, dict) else each
            if isinstance(text, str) and text.strip() and text[0] not in "@[":
                yield re.sub(r"@\{.*?\}", "x", text)
        value = list(value.values())
    for part in value if isinstance(value, list) else []:
        yield from sql_texts(part)


@needs_corpus
def test_the_sql_of_real_pipelines_translates(local):
    definitions = [json.loads(path.read_text("utf-8-sig")) for path in CORPUS.rglob("*.json")]
    texts = sorted(set(sql_texts(definitions)))
    local.work.save(local.factory(*(script_activity(f"S{n}", t) for n, t in enumerate(texts))))
    (checked,) = local.work.haul("check", "factory", *local.ARGUMENTS, "--json").json["pipelines"]
    refused = [each["message"] for each in checked["problems"] if "stand-in" in each["message"]]
    # These make a database and an external data source.
    assert len(refused) == 2, refused
    assert len(texts) - len(refused) >= 25
