"""ExecuteDataFlow: its definitions, parameters, output, limits and checks."""

import json
import shutil
import signal

import pytest

from support import duck
from support.activities import declared, output_of, set_variable
from support.factory import PARQUET, TEXT, Factory, at, expression, reference
from support.flows import (
    SINGLE,
    add_flow,
    flowing,
    inline,
    metrics,
    passing,
    problems,
    texts,
)
from support.served import eventually, run_client, serving
from support.workspace import finish

CHAIN = f"""source(output(n as integer)) ~> In
    In filter(n > 1) ~> Some
    Some split(n % 2 == 0, disjoint: false) ~> Parity@(even, odd)
    Parity@even, Parity@odd union(byName: true) ~> Both
    Both filter(n != 4) ~> Rest
    Rest sink({SINGLE}) ~> Out"""
NUMBERS = {"a.csv": "n\n1\n2\n3\n4\n"}


def test_parameters_are_evaluated_twice(work):
    work.put({"a.csv": "n\n1\n"})
    script = f"""parameters{{
            t as string, n as integer (5), kept as integer (7), list as string[] }}
        source() ~> In
        In derive(t = $t, n = $n + $kept, list = $list[2]) ~> D
        D sink({SINGLE}) ~> Out"""
    arguments = {
        "t": expression("upper('@{pipeline().parameters.word}')"),
        "n": expression("@add(1, 2)"),
        "list": expression("@createArray('a', 'it''s {b}')"),
    }
    factory = flowing(script, {"dataflow": {"parameters": arguments}})
    factory.parameters = declared(word="string")
    assert problems(work, factory) == []
    work.run("-p", "word=eu").expect(0)
    assert texts(work) == {"a.csv": "n,t,list\n10,EU,it's {b}\n"}


def test_datasets_and_linked_services_get_their_parameters(work):
    work.put({"a.csv": "n\n1\n"}, "chosen")
    factory = Factory()
    source = factory.add_dataset("Source", TEXT | at("@dataset().folder"), folder="absent")
    factory.other_services["Any"] = {
        "type": "FileServer",
        "parameters": declared(root="string"),
        "typeProperties": {"host": "@linkedService().root"},
    }
    given = {
        "datasetParameters": {"In": {"folder": expression("@concat('cho', 'sen')")}},
        "linkedServiceParameters": {"Out": {"linkedService": {"root": "../out"}}},
    }
    script = f"source() ~> In\nIn sink(format: 'delimited', {SINGLE}) ~> Out"
    add_flow(factory, script, {"dataflow": given}, In={"dataset": source}, Out=inline("Any"))
    work.sink.mkdir()
    work.play(factory).expect(0)
    assert texts(work) == {"a.csv": "1\n"}


@pytest.mark.parametrize(("only_first", "rows"), [(True, 1), (False, 4)])
def test_a_pipeline_reads_the_metrics_and_a_cache_sink(work, only_first, rows):
    work.put(NUMBERS)
    script = """source(output(n as integer)) ~> In
        In sink(store: 'cache', format: 'inline', output: true) ~> Kept"""
    factory = flowing(script, {"cacheSinks": {"firstRowOnly": only_first}})
    status = "activity('Run').output.runStatus"
    text = f"@{{{status}.metrics.Kept.sources.In.rowsRead}} @{{{status}.output.Kept.value[0].n}}"
    factory.activities.append(set_variable("Note", "v", text, "Run"))
    factory.variables = declared(v="String")
    run = work.play(factory).expect(0)
    assert run.output["value"] == "4 1"
    returned = output_of(run, "Run")["runStatus"]["output"]["Kept"]["value"]
    assert returned == [{"n": n + 1} for n in range(rows)]


def test_a_fine_trace_counts_every_step(work):
    work.put(NUMBERS)
    for level, counted in [
        ("Fine", {"In": 4, "Some": 3, "Parity": {"even": 2, "odd": 1}, "Both": 3, "Rest": 2}),
        ("None", {"In": 4}),
    ]:
        run = work.play(flowing(CHAIN, {"traceLevel": level})).expect(0)
        steps = {
            each["name"]: each.get("branches", each.get("rows"))
            for each in run.output["haul"]["steps"]
        }
        assert {name: rows for name, rows in steps.items() if rows} == counted | {"Out": 2}
        assert texts(work) == {"a.csv": "n\n2\n3\n"}


def test_the_monitor_draws_a_flow(work):
    if not (chromium := shutil.which("chromium")):
        pytest.skip("it needs chromium")
    work.put({"a.csv": NUMBERS["a.csv"] + "oops\n"})
    with serving(work, flowing(CHAIN, {"traceLevel": "Fine"}), token="") as server:
        seen = run_client("flow.cjs", chromium, server.url, str(work.root))
    assert seen["errors"] == []
    for text in ["source · 5 rows", "filter · 3 rows", "split · 2 + 1", "did not convert"]:
        assert text in seen["text"]


def test_an_old_flow_in_an_arm_export_with_a_library(work):
    work.put(NUMBERS)
    factory = passing()
    work.save(factory)
    flow = factory.flows["Flow"]["typeProperties"]
    del flow["scriptLines"]
    flow["sources"][0]["script"] = "source(output(n as integer)) ~> In"
    flow["transformations"] = [{"name": "D", "script": "In derive(n = Twice(n)) ~> D"}]
    flow["sinks"][0]["script"] = f"D sink({SINGLE}) ~> Out"
    flow["udfLibraries"] = [reference("Own", "DataFlow")]
    library = {"scriptLines": ["Twice(integer) as integer = i1 * 2"]}
    resources = {
        "pipelines": {"Main": {"activities": factory.activities}},
        "datasets": factory.datasets,
        "linkedServices": {"Files": factory.service},
        "dataflows": factory.flows | {"Own": {"type": "UDFLibrary", "typeProperties": library}},
    }
    template = {
        "$schema": "http://schema.management.azure.com/schemas/2015-01-01/deploymentTemplate.json#",
        "resources": [
            {
                "name": f"f/{name}",
                "type": f"Microsoft.DataFactory/factories/{kind}",
                "properties": it,
            }
            for kind, by_name in resources.items()
            for name, it in by_name.items()
        ],
    }
    work.put({"export.json": json.dumps(template)}, "arm")
    work.haul("run", "arm/export.json").expect(0)
    assert texts(work) == {"a.csv": "n\n2\n4\n6\n8\n"}


def test_check_names_all_that_a_flow_lacks_with_its_step(work):
    script = """source(enableCdc: true) ~> In
        source(format: 'delta') ~> Lake
        In derive(a = noSuchFunction(1)) ~> D
        D sink(preCommands: ['rm']) ~> Out
        Lake sink(noSuchOption: 1) ~> Other"""
    found = problems(work, flowing(script, Lake=inline(), Other=TEXT | at("other")))
    lacks = {"In": "enableCdc", "Lake": "delta", "D": "noSuchFunction", "Out": "preCommands"}
    for step, what in (lacks | {"Other": "noSuchOption"}).items():
        assert any(f'data flow "Flow", step {step}' in each and what in each for each in found)
    work.run().expect(2)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("partitionFileNames: ['a'], partitionBy('hash', 2)", "1 name for 2 partitions"),
        ("partitionFileNames: ['../a']", ".."),
        ("partitionBy('sideways', 2)", "sideways"),
        ("saveOrder: 'first'", "whole number"),
    ],
    ids=["names", "path", "method", "order"],
)
def test_check_refuses_options_that_cannot_be_right(work, options, cause):
    (found,) = problems(work, passing(sink=options))
    assert found.startswith("invalid")
    assert cause in found


def test_truncate_never_empties_a_whole_store(work):
    (found,) = problems(work, passing(sink="format: 'json', truncate: true", Out=inline()))
    assert "the whole store" in found


@pytest.mark.parametrize(
    ("projection", "status"),
    [("output(a as string, b as decimal(2,1))", 2), ("", 1)],
    ids=["known", "drifted"],
)
def test_hashes_of_decimals_need_consent_under_live(work, projection, status):
    duck.write_parquet(work.source / "a.parquet", "SELECT 'x' a, 1.5 b")
    script = f"source({projection}) ~> In\nIn derive(h = md5(columns())) ~> H\nH sink() ~> Out"
    factory = flowing(script, In=PARQUET | at("in"))
    work.play(factory, "--live").expect(status, "step H", "acceptOwnHashes")
    assert work.files() == {}
    work.play(factory).expect(0, "acceptOwnHashes")
    factory.bindings = {"dataFlows": {"acceptOwnHashes": True}}
    assert "acceptOwnHashes" not in work.play(factory, "--live").expect(0).stderr


def test_continue_on_error_publishes_the_other_sinks(db):
    db.create_table("t", "other {int32}")
    db.work.put(NUMBERS)
    script = f"source() ~> In\nIn sink(saveOrder: 1) ~> Bad\nIn sink(saveOrder: 2, {SINGLE}) ~> Out"
    for goes_on in [False, True]:
        factory = db.factory()
        table = {"dataset": db.add_dataset(factory, "Table", "t")}
        add_flow(factory, script, {"continueOnError": goes_on}, Bad=table)
        db.play(factory).expect(1, "step Bad")
        assert (texts(db.work), db.work.staging()) == (NUMBERS if goes_on else {}, [])


def pairs(work, rows, rest):
    """A flow with the square of `rows` rows, and an environment with a `tmp` of its own."""
    work.put({"a.csv": "n\n" + "".join(f"{n}\n" for n in range(rows))})
    (work.root / "tmp").mkdir()
    script = f"""source(output(n as long)) ~> In
        In select(mapColumn(m = n)) ~> Twin
        In, Twin join(true(), joinType: 'cross') ~> Pairs
        {rest}"""
    work.save(flowing(script))
    return {"TMPDIR": str(work.root / "tmp"), "HAUL_FLOW_MEMORY_MB": "64"}


def test_more_data_than_memory_goes_through_a_folder_that_is_removed(work):
    rest = f"""Pairs derive(t = lpad(toString(n * 1000 + m), 200, '0')) ~> Wide
        Wide aggregate(groupBy(t), rows = count()) ~> Distinct
        Distinct aggregate(rows = sum(rows), top = max(toLong(t))) ~> Total
        Total sink({SINGLE}) ~> Out"""
    run = work.run(environment=pairs(work, 1000, rest)).expect(0)
    assert texts(work) == {"a.csv": "rows,top\n1000000,999999\n"}
    assert (metrics(run)["rowsWritten"], list((work.root / "tmp").iterdir())) == (1, [])


def test_an_interrupt_stops_a_long_query_and_leaves_nothing(work):
    rest = "Pairs aggregate(s = sum(n * m % 7)) ~> Sum\nSum sink() ~> Out"
    environment = pairs(work, 400_000, rest)
    with work.start("run", "factory", "--json", environment=environment) as process:
        (folder,) = eventually(lambda: list((work.root / "tmp").iterdir()))
        assert folder.stat().st_mode & 0o777 == 0o700
        process.send_signal(signal.SIGINT)
        assert finish(process).expect(130).activity["status"] == "Cancelled"
    assert (work.files(), list((work.root / "tmp").iterdir())) == ({}, [])


def test_a_timeout_stops_a_long_query(work):
    pairs(work, 400_000, "Pairs aggregate(s = sum(n * m % 7)) ~> Sum\nSum sink() ~> Out")
    path = work.root / "factory/pipeline/Main.json"
    path.write_text(path.read_text().replace('"policy": {}', '"policy": {"timeout": "0.00:00:01"}'))
    assert work.run().expect(1).activity["status"] == "TimedOut"
