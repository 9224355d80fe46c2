"""The conformance suite of databases: other activities, and signing in."""

import datetime as dt
from decimal import Decimal

import pytest

from support.activities import activity, output_of
from support.database_steps import (
    ODD_TEXT,
    ONE_FILE,
    T,
    act,
    lines,
    script,
)
from support.databases.base import Table
from support.workspace import files_in

# Other activities.


def test_lookup_gives_typed_rows(db):
    columns = "id {int32}, ok {boolean}, total {money}, seen {datetime}, v {text50}"
    seen = dt.datetime(2025, 6, 1, 8, 30)
    db.create_table("t", columns, [(1, True, Decimal("2.5"), seen, None), (2, None, 0, seen, "b")])
    source = db.source("SELECT * FROM t ORDER BY id")
    first = act(db, "Lookup", source=source).expect(0).output["firstRow"]
    assert first.pop("seen").startswith("2025-06-01T08:30:00")
    assert first == {"id": 1, "ok": True, "total": 2.5, "v": None}
    output = act(db, "Lookup", "t", source=db.source(), firstRowOnly=False).expect(0).output
    assert (output["count"], sorted(row["id"] for row in output["value"])) == (2, [1, 2])


def test_lookup_of_no_rows_has_no_first_row(db):
    db.create_table("t", "id {int32}")
    assert "firstRow" not in act(db, "Lookup", "t", source=db.source()).expect(0).output


def test_lookup_goes_past_five_thousand_rows(db):
    db.create_table("t", "n {int32}")
    db.load(lines("n", range(30_000))).expect(0)
    every = act(db, "Lookup", "t", source=db.source(), firstRowOnly=False).expect(0)
    assert every.output["count"] == 30_000
    first = act(db, "Lookup", source=db.source("SELECT n FROM t ORDER BY n")).expect(0)
    assert first.output["firstRow"] == {"n": 0}


def test_get_metadata_describes_a_table(db):
    db.create_table("t", "id {int32}, v {text50}")
    output = act(db, "GetMetadata", "t", fieldList=["exists", "columnCount", "structure"]).output
    assert (output["exists"], output["columnCount"]) == (True, 2)
    columns = [(column["name"], column["type"]) for column in output["structure"]]
    assert columns == [("id", "Int32"), ("v", "String")]
    assert act(db, "GetMetadata", "u", fieldList=["exists"]).expect(0).output["exists"] is False
    act(db, "GetMetadata", "absent", fieldList=["columnCount"]).expect(1, "absent")


def test_validation_waits_for_a_table(db):
    db.create_table("t", "id {int32}")
    assert act(db, "Validation", "t").expect(0).output["exists"] is True
    run = act(db, "Validation", "u", timeout="0.00:00:01", sleep=1).expect(1)
    assert (run.activity["status"], run.output["exists"]) == ("TimedOut", False)


def test_a_script_runs_its_blocks_in_order(db):
    db.create_table("t", "id {int32}")
    run = script(
        db,
        {"type": "NonQuery", "text": "INSERT INTO t VALUES (1), (2); DELETE FROM t WHERE id = 1"},
        {"type": "Query", "text": "SELECT id FROM t; SELECT id + 1 AS more FROM t"},
    ).expect(0)
    assert (run.output["recordsAffected"], run.output["resultSetCount"]) == (3, 2)
    assert [each["rows"] for each in run.output["resultSets"]] == [[{"id": 2}], [{"more": 3}]]
    assert db.rows() == [(2,)]


def test_the_parameters_of_a_script_stay_values(db):
    db.create_table("t", "id {int32}, v {text50}, w {text50}")
    values = {"id": ("Int32", 7), "v": ("String", ODD_TEXT), "w": ("String", None)}
    parameters = [
        {"name": name, "type": kind, "value": value, "direction": "Input"}
        for name, (kind, value) in values.items()
    ]
    marks = (db.PARAMETER.format(name=name, number=n) for n, name in enumerate(values, 1))
    text = f"INSERT INTO t VALUES ({', '.join(marks)})"
    script(db, {"type": "NonQuery", "text": text, "parameters": parameters}).expect(0)
    assert db.rows() == [(7, ODD_TEXT, None)]


def test_a_script_stops_at_a_failure_or_its_timeout(db):
    db.create_table("t", "id {int32}")
    later = {"type": "NonQuery", "text": "INSERT INTO t VALUES (1)"}
    script(db, {"text": "SELECT id FROM t; SELECT id FROM absent"}, later).expect(1, "absent")
    script(db, {"text": db.SLOW_QUERY}, later, scriptBlockExecutionTimeout="00:00:01").expect(
        1, "scriptBlockExecutionTimeout"
    )
    assert db.rows() == []


def test_a_lookup_feeds_a_copy(db):
    db.create_table("t", "id {int32}", [(1,), (2,), (3,)])
    db.create_table("marks", "id {int32}", [(1,)])
    factory = db.factory()
    marks = db.add_dataset(factory, "Marks", "marks")
    factory.activities.append(activity("Mark", "Lookup", dataset=marks, source=db.source()))
    query = "SELECT id FROM t WHERE id > @{activity('Mark').output.firstRow.id}"
    copy = db.add_copy(factory, Table(), Table("marks"), source={"query": query})
    copy["dependsOn"] = [{"activity": "Mark", "dependencyConditions": ["Succeeded"]}]
    assert output_of(db.play(factory).expect(0), "Load")["rowsCopied"] == 2
    assert db.rows("marks") == [(1,), (2,), (3,)]


# Signing in.


@pytest.fixture
def server(db):
    if not db.VARIABLE:
        pytest.skip("it has no server")
    return db


def reading_with(db, **login):
    factory = db.factory()
    factory.other_services["Db"] = db.service(**login)
    db.add_copy(factory, T, ONE_FILE)
    return factory


@pytest.mark.parametrize("is_right", [True, False], ids=["right", "wrong"])
def test_a_password_is_never_shown(server, work, is_right):
    server.create_table("t", "id {int32}")
    password = server.password if is_right else "hunter2-swordfish"
    run = server.play(reading_with(server, password=password)).expect(0 if is_right else 1)
    checked = work.haul("check", "factory", "Main").expect(0)
    assert password not in run.stdout + run.stderr + checked.stdout + checked.stderr
    assert password.encode() not in b"".join(files_in(work.home).values())


def test_another_host_needs_live(server, work):
    server.play(reading_with(server, host="db.invalid")).expect(2, "db.invalid", "--live")
    (checked,) = work.haul("check", "factory", "--json").expect(0).json["pipelines"]
    assert "credential" in [problem["kind"] for problem in checked["problems"]]
