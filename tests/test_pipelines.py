"""Several activities: their order, their conditions and their retries."""

import pytest

from support import duck
from support.factory import PARQUET, TEXT, Factory, at, typed
from support.workspace import fault


def after(activity, condition):
    return [{"activity": activity, "dependencyConditions": [condition]}]


def statuses(run):
    return [(each["activityName"], each["status"]) for each in run.json["activityRuns"]]


def test_an_activity_reads_what_the_one_before_wrote(work):
    work.put({"a.csv": "n\n1\n"})
    factory = Factory()
    second = factory.add_copy(PARQUET | at("middle"), name="Second")
    second["dependsOn"] = after("First", "Succeeded")
    factory.add_copy(TEXT, PARQUET | at("middle"), name="First", translator=typed(n="Int32"))
    work.save(factory)
    assert statuses(work.run().expect(0)) == [("First", "Succeeded"), ("Second", "Succeeded")]
    assert work.files() == {"a.txt": b"n\r\n1\r\n"}


@pytest.mark.parametrize(
    ("first", "condition", "second", "exit_status"),
    [
        ("Succeeded", "Failed", "Skipped", 0),
        ("Succeeded", "Completed", "Succeeded", 0),
        ("Failed", "Succeeded", "Skipped", 1),
        # As in ADF, a failure that has been handled does not fail the run.
        ("Failed", "Failed", "Succeeded", 0),
        ("Failed", "Completed", "Succeeded", 0),
    ],
)
def test_dependency_condition(work, first, condition, second, exit_status):
    work.put({"a.csv": "n\n1\n"})
    factory = Factory()
    factory.add_copy(at("in" if first == "Succeeded" else "missing"), at("middle"), name="First")
    factory.add_copy(name="Second")["dependsOn"] = after("First", condition)
    work.save(factory)
    assert statuses(work.run().expect(exit_status)) == [("First", first), ("Second", second)]
    assert work.sink.exists() == (second == "Succeeded")


@pytest.mark.parametrize(
    ("change", "fragment"),
    [
        ({"dependsOn": after("Frist", "Succeeded")}, 'Did you mean "First"'),
        ({"dependsOn": after("Second", "Succeeded")}, "itself"),
        ({"name": "First"}, "two activities"),
        ({"type": "DatabricksNotebook"}, "DatabricksNotebook"),
        ({"inputs": [{"referenceName": "FirstSorce"}]}, 'Did you mean "FirstSource"'),
    ],
    ids=["no such activity", "cycle", "same name", "other type", "no such dataset"],
)
def test_a_bad_later_activity_stops_the_first_from_running(work, change, fragment):
    work.put({"a.csv": "n\n1\n"})
    factory = Factory()
    factory.add_copy(name="First")
    factory.add_copy(name="Second").update(change)
    work.save(factory)
    work.run().expect(2, "activities[1]", fragment)
    assert not work.sink.exists()


def test_retries_run_out(work):
    factory = Factory()
    factory.add_copy()["policy"] = {"retry": 2, "retryIntervalInSeconds": 0}
    work.save(factory)
    run = work.run().expect(1, "UserErrorFileNotFound")
    assert statuses(run) == [("Load", "Failed")] * 3
    assert len({each["activityRunId"] for each in run.json["activityRuns"]}) == 3


def test_a_retry_leaves_nothing_of_the_failed_attempt(work):
    work.put({"a.csv": "n\n1\n2\n3\n4\n5\n"})
    factory = Factory()
    activity = factory.add_copy(TEXT, PARQUET, sink={"formatSettings": {"maxRowsPerFile": 2}})
    activity["policy"] = {"retry": 1, "retryIntervalInSeconds": 0}
    work.save(factory)
    run = work.run(environment=fault("enospc", 3, "write")).expect(0)
    assert statuses(run) == [("Load", "Failed"), ("Load", "Succeeded")]
    rows = [duck.rows_of(work.sink / name) for name in work.files()]
    assert rows == [[["1"], ["2"]], [["3"], ["4"]], [["5"]]]
