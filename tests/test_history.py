"""`haul runs` and `haul rerun`."""

import contextlib
import sqlite3

from support.activities import (
    activity,
    append,
    declared,
    execute,
    fail,
    for_each,
    output_of,
    runs_of,
    set_variable,
    statuses,
    wait,
)
from support.factory import Factory, at
from support.workspace import finish


def needing(factory, name, file, after=None):
    """An activity that fails until `in/` has the file."""
    dataset = factory.add_dataset(name, at(file="@dataset().file"), file=file)
    return activity(name, "GetMetadata", after, dataset=dataset, fieldList=["size"])


def rerun(work, run, *arguments):
    return work.haul("rerun", run.json["runId"], "--json", *arguments)


def reused(run, name):
    return [each.get("haul", {}).get("reused", False) for each in runs_of(run, name)]


def change_history(work, statement):
    with contextlib.closing(sqlite3.connect(work.home / "history.sqlite")) as history, history:
        history.execute(statement)


def test_history_has_the_run_as_it_was_printed(work):
    run = work.play(Factory(for_each("Each", "@range(0, 3)", [wait("W")]), fail("Boom", "Each")))
    assert work.haul("runs", run.json["runId"][:8], "--json").expect(0).json == run.json
    assert "It broke" in work.haul("runs", run.json["runId"]).expect(0).stdout


def test_runs_are_listed_newest_first(work):
    ids = [work.play(Factory(wait("W"))).json["runId"] for _ in range(3)]
    assert [each["runId"] for each in work.haul("runs", "--json").json] == ids[::-1]
    assert work.haul("runs", "--last", "1").stdout.splitlines()[1].startswith(ids[-1])
    work.haul("runs", "xyz").expect(2, "no run's id")


def test_several_processes_share_a_history(work):
    work.save(Factory(for_each("Each", "@range(0, 50)", [wait("W")])))
    with contextlib.ExitStack() as stack:
        processes = [stack.enter_context(work.start("run", "factory")) for _ in range(6)]
        assert [finish(process).expect(0).stderr for process in processes] == [""] * 6
    for each in work.haul("runs", "--json").json:
        assert len(work.haul("runs", each["runId"], "--json").json["activityRuns"]) == 51


def test_a_run_whose_process_died_is_interrupted_and_can_go_on(work):
    factory = Factory(wait("First"))
    arrival = factory.add_dataset("D", at(file="a.csv"))
    factory.activities.append(activity("Await", "Validation", "First", dataset=arrival))
    work.save(factory)
    with work.start("run", "factory") as process:
        process.stdout.readline()
        (running,) = work.haul("runs", "--json").json
        assert running["status"] == "InProgress"
        work.haul("rerun", running["runId"]).expect(2, "InProgress")
    dead = work.haul("runs", running["runId"], "--json")
    assert (dead.json["status"], statuses(dead)["Await"]) == ("Interrupted", "Interrupted")
    work.put({"a.csv": ""})
    again = rerun(work, dead).expect(0)
    assert (reused(again, "First"), reused(again, "Await")) == ([True], [False])


def test_a_rerun_has_the_earlier_outputs_variables_and_parameters(work):
    work.put({"a.csv": "n\n1\n"})
    factory = Factory(parameters=declared(p="string"), variables=declared(v="String", w="String"))
    factory.add_copy()
    all_three = "@{variables('v')} @{activity('Load').output.filesRead} @{pipeline().parameters.p}"
    factory.activities += [
        set_variable("Draw", "v", "@guid()", "Load"),
        needing(factory, "Need", "b.csv", "Draw"),
        set_variable("Use", "w", all_three, "Need"),
    ]
    first = work.play(factory, "-p", "p=given").expect(1)
    second = rerun(work, first).expect(1)
    work.put({"b.csv": "n\n2\n"})
    third = rerun(work, second).expect(0)
    assert third.output["value"] == output_of(first, "Draw")["value"] + " 1 given"
    assert list(work.files()) == ["a.csv"]
    assert third.json["runGroupId"] == first.json["runId"]
    rerun(work, third).expect(2, "nothing to go on from")
    rerun(work, first).expect(2, f"its rerun {third.json['runId']} is Succeeded")


def test_what_reads_a_changed_parameter_is_repeated(work):
    work.put({"a": "", "b": ""})
    factory = Factory(wait("Before"), parameters=declared(p="string"))
    factory.activities += [
        for_each(
            "Each", "@range(0, 1)", [needing(factory, "Read", "@pipeline().parameters.p")], "Before"
        ),
        wait("After", 0, "Each"),
        needing(factory, "Need", "c", "After"),
    ]
    second = rerun(work, work.play(factory, "-p", "p=a"), "-p", "p=b")
    assert [reused(second, name) for name in ("Before", "Read", "After")] == [
        [True],
        [False],
        [False],
    ]


def test_a_rerun_goes_on_with_a_child_that_nothing_waited_for(work):
    factory = Factory(
        execute("Call", "Child", waits=False), wait("After", 0, "Call"), fail("Boom", "After")
    )
    factory.add_pipeline("Child", needing(factory, "Need", "a"))
    first = work.play(factory).expect(1)
    work.put({"a": ""})
    second = rerun(work, first)
    assert (
        work.haul("runs", output_of(second, "Call")["pipelineRunId"], "--json").json["status"]
        == "Succeeded"
    )
    assert reused(second, "After") == [True]


def test_a_call_with_a_secret_output_is_repeated_only_if_asked(work):
    call = activity("Call", "Custom", policy={"secureOutput": True})
    factory = Factory(call, variables=declared(v="String"))
    factory.bindings = {"activities": {"Call": {"command": ["sh", "-c", "echo x | tee -a calls"]}}}
    factory.activities += [
        needing(factory, "Need", "a", "Call"),
        set_variable("Use", "v", "@activity('Call').output.stdout", "Need"),
    ]
    first = work.play(factory).expect(1)
    work.put({"a": ""})
    second = rerun(work, first).expect(1, '--again "Call"')
    assert work.files("factory")["calls"] == b"x\n"
    rerun(work, second, "--again", "Call").expect(0)
    assert work.files("factory")["calls"] == b"x\nx\n"


def test_a_rerun_repeats_only_the_iterations_that_failed(work):
    work.put({"a": "", "c": ""})
    factory = Factory(variables=declared(seen="Array", all="Array"))
    body = [needing(factory, "Need", "@item()"), append("Add", "seen", "@item()", "Need")]
    factory.activities = [
        for_each("Each", "@split('a b c', ' ')", body, isSequential=True),
        set_variable("Read", "all", "@variables('seen')", "Each"),
    ]
    first = work.play(factory).expect(1)
    work.put({"b": ""})
    second = rerun(work, first).expect(0)
    assert reused(second, "Need") == [True, False, True]
    assert second.output["value"] == ["a", "b", "c"]


def test_a_rerun_repeats_a_whole_loop_whose_items_have_changed(work):
    work.put({"a": "", "c": ""})
    factory = Factory(parameters=declared(files="array"))
    body = [needing(factory, "Need", "@item()")]
    factory.activities = [for_each("Each", "@pipeline().parameters.files", body)]
    first = work.play(factory, "-p", 'files=["a", "b"]').expect(1)
    assert reused(rerun(work, first, "-p", 'files=["c", "a"]').expect(0), "Need") == [False, False]


def test_a_rerun_goes_on_inside_a_child(work):
    factory = Factory(execute("Call", "Child"))
    factory.add_pipeline("Child", wait("First"), needing(factory, "Need", "a", "First"))
    first = work.play(factory).expect(1)
    work.put({"a": ""})
    child = work.haul("runs", rerun(work, first).expect(0).output["pipelineRunId"], "--json")
    assert (reused(child, "First"), reused(child, "Need")) == ([True], [False])


def test_what_follows_a_repeated_activity_is_repeated(work):
    factory = Factory()
    factory.activities = [
        needing(factory, "Need", "a"),
        wait("Always", 0, {"Need": "Completed"}),
        wait("Last", 0, "Need"),
    ]
    first = work.play(factory).expect(1)
    work.put({"a": ""})
    assert reused(rerun(work, first).expect(0), "Always") == [False]


def test_old_runs_are_forgotten(work):
    work.play(Factory(wait("W")))
    change_history(work, "UPDATE runs SET started = started - 46 * 86400")
    latest = work.run().json["runId"]
    assert [each["runId"] for each in work.haul("runs", "--json").json] == [latest]


def test_a_history_of_a_later_version_is_left_alone(work):
    work.play(Factory(wait("W")))
    change_history(work, "PRAGMA user_version = 2")
    work.run().expect(0, "later version")
    work.haul("runs").expect(2, "later version")
