"""Jobs in which haul is held against itself or a limit. Each says whether it met its bar."""

import json
from collections.abc import Callable

from data import OUT, Data, tree
from definitions import End, Json, haul_command, reference, text, typed_mapping
from peer_cases import PARQUET_SINK, TREE
from pipeline_cases import PIPELINE_CASES
from serving import SERVING_CASES
from timing import CORES, Check, take_turns

PEAK_MIB = 128 * CORES
SKIPPING: Json = {
    "enableSkipIncompatibleRow": True,
    "logSettings": {
        "enableCopyActivityLog": True,
        "logLocationSettings": {
            "linkedServiceName": reference("Disk", "LinkedService"),
            "path": f"{OUT.name}/logs",
        },
    },
}


def reports(key: str, expected: dict[str, int]) -> Check:
    def check(name: str, printed: str) -> str:
        count = json.loads(printed)["activityRuns"][0]["output"][key]
        return "" if count == expected[name] else f"{key} is {count}, not {expected[name]}"

    return check


def ten_rows(haul: str, data: Data, runs: int) -> bool:
    source = text(Data(data.name, 10, data.columns).file("csv"))
    command = haul_command(haul, "ten-rows", source, PARQUET_SINK, typed_mapping(data.types))
    timing = take_turns({"haul": command}, reports("rowsCopied", {"haul": 10}), 5 * runs)["haul"]
    return not timing.fault and timing.seconds < 0.060


def bad_rows(haul: str, data: Data, runs: int) -> bool:
    """Spoils the first column in none of the rows, in one of a hundred, and in all."""
    (name, _, value), *rest = data.columns
    commands = {}
    skipped = {}
    for percent in (0, 1, 100):
        spoilt = f"CASE WHEN i % 100 < {percent} THEN 'n/a' ELSE ({value})::VARCHAR END"
        shape = Data(f"{data.name}-bad{percent}", data.rows, [[name, "VARCHAR", spoilt], *rest])
        title = f"{percent}% bad"
        settings = typed_mapping(data.types) | SKIPPING
        commands[title] = haul_command(haul, title, text(shape.file("csv")), PARQUET_SINK, settings)
        skipped[title] = data.rows // 100 * percent + min(data.rows % 100, percent)
    all_bad = {"100% bad": commands.pop("100% bad")}
    check = reports("rowsSkipped", skipped)
    clean, some = take_turns(commands, check, 2 * runs).values()
    (every,) = take_turns(all_bad, check, 1).values()
    if clean.fault or some.fault or every.fault:
        return False
    print(f"  1% bad rows take {some.seconds / clean.seconds:.2f}x the clean time (limit 1.3x)")
    return some.seconds <= 1.3 * clean.seconds and every.peak_mib <= PEAK_MIB


def small_files(haul: str, _data: Data, runs: int) -> bool:
    counts = {f"{count:,} files": count for count in (20_000, 200_000)}
    commands = {
        title: haul_command(
            haul, title, End("Binary", tree(f"small-{count}", count, 2000)), End("Binary", TREE), {}
        )
        for title, count in counts.items()
    }
    few, many = take_turns(commands, reports("filesWritten", counts), runs).values()
    if few.fault or many.fault:
        return False
    ratio = many.seconds / few.seconds / 10
    print(f"  a file among 200,000 costs {ratio:.2f}x one among 20,000 (limit 1x)")
    return ratio <= 1 and many.peak_mib <= PEAK_MIB


OWN_CASES: dict[str, Callable[[str, Data, int], bool]] = {
    "ten-rows": ten_rows,
    "bad-rows": bad_rows,
    "small-files": small_files,
    **PIPELINE_CASES,
    **SERVING_CASES,
}
