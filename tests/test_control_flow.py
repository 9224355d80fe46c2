"""Loops, branches, variables, child pipelines, and ADF's rule for a pipeline's status."""

import os
import pty
import signal

import pytest

from support.activities import (
    activity,
    append,
    declared,
    execute,
    fail,
    for_each,
    only_if,
    output_of,
    returning,
    runs_of,
    set_variable,
    statuses,
    wait,
)
from support.factory import BINARY, Factory, at, expression
from support.workspace import finish

VARIABLES = declared(text="String", n="Integer", next="Integer", list="Array", copy="Array")


def pipeline(*activities, **more):
    return Factory(*activities, variables=VARIABLES, **more)


def listed(work, *activities):
    """The variable `list` once the last of the activities has succeeded."""
    last = set_variable("Read", "copy", "@variables('list')", activities[-1]["name"])
    return output_of(work.play(pipeline(*activities, last)).expect(0), "Read")["value"]


@pytest.mark.parametrize(
    ("edges", "status"),
    [
        ({}, "Failed"),
        ({"B": {"A": "Succeeded"}}, "Failed"),
        ({"H": {"A": "Failed"}}, "Succeeded"),
        ({"H": {"A": "Completed"}}, "Succeeded"),
        ({"H": {"A": "Skipped Failed"}}, "Succeeded"),
        ({"B": {"A": "Succeeded"}, "H": {"A": "Failed"}}, "Failed"),
        ({"B": {"A": "Succeeded"}, "H": {"A": "Failed"}, "D": {"B": "Skipped"}}, "Succeeded"),
        ({"B": {"A": "Succeeded"}, "C": {"B": "Completed"}}, "Failed"),
    ],
)
def test_final_status(work, edges, status):
    run = work.play(Factory(fail("A"), *(wait(name, 0, after) for name, after in edges.items())))
    assert run.json["status"] == status
    assert run.json["message"] == "Operation on target A failed: It broke" * (status == "Failed")


@pytest.mark.parametrize(("mark", "next_one"), [("Succeeded", "Succeeded"), ("Skipped", "Skipped")])
def test_an_inactive_activity_is_neither_checked_nor_run(work, mark, next_one):
    off = activity("Off", "DatabricksNotebook", notebookPath="@broken(")
    off |= {"state": "Inactive", "onInactiveMarkAs": mark}
    run = work.play(Factory(off, wait("Next", 0, "Off"))).expect(0)
    assert statuses(run) == {"Off": "Inactive", "Next": next_one}


def test_a_handler_reads_the_error(work):
    told = "@{activity('A').Status} @{activity('A').error.errorCode} @{activity('A').error.message}"
    run = work.play(pipeline(fail("A"), set_variable("H", "text", told, {"A": "Failed"}))).expect(0)
    assert output_of(run, "H") == {"name": "text", "value": "Failed 500 It broke"}


def test_an_expression_that_fails_fails_only_its_activity(work):
    broken = set_variable("A", "n", "@div(1, 0)")
    run = work.play(pipeline(broken, wait("H", 0, {"A": "Failed"}))).expect(0)
    assert runs_of(run, "A")[0]["error"]["errorCode"] == "InvalidTemplate"


def test_unrelated_activities_run_side_by_side(work):
    work.put({"a.csv": "n\n1\n"})
    factory = Factory()
    waiting = factory.add_dataset("Arrival", at("out", "a.csv"))
    factory.activities.append(activity("Await", "Validation", dataset=waiting, sleep=0))
    factory.add_copy()
    assert statuses(work.play(factory).expect(0)) == {"Await": "Succeeded", "Load": "Succeeded"}


def test_iterations_run_side_by_side(work):
    """The first waits for a file that only the second makes."""
    work.put({"a.csv": "n\n1\n"})
    factory = Factory()
    waiting = factory.add_dataset("Arrival", at("out", "a.csv"))
    first = [activity("Await", "Validation", dataset=waiting, sleep=0)]
    second = [factory.add_copy()]
    either = only_if("If", "@equals(item(), 0)", first, ifFalseActivities=second)
    factory.activities = [for_each("Each", "@range(0, 2)", [either], batchCount=2)]
    work.play(factory).expect(0)


def test_each_iteration_sees_its_own_results(work):
    body = [
        activity("Own", "Filter", items="@createArray(item())", condition="@true"),
        wait("Pause", 0, "Own"),
        append("Add", "list", "@sub(activity('Own').output.value[0], item())", "Pause"),
    ]
    assert listed(work, for_each("Each", "@range(0, 200)", body)) == [0] * 200


def test_a_sequential_loop_keeps_the_order(work):
    body = [wait("Pause"), append("Add", "list", "@item()", "Pause")]
    loop = for_each("Each", "@range(0, 50)", body, isSequential="true")
    assert listed(work, loop) == list(range(50))


def test_a_failed_iteration_stops_no_other(work):
    body = [only_if("If", "@equals(item(), 1)", [fail("Boom")]), append("Add", "list", 1, "If")]
    run = work.play(pipeline(for_each("Each", "@range(0, 3)", body))).expect(1, "Each[1]")
    assert [each["status"] for each in runs_of(run, "Add")] == ["Succeeded", "Skipped", "Succeeded"]
    assert run.json["message"].endswith("Operation on target Boom failed: It broke")


def counting_to(limit, *more):
    body = [
        set_variable("Next", "next", "@add(variables('n'), 1)"),
        set_variable("Step", "n", "@variables('next')", "Next"),
        append("Add", "list", "@variables('n')", "Step"),
        *more,
    ]
    condition = expression(f"@greaterOrEquals(activity('Step').output.value, {limit})")
    return activity("Loop", "Until", expression=condition, activities=body)


def test_until_tests_after_its_body(work):
    assert listed(work, counting_to(0)) == [1]


def test_until_goes_on_after_a_failure_inside(work):
    once = only_if("If", "@equals(variables('n'), 1)", [fail("Boom")], "Add")
    assert listed(work, counting_to(3, once)) == [1, 2, 3]


def test_until_times_out(work):
    body = [wait("Pause", 600)]
    loop = activity("Loop", "Until", expression="@false", activities=body, timeout="0.00:00:01")
    assert statuses(work.play(Factory(loop)).expect(1, "in time"))["Loop"] == "TimedOut"


def test_policy_timeout_takes_the_failed_edge(work):
    slow = wait("Slow", 600) | {"policy": {"timeout": "0.00:00:01"}}
    run = work.play(Factory(slow, wait("H", 0, {"Slow": "Failed"}))).expect(0)
    assert statuses(run) == {"Slow": "TimedOut", "H": "Succeeded"}


@pytest.mark.parametrize(("on", "taken"), [("a", ["A"]), ("@add(1, 1)", ["Two"]), ("A", ["Other"])])
def test_switch(work, on, taken):
    cases = [
        {"value": "a", "activities": [append("A", "list", "A")]},
        {"value": "2", "activities": [append("Two", "list", "Two")]},
    ]
    other = [append("Other", "list", "Other")]
    switch = activity("Switch", "Switch", on=expression(on), cases=cases, defaultActivities=other)
    assert listed(work, switch) == taken


def test_an_activity_of_the_branch_not_taken_reads_as_skipped(work):
    branch = only_if("If", "@false", [wait("Inner")])
    assert listed(work, branch, append("Add", "list", "@activity('Inner').Status", "If")) == [
        "Skipped"
    ]


def test_filter(work):
    odd = activity("Odd", "Filter", items="@range(1, 4)", condition="@equals(mod(item(), 2), 1)")
    wanted = {"ItemsCount": 4, "FilteredItemsCount": 2, "Value": [1, 3]}
    assert work.play(Factory(odd)).expect(0).output == wanted


@pytest.mark.parametrize(
    ("step", "fragment"),
    [
        (set_variable("A", "text", "@add(1, 1)"), "variable's type, String, not the number"),
        (set_variable("A", "list", "@concat('[', ']')"), "pass it through json()"),
        (set_variable("A", "txet", "x"), 'Did you mean "text"'),
        (append("A", "text", "x"), "not Array"),
        (only_if("A", "@string(true)", []), "true or false"),
        (for_each("A", "@json('{}')", []), "an array"),
        (for_each("A", "@range(0, 1)", [], batchCount=51), "from 1 to 50"),
        (wait("A", "soon"), "whole number"),
        (set_variable("A", "text", "@item()"), "inside a ForEach"),
        (set_variable("A", "text", "@pipeline().parameters.x"), 'no parameter "x"'),
        (set_variable("A", "text", "@activity('B').status"), 'no activity "B"'),
        (execute("A", "Main"), 'never ends: "Main" runs "Main"'),
        (execute("A", "Mian"), 'Did you mean "Main"'),
    ],
)
def test_a_bad_definition_is_refused(work, step, fragment):
    run = work.play(pipeline(step)).expect(2, "activities[0]", fragment)
    assert run.stdout == ""


def test_a_child_takes_parameters_and_returns_values(work):
    factory = Factory(execute("Call", "Child", n="20"))
    factory.add_pipeline(
        "Child",
        returning(
            "Return",
            sum="@add(pipeline().parameters.n, pipeline().parameters.m)",
            caller="@pipeline().TriggeredByPipelineName",
        ),
        parameters=declared(n="int", m=("int", 3)),
    )
    output = work.play(factory).expect(0).output
    assert output["pipelineReturnValue"] == {"sum": 23, "caller": "Main"}
    child = work.haul("runs", output["pipelineRunId"], "--json").expect(0).json
    assert (child["pipelineName"], child["parameters"]) == ("Child", {"n": "20", "m": "3"})


def test_typed_return_values(work):
    values = {
        "int": {"type": "Int", "content": "7"},
        "null": {"type": "Null"},
        "array": {"type": "Array", "content": [{"type": "Boolean", "content": True}]},
        "object": {
            "type": "Object",
            "content": [{"key": "a", "value": {"type": "String", "content": "b"}}],
        },
    }
    entries = [{"key": key, "value": value} for key, value in values.items()]
    step = set_variable("Return", "pipelineReturnValue", entries, setSystemVariable=True)
    wanted = {"int": 7, "null": None, "array": [True], "object": {"a": "b"}}
    assert work.play(Factory(step)).expect(0).output["value"] == wanted


@pytest.mark.parametrize(("waits", "status"), [(True, 1), (False, 0)])
def test_a_failed_child_fails_only_a_parent_that_waits(work, waits, status):
    factory = Factory(execute("Call", "Child", waits=waits))
    factory.add_pipeline("Child", wait("Pause", 1), fail("Boom", "Pause"))
    child = work.play(factory).expect(status, "It broke").output["pipelineRunId"]
    assert work.haul("runs", child, "--json").json["status"] == "Failed"


def recursion(condition, calls):
    step = "@add(pipeline().parameters.n, 1)"
    again = [execute(f"Again{i}", "Main", n=step) for i in range(calls)]
    return Factory(only_if("If", condition, again), parameters=declared(n=("int", 0)))


def test_a_recursion_may_end(work):
    work.play(recursion("@less(pipeline().parameters.n, 5)", 2)).expect(0)


@pytest.mark.parametrize("calls", [1, 2])
def test_an_endless_recursion_is_stopped(work, calls):
    work.play(recursion("@true", calls)).expect(1, "more than 32 deep")


def test_nesting_has_a_limit(work):
    step = wait("Innermost")
    for depth in range(9):
        step = only_if(f"If{depth}", "@true", [step])
    work.play(Factory(step)).expect(2, "nest 8 deep at most")


def test_a_value_that_keeps_doubling_is_stopped(work):
    start = set_variable("Start", "text", "x" * 1000)
    double = set_variable("Double", "text", "@concat(variables('text'), variables('text'))")
    double["policy"] = {"secureInput": True}
    loop = for_each("Each", "@range(0, 18)", [double], "Start")
    work.save(pipeline(start, loop))
    work.haul("run", "factory").expect(1, "64 MiB")


def test_now_fixes_the_clock(work):
    times = set_variable("A", "text", "@{utcNow()} @{pipeline().TriggerTime}")
    run = work.play(pipeline(times), "--now", "2031-02-03T05:05:06+01:00").expect(0)
    assert run.output["value"] == " ".join(["2031-02-03T04:05:06.0000000Z"] * 2)


def test_ctrl_c_cancels_all_that_is_running(work):
    work.put({"a.bin": "a"})
    factory = Factory(
        for_each("Each", "@range(0, 3)", [wait("Pause", 600)]), wait("Never", 0, "Each")
    )
    factory.add_copy(BINARY, BINARY)
    work.save(factory)
    with work.start("run", "factory") as process:
        assert process.stdout.readline().startswith('Copy "Load": Succeeded')
        process.send_signal(signal.SIGINT)
        finish(process).expect(130)
    (listed_run,) = work.haul("runs", "--json").json
    run = work.haul("runs", listed_run["runId"], "--json")
    assert run.json["status"] == "Cancelled"
    assert statuses(run).items() >= {"Load": "Succeeded", "Each": "Cancelled"}.items()
    assert "Never" not in statuses(run)


def test_a_handler_can_put_an_error_into_json_text(work):
    work.put({"other.csv": ""})
    factory = pipeline()
    factory.add_copy(at(file="gone.csv"))
    text = """@json(concat('{"m": "', activity('Load').error.message, '"}')).m"""
    factory.activities.append(set_variable("H", "text", text, {"Load": "Failed"}))
    assert "'other.csv'" in work.play(factory).expect(0).output["value"]


def test_runs_of_a_child_keep_to_its_concurrency(work):
    factory = Factory(for_each("Each", "@range(0, 4)", [execute("Call", "Child")]))
    factory.add_pipeline("Child", activity("Alone", "Custom"), concurrency=1)
    alone = ["sh", "-c", "mkdir busy && sleep 0.1 && rmdir busy"]
    factory.bindings = {"activities": {"Alone": {"command": alone}}}
    work.play(factory).expect(0)


def test_a_terminal_shows_the_tree_of_what_is_running(work):
    work.save(Factory(for_each("Each", "@range(0, 2)", [wait("Pause", 600)])))
    screen, terminal = pty.openpty()
    with work.start("run", "factory", stderr=terminal) as process:
        os.close(terminal)
        shown = b""
        while not all(f'{branch} Wait "Pause" in Each['.encode() in shown for branch in "├└"):
            shown += os.read(screen, 4096)
        process.send_signal(signal.SIGINT)
        finish(process).expect(130)
    os.close(screen)
    assert '└ ForEach "Each"'.encode() in shown


def test_an_endless_recursion_fails_even_if_nothing_waits_for_it(work):
    again = only_if("If", "@true", [execute("Again", "Main", waits=False)])
    assert "without end" in work.play(Factory(again)).expect(1, "32 deep").json["message"]
