"""Schedules, tumbling windows and storage events under `haul serve`."""

import time

import pytest

from support.activities import activity, fail, wait
from support.factory import TEXT, Factory, at, expression, reference
from support.served import eventually, serving

WINDOW = "@trigger().outputs.windowStartTime"


def factory_with(*activities, **triggers):
    factory = Factory(*activities or [wait("Work")], parameters={"what": {"type": "string"}})
    factory.triggers = triggers
    return factory


def trigger(kind, what, state="Started", pipeline="Main", **settings):
    call = {"pipelineReference": reference(pipeline, "Pipeline"), "parameters": {"what": what}}
    calls = {"pipeline": call} if kind == "TumblingWindowTrigger" else {"pipelines": [call]}
    return {"type": kind, "runtimeState": state, "typeProperties": settings, **calls}


def schedule(frequency, start, **settings):
    recurrence = {"frequency": frequency, "startTime": start, **settings}
    return trigger("ScheduleTrigger", "@trigger().scheduledTime", recurrence=recurrence)


def hour(number):
    return f"2025-01-01T{number:02}:00:00Z"


def windows(count, **settings):
    span = {"frequency": "Hour", "interval": 1, "startTime": hour(0), "endTime": hour(count)}
    return trigger("TumblingWindowTrigger", WINDOW, **span | {"maxConcurrency": 1} | settings)


def whats(server, count=0, **filters):
    """What the runs were for, once there are so many."""
    eventually(lambda: len(server.runs(**filters)) >= count)
    return [run["parameters"]["what"] for run in server.runs(**filters)]


def firings(server):
    return server.call("/queryTriggerRuns", {})["value"][::-1]


def statuses(server):
    return [each["status"] for each in firings(server)]


BERLIN = {"timeZone": "W. Europe Standard Time"}
SCHEDULES = {
    "minutes": (schedule("Minute", "2026-03-26T00:07:00Z", interval=45), "03-27T00:07 03-27T00:52"),
    "later": (schedule("Hour", "2026-04-01T05:30:00Z", interval=2), "04-01T05:30 04-01T07:30"),
    "hours": (
        schedule("Hour", "2026-01-01T00:00:00Z", interval=6, schedule={"minutes": [10, 20]}),
        "03-27T00:10 03-27T00:20 03-27T06:10",
    ),
    "spring": (
        schedule("Day", "2026-03-01T02:30:00", **BERLIN),
        "03-27T01:30 03-28T01:30 03-29T01:30 03-30T00:30",
    ),
    "autumn": (
        schedule("Day", "2026-10-24T02:30:00", **BERLIN),
        "10-24T00:30 10-25T01:30 10-26T01:30",
    ),
    "fortnight": (
        schedule(
            "Week", "2026-03-17T09:00:00Z", interval=2, schedule={"weekDays": ["Monday", "Friday"]}
        ),
        "03-30T09:00 04-03T09:00 04-13T09:00",
    ),
    "thirty-first": (schedule("Month", "2026-01-31T08:00:00Z"), "03-31T08:00 05-31T08:00"),
    "last-day": (
        schedule("Month", "2026-01-01T00:00:00Z", schedule={"monthDays": [-1], "hours": [6]}),
        "03-31T06:00 04-30T06:00",
    ),
    "last-friday": (
        schedule(
            "Month",
            "2026-01-01T07:00:00Z",
            schedule={"monthlyOccurrences": [{"day": "Friday", "occurrence": -1}]},
        ),
        "03-27T07:00 04-24T07:00",
    ),
}


def test_schedules_follow_the_calendar_of_their_zone(work):
    ending = schedule("Day", "2026-03-01T12:00:00Z", endTime="2026-03-28T00:00:00Z")
    factory = factory_with(ending=ending, **{name: each[0] for name, each in SCHEDULES.items()})
    with serving(work, factory, "--now", "2026-03-27T00:00:00Z") as server:
        listed = server.call("/triggers")["value"]
    ahead = {each["name"]: each["properties"]["haul"]["nextRuns"] for each in listed}
    assert ahead["ending"] == ["2026-03-27T12:00:00Z"]
    for name, (_, times) in SCHEDULES.items():
        expected = [f"2026-{time}:00Z" for time in times.split()]
        assert ahead[name][: len(expected)] == expected, name


def test_a_schedule_makes_up_for_the_last_time_that_it_missed(work):
    factory = factory_with(Hourly=schedule("Hour", hour(0)))
    with serving(work, factory, "--now", "2025-01-01T00:30:00Z") as server:
        assert server.runs() == []
        server.until(server.start(what="manual"), "Succeeded")
    with serving(work, None, "--now", "2025-01-01T05:30:00Z") as server:
        assert whats(server, 1, TriggeredByName="Hourly") == [hour(5)]
        assert server.runs()[-1]["invokedBy"]["invokedByType"] == "ScheduleTrigger"


def test_windows_backfill_in_order_and_only_once(work):
    with serving(work, factory_with(Hourly=windows(12))) as server:
        assert whats(server, 12, Status="Succeeded") == list(map(hour, range(12)))
    with serving(work, factory_with(Hourly=windows(13))) as server:
        assert whats(server, 13) == list(map(hour, range(13)))


def test_a_window_waits_for_its_end_and_its_delay(work):
    factory = factory_with(Hourly=windows(9, delay="00:40:00"))
    with serving(work, factory, "--now", "2025-01-01T03:30:00Z") as server:
        assert whats(server, 2) == [hour(0), hour(1)]
        assert len(firings(server)) == 2


def test_monthly_windows_leave_no_gap(work):
    span = {"frequency": "Month", "startTime": "2024-01-31T00:00:00Z", "endTime": "2024-05-01"}
    with serving(work, factory_with(Monthly=windows(0, **span))) as server:
        assert [each[5:10] for each in whats(server, 3)] == ["01-31", "02-29", "03-31"]


def test_a_kill_loses_no_window_and_repeats_nothing_that_was_done(work):
    factory = factory_with(wait("First"), Hourly=windows(5, maxConcurrency=2))
    gate = factory.add_dataset("Gate", TEXT | at("in", "go"))
    factory.activities.append(activity("Gate", "Validation", "First", dataset=gate, sleep=0))
    with serving(work, factory) as server:
        whats(server, 2)
        for run in server.runs():
            eventually(lambda run=run: len(server.activities(run["runId"])) == 2)
        assert statuses(server) == ["Running"] * 2 + ["Waiting"] * 3
        server.process.kill()
        server.process.wait()
    work.put({"go": ""})
    with serving(work, None) as server:
        assert sorted(whats(server, 5, Status="Succeeded")) == list(map(hour, range(5)))
        firsts = [server.activities(run["runId"])[0] for run in server.runs()]
        assert sum(not each.get("haul", {}).get("reused") for each in firsts) == 5


def failing_for(window):
    test = expression(f"@equals(pipeline().parameters.what, '{window}')")
    return activity("If", "IfCondition", expression=test, ifTrueActivities=[fail("Break")])


def test_a_failed_window_is_retried_and_holds_up_those_that_need_it(work):
    previous = {"type": "SelfDependencyTumblingWindowTriggerReference", "offset": "-01:00:00"}
    hourly = windows(3, dependsOn=[previous], retryPolicy={"count": 1, "intervalInSeconds": 0})
    with serving(work, factory_with(failing_for(hour(1)), Hourly=hourly)) as server:
        eventually(lambda: statuses(server) == ["Succeeded", "Failed", "Waiting"])
        assert whats(server) == [hour(0), hour(1), hour(1)]
        work.save(factory_with(Hourly=hourly))
        eventually(lambda: "Work" in str(server.call("/pipelines")))
        server.call(f"/triggers/Hourly/triggerRuns/{firings(server)[1]['triggerRunId']}/rerun", {})
        assert whats(server, 3, Status="Succeeded") == list(map(hour, range(3)))


def test_a_window_waits_for_all_that_it_overlaps_of_another_trigger(work):
    needs = [{"referenceTrigger": reference("Hourly", "Trigger")}]
    factory = factory_with(
        failing_for(hour(3)),
        Hourly=windows(4, state="Stopped"),
        Double=windows(4, interval=2, dependsOn=needs),
    )
    with serving(work, factory) as server:
        eventually(lambda: statuses(server) == ["Waiting"] * 2)
        server.call("/triggers/Hourly/start", {})
        eventually(lambda: "Failed" in statuses(server))
        assert whats(server, 1, TriggeredByName="Double") == [hour(0)]
    with serving(work, None) as server:
        assert server.call("/triggers/Hourly")["properties"]["runtimeState"] == "Started"


@pytest.mark.parametrize("event", ["Created", "Deleted"])
def test_files_fire_once_each_even_while_no_server_runs(work, event):
    arrival = trigger(
        "BlobEventsTrigger",
        "@{triggerBody().folderPath}|@{triggerBody().fileName}",
        blobPathBeginsWith="/raw/blobs/in/s",
        blobPathEndsWith=".csv",
        ignoreEmptyBlobs=True,
        scope="/subscriptions/s/providers/Microsoft.Storage/storageAccounts/acme",
        events=[f"Microsoft.Storage.Blob{event}"],
    )
    factory = factory_with(Arrival=arrival)
    url = {"url": "https://acme.dfs.core.windows.net"}
    factory.other_services["Lake"] = {"type": "AzureBlobFS", "typeProperties": url}
    folder = "lake/Lake/raw/in"
    work.put({"s0.csv": "old", "s1.csv": "old"}, folder)
    arguments = ["--local", "lake", "--poll", "0.02"]
    with serving(work, factory, *arguments) as server:
        eventually(lambda: "listed" in server.call("/triggers/Arrival")["properties"]["haul"])
    work.put({"s2/a.csv": "new", "s3.csv": "", "s4.txt": "other", "t.csv": "other"}, folder)
    (work.root / folder / "s0.csv").unlink()
    with serving(work, None, *arguments) as server:
        whats(server, 1)
        work.put({"s5.csv": "new"}, folder)
        (work.root / folder / "s1.csv").unlink()
        created = ["raw/in/s2|a.csv", "raw/in|s5.csv"]
        deleted = ["raw/in|s0.csv", "raw/in|s1.csv"]
        assert whats(server, 2) == (created if event == "Created" else deleted)


def test_an_edited_filter_fires_for_no_old_file(work):
    def watching(suffix):
        arrival = trigger(
            "BlobEventsTrigger",
            "@triggerBody().fileName",
            blobPathBeginsWith="/raw/blobs/",
            blobPathEndsWith=suffix,
            scope="/storageAccounts/acme",
            events=["Microsoft.Storage.BlobCreated", "Microsoft.Storage.BlobDeleted"],
        )
        factory = factory_with(Arrival=arrival)
        url = {"url": "https://acme.dfs.core.windows.net"}
        factory.other_services["Lake"] = {"type": "AzureBlobFS", "typeProperties": url}
        return serving(work, factory, "--local", "lake", "--poll", "0.02")

    def listed(server):
        return server.call("/triggers/Arrival")["properties"]["haul"].get("listed")

    work.put({"a.csv": "old", "b.json": "old"}, "lake/Lake/raw")
    with watching(".csv") as server:
        first = eventually(lambda: listed(server))
    time.sleep(1)  # The time of a listing is in whole seconds.
    with watching("/raw/blobs/b.json") as server:
        eventually(lambda: listed(server) != first)
        work.put({"b.json": "changed"}, "lake/Lake/raw")
        assert whats(server, 1) == ["b.json"]


def test_a_trial_leaves_the_real_windows_to_do(work):
    with serving(work, factory_with(Hourly=windows(1)), "--now", hour(5)) as server:
        whats(server, 1)
    with serving(work, None) as server:
        assert whats(server, 2) == [hour(0), hour(0)]


@pytest.mark.parametrize(
    ("broken", "fragment"),
    [
        (schedule("Day", hour(0), timeZone="Mars"), "Mars"),
        (schedule("Day", hour(0), schedule={"weekDays": ["Monday"]}), "weekDays"),
        (windows(1, pipeline="Mian"), "Did you mean"),
        (windows(1, dependsOn=[{"offset": "01:00:00"}]), "negative"),
        (trigger("BlobEventsTrigger", "", scope="/x/acme"), "haul.json"),
        (trigger("CustomEventsTrigger", ""), "no triggers of type"),
    ],
)
def test_a_broken_trigger_says_why_and_stops_no_other(work, broken, fragment):
    with serving(work, factory_with(Broken=broken, Hourly=windows(1))) as server:
        assert whats(server, 1) == [hour(0)]
        assert fragment in server.call("/triggers/Broken")["properties"]["haul"]["problem"]
        server.stop().expect(0, fragment)
