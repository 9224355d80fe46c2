"""No secret, and nothing made from one, reaches the output or the history."""

import base64

import pytest

from support.activities import (
    activity,
    declared,
    execute,
    fail,
    for_each,
    output_of,
    returning,
    set_variable,
)
from support.factory import Factory, at
from support.workspace import files_in

SECRET = "hunter2-swordfish"
SPELLINGS = [SECRET, SECRET.upper(), SECRET[:7], base64.b64encode(SECRET.encode()).decode()]
READ = "activity('Get').output.firstRow.key"


def with_secret_lookup(work):
    work.put({"key.csv": f"key\n{SECRET}\n"})
    factory = Factory(variables=declared(a="String", b="String", n="Integer"))
    lookup = activity(
        "Get",
        "Lookup",
        policy={"secureOutput": True},
        dataset=factory.add_dataset("Keys", at(file="key.csv")),
        source={"type": "DelimitedTextSource"},
    )
    factory.activities.append(lookup)
    return factory


def assert_nothing_leaked(work, run):
    kept = b"".join(files_in(work.home).values()) + (work.root / "report.xml").read_bytes()
    for spelling in SPELLINGS:
        assert spelling not in run.stdout + run.stderr
        assert spelling.encode() not in kept


@pytest.mark.parametrize(
    "steps",
    [
        [set_variable("A", "a", f"@base64({READ})", "Get")],
        [
            set_variable("A", "a", f"@{READ}", "Get"),
            set_variable("B", "b", "@toUpper(variables('a'))", "A"),
            fail("C", "B", "@take(variables('a'), 7)"),
        ],
        [
            set_variable("A", "n", f"@int(toUpper({READ}))", "Get"),
            set_variable("B", "a", "@activity('A').error.message", {"A": "Failed"}),
        ],
        [for_each("A", f"@split({READ}, '-')", [fail("B", None, "@toUpper(item())")], "Get")],
        [
            execute("A", "Child", "Get", text=f"@base64({READ})"),
            fail("B", "A", "@activity('A').output.pipelineReturnValue.text"),
        ],
    ],
    ids=["derived", "variables", "error", "items", "child"],
)
def test_a_secure_output_stays_secret_wherever_it_goes(work, steps):
    factory = with_secret_lookup(work)
    factory.activities += steps
    back = returning("Return", text="@toUpper(base64ToString(pipeline().parameters.text))")
    factory.add_pipeline("Child", back, parameters=declared(text="string"))
    run = work.play(factory, "--junit", "report.xml")
    assert output_of(run, "Get") == {"SecureOutput": "**********"}
    assert "HUNTER2" not in run.stdout + run.stderr
    assert_nothing_leaked(work, run)


def test_later_activities_still_get_the_value(work):
    factory = with_secret_lookup(work)
    factory.add_copy(at(file="key.csv"), at(file="@dataset().name"))
    factory.datasets["LoadSink"]["parameters"] = declared(name="string")
    factory.activities[-1]["outputs"][0]["parameters"] = {"name": f"@{READ}"}
    factory.activities[-1]["dependsOn"] = [{"activity": "Get"}]
    assert_nothing_leaked(work, work.play(factory, "--junit", "report.xml").expect(0))
    assert list(work.files()) == [SECRET]


def test_a_rerun_fetches_a_secret_again(work):
    factory = with_secret_lookup(work)
    dataset = factory.add_dataset("D", at(file="@dataset().file"), file="@variables('a')")
    factory.activities += [
        set_variable("Keep", "a", f"@{READ}", "Get"),
        activity("Need", "GetMetadata", "Keep", dataset=dataset, fieldList=["size"]),
    ]
    first = work.play(factory).expect(1)
    work.put({SECRET: "12345"})
    second = work.haul("rerun", first.json["runId"], "--json", "--junit", "report.xml").expect(0)
    assert second.output["size"] == 5
    assert_nothing_leaked(work, second)


def test_a_rerun_asks_for_a_secure_parameter(work):
    step = fail("Boom", None, "@base64(pipeline().parameters.key)")
    factory = Factory(step, parameters=declared(key="securestring"))
    first = work.play(factory, "-p", f"key={SECRET}", "--junit", "report.xml").expect(1)
    work.haul("rerun", first.json["runId"]).expect(2, "-p key=VALUE")
    assert_nothing_leaked(work, work.haul("rerun", first.json["runId"], "-p", f"key={SECRET}"))
    assert_nothing_leaked(work, first)


def test_the_error_of_a_secure_activity_quotes_no_value(work):
    factory = with_secret_lookup(work)
    work.put({"key.csv": f"key\n{SECRET},extra\n"})
    assert_nothing_leaked(work, work.play(factory, "--junit", "report.xml").expect(1, "line 2"))
