"""`haul check`, on made factories and on real ones."""

import pytest

from support.activities import (
    activity,
    declared,
    execute,
    for_each,
    only_if,
    set_variable,
    wait,
)
from support.corpus import CORPUS, needs_corpus
from support.factory import BINARY, PARQUET, TEXT, Factory, at, reference
from support.workspace import CHECKOUT


def check(work, factory, *arguments):
    work.save(factory)
    run = work.haul("check", "factory", "--json", *arguments)
    by_name = {each["name"]: each for each in run.json["pipelines"]}
    assert run.status == (0 if all(each["runnable"] for each in by_name.values()) else 1)
    return by_name


def kinds(pipeline):
    return sorted(problem["kind"] for problem in pipeline["problems"])


def test_every_problem_is_listed_at_once(work):
    factory = Factory(
        activity("Train", "DatabricksNotebook"),
        wait("Pause", "@add(1, "),
        execute("Call", "Gone"),
        wait("Late", 0, "Nobody"),
    )
    factory.add_copy({"type": "SapTableResource"}, PARQUET | {"compressionCodec": "lzo"})
    main = check(work, factory)["Main"]
    assert kinds(main) == ["invalid", "invalid", "missing", *["unsupported"] * 3]
    places = [problem["where"] for problem in main["problems"]]
    assert 'Activity "Load", dataset/LoadSource.json, $.properties.type' in places
    assert work.run().expect(2).stderr.count("haul: ") == 6


def test_it_ends_with_what_blocks_the_most(work):
    factory = Factory(wait("Fine"))
    factory.add_pipeline("Spark", activity("A", "SparkJob"))
    factory.add_pipeline("Notebook", activity("A", "SynapseNotebook"))
    factory.add_pipeline("Caller", execute("A", "Notebook"))
    assert [name for name, each in check(work, factory).items() if each["runnable"]] == ["Main"]
    assert work.haul("check", "factory").stdout.splitlines()[-4:] == [
        "1 of 4 pipelines can run.",
        "What blocks the most:",
        '    2  haul has no activities of type "SynapseNotebook"',
        '    1  haul has no activities of type "SparkJob"',
    ]


def test_it_says_what_one_pipeline_would_do_and_does_none_of_it(work):
    work.put({"a.csv": "n\n1\n"})
    factory = Factory(execute("Call", "Tidy", folder="in"))
    factory.add_copy(at(file="a.csv"), PARQUET)
    place = at("@dataset().folder", "@dataset().file")
    folder = "@pipeline().parameters.folder"
    dataset = factory.add_dataset("D", BINARY | place, folder=folder, file="@{item().name}.csv")
    loop = for_each("Each", "@json('[]')", [activity("Remove", "Delete", dataset=dataset)])
    factory.add_pipeline("Tidy", loop, parameters=declared(folder="string"))
    effects = check(work, factory, "Main")["Main"]["effects"]
    assert [tuple(each.values()) for each in effects] == [
        ("Remove", "deletes", f"{work.source}/{{item().name}}.csv"),
        ("Load", "reads", f"{work.source}/a.csv"),
        ("Load", "writes", f"{work.sink}/*"),
    ]
    assert f'"Load" reads {work.source}' in work.haul("check", "factory", "Main").stdout
    assert (list(work.files("in")), work.sink.exists(), work.home.exists()) == (
        ["a.csv"],
        False,
        False,
    )


def test_settings_that_only_a_run_will_know_are_no_problem(work):
    factory = Factory(parameters=declared(p="object"))
    setting = "@pipeline().parameters.p.x"
    keys = ["columnDelimiter", "quoteChar", "firstRowAsHeader", "encodingName"]
    factory.add_copy(
        TEXT | dict.fromkeys(keys, setting) | at(setting, setting),
        PARQUET | {"compressionCodec": setting},
        translator=setting,
        validateDataConsistency=setting,
    )
    assert check(work, factory)["Main"]["problems"] == []
    work.run().expect(2, "-p p=VALUE")


def test_a_default_counts_only_where_a_run_surely_comes_to_it(work):
    step = wait("Pause", "@pipeline().parameters.time")
    parameters = declared(time=("string", "never"))
    assert kinds(check(work, Factory(step, parameters=parameters))["Main"]) == ["invalid"]
    assert check(work, Factory(step, parameters=parameters), "-p", "time=1")["Main"]["runnable"]
    guarded = Factory(only_if("If", "@false", [step]), parameters=parameters)
    assert check(work, guarded)["Main"]["runnable"]
    work.run().expect(0)


def test_a_dataset_that_lacks_an_argument(work):
    factory = Factory()
    factory.add_dataset("D", at(file="@dataset().file"), file="")
    factory.activities = [activity("A", "Validation", dataset=reference("D", "Dataset"))]
    (problem,) = check(work, factory)["Main"]["problems"]
    assert 'needs a value for its parameter "file"' in problem["message"]


def test_a_warning_leaves_it_runnable(work):
    step = set_variable("A", "n", "@add(variables('n'), 1)")
    main = check(work, Factory(step, variables=declared(n="Integer")))["Main"]
    assert (main["runnable"], kinds(main)) == (True, ["warning"])
    work.run().expect(0, "ADF refuses")


def test_the_manual_lists_what_haul_supports(work):
    manual = (CHECKOUT / "docs/compatibility.md").read_text()
    assert manual.endswith(work.haul("supports").expect(0).stdout), "Run ./dev docs"


@pytest.mark.parametrize(
    ("kind", "is_known"), [("RestResource", True), ("SapTableResource", False)]
)
def test_a_dataset_is_judged_without_its_service(work, kind, is_known):
    factory = Factory()
    factory.add_copy()
    service = reference("Absent", "LinkedService")
    factory.datasets["LoadSource"] = {"type": kind, "linkedServiceName": service}
    (pipeline,) = check(work, factory).values()
    assert kinds(pipeline) == (["missing"] if is_known else ["missing", "unsupported"])


@needs_corpus
def test_real_factories_load(work):
    folders = [folder for folder in CORPUS.iterdir() if folder.is_dir()]
    for folder in folders:
        run = work.haul("check", folder, "--local", "data", "--json")
        assert run.status in (0, 1), run.stderr
        assert run.json["pipelines"]
    assert folders


@pytest.mark.parametrize("after", [None, "Each"])
def test_a_read_of_what_may_have_no_result(work, after):
    step = set_variable("A", "v", "@activity('Inner').status", after)
    factory = Factory(
        for_each("Each", "@range(0, 1)", [wait("Inner")]), step, variables=declared(v="String")
    )
    assert kinds(check(work, factory)["Main"]) == ["warning"]
