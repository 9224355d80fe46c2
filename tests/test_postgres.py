"""What is particular to PostgreSQL, and the parts of a load that need only one real server."""

import datetime
import random
from decimal import Decimal

import pytest

from support import duck
from support.databases.base import Table
from support.databases.postgres import Postgres
from support.factory import PARQUET, TEXT, at, reference, typed

T, U = Table("t"), Table("u")
CSV = TEXT | at("out", "a.csv")
VERIFIED = {"validateDataConsistency": True}
SKIPPING = {"enableSkipIncompatibleRow": True}


@pytest.fixture
def db(work):
    with Postgres(work) as database:
        yield database


def on_db(kind, **properties):
    service = reference("Db", "LinkedService")
    return {"name": "Do", "type": kind, "linkedServiceName": service, "typeProperties": properties}


def script(db, text, kind="Query", parameters=(), **settings):
    block = {"type": kind, "text": text, "parameters": list(parameters)}
    return db.play(db.factory(on_db("Script", scripts=[block], **settings)))


def as_text(db, table):
    return db.query(f"SELECT r::text FROM {table} r ORDER BY 1")


@pytest.mark.parametrize(
    ("precision", "scale"), [(1, 0), (4, 4), (9, 3), (18, 0), (18, 18), (19, 5), (38, 37), (60, 21)]
)
def test_numerics_keep_every_digit(db, precision, scale):
    chance = random.Random(precision * 100 + scale)
    digits = [10**precision - 1, 1, 0, 10 ** (precision - 1)]
    digits += [chance.randrange(10 ** chance.randint(1, precision)) for _ in range(200)]
    values = [Decimal(f"{chance.choice('+-')}{number}e-{scale}") for number in digits]
    db.create_table("t", f"n numeric({precision},{scale}), open numeric")
    db.load("n,open\n" + "".join(f"{n:f},{n:f}\n" for n in values), **VERIFIED).expect(0)
    assert db.rows() == sorted((n, n) for n in values)
    db.copy(T, CSV).expect(0)
    lines = (db.work.sink / "a.csv").read_text().replace('"', "").split()[1:]
    assert [tuple(map(Decimal, line.split(","))) for line in lines] == [(n, n) for n in values]


def test_types_without_a_binary_format_go_by_text(db):
    columns = (
        "a integer[], i inet, m money, b bit(3), e mood, j jsonb, c char(4), s interval, d tiny"
    )
    db.execute("CREATE TYPE mood AS ENUM ('ok')", "CREATE DOMAIN tiny AS numeric(3,1)")
    for name in "tu":
        db.create_table(name, columns)
    db.execute(
        """INSERT INTO t VALUES ('{1,NULL}', '10.0.0.1/8', 1234.56, '101', 'ok', '{"a": 1.10}', 'x',
                                 '-3 days -00:00:01.5', 1.5)""",
        "INSERT INTO t DEFAULT VALUES",
    )
    run = db.copy(T, U, **VERIFIED).expect(0)
    assert as_text(db, "u") == as_text(db, "t")
    assert run.output["haul"]["verification"]["uncheckedColumns"] == ["a", "i", "m", "b", "e", "j"]


def test_a_cast_on_the_way_in_cuts_nothing(db):
    db.create_table("t", "a varchar(2)[]")
    db.load("a\n{abc}\n").expect(1, "too long")
    assert db.rows() == []


def test_a_created_table_keeps_the_declared_types(db):
    db.create_table("t", "a varchar(7), b timestamptz(3), c integer[], d numeric")
    db.copy(T, U, sink={"tableOption": "autoCreate"}).expect(0)
    types = (
        "SELECT format_type(atttypid, atttypmod) FROM pg_attribute WHERE attnum > 0 AND attrelid"
    )
    assert db.query(f"{types} = 'u'::regclass") == db.query(f"{types} = 't'::regclass")


@pytest.mark.parametrize(
    "value", ["'infinity'::date", "'-infinity'::timestamp", "'NaN'::numeric", "'1 month'::interval"]
)
def test_a_value_that_no_type_holds_fails(db, value):
    query = {"query": f"SELECT {value} AS odd"}
    db.copy(Table(), CSV, source=query).expect(1, '"odd"', "Cast the column to text")
    assert db.work.files() == {}


def test_a_view_and_row_security_take_rows(db):
    db.create_table("t", "id integer")
    db.execute("CREATE VIEW v AS SELECT id FROM t")
    db.load("id\n1\n", "v", **VERIFIED).expect(0)
    db.execute("ALTER TABLE t ENABLE ROW LEVEL SECURITY")
    db.load("id\n2\n").expect(0)
    assert db.rows() == [(1,), (2,)]


def test_a_query_that_writes_runs_once(db):
    db.create_table("t", "id serial, seen text")
    query = "INSERT INTO t (seen) VALUES ('2025-01-01 00:00:00.1234567') RETURNING seen"
    # The seventh digit makes the copy plan again.
    parquet = PARQUET | at("out", "a.parquet")
    db.copy(Table(), parquet, source={"query": query}, translator=typed(seen="DateTime")).expect(0)
    assert len(db.rows()) == 1
    db.copy(T, parquet, translator=typed(seen="DateTime")).expect(0)
    assert len(duck.rows_of(db.work.sink / "a.parquet")) == 1


def test_a_table_gives_its_name_to_the_file(db):
    db.create_table("t", "id integer", [(1,)])
    db.copy(T, TEXT).expect(0)
    assert list(db.work.files()) == ["public.t.txt"]


@pytest.mark.parametrize(
    ("key", "bounds", "wanted"),
    [
        ("n", ("3", "90"), range(3, 91)),
        ("n / 4.0", ("0.75", "22.5"), range(3, 91)),
        ("n / 4.0", ("2", None), range(8, 101)),
        ("now() + n * interval '1 hour'", (None, None), range(1, 101)),
    ],
)
def test_a_query_with_its_own_bounds_is_filtered_by_them(db, key, bounds, wanted):
    db.execute(f"CREATE TABLE t AS SELECT n, {key} AS k FROM generate_series(1, 100) n")
    db.create_table("u", "n integer")
    column = "?AdfRangePartitionColumnName"
    names = ("partitionLowerBound", "partitionUpperBound")
    source = {
        "query": f"SELECT n FROM t WHERE {column} >= ?AdfRangePartitionLowbound "
        f"AND {column} <= ?AdfRangePartitionUpbound",
        "partitionOption": "DynamicRange",
        "partitionSettings": {"partitionColumnName": "k"} | dict(zip(names, bounds, strict=True)),
    }
    db.copy(T, U, source=source, parallelCopies=7).expect(0)
    assert db.rows("u") == [(n,) for n in wanted]


def test_money_is_not_rounded(db):
    db.create_table("t", "m money")
    db.load("m\n1.239\n").expect(1, "1.239")


def test_bad_and_refused_rows_of_several_files_are_all_kept(db):
    db.create_table("t", "id integer primary key")
    db.work.put({"a.csv": "id\n1\nx\n1\n2\n", "b.csv": "id\ny\n2\n3\nz"})
    run = db.copy(TEXT, T, **SKIPPING, **VERIFIED).expect(0)
    assert (db.rows(), run.output["rowsSkipped"]) == ([(1,), (2,), (3,)], 5)
    kept = {path.name: path.read_text() for path in db.work.home.rglob("*.rejected")}
    assert kept == {
        "a.csv.rejected": "id\nx\n",
        "b.csv.rejected": "id\ny\nz",
        "a.csv.sink.rejected": "id\n1\n",
        "b.csv.sink.rejected": "id\n2\n",
    }


def test_a_script_that_commits_is_warned_of(db):
    db.create_table("t", "id integer", [(1,)])
    db.load("id\n2\n", sink={"preCopyScript": "DELETE FROM t; COMMIT"}).expect(
        0, "no failure undoes"
    )
    assert db.rows() == [(2,)]


def test_a_real_interim_table_goes_with_the_load(db):
    db.execute("CREATE SCHEMA scratch")
    db.create_table("t", "id integer primary key, v text", [(1, "old")])
    sink = {"writeMethod": "Upsert", "upsertSettings": {"interimSchemaName": "scratch"}}
    db.load("id,v\n1,new\n", sink=sink).expect(0)
    assert db.rows() == [(1, "new")]
    assert db.query("SELECT * FROM pg_tables WHERE schemaname = 'scratch'") == []


def test_a_script_is_cut_only_between_its_statements(db):
    text = r"""
        CREATE FUNCTION f() RETURNS text LANGUAGE sql AS $body$ SELECT ';' $body$; -- a;b
        CREATE FUNCTION g() RETURNS int BEGIN ATOMIC SELECT CASE WHEN true THEN 1 END; END;
        /* ; /* ; */ ; */ SELECT f() AS "a;", g(), E'\';' AS e, 'it''s;' AS q;;
        DO $$ BEGIN RAISE NOTICE 'said'; END $$"""
    output = script(db, text, logSettings={"logDestination": "ActivityOutput"}).expect(0).output
    assert output["resultSets"][0]["rows"] == [{"a;": ";", "g": 1, "e": "';", "q": "it's;"}]
    assert output["outputLogs"] == "said\n"


def test_a_script_keeps_its_log_in_a_store(db):
    place = {"linkedServiceName": reference("Files", "LinkedService"), "path": "out"}
    settings = {"logDestination": "ExternalStore", "logLocationSettings": place}
    run = script(db, "DO $$ BEGIN RAISE NOTICE 'said'; END $$", logSettings=settings).expect(0)
    assert (db.work.root / run.output["outputLogsLocation"] / "log.txt").read_text() == "said\n"


def test_a_call_gives_its_outputs(db):
    db.execute("CREATE PROCEDURE p(a int, OUT b int) LANGUAGE sql AS 'SELECT a * 2'")
    parameters = [
        {"name": "a", "type": "Int32", "value": "21"},
        {"name": "b", "type": "Int32", "direction": "Output", "value": ""},
    ]
    run = script(db, "CALL p(@a, @b)", "NonQuery", parameters).expect(0)
    assert run.output["outputParameters"] == {"b": 42}


@pytest.mark.parametrize("stands_in", [False, True])
def test_a_procedure_gets_its_arguments(db, stands_in):
    db.create_table("t", "note text, seen timestamp")
    arguments = {
        "note": {"value": "it's", "type": "String"},
        "seen": {"value": "2025-06-01T08:30:00+02:00", "type": "DateTime"},
    }
    factory = db.factory(
        on_db(
            "SqlServerStoredProcedure",
            storedProcedureName="[public].[keep]",
            storedProcedureParameters=arguments,
        )
    )
    if stands_in:
        factory.bindings = {"procedures": {"keep": "keep.sql"}}
        db.work.put({"keep.sql": "INSERT INTO t VALUES (@note, @seen)".encode("utf-16")}, "factory")
    else:
        body = "LANGUAGE sql AS 'INSERT INTO t VALUES (note, seen)'"
        db.execute(f"CREATE PROCEDURE keep(seen timestamp, note text) {body}")
    db.play(factory).expect(0, *["stands in"] * stands_in)
    assert db.rows() == [("it's", datetime.datetime(2025, 6, 1, 6, 30))]  # noqa: DTZ001


@pytest.mark.parametrize(("mode", "status"), [(3, 0), (5, 1)])
def test_a_certificate_is_checked_if_that_is_asked(db, mode, status):
    query = "SELECT ssl FROM pg_stat_ssl WHERE pid = pg_backend_pid()"
    factory = db.factory(on_db("Script", scripts=[{"text": query}]))
    factory.other_services["Db"]["typeProperties"]["sslMode"] = mode
    run = db.play(factory).expect(status, *["certificate"] * status)
    assert [each["rows"] for each in run.output["resultSets"]] == [[{"ssl": True}]] * (1 - status)


def fill_pages(db):
    """Some 30 MB, with a stretch of pages that hold nothing."""
    db.execute(
        "CREATE TABLE t AS SELECT n, repeat('x', 1000) AS v FROM generate_series(1, 28000) n",
        "DELETE FROM t WHERE n BETWEEN 5000 AND 14000",
        "UPDATE t SET v = 'moved' WHERE n % 1000 = 0",
    )
    return db.query("SELECT * FROM t ORDER BY ctid")


def copied_rows(db):
    return duck.query(f"FROM {duck.scan(db.work.sink / 'a.parquet')}")


def test_a_table_that_connections_share_keeps_its_rows_and_their_order(db):
    rows = fill_pages(db)
    db.copy(T, PARQUET | at("out", "a.parquet"), **VERIFIED).expect(0)
    assert copied_rows(db) == rows


@pytest.mark.parametrize("grant", ["SELECT", "SELECT (n, v)"])
def test_a_large_table_needs_only_one_connection_and_its_columns(db, grant):
    rows = fill_pages(db)
    owner, reader = db.user, f"reader_{db.name}"
    db.execute(
        f"CREATE ROLE {reader} LOGIN PASSWORD '{db.password}' CONNECTION LIMIT 1",
        f"GRANT {grant} ON t TO {reader}",
    )
    db.user = reader
    try:
        db.copy(T, PARQUET | at("out", "a.parquet")).expect(0)
    finally:
        db.user = owner
    assert copied_rows(db) == rows
