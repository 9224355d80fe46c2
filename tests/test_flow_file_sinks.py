"""How a data flow names, divides and publishes its files."""

import re

import pytest

from support.cloud import each_cloud
from support.factory import TEXT, at
from support.flows import SINGLE, flowing, inline, metrics, passing, texts
from support.workspace import GUID

cloud = each_cloud()

ROWS = "k,n\nb,1\na/x,2\nb,3\n,4\n"


def write(work, options, rows=ROWS, **ends):
    work.put({"a.csv": rows})
    projection = ", ".join(f"{name} as string" for name in rows.split()[0].split(","))
    work.play(passing(f"output({projection})", options, **ends)).expect(0)
    return {re.sub(f"-tid-{GUID}-c000", "", name): text for name, text in texts(work).items()}


@pytest.mark.parametrize(
    ("options", "files"),
    [
        ("", {"part-00000.csv": ROWS}),
        (SINGLE, {"a.csv": ROWS}),
        (
            "partitionBy('roundRobin', 2)",
            {"part-00000.csv": "k,n\nb,1\nb,3\n", "part-00001.csv": "k,n\na/x,2\n,4\n"},
        ),
        (
            "filePattern: 'o[n].csv', partitionBy('roundRobin', 3)",
            {"o1.csv": "k,n\nb,1\n,4\n", "o2.csv": "k,n\na/x,2\n", "o3.csv": "k,n\nb,3\n"},
        ),
        (
            "partitionFileNames: ['low', 'high'], partitionBy('dynamicRange', 2, n)",
            {"low": "k,n\nb,1\na/x,2\n", "high": "k,n\nb,3\n,4\n"},
        ),
        (
            "partitionFileNames: ['b', 'rest'], partitionBy('range', 2, k == 'b')",
            {"b": "k,n\nb,1\nb,3\n", "rest": "k,n\na/x,2\n,4\n"},
        ),
        (
            "partitionBy('key', 0, k)",
            {
                "k=__HIVE_DEFAULT_PARTITION__/part-00000.csv": "n\n4\n",
                "k=a%2Fx/part-00000.csv": "n\n2\n",
                "k=b/part-00000.csv": "n\n1\n3\n",
            },
        ),
        (f"quoteAll: true, mapColumn(n), {SINGLE}", {"a.csv": 'n\n"1"\n"2"\n"3"\n"4"\n'}),
    ],
    ids=["default", "single", "turns", "pattern", "dynamic", "ranges", "key", "quoted"],
)
def test_names_and_partitions(work, options, files):
    assert write(work, options) == files


def test_a_hash_keeps_each_key_in_one_file(work):
    rows = [f"{n % 20},{n}" for n in range(200)]
    files = write(work, "partitionBy('hash', 3, k)", "\n".join(["k,n", *rows, ""]))
    parts = [text.splitlines()[1:] for text in files.values()]
    assert len(parts) == 3
    assert sorted(row for part in parts for row in part) == sorted(rows)
    assert sum(len({row.split(",")[0] for row in part}) for part in parts) == 20


def test_a_column_names_the_file_or_the_folder_from_the_container(work):
    rows = "p,n\nout/x/1,1\n/out/2,2\nout/x/1,3\n"
    elsewhere = {"Out": TEXT | at("ignored")}
    assert write(work, "rowUrlColumn: 'p', mapColumn(n)", rows, **elsewhere) == {
        "2": "n\n2\n",
        "x/1": "n\n1\n3\n",
    }
    written = write(work, "rowFolderUrlColumn: 'p'", "p\nout/f\n", **elsewhere)
    assert written["f/part-00000.csv"] == "p\nout/f\n"


@pytest.mark.parametrize(("path", "cause"), [("../up", ".."), ("", "has no path")])
def test_a_path_from_the_data_cannot_leave_the_container(work, path, cause):
    work.put({"a.csv": f"p,n\nout/fine,1\n{path},2\n"})
    work.play(passing(sink="rowUrlColumn: 'p'")).expect(1, "step Out", cause)
    assert work.files() == {}


def test_without_rows_the_files_of_an_earlier_run_are_still_replaced(work):
    options = "filePattern: '[n]', partitionBy('roundRobin', 2)"
    write(work, options)
    assert write(work, options, "k,n\n") == {"1": "k,n\n", "2": "k,n\n"}


def test_truncate_leaves_only_the_new_files(work):
    work.put({"a.csv": "old", "deep/er/b.csv": "old"}, "out")
    work.put({"keep": "this"}, "outer")
    assert write(work, f"truncate: true, {SINGLE}") == {"a.csv": ROWS}
    assert [path.name for path in work.sink.iterdir()] == ["a.csv"]
    assert work.files("outer") == {"keep": b"this"}


def test_text_has_the_flow_s_spelling(work):
    work.put({"a.csv": "b,d,t,m\nTRUE,10000000,2026-03-01 10:00:00,1.5\n"})
    source = "output(b as boolean, d as double, t as timestamp, m as decimal(5,2))"
    work.play(passing(source)).expect(0)
    assert texts(work) == {"a.csv": "b,d,t,m\ntrue,1.0E7,2026-03-01 10:00:00,1.50\n"}


def test_nothing_is_published_until_every_sink_has_its_rows(work):
    work.put({"good/a.csv": "n\n1\n", "bad/a.csv": "n\n1,2\n"})
    work.put({"old.csv": "old"}, "out")
    script = """source() ~> In
        source() ~> Bad
        In sink(truncate: true, saveOrder: 1) ~> Out
        Bad sink(saveOrder: 2) ~> Late"""
    ends = {"In": TEXT | at("in/good"), "Bad": TEXT | at("in/bad"), "Late": TEXT | at("late")}
    work.play(flowing(script, **ends)).expect(1, "step Bad", "line 2")
    assert (texts(work), work.files("late"), work.staging()) == ({"old.csv": "old"}, {}, [])


def test_sinks_are_published_by_their_save_order(work):
    work.put({"a.csv": "a,b\n1,2\n"})
    script = f"""source(output(a as string, b as string)) ~> In
        In sink(mapColumn(a), saveOrder: 2, {SINGLE}) ~> Out
        In sink(mapColumn(b), saveOrder: 1, {SINGLE}) ~> Early"""
    run = work.play(flowing(script, Early=TEXT | at("out"))).expect(0)
    assert texts(work) == {"a.csv": "a\n1\n"}
    assert metrics(run, "Early")["sources"]["In"]["rowsRead"] == 1


def test_the_files_do_not_depend_on_the_number_of_threads(work):
    work.put({f"{f}.csv": "n\n" + "".join(f"{f}{n}\n" for n in range(9000)) for f in range(1, 9)})
    script = f"""source(output(n as integer)) ~> In
        In filter(n % 1000 < 3 || n % 10000 > 7000) ~> Some
        Some sink({SINGLE}) ~> Out"""
    numbers = (int(f"{f}{n}") for f in range(1, 9) for n in range(9000))
    expected = "n\n" + "".join(f"{n}\n" for n in numbers if n % 1000 < 3 or n % 10000 > 7000)
    for megabytes in ["32", "1024"]:  # The first is enough for one thread only.
        work.play(flowing(script), environment={"HAUL_FLOW_MEMORY_MB": megabytes}).expect(0)
        assert texts(work) == {"a.csv": expected}


def test_an_object_store_at_both_ends(work, cloud):
    cloud.put({"d=1/a.csv": b"n\n1\n", "d=2/b.csv": b"n\n2\n"})
    cloud.put({"old": b"old"}, "out")
    (container,) = cloud.at()["location"].keys() - {"type", "folderPath", "fileName"}
    place = f"format: 'delimited', columnNamesAsHeader: true, {container}: '{cloud.name}'"
    factory = passing(
        f"{place}, wildcardPaths: ['in/*/*'], partitionRootPath: 'in', moveFiles: ['in', 'done']",
        f"{place}, folderPath: 'out', truncate: true, {SINGLE}",
        In=inline("Cloud"),
        Out=inline("Cloud"),
    )
    factory.other_services["Cloud"] = cloud.service()
    work.play(factory).expect(0)
    assert cloud.files() == {"a.csv": b"n,d\n1,1\n2,2\n"}
    assert (cloud.files("in"), sorted(cloud.files("done"))) == ({}, ["d=1/a.csv", "d=2/b.csv"])
