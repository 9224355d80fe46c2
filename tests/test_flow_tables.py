"""Data flows from and to tables, on every database, and the staged load of a pool."""

import re
from datetime import date
from decimal import Decimal

import pytest

from support.dataverse import TOKEN, Dataverse, guid
from support.factory import Factory, reference
from support.flows import SINGLE, add_flow, inline, metrics, passing, problems, texts
from support.warehouse import LAKE, LOCAL, POOL, Warehouse, rows_in

SOURCE = "source(output(id as integer, v as string, op as string)) ~> In"
MARKED = f"""{SOURCE}
    In alterRow(updateIf(op == 'update'), upsertIf(op == 'upsert'), deleteIf(op == 'delete')) ~> M
    M sink(mapColumn(id, v), format: 'table', """
EVERY_MARK = "keys: ['id'], updateable: true, upsertable: true, deletable: true"
OLD = [(1, "one"), (2, "two"), (3, "three")]
CHANGES = """id,v,op
1,first,update
1,uno,update
2,,delete
3,tres,upsert
4,cuatro,upsert
5,cinco,insert
6,no such row,update
7,,delete
"""
CHANGED = [(1, "uno"), (3, "tres"), (4, "cuatro"), (5, "cinco")]


def load(db, rows, options=""):
    db.work.put({"a.csv": rows})
    factory = db.factory()
    table = {"dataset": db.add_dataset(factory, "Table", "t")}
    add_flow(factory, f"{MARKED}{options or 'insertable: true'}) ~> Out", Out=table)
    return db.play(factory)


def test_each_mark_does_its_change(db):
    db.create_table("t", "id {int32} PRIMARY KEY, v {text50} NOT NULL", OLD)
    figures = metrics(load(db, CHANGES, EVERY_MARK).expect(0))["haul"]
    assert db.rows() == CHANGED
    assert [figures[f"rows{what}"] for what in ["Deleted", "Updated", "Inserted"]] == [1, 2, 2]


def test_a_mark_that_is_not_allowed_stays_out_and_is_counted(db):
    db.create_table("t", "id {int32}, v {text50}", OLD)
    run = load(db, CHANGES, "keys: ['id'], insertable: false, deletable: true")
    run.expect(0, "6 rows had a mark")
    assert (db.rows(), metrics(run)["rowsWritten"]) == ([OLD[0], OLD[2]], 2)


def test_a_sink_is_all_or_nothing(db):
    db.create_table("t", "id {int32} PRIMARY KEY, v {text50} NOT NULL", OLD)
    load(db, CHANGES + "1,again,insert\n", EVERY_MARK).expect(1, "step Out")
    load(db, "id,v,op\n8,a,\n8,b,\n", "truncate: true").expect(1)
    load(db, "id,v,op\n8,a,\n", "truncate: true, postSQLs: ['DELETE FROM absent']").expect(
        1, "postSQLs"
    )
    assert db.rows() == OLD


def test_a_flow_that_is_run_again_after_a_failure_doubles_no_sink(db):
    db.create_table("t", "id {int32}")
    db.create_table("u", "id {int32} PRIMARY KEY", [(1,)])
    db.work.put({"a.csv": "id,v,op\n1,a,\n"})
    factory = db.factory()
    tables = {name.upper(): {"dataset": db.add_dataset(factory, name, name)} for name in "tu"}
    sinks = [f"In sink(mapColumn(id), saveOrder: {n}) ~> {name}" for n, name in enumerate("TU", 1)]
    add_flow(factory, "\n".join([SOURCE, *sinks]), **tables)
    db.play(factory).expect(1, "step U")
    for times in (1, 2):
        db.execute("DELETE FROM u")
        db.play(factory).expect(0)
        assert db.rows("t") == [(1,)] * times


def test_scripts_run_around_truncate_and_the_load(db):
    db.create_table("t", "id {int32}, v {text50}", OLD)
    db.create_table("seen", "step {int32}, n {int32}")
    before, after = (f"'INSERT INTO seen SELECT {step}, COUNT(*) FROM t'" for step in (1, 2))
    options = f"truncate: true, preSQLs: ['DELETE FROM seen', {before}], postSQLs: [{after}]"
    load(db, "id,v,op\n8,a,\n", options).expect(0)
    assert (db.rows(), db.rows("seen")) == ([(8, "a")], [(1, 3), (2, 1)])
    load(db, "id,v,op\n", options).expect(0)
    assert db.rows() == []


def test_a_table_is_created_or_recreated(db):
    load(db, "id,v,op\n1,a,upsert\n", EVERY_MARK).expect(0)
    assert db.rows() == [(1, "a")]
    db.execute("DROP TABLE t")
    db.create_table("t", "other {int32}", [(7,)])
    load(db, "id,v,op\n2,b,\n").expect(1, 'no column "id"')
    load(db, "id,v,op\n2,b,\n", "recreate: true").expect(0)
    assert (db.column_names(), db.rows()) == (["id", "v"], [(2, "b")])


def test_the_server_may_give_new_rows_their_keys(db):
    db.create_table("t", "id {identity}, v {text50}")
    options = f"{EVERY_MARK}, skipKeyWrites: true"
    load(db, "id,v,op\n70,a,insert\n60,b,insert\n", options).expect(0)
    load(db, "id,v,op\n1,c,upsert\n", options).expect(0)
    assert db.rows() == [(1, "c"), (2, "b")]


def test_validate_schema_holds_the_table_to_the_sink_s_input(db):
    db.create_table("t", "id {int32}, v {text50}")
    rows, options = "id,v,op\n1,a,\n", "validateSchema: true, input(id as integer, v as {})"
    load(db, rows, options.format("date")).expect(1, '"v" is string, not date')
    load(db, rows, options.format("string")).expect(0)
    assert db.rows() == [(1, "a")]


def test_a_flow_reads_a_table_and_a_query_and_updates_what_it_read(db):
    rows = [(1, Decimal("1.5"), date(2026, 3, 1)), (2, None, None)]
    db.create_table("t", "id {int32} PRIMARY KEY, m {money}, d {date}", rows)
    factory = db.factory()
    table = {"dataset": db.add_dataset(factory, "Table", "t")}
    script = f"""source(format: 'table', isolationLevel: 'READ_UNCOMMITTED') ~> In
        source(output(high as integer), format: 'query',
            query: 'SELECT MAX(id) AS high FROM t') ~> Query
        In derive(id = toInteger(byName('id')), m = toDecimal(byName('m'), 10, 2) * 2) ~> Doubled
        Doubled alterRow(updateIf(true())) ~> Marked
        Marked sink(format: 'table', updateable: true, keys: ['id']) ~> Back
        Query sink({SINGLE}) ~> Out"""
    add_flow(factory, script, In=table, Query=inline("Db"), Back=table)
    db.play(factory).expect(0)
    assert texts(db.work) == {"a.csv": "high\n2\n"}
    assert db.rows() == [(1, Decimal(3), date(2026, 3, 1)), (2, None, None)]


def test_digits_that_the_table_cannot_hold_are_counted(db):
    db.create_table("t", "id {int32}, v {money}")
    load(db, "id,v,op\n1,0.00001,\n").expect(0, '1 value of the column "v" had more digits')


def pool_flow(options, has_staging=True):
    factory = Factory()
    factory.other_services = {"Pool": POOL, "Lake": LAKE}
    staging = {"linkedService": reference("Lake", "LinkedService"), "folderPath": "scratch/x"}
    script = f"{MARKED}schemaName: 'dbo', tableName: 't', {options}) ~> Out"
    add_flow(factory, script, {"staging": staging if has_staging else {}}, Out=inline("Pool"))
    return factory


@pytest.mark.parametrize(
    ("options", "rows"),
    [(EVERY_MARK, CHANGED), ("truncate: true", [(5, "cinco")])],
    ids=["keyed", "plain"],
)
def test_a_pool_is_loaded_through_the_staging_folder(work, options, rows):
    pool = Warehouse(work)
    values = [f"INSERT INTO dbo.t VALUES {row}" for row in OLD]
    pool.create("id int NOT NULL, v varchar(20) NOT NULL", *values)
    work.put({"a.csv": CHANGES}, "local/Files/in")
    work.put({"Lake": "a file, where staging needs a folder"}, "local")
    work.play(pool_flow(f"staged: true, {options}"), *LOCAL).expect(1, "Lake")
    assert pool.rows() == OLD
    (work.root / "local/Lake").unlink()
    run = work.run(*LOCAL).expect(0)
    assert (metrics(run)["haul"]["loadMethod"], pool.rows()) == ("staged COPY", rows)
    assert work.files("local/Lake") == {}


def test_check_warns_where_a_pool_is_not_staged(work):
    assert problems(work, pool_flow("staged: true"), *LOCAL) == []
    (off,) = problems(work, pool_flow("staged: false"), *LOCAL)
    (nowhere,) = problems(work, pool_flow("staged: true", has_staging=False), *LOCAL)
    assert re.match(r"warning: .*Set staged: true", off)
    assert re.match(r"warning: .*the activity has no staging", nowhere)


def test_a_database_stands_in_for_a_lake_database(work):
    work.put({"lake.sql": "CREATE TABLE a (n int); INSERT INTO a VALUES (1)"}, "local")
    place = "store: 'synapse', databaseType: 'spark', format: 'table', database: 'lake'"
    script = f"""source({place}, tableName: 'a') ~> A
        A sink({place}, tableName: 'b', truncate: true) ~> B"""
    factory = Factory()
    add_flow(factory, script)
    assert {each.split(":")[0] for each in problems(work, factory)} == {"credential"}
    for _ in range(2):
        work.run(*LOCAL).expect(0)
    assert rows_in(work.root / "local/lake.duckdb", "FROM dbo.b") == [(1,)]


def test_a_procedure_as_a_source(work):
    procedure = "CREATE PROCEDURE dbo.Twice @n int AS SELECT @n * 2 AS n"
    work.put({"Pool.sql": procedure}, "local")
    call = "format: 'procedure', schemaName: 'dbo', procedureName: 'Twice', inputs: ['@n' -> 21]"
    factory = passing(call, In=inline("Pool"))
    factory.other_services["Pool"] = POOL
    work.play(factory, *LOCAL).expect(0)
    assert texts(work, "local/Files/out") == {"a.csv": "n\n42\n"}


def test_dataverse_at_both_ends(work):
    place = "store: 'dynamics', format: 'dynamicsformat', entity: 'contact'"
    script = f"""source(output(contactid as string, lastname as string), {place}) ~> In
        In derive(lastname = upper(lastname)) ~> Loud
        Loud sink({place}) ~> Out"""
    factory = Factory()
    add_flow(factory, script, In=inline("Crm"), Out=inline("Crm"))
    with Dataverse() as dataverse:
        dataverse.rows = [{"contactid": guid(1), "lastname": "Ada"}]
        login = {"deploymentType": "Online", "authenticationType": "ManagedIdentity"}
        service = login | {"serviceUri": dataverse.url}
        factory.other_services["Crm"] = {"type": "Dynamics", "typeProperties": service}
        work.play(factory, environment={"HAUL_TOKEN_127_0_0_1": TOKEN}).expect(0)
        assert dataverse.writes == [[("PATCH", f"contacts({guid(1)})", {"lastname": "ADA"})]]
