"""Each stated limit holds, and what lies past it gets an error that names it."""

import pytest

from support import duck
from support.factory import PARQUET, TEXT, typed

MOST_COLUMNS = 20_000


def wide_file(columns):
    return {"a.csv": (",".join(f"c{n}" for n in range(columns)) + "\n") * 2}


def test_the_most_columns(work):
    work.put(wide_file(MOST_COLUMNS))
    work.copy(TEXT, {"columnDelimiter": ";", "rowDelimiter": "\n", "quoteChar": ""})
    assert work.files()["a.txt"] == work.files("in")["a.csv"].replace(b",", b";")


def test_one_column_too_many(work):
    work.put(wide_file(MOST_COLUMNS + 1))
    work.define(TEXT, PARQUET)
    work.run().expect(1, "DelimitedTextTooLargeColumnCount", str(MOST_COLUMNS))


def test_a_field_longer_than_a_slice(work):
    work.put({"a.csv": 's\n"' + "123456789\n" * 2_000_000 + '"\nlast\n'})
    work.copy(TEXT, PARQUET)
    lengths = duck.query(f"SELECT length(s) FROM '{work.sink}/a.parquet'")
    assert lengths == [(20_000_000,), (4,)]


def test_a_row_past_100_megabytes(work):
    work.put({"a.csv": "s\nfirst\n"})
    with (work.source / "a.csv").open("ab") as file:
        file.truncate(101_000_000)  # A hole takes no room on the disk.
    work.define(TEXT, PARQUET)
    work.run().expect(1, "DelimitedTextIncorrectRowDelimiter", "line 3", "100")


@pytest.mark.parametrize("depth", [129, 100_000])
def test_json_nested_too_deeply(work, depth):
    work.define()
    work.put({"Main.json": "[" * depth + "]" * depth}, "factory/pipeline")
    work.run().expect(2, "Main.json", "128")


def test_an_error_shortens_a_huge_value(work):
    work.put({"a.csv": "n\n" + "x" * 100_000 + "\n"})
    work.define(translator=typed(n="Int32"))
    assert len(work.run().expect(1, "xxx").stderr) < 1000
