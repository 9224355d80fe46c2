"""validateDataConsistency: what it reports, and that it catches a store that damages data."""

import pytest

from support.factory import BINARY, PARQUET, TEXT, log_settings, reading, typed
from support.logs import entries_in, log_folder, record_in
from support.workspace import fault

TYPES = typed(n="Int32", note="String")
ROWS = "n,note\n" + "".join(f"{n},{'abcdefgh' * 20}\n" for n in range(3))


def verdict(run):
    result = run.output["dataConsistencyVerification"]
    return result["VerificationResult"], result["InconsistentData"]


def test_it_is_off_by_default(work):
    work.put({"a.csv": ROWS})
    run = work.copy(TEXT, PARQUET)
    assert verdict(run) == ("NotVerified", "None")
    assert "verification" not in run.output["haul"]


def test_files_report_their_checks(work):
    work.put({"a": b"12345", "b": b""})
    run = work.copy(BINARY, BINARY, validateDataConsistency=True)
    figures = run.output["haul"]["verification"]
    assert verdict(run) == ("Verified", "None")
    assert figures["checks"] == ["sourceSize", "sourceModifiedTime", "sinkSize", "checksum"]
    assert (figures["filesReadBack"], figures["bytesReadBack"]) == (2, 5)


@pytest.mark.parametrize("writes", [TEXT, PARQUET], ids=["text", "parquet"])
def test_rows_report_their_checks_and_add_up(work, writes):
    work.put({"a.csv": ROWS + "oops,x\n"})
    run = work.copy(
        TEXT, writes, translator=TYPES, validateDataConsistency=True, enableSkipIncompatibleRow=True
    )
    figures = run.output["haul"]["verification"]
    assert verdict(run) == ("Verified", "None")
    assert [run.output[key] for key in ("rowsRead", "rowsCopied", "rowsSkipped")] == [4, 3, 1]
    assert {"rowCount", "columnChecksums", "rowChecksum"} <= set(figures["checks"])
    assert figures["rowsReadBack"] == 3
    assert list(figures["columnChecksums"]) == ["n", "note"]


def test_only_the_row_checksum_tells_swapped_values_apart(work):
    def figures(rows):
        work.put({"a.csv": "n,note\n" + rows})
        return work.copy(TEXT, PARQUET, validateDataConsistency=True).output["haul"]["verification"]

    right, swapped = figures("1,a\n2,b\n"), figures("1,b\n2,a\n")
    assert right["columnChecksums"] == swapped["columnChecksums"]
    assert right["rowChecksum"] != swapped["rowChecksum"]


@pytest.mark.parametrize("damage", ["flip", "short"])
def test_a_damaged_file_is_not_published_and_its_source_stays(work, damage):
    work.put({"a": b"precious"})
    move = reading(deleteFilesAfterCompletion=True)
    work.define(BINARY, BINARY, source=move, validateDataConsistency=True)
    run = work.run(environment=fault(damage, 1, "write"))
    run.expect(1, "DataConsistencyValidationFailed", "out/a")
    assert verdict(run) == ("Verified", "Found")
    assert (work.files("in"), work.files()) == ({"a": b"precious"}, {})


@pytest.mark.parametrize("damage", ["flip", "short"])
@pytest.mark.parametrize("writes", [TEXT, PARQUET], ids=["text", "parquet"])
def test_damaged_rows_are_not_published(work, writes, damage):
    # Enough rows that the middle of the file, which is damaged, is not in Parquet's footer.
    work.put({"a.csv": ROWS + "".join(f"{n},{7**n}\n" for n in range(100))})
    work.define(TEXT, writes, translator=TYPES, validateDataConsistency=True)
    run = work.run(environment=fault(damage, 1, "write"))
    run.expect(1, "DataConsistencyValidationFailed", "out/a.")
    assert verdict(run) == ("Verified", "Found")
    assert work.files() == {}


def test_a_damaged_value_is_named_by_its_column(work):
    work.put({"a.csv": ROWS})
    work.define(translator=TYPES, validateDataConsistency=True)
    work.run(environment=fault("flip", 1, "write")).expect(1, 'column "note"')


def test_a_damaged_file_can_be_skipped(work):
    work.put({"a": b"damaged", "b": b"whole"})
    work.define(
        BINARY,
        BINARY,
        source=reading(deleteFilesAfterCompletion=True),
        validateDataConsistency=True,
        skipErrorFile={"dataInconsistency": True},
        logSettings=log_settings(),
    )
    # The first write is the log's record of the run.
    run = work.run(environment=fault("flip", 2, "write")).expect(0, "skipped 1 file")
    assert verdict(run) == ("Verified", "Skipped")
    assert (work.files("in"), work.files()) == ({"a": b"damaged"}, {"b": b"whole"})
    assert [run.output[key] for key in ("filesRead", "filesWritten", "filesSkipped")] == [2, 1, 1]
    (entry,) = entries_in(log_folder(work, run))
    assert (entry["OperationName"], entry["OperationItem"]) == ("FileSkip", "a")
    files = {file["name"]: file for file in record_in(log_folder(work, run))["files"]}
    assert (files["a"]["inconsistentData"], files["b"]["inconsistentData"]) == ("Skipped", "None")
    assert "checksum" in files["a"]["reason"]
