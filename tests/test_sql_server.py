"""What SQL Server has beyond the conformance suite."""

import contextlib
import datetime as dt
import os
import socket
import struct
import threading
from decimal import Decimal

import pytest

from support.activities import activity
from support.databases.base import Table
from support.databases.sql_server import FREETDS, SqlServer
from support.factory import TEXT, Factory, at, merged, reference

T = Table("t")
VERIFIED = {"validateDataConsistency": True}
LONG = "é" * 5000


@pytest.fixture
def db(work):
    with SqlServer(work) as database:
        yield database


def look_up(work, properties, query="SELECT 1 AS n", kind="SqlServer"):
    """Saves a factory that asks one query."""
    factory = Factory()
    factory.other_services["Db"] = {"type": kind, "typeProperties": properties}
    factory.datasets["Data"] = {
        "type": {"SqlServer": "SqlServerTable", "AzureSqlDW": "AzureSqlDWTable"}.get(
            kind, "AzureSqlTable"
        ),
        "linkedServiceName": reference("Db", "LinkedService"),
    }
    source = {"type": "SqlSource", "sqlReaderQuery": query}
    factory.activities.append(
        activity("Look", "Lookup", dataset=reference("Data", "Dataset"), source=source)
    )
    work.save(factory)


def changed(db, **changes):
    return merged(db.service()["typeProperties"], changes)


def problems(work, *arguments, environment=None):
    run = work.haul("check", "factory", "--json", *arguments, environment=environment)
    return [(each["kind"], each["message"]) for each in run.json["pipelines"][0]["problems"]]


def on_service(db, kind, **properties):
    step = activity("Act", kind, **properties)
    return db.play(db.factory(step | {"linkedServiceName": reference("Db", "LinkedService")}))


def as_text(db, dataset=T, **settings):
    db.copy(dataset, TEXT | at("out", "a.csv"), **settings).expect(0)
    return [line.strip('"') for line in (db.work.sink / "a.csv").read_text().splitlines()[1:]]


# Types.

OWN_TYPES = {
    "tinyint": ["0", "255"],
    "money": ["-922337203685477.5808", "0.0001"],
    "smallmoney": ["-214748.3648", "214748.3647"],
    "numeric(38,0)": ["-" + "9" * 38],
    "decimal(38,38)": ["0." + "9" * 38],
    "datetime": [f"1753-01-01 00:00:00.{n}0000" for n in ("000", "003", "007", "997")],
    "smalldatetime": ["1900-01-01 00:00:00.0000000", "2079-06-06 23:59:00.0000000"],
    "datetime2(3)": ["0001-01-01 00:00:00.0010000"],
    "datetimeoffset(6)": [
        "2025-01-01 00:10:00.1234560 +05:45",
        "2025-12-31 23:59:59.0000000 -03:30",
    ],
    "time(0)": ["23:59:59"],
    "char(4)": ["ab  "],
    "nchar(3)": ["李  "],
    "varchar(5)": ["€Größ"],
    "varchar(max)": ["a", LONG],
    "nvarchar(4000)": ["a", "李" * 4000],
    "binary(3)": ["AQIA"],
    "varbinary(8000)": ["AQID" * 2000],
    "text": ["Größe"],
    "ntext": ["李", LONG],
    "image": ["AQID"],
    "xml": ["<a>李</a>"],
}


@pytest.mark.parametrize("kind", OWN_TYPES)
def test_its_own_types_go_in_and_come_out(db, kind):
    values = OWN_TYPES[kind]
    db.create_table("t", f"id int identity, v {kind}")
    db.load("v\n" + "".join(f"{value}\n" for value in values), **VERIFIED).expect(0)
    assert as_text(db, Table(), source={"query": "SELECT v FROM t ORDER BY id"}) == values


def test_what_is_loaded_is_what_the_server_shows(db):
    db.create_table("t", "a datetime, b datetimeoffset(0), c smallmoney")
    db.load("a,b,c\n2025-06-01 08:30:00.997,2025-06-01 00:10:00 -03:30,-1.0001\n").expect(0)
    query = "SELECT a, DATEPART(tzoffset, b), CAST(SWITCHOFFSET(b, 0) AS datetime2), c FROM t"
    assert db.query(query) == [
        (
            dt.datetime(2025, 6, 1, 8, 30, 0, 997000),
            -210,
            dt.datetime(2025, 6, 1, 3, 40),
            Decimal("-1.0001"),
        )
    ]


MISFITS = {
    "varchar(9)": ("é", "李"),
    "varchar(max)": ("é", "a\u200bb"),
    "money": ("1", "922337203685477.5808"),
    "smallmoney": ("1", "214748.3648"),
    "datetime": ("1753-01-01", "1752-12-31"),
    "smalldatetime": ("2079-06-06", "2079-06-07"),
    "float": ("1", "NaN"),
}


@pytest.mark.parametrize("kind", MISFITS)
def test_a_value_outside_its_column_is_a_bad_row(db, kind):
    db.create_table("t", f"v {kind}")
    text = "v\n{}\n{}\n".format(*MISFITS[kind])
    db.load(text).expect(1, '"v"', "does not fit", kind)
    assert db.rows() == []
    assert db.load(text, enableSkipIncompatibleRow=True).expect(0).output["rowsSkipped"] == 1
    assert len(db.rows()) == 1


def test_a_created_table_keeps_the_types_of_its_source(db):
    db.create_table(
        "t", "a varchar(7), b nchar(2), c smallmoney, d datetime, e numeric(9,2), f time(2)"
    )
    db.copy(T, Table("u"), sink={"tableOption": "autoCreate"}).expect(0)
    types = """SELECT name, user_type_id, max_length, precision, scale FROM sys.columns
               WHERE object_id = OBJECT_ID('{}') ORDER BY column_id"""
    assert db.query(types.format("u")) == db.query(types.format("t"))


def test_odd_names_stay_as_they_are(db):
    table, names = "a.b'; --", ["Unit Price", "select", "it's", "Größe", "{x}?"]
    db.work.put({"a.csv": ",".join(names) + "\n1,2,3,4,5\n"})
    for sink in [{}, {"writeBehavior": "upsert", "upsertSettings": {"keys": ["it's"]}}]:
        db.copy(TEXT, Table(table), sink=sink | {"tableOption": "autoCreate"}, **VERIFIED).expect(0)
    assert (db.column_names(table), db.rows(table)) == (names, [tuple("12345")])


# Bulk copy.


def test_null_does_not_become_the_default(db):
    db.create_table("t", "id int, v int DEFAULT 7, twice AS id * 2")
    db.load("id,v\n1,\n", sink={"sqlWriterUseTableLock": True}).expect(0)
    assert db.rows() == [(1, None, 2)]


def test_null_stays_beside_a_column_that_takes_its_default(db):
    db.create_table("t", "id int identity, v int DEFAULT 7, w int NOT NULL DEFAULT 8")
    db.load('v\n3\n""\n1\n').expect(0)
    assert db.rows() == [(1, 3, 8), (2, None, 8), (3, 1, 8)]


@pytest.mark.parametrize("constraint", ["CHECK (v > 1)", "REFERENCES u (id)"])
def test_constraints_are_checked(db, constraint):
    db.create_table("u", "id int PRIMARY KEY", [(2,)])
    db.create_table("t", f"v int {constraint}")
    db.load("v\n2\n1\n").expect(1, "constraint")
    assert db.rows() == []


@pytest.mark.parametrize("identity", ["kept", "generated"])
def test_long_values_among_short_ones_keep_their_order(db, identity):
    db.create_table("t", "id int identity, n int, v nvarchar(max)")
    rows = [(n, n, LONG if n % 9_000 == 0 else "short " * 8) for n in range(1, 20_001)]
    first = 0 if identity == "kept" else 1
    lines = [("id", "n", "v"), *rows]
    db.load("".join(",".join(map(str, line[first:])) + "\n" for line in lines)).expect(0)
    assert db.rows() == rows


def test_a_transaction_that_a_script_leaves_open_is_committed_too(db):
    db.create_table("t", "n int", [(1,)])
    db.load("n\n2\n", sink={"preCopyScript": "BEGIN TRANSACTION; DELETE FROM t"}).expect(0)
    assert db.rows() == [(2,)]


def test_a_pool_is_loaded_without_savepoints_or_tables_in_its_transaction(db):
    """Of a pool's own dialect, this server takes only what needs no CREATE TABLE."""
    db.create_table("t", "id int, v int DEFAULT 7")
    db.SERVICE, db.DATASET, db.SINK = "AzureSqlDW", "AzureSqlDWTable", "SqlDWSink"
    db.load("id,v\n1,\n").expect(0)
    db.load("id\n2\n").expect(0)
    assert db.rows() == [(1, None), (2, 7)]


# Procedures.

LINES = "id int, note nvarchar(max), total money, seen datetime, spare int"


def through_procedure(db, body, text, **sink):
    db.execute(
        f"CREATE TYPE dbo.lines AS TABLE ({LINES})",
        f"CREATE PROCEDURE dbo.take @tag varchar(9), @rows dbo.lines READONLY AS {body}",
    )
    sink |= {
        "sqlWriterStoredProcedureName": "[dbo].[take]",
        "sqlWriterTableType": "[dbo].[lines]",
        "storedProcedureTableTypeParameterName": "rows",
        "storedProcedureParameters": {"tag": {"value": "it's"}},
    }
    return db.load(text, sink=sink, reads=TEXT | {"nullValue": "NULL"})


def test_a_procedure_gets_the_rows_as_a_table(db):
    db.create_table("t", LINES + ", tag varchar(9)")
    text = f"note,id,total,seen\n{LONG},1,-0.0001,2025-06-01 08:30:00.003\n"
    text += '"",2,NULL,NULL\nNULL,3,NULL,NULL\n'
    through_procedure(db, "INSERT INTO t SELECT *, @tag FROM @rows", text).expect(0)
    assert db.rows() == [
        (1, LONG, Decimal("-0.0001"), dt.datetime(2025, 6, 1, 8, 30, 0, 3000), None, "it's"),
        (2, "", None, None, None, "it's"),
        (3, None, None, None, None, "it's"),
    ]


def test_a_procedure_is_called_once_for_each_batch(db):
    db.create_table("t", "first int, size int")
    body = "INSERT INTO t SELECT MIN(id), COUNT(*) FROM @rows"
    through_procedure(db, body, "id\n1\n2\n3\n4\n5\n", writeBatchSize=2).expect(0)
    assert db.rows() == [(1, 2), (3, 2), (5, 1)]


def test_a_call_that_fails_undoes_those_before_it(db):
    db.create_table("t", "id int PRIMARY KEY")
    body = "INSERT INTO t SELECT id FROM @rows"
    through_procedure(db, body, "id\n1\n2\n1\n", writeBatchSize=1).expect(1, "duplicate key")
    assert db.rows() == []


def test_a_procedure_takes_its_parameters_by_name(db):
    db.execute(
        """CREATE PROCEDURE p @z int, @spare int = 5, @a nvarchar(9), @at datetime AS
           BEGIN PRINT 'hello'; SELECT @z + @spare AS n, @a AS a, YEAR(@at) AS y END"""
    )
    parameters = {
        "a": {"value": "李'"},
        "at": {"value": "2025-06-01T08:30:00Z", "type": "DateTime"},
        "z": {"value": "2", "type": "Int32"},
    }
    source = {"sqlReaderStoredProcedureName": "dbo.p", "storedProcedureParameters": parameters}
    assert [line.replace('"', "") for line in as_text(db, Table(), source=source)] == ["7,李',2025"]


def test_an_error_after_a_result_fails_the_procedure(db):
    db.execute("CREATE PROCEDURE p AS BEGIN SELECT 1 AS n; RAISERROR('it broke', 16, 1) END")
    on_service(db, "SqlServerStoredProcedure", storedProcedureName="p").expect(1, "it broke")
    db.copy(Table(), TEXT, source={"sqlReaderStoredProcedureName": "p"}).expect(1, "it broke")
    assert db.work.files() == {}


def test_an_error_among_the_rows_fails_the_copy(db):
    db.create_table("t", "n int", [(2,), (1,), (0,)])
    db.copy(Table(), TEXT, source={"query": "SELECT 6 / n AS n FROM t"}).expect(1, "zero")
    assert db.work.files() == {}


def test_a_script_gives_outputs(db):
    def parameter(name, kind, value=None):
        direction = "Output" if value is None else "InputOutput"
        return {"name": name, "type": kind, "value": value, "direction": direction}

    block = {
        "type": "NonQuery",
        "text": "SELECT @n = @n + 1, @s = REPLICATE(@s, 3), @d = 1.25, @b = 1; PRINT 'done'",
        "parameters": [
            parameter("n", "Int64", 41),
            parameter("s", "String", "李"),
            parameter("d", "Decimal"),
            parameter("b", "Boolean"),
            parameter("none", "DateTime"),
        ],
    }
    run = on_service(
        db, "Script", scripts=[block], logSettings={"logDestination": "ActivityOutput"}
    )
    outputs = run.expect(0).output["outputParameters"]
    assert outputs == {"n": 42, "s": "李李李", "d": 1.25, "b": True, "none": None}
    assert "done" in run.output["outputLogs"]


def test_a_parameter_s_name_is_not_sql(db):
    parameters = {"a int; DROP TABLE t --": {"value": "1"}}
    run = on_service(
        db,
        "SqlServerStoredProcedure",
        storedProcedureName="p",
        storedProcedureParameters=parameters,
    )
    run.expect(1, "cannot be the name of a parameter")


# Signing in.


def test_a_connection_string_is_read(db, work):
    text = f"Data Source=tcp:{db.host},{db.port};Initial Catalog={db.name}"
    text += f";User ID={db.user};Pooling=False"
    password = {"type": "SecureString", "value": db.password}
    for properties in [
        {"connectionString": f"{text};PWD='{db.password}'"},
        {"connectionString": text, "password": password},
    ]:
        look_up(work, properties, "SELECT DB_NAME() AS name")
        assert work.run().expect(0).output["firstRow"] == {"name": db.name}


def test_the_certificate_and_its_name_are_checked(db, work):
    if "HAUL_TEST_SQL_SERVER_CA" not in os.environ:
        pytest.skip("it needs the authority that $HAUL_TEST_SQL_SERVER_CA names")
    trusting = {"SSL_CERT_FILE": os.environ["HAUL_TEST_SQL_SERVER_CA"]}
    look_up(work, changed(db, server=f"localhost,{db.port}", trustServerCertificate=None))
    work.run().expect(1, "trustServerCertificate")
    work.run(environment=trusting).expect(0)
    look_up(work, changed(db, trustServerCertificate=None))
    work.run(environment=trusting).expect(1, "hostNameInCertificate")
    look_up(work, changed(db, trustServerCertificate=None, hostNameInCertificate="localhost"))
    work.run(environment=trusting).expect(0)


def test_a_freetds_conf_does_not_stop_the_check(db, work):
    work.put({"freetds.conf": "[global]\nca file =\n"})
    environment = {"FREETDSCONF": str(work.source / "freetds.conf")}
    look_up(work, changed(db, trustServerCertificate=None))
    work.run(environment=environment).expect(1, "trustServerCertificate")


# These need no server.

LOGIN = {
    "database": "d",
    "userName": "u",
    "password": {"type": "SecureString", "value": "hunter2-x"},
}


@contextlib.contextmanager
def refusing_server(number, message):
    """Speaks just enough TDS, without TLS, to refuse a login. Gives its port and what it heard."""
    text = message.encode("utf-16-le")
    error = struct.pack("<iBBH", number, 1, 14, len(text) // 2) + text + bytes(6)
    greeting = bytes.fromhex("00 000b 0006 01 0011 0001 ff 0f0000000000 02")
    refusal = b"\xaa" + struct.pack("<H", len(error)) + error + b"\xfd\x02" + bytes(11)
    heard = []

    def serve(listener):
        with contextlib.suppress(OSError), listener.accept()[0] as client:
            for answer in (greeting, refusal):
                heard.append(client.recv(65536))
                client.sendall(struct.pack(">BBHI", 4, 1, len(answer) + 8, 0) + answer)
            client.recv(1)

    with socket.create_server(("127.0.0.1", 0)) as listener:
        threading.Thread(target=serve, args=[listener], daemon=True).start()
        yield listener.getsockname()[1], heard


@pytest.mark.parametrize(
    ("number", "fix"), [(40615, "firewall-rule create"), (6004, "GRANT CONTROL")]
)
def test_a_refusal_names_its_fix(work, number, fix):
    with refusing_server(number, "Not from there.") as (port, _):
        look_up(work, LOGIN | {"server": f"127.0.0.1,{port}", "encrypt": "optional"})
        work.run().expect(1, "Not from there", fix)


def test_no_login_goes_to_a_server_without_tls_by_default(work):
    with refusing_server(18456, "No.") as (port, heard):
        look_up(work, LOGIN | {"server": f"127.0.0.1,{port}", "trustServerCertificate": True})
        work.run().expect(1)
    assert heard
    assert "haul".encode("utf-16-le") not in b"".join(heard)


@pytest.mark.parametrize("server", ["db.invalid", "tcp:db.invalid,1433", "db.invalid\\one"])
def test_another_host_needs_live(work, server):
    look_up(work, LOGIN | {"server": server})
    work.run().expect(2, '"db.invalid"', "--live")


def test_an_address_is_not_a_connection_string(work):
    look_up(work, LOGIN | {"server": "localhost;Address=db.invalid"})
    work.run().expect(2, "is not the address of a server")


def test_a_key_that_haul_lacks_is_refused(work):
    look_up(work, {"connectionString": "Server=localhost;UID=u;Column Encryption Setting=Enabled"})
    work.run().expect(2, "Column Encryption Setting")


def test_check_says_which_driver_an_identity_needs(work):
    look_up(work, {"connectionString": "Server=a.invalid;Database=d"}, kind="AzureSqlDatabase")
    environment = {"ODBCSYSINI": str(work.source), "HAUL_TOKEN_DATABASE_WINDOWS_NET": "token"}
    ((kind, message),) = problems(work, environment=environment)
    assert (kind, "ODBC Driver 18" in message) == ("credential", True)
    work.put({"odbcinst.ini": f"[ODBC Driver 18 for SQL Server]\nDriver = {FREETDS}\n"})
    ((kind, message),) = problems(work, "--live", environment=environment)
    assert (kind, "Entra" in message, "Microsoft's driver" in message) == ("warning", True, True)


def test_check_says_that_no_pool_was_met(work):
    look_up(work, LOGIN | {"server": "localhost"}, kind="AzureSqlDW")
    ((kind, message),) = problems(work)
    assert (kind, "never met a Synapse pool" in message) == ("warning", True)
