"""Synapse's load methods, on the embedded warehouse.

What a real pool is sent is tested in src/copy/warehouse/real_pool_test.cc.
"""

import gzip
import itertools
import signal
from datetime import date
from decimal import Decimal

import pytest

from support import duck
from support.cloud import BlobContainer
from support.factory import PARQUET, TEXT, at, log_settings, reference
from support.logs import entries_in, skipped_rows_in
from support.warehouse import (
    FOR_COPY,
    FOR_POLYBASE,
    LAKE,
    LOCAL,
    STAGED,
    Warehouse,
    by_copy,
    by_polybase,
    loading,
)
from support.web import assert_hidden
from support.workspace import INTERRUPTED, Workspace, fault

METHODS = {"bulk insert": {}, "COPY": by_copy(), "PolyBase": by_polybase()}
ROUTES = {name: (sink, {}) for name, sink in METHODS.items()} | {
    f"staged {name}": (METHODS[name], STAGED) for name in ("COPY", "PolyBase")
}
each_route = pytest.mark.parametrize("route", ROUTES)
EMPTYING = {"preCopyScript": "TRUNCATE TABLE dbo.t"}


@pytest.fixture
def pool(work):
    return Warehouse(work)


def put_parquet(pool, select):
    duck.write_parquet(pool.work.root / "local/Files/raw/in/a.parquet", select)


def blob(**properties):
    return {"type": "AzureBlobStorage", "typeProperties": properties}


def selecting(**settings):
    return {"source": {"storeSettings": settings}}


def messages(checked, kind):
    return " ".join(each["message"] for each in checked["problems"] if each["kind"] == kind)


@each_route
def test_every_route_keeps_null_empty_text_and_line_breaks_apart(pool, route):
    pool.create("id int, v nvarchar(10)")
    put_parquet(pool, r"FROM (VALUES (1, NULL), (2, ''), (3, e'a\nb')) t(id, v)")
    sink, staging = ROUTES[route]
    output = pool.load(PARQUET, sink, validateDataConsistency=True, **staging).expect(0).output
    assert pool.rows() == [(1, None), (2, ""), (3, "a\nb")]
    assert pool.staged_files() == []
    assert (output["rowsRead"], output["rowsCopied"], output["filesRead"]) == (3, 3, 1)
    assert output["haul"]["loadMethod"] == route
    assert output["haul"]["verification"]["rowsReadBack"] == 3
    assert output["sqlDwPolyBase"] == route.endswith("PolyBase")
    assert output.get("usedDataIntegrationUnits") == (2 if sink else None)
    legs = [(leg["source"]["type"], leg["sink"]["type"]) for leg in output["executionDetails"]]
    assert legs == [("AzureBlobFS", "AzureBlobFS")] * bool(staging) + [
        ("AzureBlobFS", "AzureSqlDW")
    ]


@each_route
def test_a_failure_leaves_the_table_as_it_was(pool, route):
    pool.create("n int", "INSERT INTO dbo.t VALUES (100)")
    put_parquet(pool, "SELECT unnest(['1', '2', 'oops']) AS n")
    sink, staging = ROUTES[route]
    pool.load(PARQUET, sink | EMPTYING, **staging).expect(1, "row 3", '"oops"')
    assert pool.rows() == [(100,)]
    assert pool.staged_files() == []


@pytest.mark.parametrize("method", ["COPY", "PolyBase"])
def test_staging_keeps_every_type_exact(pool, method):
    values = {
        "bit": "true",
        "tinyint": "255",
        "real": "0.1",
        "decimal(38,10)": "9999999999999999999999999999.0000000001",
        "money": "-1.2345",
        "date": "0001-01-01",
        "time(6)": "23:59:59.999999",
        "datetime2(6)": "9999-12-31 23:59:59.999999",
        "datetimeoffset(6)": "2026-03-01 01:02:03.456789 +05:30",
        "uniqueidentifier": "0a1b2c3d-4e5f-6071-8293-a4b5c6d7e8f9",
        "varbinary(4)": "AP8=",
        "nchar(4)": "ü😀",
    }
    names = [f"c{i}" for i in range(len(values))]
    pool.create(", ".join(f"{name} {kind}" for name, kind in zip(names, values, strict=True)))
    pool.put({"a.csv": f"{','.join(names)}\n{','.join(values.values())}\n"})
    pool.load(TEXT, {}).expect(0)
    pool.load(TEXT, METHODS[method], validateDataConsistency=True, **STAGED).expect(0)
    bulk, staged = pool.rows("COLUMNS(*)::VARCHAR")
    assert bulk == staged


def test_both_flags_are_an_error(pool):
    pool.load(PARQUET, by_copy() | by_polybase()).expect(2, "allowPolyBase", "allowCopyCommand")


def test_copy_lists_all_the_criteria_that_are_not_met(pool):
    source = selecting(recursive=False, wildcardFileName="*.csv", wildcardFolderPath="in*")
    source["source"]["storeSettings"] |= {
        "modifiedDatetimeStart": "2026-01-01T00:00:00Z",
        "enablePartitionDiscovery": True,
    }
    source["source"] |= {
        "additionalColumns": [{"name": "file", "value": "$$FILEPATH"}],
        "formatSettings": {"skipLineCount": 1},
    }
    reads = TEXT | {"nullValue": "-", "encodingName": "WINDOWS-1252", "compressionCodec": "bzip2"}
    lake = blob(containerUri="https://lake.example.invalid/raw")
    translator = {"typeConversionSettings": {"culture": "de-DE"}}
    pool.load(reads, by_copy(), lake, translator=translator, **source).expect(
        2,
        *("anonymous access", "recursive", "wildcardFileName", "wildcardFolderPath"),
        *("modifiedDatetimeStart", "enablePartitionDiscovery", "additionalColumns"),
        *("rowDelimiter", "escapeChar", "nullValue", "encodingName", "skipLineCount"),
        *("compressionCodec", "culture", "enableStaging"),
    )


KEY = blob(connectionString="AccountName=lake;AccountKey=a2V5")
SAS = blob(sasUri="https://lake.example.invalid/?sig=a")
IDENTITY = blob(serviceEndpoint="https://lake.example.invalid")
PRINCIPAL = blob(serviceEndpoint="https://lake.example.invalid", servicePrincipalId="app")


@pytest.mark.parametrize(
    ("lake", "reads", "settings", "for_copy", "for_polybase"),
    [
        (LAKE, PARQUET, selecting(wildcardFileName="*.*"), "", ""),
        (LAKE, PARQUET | at(file="a"), selecting(recursive=False), "", ""),
        (LAKE, PARQUET, selecting(fileListPath="raw/list"), "fileListPath", "fileListPath"),
        (LAKE, PARQUET | {"compressionCodec": "zstd"}, {}, "compressionCodec", "compressionCodec"),
        (LAKE, {"type": "Orc", "orcCompressionCodec": "zlib"}, {}, "", ""),
        (LAKE, {"type": "Orc", "orcCompressionCodec": "lzo"}, {}, "codec", "codec"),
        (LAKE, {"type": "Json"}, {}, "format", "format"),
        (LAKE, FOR_COPY, {}, "", "quoteChar"),
        (LAKE, FOR_COPY | {"encodingName": "UTF-16"}, {}, "", "encodingName"),
        (LAKE, FOR_COPY | {"rowDelimiter": ";;"}, {}, "rowDelimiter", "rowDelimiter"),
        (LAKE, FOR_COPY | {"columnDelimiter": "¦"}, {}, "ASCII", "quoteChar"),
        (LAKE, FOR_POLYBASE | {"compressionCodec": "deflate"}, {}, "compressionCodec", ""),
        (KEY, PARQUET, selecting(prefix="in/a"), "prefix", "prefix"),
        (KEY, PARQUET, {}, "", ""),
        (SAS, PARQUET, {}, "", "not by a shared access signature"),
        (IDENTITY, PARQUET, {}, "not by the system-assigned", ""),
        (IDENTITY, FOR_COPY, {}, "", "quoteChar"),
        (PRINCIPAL, FOR_COPY, {}, "", "not by a service principal"),
    ],
)
def test_criteria(pool, lake, reads, settings, for_copy, for_polybase):
    refusal = messages(pool.check(reads, by_copy(), lake, **settings), "invalid")
    warning = messages(pool.check(reads, by_polybase(), lake, **settings), "warning")
    for said, unmet in [(refusal, for_copy), (warning, for_polybase)]:
        assert unmet in said if unmet else not said


def test_criteria_follow_the_definition_and_not_its_binding(pool):
    pool.create("n int")
    pool.work.put({"a.csv": "n\n1\n"}, "elsewhere/raw/in")
    factory = loading(FOR_COPY, by_copy())
    folder = {"type": "FileServer", "typeProperties": {"host": "../elsewhere"}}
    factory.bindings = {"linkedServices": {"Files": folder}}
    assert pool.work.play(factory, *LOCAL).expect(0).output["haul"]["loadMethod"] == "COPY"
    factory.service = folder
    del factory.datasets["LoadSource"]["typeProperties"]["location"]["fileSystem"]
    pool.work.play(factory, *LOCAL).expect(2, "and not FileServer")


def test_polybase_falls_back_and_says_why(pool):
    pool.create("a int, b int")
    pool.put({"a.csv": "b,a\n2,1\n"})
    run = pool.load(FOR_COPY, by_polybase()).expect(0, "falls back to bulk insert", "quoteChar")
    assert (run.output["sqlDwPolyBase"], run.output["haul"]["loadMethod"]) == (False, "bulk insert")
    assert pool.rows() == [(1, 2)]


@pytest.mark.parametrize(("reads", "sink"), [(FOR_COPY, by_copy()), (FOR_POLYBASE, by_polybase())])
class TestDirect:
    def test_columns_match_by_position_unless_they_are_mapped(self, pool, reads, sink):
        pool.create("a int, b int")
        pool.put({"a.csv": "b,a\n1,2\n"})
        pool.load(reads, sink).expect(0, '"b" goes into the column "a"')
        pool.load(reads, sink, translator={"columnMappings": "a: a, b: b"}).expect(0)
        assert pool.rows() == [(1, 2), (2, 1)]

    def test_the_number_of_columns_must_be_the_tables(self, pool, reads, sink):
        pool.create("a int, b int, c int DEFAULT 7")
        pool.put({"a.csv": "a,b\n1,2\n"})
        pool.load(reads, sink).expect(1, "the source has 2 columns, and the table has 3")
        pool.put({"b.csv": "a\n1\n"})
        pool.load(reads, sink).expect(1, "b.csv", "the first file has 2")

    def test_hidden_names_are_skipped_and_logged(self, pool, reads, sink):
        pool.create("n int")
        hidden = ["._a.csv", "_SUCCESS", "_temporary/b.csv"]
        pool.put({"a.csv": "n\n1\n", "sub/b_.csv": "n\n2\n"} | dict.fromkeys(hidden, "n\n9\n"))
        output = pool.load(reads, sink, logSettings=log_settings()).expect(0).output
        assert (pool.rows(), output["filesSkipped"]) == ([(1,), (2,)], 3)
        entries = entries_in(pool.work.root / "local/Files" / output["logFilePath"])
        assert [entry["OperationItem"] for entry in entries] == hidden

        pool.load(reads | at(file="_SUCCESS"), sink).expect(0)
        assert ((9,) in pool.rows()) == ("allowCopyCommand" in sink)

    def test_gzip_without_a_header(self, pool, reads, sink):
        pool.create("n int, yes bit")
        pool.put({"a.csv.gz": gzip.compress(b"1,0\n2,true\n")})
        pool.load(reads | {"compressionCodec": "gzip", "firstRowAsHeader": False}, sink).expect(0)
        assert pool.rows() == [(1, False), (2, True)]

    def test_an_empty_folder_still_runs_the_script(self, pool, reads, sink):
        pool.create("n int", "INSERT INTO dbo.t VALUES (100)")
        pool.put({"_SUCCESS": "", "a.csv": ""})
        assert pool.load(reads, sink | EMPTYING).expect(0).output["rowsCopied"] == 0
        assert pool.rows() == []

    def test_autocreate(self, pool, reads, sink):
        pool.put({"a.csv": "a,b\n1,x\n"})
        pool.load(reads, sink | {"tableOption": "autoCreate"}).expect(0)
        assert pool.rows("a, b") == [("1", "x")]


@pytest.mark.parametrize("staging", [{}, STAGED], ids=["direct", "staged"])
class TestRules:
    @pytest.mark.parametrize(
        ("reads", "allowing"),
        [
            (FOR_COPY, lambda rows: by_copy(MAXERRORS=str(rows))),
            (FOR_POLYBASE, lambda rows: by_polybase(rejectValue=rows)),
        ],
    )
    def test_rejects_may_reach_the_limit_but_not_exceed_it(self, pool, staging, reads, allowing):
        pool.create("n int NOT NULL, s varchar(2)")
        pool.put({"a.csv": "n,s\n1,a\nx,b\n3,long\n,d\n5,e,f\n6,g\n"})
        run = pool.load(reads, allowing(3), enableSkipIncompatibleRow=True, **staging)
        run.expect(1, "line 6", "the maximum reject threshold (3 rows) was reached")
        assert pool.rows() == []
        run = pool.load(reads, allowing(4), validateDataConsistency=True, **staging).expect(0)
        assert (run.output["rowsCopied"], run.output["rowsSkipped"]) == (2, 4)
        assert pool.rows() == [(1, "a"), (6, "g")]
        kept = skipped_rows_in(pool.work.root / run.output["haul"]["skippedPath"])
        assert [row["line"] for row in kept] == [3, 4, 5, 6]

    @pytest.mark.parametrize(
        ("bad", "outcome"),
        [
            ([*range(1, 41), *range(501, 571)], "with 110 of the first 1,000 rows"),
            (range(450, 501), "with 51 of the first 500 rows"),
            (range(451, 551), None),
            (range(1001, 1201), "with 200 of the first 1,200 rows"),
        ],
    )
    def test_a_percentage_is_tested_after_each_sample(self, pool, staging, bad, outcome):
        pool.create("n int")
        lines = ["x\n" if n in bad else f"{n}\n" for n in range(1, 1201)]
        pool.put({f"{i}.csv": "n\n" + "".join(lines[i * 400 : i * 400 + 400]) for i in range(3)})
        sink = by_polybase(rejectType="percentage", rejectValue=10, rejectSampleValue=500)
        run = pool.load(FOR_POLYBASE, sink, **staging)
        run.expect(1, outcome) if outcome else run.expect(0)
        assert len(pool.rows()) == (0 if outcome else 1100)

    def test_default_values_replace_null(self, pool, staging):
        pool.create("n int NOT NULL, s nvarchar(9) DEFAULT 'table', d date")
        pool.put({"a.csv": "n,s,d\n1,a,03/04/2026\n,,\n"})
        sink = by_copy({"n": "-1", "s": "n/a", "d": "2000-01-02"}, DATEFORMAT="'dmy'")
        pool.load(FOR_COPY, sink, validateDataConsistency=True, **staging).expect(0)
        assert pool.rows() == [(-1, "n/a", date(2000, 1, 2)), (1, "a", date(2026, 4, 3))]
        pool.load(FOR_COPY, by_copy({"n": "many"}), **staging).expect(1, '"many" does not fit')

    def test_use_type_default(self, pool, staging):
        pool.create("n int, s varchar(9), d date, m decimal(5,2)")
        pool.put({"a.csv": "n,s,d,m\n,,,1.5\n1,NULL,,\n"})
        sink = by_polybase(useTypeDefault=True)
        pool.load(FOR_POLYBASE, sink, **staging).expect(1, "line 3", "useTypeDefault to false")
        pool.load(FOR_POLYBASE, by_polybase(useTypeDefault=True, rejectValue=1), **staging).expect(
            0
        )
        assert pool.rows() == [(0, "", date(1900, 1, 1), Decimal("1.5"))]
        pool.load(FOR_POLYBASE, by_polybase() | EMPTYING, **staging).expect(0)
        assert pool.rows() == [(1, "NULL", None, None), (None, None, None, Decimal("1.5"))]

    @pytest.mark.parametrize(
        ("kind", "count", "refusal"),
        [
            ("nvarchar(max)", 1, "nvarchar(max)"),
            ("varbinary(max)", 1, "varbinary(max)"),
            ("nvarchar(4000)", 125, "1,000,000 bytes"),
        ],
    )
    def test_polybase_has_limits_that_copy_lacks(self, pool, staging, kind, count, refusal):
        names = [f"c{i}" for i in range(count)]
        pool.create(", ".join(f"{name} {kind}" for name in names))
        put_parquet(pool, "SELECT " + ", ".join(f"'AAAA' AS {name}" for name in names))
        pool.load(PARQUET, by_polybase(), **staging).expect(1, refusal, "allowCopyCommand")
        pool.load(PARQUET, by_copy(), **staging).expect(0)


def test_a_short_row_is_rejected_and_not_padded(pool):
    pool.create("a int, b int")
    pool.put({"a.csv": "a,b\n1\n2,3\n"})
    run = pool.load(FOR_COPY, by_copy(), enableSkipIncompatibleRow=True).expect(0, "1 of 2 fields")
    assert (run.output["rowsSkipped"], pool.rows()) == (1, [(2, 3)])


def test_identity_values_are_kept_only_if_asked(pool):
    pool.create("id int IDENTITY(1,1), v int")
    pool.put({"a.csv": "id,v\n70,1\n"})
    pool.load(FOR_COPY, by_copy()).expect(0, "IDENTITY_INSERT")
    pool.load(FOR_COPY, by_copy(IDENTITY_INSERT="'ON'")).expect(0)
    assert pool.rows() == [(1, 1), (70, 1)]


def test_options_are_followed_or_refused_and_their_secrets_hidden(pool):
    pool.create("n int")
    pool.put({"a.csv": "n\n1\n"})
    credential = "(IDENTITY = 'Storage Account Key', SECRET = 'do-not-show')"
    sink = by_copy(FIRSTROW="2", ERRORFILE="'/errors'", ERRORFILE_CREDENTIAL=credential)
    run = pool.load(FOR_COPY | {"firstRowAsHeader": False}, sink).expect(0, "not to ERRORFILE")
    assert pool.rows() == [(1,)]
    assert_hidden(pool.work, run, "do-not-show")
    pool.load(FOR_COPY, by_copy(FIELDTERMINATOR="'|'")).expect(2, "FIELDTERMINATOR")
    pool.load(TEXT, by_polybase(rejectType="percentage")).expect(2, "rejectSampleValue")


def test_premium_storage_is_refused_for_staging(pool):
    premium = blob(accountKind="BlockBlobStorage", **KEY["typeProperties"])
    pool.load(TEXT, by_copy(), premium, **STAGED).expect(2, "Premium")


def test_staging_changes_nothing_for_other_sinks(work):
    work.put({"a.csv": "n\n1\n"})
    nowhere = {"linkedServiceName": reference("Files", "LinkedService"), "path": "scratch"}
    work.copy(enableStaging=True, stagingSettings=nowhere)
    assert work.files() == {"a.csv": b"n\n1\n"}
    assert not (work.root / "scratch").exists()


def test_a_kill_at_any_step_leaves_one_whole_table_and_the_next_run_cleans_up(tmp_path):
    left_behind = 0
    for step in itertools.count(1):
        pool = Warehouse(Workspace(tmp_path / str(step)))
        pool.create("n int", "INSERT INTO dbo.t VALUES (100)")
        pool.put({"a.csv": "n\n1\n2\n"})
        pool.work.save(loading(TEXT, by_copy() | EMPTYING, **STAGED))
        run = pool.work.run(*LOCAL, environment=fault("kill", step))
        if INTERRUPTED not in run.stderr:
            break
        assert run.status == -signal.SIGKILL
        left_behind += any(name.endswith(".parquet") for name in pool.staged_files())
        pool.work.run(*LOCAL).expect(0)
        assert (pool.rows(), pool.staged_files()) == ([(1,), (2,)], [])
    assert left_behind > 0


def test_staging_in_blob_storage_clears_away_only_the_files_of_the_dead(pool):
    container = BlobContainer()
    dead = "haul_5f000000_0000000000000001_1_0.parquet"
    others = {"haul_ffffffff_0000000000000001_1_0.parquet": b"", "haul_2020_01_02_03.parquet": b""}
    container.put({dead: b""} | others, "loads")
    pool.create("n int")
    pool.put({"a.csv": "n\n1\n"})
    place = {"linkedServiceName": reference("Stage", "LinkedService")}
    place["path"] = f"{container.name}/loads"
    factory = loading(TEXT, by_copy(), enableStaging=True, stagingSettings=place)
    factory.bindings = {"linkedServices": {"Stage": container.service()}}
    pool.work.play(factory, *LOCAL).expect(0)
    assert (pool.rows(), container.files("loads")) == ([(1,)], others)


@each_route
def test_check_gives_the_route(pool, route):
    sink, staging = ROUTES[route]
    targets = [effect["target"] for effect in pool.check(PARQUET, sink, **staging)["effects"]]
    assert any(target.endswith(f"dbo.t, by {route}") for target in targets)
    assert any("scratch/loads" in target for target in targets) == bool(staging)


@pytest.mark.parametrize(
    ("sink", "settings", "warning"),
    [
        ({}, {}, "where COPY would do"),
        ({}, STAGED, "Nothing is staged"),
        ({}, selecting(wildcardFileName="*.parquet"), "Only a wildcard bars a direct load"),
        (by_copy(), STAGED | selecting(wildcardFileName="*.parquet"), "Only a wildcard"),
        (by_copy(), STAGED, "without enableStaging"),
        (by_copy(), {"dataIntegrationUnits": 32}, "dataIntegrationUnits has no effect"),
        (by_copy() | {"tableOption": "autoCreate"}, {}, "round-robin"),
        (by_copy() | {"writeBehavior": "Upsert"}, {}, "An upsert loads by bulk insert"),
        (by_polybase(rejectValue=0), {"enableSkipIncompatibleRow": True}, "rejectValue is 0"),
        (by_polybase(useTypeDefault=True), STAGED, "NULL becomes 0"),
    ],
)
def test_check_warns_of_the_usual_mistakes(pool, sink, settings, warning):
    checked = pool.check(PARQUET, sink, **settings)
    assert checked["runnable"]
    assert warning in messages(checked, "warning")
