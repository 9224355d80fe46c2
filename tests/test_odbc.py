"""What Odbc has beyond the conformance suite, and the databases that go through it."""

import pytest

from support.activities import activity
from support.databases.base import Table
from support.databases.odbc import Odbc, psqlodbc
from support.databases.sql_server import FREETDS, SqlServer
from support.factory import TEXT, Factory, at, reference

SECRET = "hunter2-swordfish"


@pytest.fixture
def db(work):
    with Odbc(work) as database:
        yield database


def look_up(work, kind, properties, query="SELECT 1 AS n", **source):
    """Saves a factory that asks one query."""
    factory = Factory()
    factory.other_services["Db"] = {"type": kind, "typeProperties": properties}
    factory.datasets["Data"] = {
        "type": f"{kind}Table",
        "linkedServiceName": reference("Db", "LinkedService"),
    }
    source |= {"type": f"{kind}Source", "query": query}
    factory.activities.append(
        activity("Look", "Lookup", dataset=reference("Data", "Dataset"), source=source)
    )
    work.save(factory)


def secure(text):
    return {"type": "SecureString", "value": text}


def problems(work, *arguments):
    run = work.haul(
        "check", "factory", "--json", *arguments, environment={"ODBCSYSINI": str(work.source)}
    )
    return [(each["kind"], each["message"]) for each in run.json["pipelines"][0]["problems"]]


def test_sizes_that_a_driver_makes_up_cut_nothing(db, work):
    number = "1" * 40 + ".123456789"
    db.create_table("t", "n numeric, v varchar")
    db.load(f"n,v\n{number},{'x' * 9000}\n", validateDataConsistency=True).expect(0)
    db.copy(Table("t"), TEXT | at("out", "a.csv")).expect(0)
    assert (work.sink / "a.csv").read_text().replace('"', "").split() == [
        "n,v",
        f"{number},{'x' * 9000}",
    ]


@pytest.mark.parametrize("size", [16383, 16384, 16385, 32768])
def test_a_value_may_end_where_a_piece_does(db, work, size):
    query = f"SELECT repeat('x', {size - 1}) || '🚚' AS a, repeat('y', {size}) AS b"
    look_up(work, "Odbc", db.service()["typeProperties"], query)
    assert work.run().expect(0).output["firstRow"] == {
        "a": "x" * (size - 1) + "🚚",
        "b": "y" * size,
    }


def test_a_data_source_needs_live_and_takes_its_credential(db, work):
    settings = f"Driver={psqlodbc()}\nServername={db.host}\nPort={db.port}\nDatabase={db.name}"
    work.put({"odbc.ini": f"[Shop]\n{settings}\n"})
    credential = secure(f"UID={db.user};PWD={{{db.password}}}")
    look_up(
        work,
        "Odbc",
        {
            "connectionString": "DSN=Shop",
            "authenticationType": "Anonymous",
            "credential": credential,
        },
    )
    environment = {"ODBCINI": str(work.source / "odbc.ini")}
    work.run(environment=environment).expect(2, "cannot tell which host", "--live")
    assert work.run("--live", environment=environment).expect(0).output["firstRow"] == {"n": 1}


def test_sql_server_is_known_through_odbc_too(work):
    with SqlServer(work) as db:
        text = f"Driver={FREETDS};Server={db.host};Port={db.port};Database={db.name}"
        properties = {
            "connectionString": text,
            "userName": db.user,
            "password": secure(db.password),
        }
        db.service = lambda: {"type": "Odbc", "typeProperties": properties}
        db.DATASET, db.SINK = "OdbcTable", "OdbcSink"
        db.create_table("t", "id int PRIMARY KEY, v nvarchar(9)")
        run = db.load("id,v\n1,李\n1,again\n2,\n", enableSkipIncompatibleRow=True).expect(0)
        assert (db.rows(), run.output["rowsSkipped"]) == ([(1, "李"), (2, None)], 1)


# These need no server, and no driver that they name exists.


@pytest.mark.parametrize(
    "text",
    [
        "Server=db.invalid",
        "Server=localhost;Address=db.invalid",
        "Server=localhost,db.invalid",
        "Server=localhost;DSN=Shop",
        "Server=localhost;pqopt={host=db.invalid}",
        "Database=shop",
    ],
)
def test_a_host_that_is_not_plainly_this_machine_needs_live(work, text):
    look_up(work, "Odbc", {"connectionString": f"Driver=Absent;{text}"})
    work.run().expect(2, "--live")


def test_a_missing_driver_is_named_and_the_password_is_not(work):
    look_up(work, "Odbc", {"connectionString": f"Driver=Absent;Server=localhost;PWD={SECRET}"})
    run = work.run().expect(1, "Absent")
    assert SECRET not in run.stdout + run.stderr


# A type, a word in the name of its driver, and a definition.
VENDORS = [
    ("Oracle", "Oracle", {"connectionString": "host=a.invalid;port=1521;serviceName=x;user id=u"}),
    ("Oracle", "Oracle", {"connectionString": "Host=a.invalid;Sid=x;User Id=u"}),
    (
        "Oracle",
        "Oracle",
        {"server": "a.invalid:1521/x", "authenticationType": "Basic", "username": "u"},
    ),
    ("Db2", "Db2", {"server": "a.invalid:446", "database": "d", "username": "u"}),
    (
        "Db2",
        "Db2",
        {"connectionString": "server=a.invalid;database=d;authenticationType=Basic;username=u"},
    ),
    (
        "Snowflake",
        "Snowflake",
        {"connectionString": "jdbc:snowflake://a.invalid/?user=u&db=d&warehouse=w"},
    ),
    (
        "SnowflakeV2",
        "Snowflake",
        {"host": "a.invalid", "accountIdentifier": "a", "user": "u", "database": "d"},
    ),
    ("Teradata", "Teradata", {"connectionString": "DBCName=a.invalid", "username": "u"}),
    ("SapHana", "HDBODBC", {"connectionString": "SERVERNODE=a.invalid:30015;", "userName": "u"}),
]


@pytest.mark.parametrize(("kind", "driver", "properties"), VENDORS)
def test_check_names_the_driver_and_says_that_the_route_is_untried(work, kind, driver, properties):
    look_up(work, kind, properties | {"password": secure(SECRET)})
    ((level, message),) = problems(work)
    assert (level, driver in message, "never met" in message) == ("credential", True, True)
    work.put({"odbcinst.ini": f"[{driver}]\nDriver = absent.so\n"})
    ((level, message),) = problems(work)
    assert (level, "a.invalid" in message, "--live" in message) == ("credential", True, True)
    ((level, message),) = problems(work, "--live")
    assert (level, "never met" in message) == ("warning", True)


def test_a_login_that_haul_lacks_is_refused(work):
    work.put({"odbcinst.ini": "[Snowflake]\nDriver = absent.so\n"})
    look_up(
        work, "SnowflakeV2", {"host": "localhost", "user": "u", "authenticationType": "KeyPair"}
    )
    ((level, message),) = problems(work)
    assert (level, "KeyPair" in message) == ("unsupported", True)


def test_a_vendor_s_definition_reaches_the_driver_of_its_name(db, work):
    """psqlODBC knows the same keys as Snowflake's driver, and takes the port from elsewhere."""
    work.put({"odbcinst.ini": f"[SnowflakeDSIIDriver]\nDriver = {psqlodbc()}\n"})
    properties = {
        "host": db.host,
        "user": db.user,
        "password": secure(db.password),
        "database": db.name,
    }
    export = {"type": "SnowflakeExportCopyCommand"}
    look_up(
        work, "SnowflakeV2", properties, "SELECT current_database() AS d", exportSettings=export
    )
    environment = {"ODBCSYSINI": str(work.source), "PGPORT": str(db.port)}
    assert work.run(environment=environment).expect(0).output["firstRow"] == {"d": db.name}
    export |= {"additionalFormatOptions": {"DATE_FORMAT": "'MM/DD/YYYY'"}}
    look_up(work, "SnowflakeV2", properties, exportSettings=export)
    work.run(environment=environment).expect(2, "additionalFormatOptions")
