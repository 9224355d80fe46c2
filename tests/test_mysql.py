"""What MySQL has beyond the conformance suite."""

import contextlib
import os
import socket
import struct
import threading
from decimal import Decimal

import pytest

from support import duck
from support.activities import activity
from support.databases.base import Table
from support.databases.mysql import MySql
from support.factory import PARQUET, TEXT, at, merged, reference

T = Table("t")


@pytest.fixture
def db(work):
    with MySql(work) as database:
        yield database


def factory_of(db, **properties):
    factory = db.factory()
    factory.other_services["Db"] = merged(db.service(), {"typeProperties": properties})
    return factory


def look_up(db, query="SELECT * FROM t", environment=None, **properties):
    factory = factory_of(db, **properties)
    dataset = db.add_dataset(factory, "Data")
    factory.activities.append(
        activity("Look", "Lookup", dataset=dataset, source=db.source(query), firstRowOnly=False)
    )
    return db.play(factory, environment=environment)


def values(run):
    return [value for row in run.expect(0).output["value"] for value in row.values()]


def script(db, text, parameters=(), **properties):
    factory = factory_of(db, **properties)
    step = activity("Act", "Script", scripts=[{"text": text, "parameters": list(parameters)}])
    factory.activities.append(step | {"linkedServiceName": reference("Db", "LinkedService")})
    return db.play(factory)


def as_connection_string(db, more=""):
    text = f"Server={db.host};Port={db.port};Database={db.name};UID={db.user};{more}"
    return dict.fromkeys(["server", "port", "database", "username"]) | {"connectionString": text}


OWN_TYPES = {
    "tinyint": ("-128", "-128"),
    "tinyint unsigned": ("255", "255"),
    "smallint unsigned": ("65535", "65535"),
    "mediumint": ("-8388608", "-8388608"),
    "int unsigned": ("4294967295", "4294967295"),
    "bigint unsigned": ("18446744073709551615", "18446744073709551615"),
    "bit(9)": ("257", "257"),
    "year": ("2155", "2155"),
    "decimal(65,30)": (f"-{'9' * 35}.{'9' * 30}",) * 2,
    "decimal(5,0) unsigned": ("99999", "99999"),
    "double": ("5e-324", "5E-324"),
    "time(2)": ("'-838:59:58.25'", "-34.22:59:58.2500000"),
    "datetime": ("'2025-06-01'", "2025-06-01 00:00:00.0000000"),
    "timestamp(3)": ("'2025-06-01 08:30:00.5'", "2025-06-01 08:30:00.5000000"),
    "char(3) character set latin1": ("'ö'", "ö"),
    "binary(2)": ("x'2700'", "JwA="),
    "enum('a','b''(1)')": ("'b''(1)'", "b'(1)"),
    "set('a','b')": ("'b,a'", "a,b"),
    "json": ("'[1,2]'", "[1, 2]"),
    "point": ("POINT(0, 0)", "AAAAAAEBAAAAAAAAAAAAAAAAAAAAAAAAAA=="),
    "vector(1)": ("TO_VECTOR('[1]')", "AACAPw=="),
}


@pytest.mark.parametrize("start", ["", "DO 0; "], ids=["prepared", "text"])
def test_its_own_types_go_out_and_in(db, work, start):
    columns = ", ".join(f"c{n} {kind}" for n, kind in enumerate(OWN_TYPES))
    db.create_table("t", columns)
    db.create_table("u", columns)
    db.execute(f"INSERT INTO t VALUES ({', '.join(sql for sql, _ in OWN_TYPES.values())})")
    source = {"query": f"{start}SELECT * FROM t"}
    text = TEXT | at(file="a.csv") | {"columnDelimiter": "|", "quoteChar": ""}
    db.copy(Table(), text, source=source).expect(0)
    written = work.files()["a.csv"].decode().splitlines()[1].split("|")
    assert written == [expected for _, expected in OWN_TYPES.values()]
    db.copy(Table(), Table("u"), source=source, validateDataConsistency=True).expect(0)
    stored = ", ".join(f"CAST(c{n} AS binary)" for n in range(len(OWN_TYPES)))
    assert db.query(f"SELECT {stored} FROM u") == db.query(f"SELECT {stored} FROM t")


def test_a_float_keeps_all_its_digits(db, work):
    db.create_table("t", "f float")
    db.load("f\n0.1234567\n3.4028235e38\n", validateDataConsistency=True).expect(0)
    db.copy(T, PARQUET | at(file="a.parquet")).expect(0)
    assert duck.rows_of(work.sink / "a.parquet") == [["0.1234567"], ["3.4028235e+38"]]
    look_up(db, "DO 0; SELECT f FROM t").expect(1, '"f"', "six digits")


@pytest.mark.parametrize(
    ("kind", "bad", "good"),
    [
        ("double", "NaN", "1"),
        ("year", "24", "2024"),
        ("enum('a')", "b", "a"),
        ("tinyint unsigned", "256", "255"),
        ("tinytext", "x" * 256, "x"),
        ("text character set latin1", "李", "ö"),
        ("json", "oops", "1"),
        ("timestamp", "1960-01-01", "2000-01-01"),
        ("int check (v > 0)", "0", "1"),
    ],
    ids=lambda value: value[:12],
)
def test_a_value_that_it_would_change_is_a_bad_row(db, kind, bad, good):
    db.create_table("t", f"v {kind}")
    lax = {"preCopyScript": "SET sql_mode = ''"}
    run = db.load(f"v\n{bad}\n{good}\n", sink=lax, enableSkipIncompatibleRow=True).expect(0)
    assert (run.output["rowsSkipped"], len(db.rows())) == (1, 1)


def test_the_keys_of_a_created_table_tell_letter_case_apart(db):
    upsert = {"writeBehavior": "upsert", "upsertSettings": {"keys": ["k"]}}
    db.load("k\na\nA\nä\n", sink=upsert | {"tableOption": "autoCreate"}).expect(0)
    assert db.rows() == [("A",), ("a",), ("ä",)]


def test_a_users_backslashes_are_escapes(db):
    assert values(look_up(db, r"SELECT 'a\'b\\' AS v")) == ["a'b\\"]


def test_zero_dates(db):
    db.create_table("t", "d date, dt datetime")
    db.execute("SET sql_mode = ''", "INSERT INTO t VALUES ('0000-00-00', '0000-00-00')")
    look_up(db).expect(1, '"d"', "convertZeroDateTime")
    converted = values(look_up(db, convertZeroDateTime=True))
    assert [value[:10] for value in converted] == ["0001-01-01"] * 2
    db.execute("SET sql_mode = ''", "UPDATE t SET d = '2025-00-01'")
    look_up(db, convertZeroDateTime=True).expect(1, "2025-00-01")


def test_a_tinyint_is_a_boolean_only_if_nothing_is_lost(db):
    db.create_table("t", "b tinyint(1)", [(0,), (2,)])
    look_up(db).expect(1, '"b"', "treatTinyAsBoolean")
    assert str(values(look_up(db, treatTinyAsBoolean=False))) == "[0, 2]"
    assert str(values(look_up(db, treatTinyAsBoolean=True))) == "[False, True]"


def test_a_char_of_36_is_a_guid_unless_that_is_turned_off(db):
    db.create_table("t", "g char(36)", [("plain text",)])
    look_up(db).expect(1, '"g"', "guidFormat")
    assert values(look_up(db, guidFormat="None")) == ["plain text"]
    look_up(db, guidFormat="TimeSwapBinary16").expect(2, "guidFormat")


@pytest.mark.parametrize(
    ("form", "kind", "stored"),
    [
        ("Char32", "char(32)", "0a1b2c3d4e5f60718293a4b5c6d7e8f9"),
        ("Binary16", "binary(16)", bytes.fromhex("0a1b2c3d4e5f60718293a4b5c6d7e8f9")),
    ],
    ids=["text", "bytes"],
)
def test_other_forms_of_a_guid(db, work, form, kind, stored):
    guid = "0a1b2c3d-4e5f-6071-8293-a4b5c6d7e8f9"
    db.create_table("t", f"g {kind}")
    work.put({"a.csv": f"g\n{guid}\n"})
    factory = factory_of(db, guidFormat=form)
    db.add_copy(factory, TEXT, T)
    db.play(factory).expect(0)
    assert (db.rows(), values(look_up(db, guidFormat=form))) == ([(stored,)], [guid])


def test_a_connection_string_selects_the_types_of_the_first_driver(db):
    db.create_table("t", "b tinyint(1), g char(36), one bit(1), two bit(2)", [(2, "x", 1, 3)])
    assert str(values(look_up(db, **as_connection_string(db)))) == "[2, 'x', True, 'Aw==']"
    look_up(db, **as_connection_string(db, "Old Guids=true")).expect(2, "Old Guids")


@pytest.mark.parametrize("kind", ["MySql", "Relational"])
def test_the_other_type_names(db, kind):
    db.create_table("t", "n decimal(3,1)", [(Decimal("1.5"),)])
    db.SERVICE, db.DATASET, db.SOURCE = "MySql", f"{kind}Table", f"{kind}Source"
    assert values(look_up(db)) == [1.5]


def test_a_server_is_one_host(db):
    look_up(db, server="host=127.0.0.1;port=1").expect(2, "one host")


def test_a_procedure_takes_its_parameters_by_name(db):
    db.execute(
        """CREATE PROCEDURE pair(a int, OUT unused int, b text)
           BEGIN SELECT a, b, CAST(0.1234567 AS float) AS f; END"""
    )

    def call(**parameters):
        source = {"sqlReaderStoredProcedureName": "pair", "storedProcedureParameters": parameters}
        return db.copy(Table(), PARQUET | at(file="a.parquet"), source=source)

    text = {"type": "String", "value": "it's \\"}
    call(B=text, a={"type": "Int32", "value": 7}).expect(0)
    assert duck.rows_of(db.work.sink / "a.parquet") == [["7", "it's \\", "0.1234567"]]
    call(b=text).expect(1, 'needs a value for "a"')
    call(b=text, a=text, c=text).expect(1, 'no parameter "c"')


def test_a_script_gives_its_output_parameters(db):
    parameter = {"name": "n", "type": "Int32", "value": 20, "direction": "InputOutput"}
    run = script(db, "SET @n = @n + 1; SET @n = @n * 2", [parameter]).expect(0)
    assert run.output["outputParameters"] == {"n": 42}


def test_the_server_stops_a_statement_that_has_timed_out(db):
    endless = "SELECT BENCHMARK(1e12, SHA2('x', 512)) AS n"
    db.copy(Table(), PARQUET, source={"query": endless, "queryTimeout": "00:00:01"}).expect(1)
    busy = "information_schema.processlist WHERE db = DATABASE() AND info LIKE 'SELECT BENCH%'"
    assert db.query(f"SELECT id FROM {busy} AND command <> 'Killed'") == []


def test_a_table_that_cannot_roll_back_is_not_half_loaded(db):
    db.execute("CREATE TABLE t (n int) ENGINE = MyISAM")
    db.load("n\n" + "1\n" * 200_000 + "oops\n").expect(1, "oops")
    assert db.rows() == []


# TLS.

CIPHER = "SHOW SESSION STATUS LIKE 'Ssl_cipher'"


def certificate(server):
    return f"{os.environ['HAUL_TEST_SERVED']}/{server}.pem"


@pytest.mark.parametrize(("mode", "is_secure"), [(0, False), (None, True), ("Required", True)])
def test_tls_is_used_unless_it_is_disabled(db, mode, is_secure):
    assert bool(values(look_up(db, CIPHER, sslMode=mode))[1]) == is_secure


@pytest.mark.parametrize("mode", [3, 4])
def test_a_certificate_is_verified_on_request(db, mode):
    look_up(db, CIPHER, sslMode=mode).expect(1, "sslMode")
    look_up(db, CIPHER, sslMode=mode, sslCa=certificate("postgres")).expect(1, "sslMode")
    look_up(db, CIPHER, {"SSL_CERT_FILE": certificate("mysql")}, sslMode=mode).expect(0)
    by_name = look_up(db, CIPHER, sslMode=mode, sslCa=certificate("mysql"), server="localhost")
    by_name.expect(0 if mode == 3 else 1)


# A server that misbehaves.


@contextlib.contextmanager
def impostor(answer):
    """Has no TLS, lets anyone in and gives one answer to all. Yields its port and what it got."""
    received = bytearray()
    capabilities = struct.pack("<HBHH", 0xA28F, 45, 2, 0x000F)  # With LOCAL_FILES.
    greeting = b"\x0a8.0.0\0\1\0\0\0" + b"x" * 8 + b"\0" + capabilities + b"\x15" + bytes(10)
    greeting += b"x" * 12 + b"\0mysql_native_password\0"

    def serve():
        with contextlib.suppress(OSError), listener.accept()[0] as client:
            stream = client.makefile("rb")
            replies, number = iter([greeting, b"\0\0\0\2\0\0\0"]), 0
            while len(received) < 4096:
                reply = next(replies, answer if number == 1 else b"\xff\1\1#HY000done")
                client.sendall(len(reply).to_bytes(3, "little") + bytes([number]) + reply)
                if not (header := stream.read(4)):
                    return
                received.extend(stream.read(int.from_bytes(header[:3], "little")))
                number = header[3] + 1

    with socket.create_server(("127.0.0.1", 0)) as listener:
        thread = threading.Thread(target=serve)
        thread.start()
        try:
            yield listener.getsockname()[1], received
        finally:
            listener.shutdown(socket.SHUT_RDWR)
            thread.join()


def test_a_server_gets_no_local_file(db, work):
    work.put({"private.txt": "for my eyes only"})
    with impostor(b"\xfb" + bytes(work.source / "private.txt")) as (port, received):
        look_up(db, port=port).expect(1)
    assert b"autocommit" in received
    assert b"for my eyes only" not in received


def test_a_server_without_the_tls_that_is_required_gets_no_login(db):
    with impostor(b"") as (port, received):
        look_up(db, port=port, sslMode=2).expect(1, "sslMode")
    assert db.user.encode() not in received
