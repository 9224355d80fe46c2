"""Rows and files that a copy is told to skip, and how a user finds them again."""

import csv
import re
from pathlib import Path

import pytest

from support import duck
from support.factory import BINARY, PARQUET, TEXT, Factory, at, reading, reference, typed
from support.logs import entries_in, skipped_rows_in
from support.workspace import GUID, finish

SKIPPING = {"enableSkipIncompatibleRow": True, "translator": typed(id="Int32", qty="Int32")}
ORDERS = 'id,qty\n1,10\n2,"o,\nops"\n3,30,extra\nx,40\n5,50\n6,many\n'


def kept_in(run):
    return Path(run.output["haul"]["skippedPath"])


def copied_ids(work):
    return [int(row[0]) for row in duck.rows_of(work.sink / "a.parquet")]


def test_skipped_rows_are_kept_with_place_and_reason_even_without_a_log(work):
    work.put({"a.csv": ORDERS})
    run = work.copy(TEXT, PARQUET, **SKIPPING)
    assert copied_ids(work) == [1, 5]
    assert [run.output[key] for key in ("rowsRead", "rowsCopied", "rowsSkipped")] == [6, 2, 4]
    assert kept_in(run).is_relative_to(work.home)
    rows = skipped_rows_in(kept_in(run))
    assert [(row["line"], row["column"], row["errorCode"], row["text"]) for row in rows] == [
        (3, "qty", "TypeConversionFailure", '2,"o,\nops"\n'),
        (5, None, "DelimitedTextMoreColumnsThanDefined", "3,30,extra\n"),
        (6, "id", "TypeConversionFailure", "x,40\n"),
        (8, "qty", "TypeConversionFailure", "6,many\n"),
    ]
    assert rows[3]["file"] == "a.csv"
    assert '"many" is not a valid Int32' in rows[3]["reason"]


def test_the_summary_groups_skips_by_cause_and_says_where_they_are(work):
    work.put({"a.csv": ORDERS})
    run = work.copy(TEXT, PARQUET, **SKIPPING)
    run.expect(
        0,
        'skipped 2 rows for TypeConversionFailure in "qty"',
        'skipped 1 row for TypeConversionFailure in "id"',
        "skipped 1 row for DelimitedTextMoreColumnsThanDefined",
        str(kept_in(run)),
    )


def test_skipped_rows_can_be_corrected_and_copied_with_the_same_settings(work):
    work.put({"sub/a.csv": "Title\nid;qty\n1;10\n2;ten\n3;30\n4;ten"})
    reads = {"columnDelimiter": ";"}
    settings = SKIPPING | {"source": {"formatSettings": {"skipLineCount": 1}}}
    kept = kept_in(work.copy(reads, PARQUET, **settings)) / "skipped-rows/sub/a.csv.rejected"

    work.put({"a.csv": kept.read_text().replace("ten", "10")}, "corrected")
    run = work.copy(reads | at("corrected"), PARQUET, **settings)
    assert run.output["rowsSkipped"] == 0
    assert duck.rows_of(work.sink / "a.parquet") == [["2", "10"], ["4", "10"]]


def test_a_row_in_another_encoding_is_kept_byte_for_byte(work):
    work.put({"a.csv": b"name\nok\nGr\xf6\xdfe\n"})
    run = work.copy(TEXT, PARQUET, enableSkipIncompatibleRow=True)
    assert (kept_in(run) / "skipped-rows/a.csv.rejected").read_bytes() == b"name\nGr\xf6\xdfe\n"
    assert [row["line"] for row in skipped_rows_in(kept_in(run))] == [3]


def test_rows_skipped_from_parquet_are_kept(work):
    select = "FROM (VALUES (1, 10), (2, 5000000000)) t(id, qty)"
    duck.write_parquet(work.source / "a.parquet", select)
    (row,) = skipped_rows_in(kept_in(work.copy(PARQUET, PARQUET, **SKIPPING)))
    assert (row["line"], row["column"]) == (2, "qty")
    assert "5000000000" in row["text"]
    assert copied_ids(work) == [1]


def test_every_row_may_be_bad(work):
    work.put({"a.csv": "id,qty\n" + "x,y\n" * 5000})
    run = work.copy(TEXT, PARQUET, **SKIPPING)
    assert [row["line"] for row in skipped_rows_in(kept_in(run))] == list(range(2, 5002))
    assert copied_ids(work) == []
    assert len(run.stderr.splitlines()) < 5


def test_rows_are_kept_from_a_file_with_the_longest_name(work):
    work.put({"a" * 251 + ".csv": "id,qty\n1,10\n2,oops\n"})
    run = work.copy(TEXT, PARQUET | at(file="a.parquet"), **SKIPPING)
    assert [row["text"] for row in skipped_rows_in(kept_in(run))] == ["2,oops\n"]


def test_a_clean_copy_keeps_nothing(work):
    work.put({"a.csv": "id,qty\n1,10\n"})
    output = work.copy(TEXT, PARQUET, **SKIPPING).output
    assert output["rowsSkipped"] == 0
    assert "skippedPath" not in output["haul"]
    assert all(name.startswith("history.") for name in work.files("home"))


@pytest.mark.parametrize(
    "rest",
    ["3,c\n4,d\n", '3,c\n4,"d"\n'],
    ids=["never closed", "closed by a later field's opening quote"],
)
def test_a_broken_quote_costs_only_its_own_row(work, rest):
    work.put({"a.csv": 'id,note\n1,a\n2,"broken\n' + rest})
    run = work.copy(TEXT, PARQUET, enableSkipIncompatibleRow=True)
    assert copied_ids(work) == [1, 3, 4]
    (row,) = skipped_rows_in(kept_in(run))
    assert (row["line"], row["text"]) == (3, '2,"broken\n')


def test_legacy_redirect(work):
    work.put({"a.csv": "id,qty\n1,10\n2,oops\n"})
    place = {"linkedServiceName": reference("Files", "LinkedService"), "path": "bad"}
    run = work.copy(TEXT, PARQUET, redirectIncompatibleRowSettings=place, **SKIPPING)
    run_id = run.activity["activityRunId"]
    ((name, content),) = work.files("bad").items()
    assert re.fullmatch(rf"{run_id}/{GUID}\.csv", name)
    assert run.output["redirectRowPath"].endswith(f"bad/{run_id}/")
    ((*fields, code, message),) = csv.reader(content.decode().splitlines())
    assert (fields, code) == (["2", "oops"], "TypeConversionFailure")
    assert "line 3" in message


def assert_skipped_only(run, name):
    (entry,) = entries_in(kept_in(run))
    assert (entry["OperationName"], entry["OperationItem"]) == ("FileSkip", name)
    assert entry["Message"].startswith("File is skipped after read 0 bytes: ErrorCode=")
    assert run.output["filesSkipped"] == 1


@pytest.mark.parametrize("datasets", [(BINARY, BINARY), (TEXT, PARQUET)], ids=["bytes", "rows"])
class TestSkipErrorFile:
    @pytest.fixture(autouse=True)
    def _two_files(self, work):
        work.put({"a.csv": "n\n1\n", "sub/b.csv": "n\n2\n"})

    def test_a_listed_file_is_missing(self, work, datasets):
        work.put({"list.txt": "gone.csv\na.csv\n"}, ".")
        source = reading(fileListPath="list.txt")
        run = work.copy(*datasets, source=source, skipErrorFile={"fileMissing": True})
        assert_skipped_only(run, "gone.csv")
        assert len(work.files()) == 1

    @pytest.mark.parametrize("skips", [True, False])
    def test_a_file_vanishes_after_the_listing(self, work, datasets, skips):
        work.define(*datasets, skipErrorFile={"fileMissing": skips})
        with work.paused("mkdir") as process:
            (work.source / "sub/b.csv").unlink()
            run = finish(process).expect(0 if skips else 1, "UserErrorFileNotFound", "b.csv")
        assert run.output["filesSkipped"] == int(skips)

    def test_a_single_named_file_is_never_skipped(self, work, datasets):
        reads, writes = datasets
        work.define(reads | at(file="gone.csv"), writes, skipErrorFile={"fileMissing": True})
        work.run().expect(1, "UserErrorFileNotFound")

    @pytest.mark.parametrize("name", ["sub/b.csv", "sub"], ids=["file", "folder"])
    def test_forbidden(self, work, datasets, name, request):
        work.obey_permissions()
        (work.source / name).chmod(0)
        request.addfinalizer(lambda: (work.source / name).chmod(0o700))
        work.define(*datasets)
        work.run().expect(1, name, "Permission denied")

        assert_skipped_only(work.copy(*datasets, skipErrorFile={"fileForbidden": True}), name)
        assert [Path(name).stem for name in work.files()] == ["a"]

    def test_a_forbidden_sink_is_no_reason_to_skip(self, work, datasets):
        work.obey_permissions()
        work.sink.mkdir(0o500)
        work.define(*datasets, skipErrorFile={"fileForbidden": True})
        work.run().expect(1, str(work.sink), "Permission denied")

    def test_a_name_that_the_real_store_would_refuse(self, work, datasets):
        def run(skips):
            factory = Factory()
            factory.service = {"type": "AzureFileStorage", "typeProperties": {}}
            factory.add_copy(*datasets, skipErrorFile={"invalidFileName": skips})
            work.save(factory)
            return work.run("--local", "lake")

        work.put({"a.csv": "n\n1\n", "12:30.csv": "n\n2\n"}, "lake/Files/in")
        run(skips=False).expect(1, "12:30", "invalidFileName")
        assert_skipped_only(run(skips=True).expect(0), "12:30.csv")
        assert [Path(name).stem for name in work.files("lake/Files/out")] == ["a"]
