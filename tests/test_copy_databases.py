"""`haul copy` with the URL of a database."""

import datetime as dt
from decimal import Decimal
from urllib.parse import quote

import pytest

from support import duck
from support.workspace import files_in

SALES = "id,day,total,code\n1,2026-02-03,1.5,007\n2,2026-02-13,20.25,010\n"
ROWS = [
    (1, dt.date(2026, 2, 3), Decimal("1.50"), "007"),
    (2, dt.date(2026, 2, 13), Decimal("20.25"), "010"),
]


@pytest.fixture
def copy(db, work):
    if not db.PASSWORD_VARIABLE:
        pytest.skip("it has no URL")
    work.put({"sales.csv": SALES})

    def run(*arguments):
        return work.haul("copy", *arguments, environment={db.PASSWORD_VARIABLE: db.password})

    return run


def test_a_file_makes_a_table_with_the_inferred_types(db, work, copy):
    copy("in/sales.csv", db.url("t"), "--verify").expect(0)
    assert db.rows() == ROWS
    copy(db.url("t"), "sales.parquet").expect(0)
    types = duck.types_of(work.root / "sales.parquet")
    assert list(types.values()) == ["BIGINT", "DATE", "DECIMAL(18,2)", "VARCHAR"]


def test_types_that_the_first_rows_got_wrong_leave_no_trace(db, work, copy):
    work.put({"late.csv": "n,note\n" + f"1,{'x' * 200}\n" * 12_000 + "1.5,y\n"})
    copy("in/late.csv", db.url("t")).expect(0)
    assert db.query("SELECT COUNT(*), MAX(n) FROM t") == [(12_001, Decimal("1.5"))]


def test_a_text_column_gets_its_text_as_it_is_written(db, work, copy):
    db.create_table("t", "total {text50}, day {text50}, n {int32}")
    work.put({"a.csv": 'Total,day,n\n1.5,3/2/2026,"1,000,000"\n20.25,4/2/2026,2\n'})
    copy("in/a.csv", db.url("t")).expect(0)
    assert db.rows() == [("1.5", "3/2/2026", 1_000_000), ("20.25", "4/2/2026", 2)]


def test_rows_are_added_replaced_or_upserted(db, work, copy):
    copy("in/sales.csv", db.url("t"), "--replace").expect(0)
    assert "--replace" in copy("in", db.url("t")).expect(0).stdout
    assert db.rows() == sorted(ROWS * 2)
    copy("in/sales.csv", db.url("t"), "--replace").expect(0)
    assert db.rows() == ROWS
    work.put({"more.csv": "id,code,total\n2,010,3\n3,020,4\n"}, "more")
    copy("--upsert", "id,code", "more/more.csv", db.url("t")).expect(0)
    assert [(row[0], row[2]) for row in db.rows()] == [(1, Decimal("1.5")), (2, 3), (3, 4)]


def test_a_failed_replacement_keeps_the_old_rows(db, work, copy):
    db.create_table("t", "id {int32} PRIMARY KEY", [(7,)])
    work.put({"a.csv": "id\n1\n1\n"})
    copy("in/a.csv", db.url("t"), "--replace").expect(1)
    assert db.rows() == [(7,)]


def test_a_query_goes_to_a_file_or_a_table(db, work, copy):
    db.create_table("t", "id {int32}", [(1,), (2,)])
    query = "SELECT id, '@{x}' AS v FROM t WHERE id > 1"
    copy(db.url(), "out/a.csv", "--query", query).expect(0)
    assert work.files() == {"a.csv": b'id,v\n2,"@{x}"\n'}
    copy(db.url(), db.url("u"), "--query", query).expect(0)
    assert db.rows("u") == [(2, "@{x}")]


def test_a_saved_factory_repeats_the_copy_and_holds_no_password(db, work, copy):
    login = f"{db.user}:{quote(db.password, safe='')}@"
    url = db.url("t").replace(f"{db.user}@", login)
    run = work.haul("copy", "in/sales.csv", url, "--replace", "--emit", "saved").expect(0)
    kept = b"".join((files_in(work.root / "saved") | files_in(work.home)).values()).decode()
    for spelling in (db.password, quote(db.password, safe="")):
        assert spelling not in run.stdout + run.stderr + kept
    work.haul("run", "saved").expect(2, "HAUL_SECRET_SINKSTORE_PASSWORD")
    work.haul("run", "saved", environment={"HAUL_SECRET_SINKSTORE_PASSWORD": db.password}).expect(0)
    assert db.rows() == ROWS


def test_a_wrong_password_is_not_shown(db, work, copy):
    url = db.url("t").replace(f"{db.user}@", f"{db.user}:swordfish@")
    for ends in [(url, "a.csv"), ("in/sales.csv", url)]:
        run = copy(*ends).expect(1)
        assert "swordfish" not in run.stdout + run.stderr


NOWHERE = "mysql://ann:swordfish@127.0.0.1:1/shop"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([NOWHERE, "b.csv"], "--query"),
        ([f"{NOWHERE}/t", "b.csv", "--query", "SELECT 1"], "--query"),
        ([f"{NOWHERE}/t", "b"], "--to"),
        ([f"{NOWHERE}/t", "b.csv", "--no-header"], "--header"),
        ([f"{NOWHERE}/t?sslMod=1", "b.csv"], "sslMode"),
        (["in/a.csv", NOWHERE], "needs a table"),
        (["in/a.csv", f"{NOWHERE}/t", "--to", "csv"], "no format"),
        (["in/a.csv", f"{NOWHERE}/t", "--replace", "--upsert", "id"], "excludes"),
        (["in/a.csv", "b.csv", "--replace"], "only to a database"),
        (["in/a.csv", "b.csv", "--query", "SELECT 1"], "only to a database"),
        (["in/a.csv", "mysql://ann:sword/swordfish@127.0.0.1:1/shop/t"], "%2F"),
        (["in/a.csv", "mysql://ann:swordfish/shop/t"], "port"),
        (["in/a.csv", "mysqll://ann:swordfish@127.0.0.1:1/shop/t"], "no store"),
    ],
)
def test_what_is_refused(work, arguments, message):
    work.put({"a.csv": SALES})
    run = work.haul("copy", *arguments).expect(2, message)
    assert "swordfish" not in run.stdout + run.stderr
