"""Whole pipelines, held against limits. The times are those of the process, history included."""

import json
from collections.abc import Callable
from pathlib import Path

from data import HOME, OUT, Data
from definitions import End, Json, copy_activity, save_factory, text
from timing import Check, take_turns

CORPUS = Path("../shared/corpus")


def succeeds(name: str, count: dict[str, int]) -> Check:
    def check(title: str, printed: str) -> str:
        runs = json.loads(printed)["activityRuns"]
        done = sum(run["activityName"] == name and run["status"] == "Succeeded" for run in runs)
        return "" if done == count[title] else f"{name} succeeded {done} times"

    return check


def looping(count: int, activity: Json) -> Json:
    properties = {"items": f"@range(0, {count})", "activities": [activity]}
    return {
        "activities": [{"name": "Each", "type": "ForEach", "typeProperties": properties}],
        "variables": {"list": {"type": "Array"}},
    }


def control(haul: str, _data: Data, runs: int) -> bool:
    properties = {"variableName": "list", "value": "@length(variables('list'))"}
    append: Json = {"name": "Add", "type": "AppendVariable", "typeProperties": properties}
    counts = {f"{count:,} appends": count for count in (10_000, 100_000)}
    commands = {
        title: save_factory(haul, title, looping(count, append), {})
        for title, count in counts.items()
    }
    few, many = take_turns(commands, succeeds("Add", counts), runs).values()
    if few.fault or many.fault:
        return False
    ratio = many.seconds / few.seconds
    print(f"  an activity takes {many.seconds / 100:.3f} ms (limit 1 ms)")
    print(f"  ten times the items take {ratio:.1f}x the time (limit 12x)")
    return many.seconds < 100 and ratio <= 12


def many_copies(haul: str, data: Data, runs: int) -> bool:
    source = text(Data(data.name, 1, data.columns).file("csv"))
    sink = End("Parquet", OUT / "@{item()}.parquet")
    counts = {f"{count:,} copies": count for count in (1000, 10_000)}
    commands = {
        title: save_factory(
            haul,
            title,
            looping(count, copy_activity(source, sink, {})),
            {"Source": source, "Sink": sink},
        )
        for title, count in counts.items()
    }
    few, many = take_turns(commands, succeeds("Copy", counts), runs).values()
    if few.fault or many.fault:
        return False
    ratio = many.seconds / few.seconds
    print(f"  1,000 take {few.seconds:.2f} s (limit 2 s), ten times as many {ratio:.1f}x that")
    return few.seconds < 2 and ratio <= 12


def check(haul: str, _data: Data, runs: int) -> bool:
    """The largest of the real factories, which lie beside the checkout."""
    if not CORPUS.is_dir():
        print(f"  skipped: {CORPUS} is absent")
        return True
    largest = max(CORPUS.iterdir(), key=lambda each: len(list(each.rglob("*.json"))))
    # Exit status 1 says only that some pipelines cannot run.
    command = ["sh", "-c", '"$@" || [ $? = 1 ]', "sh", haul, "check", str(largest), "--json"]
    timings = take_turns(
        {"haul": [*command, "--local", str(HOME)]},
        lambda _, printed: "" if json.loads(printed)["pipelines"] else "found no pipeline",
        runs,
    )
    return not timings["haul"].fault and timings["haul"].seconds < 1


PIPELINE_CASES: dict[str, Callable[[str, Data, int], bool]] = {
    "control": control,
    "many-copies": many_copies,
    "check": check,
}
