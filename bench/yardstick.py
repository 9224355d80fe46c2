"""Time haul beside the fastest peers on the same files, and check what each one wrote.

Start it with ./dev bench. haul is timed as a whole process, and a Python peer after its imports.
Exit status 1 means that haul failed, wrote wrong data, or missed a bar or a limit.
"""

import argparse
import json
import os
import sys
from pathlib import Path

import duckdb

from copy_cases import COPY_CASES
from data import HOME, Data, read_shapes
from definitions import haul_command
from format_cases import FORMAT_CASES, merge_files
from own_cases import OWN_CASES, PEAK_MIB
from peer_cases import PARQUET_SINK, ROW_CASES, Case, declared_types, files_verified
from timing import take_turns

SIZE_OVER_POLARS = 1.1
SHAPED_CASES = ROW_CASES | COPY_CASES | FORMAT_CASES
CASES = [*SHAPED_CASES, "merge-files", "files-verified", *OWN_CASES]


def fault_in(case: Case, contender: str, printed: str) -> str:
    try:
        if not case.is_correct():
            return "wrote wrong data"
    except duckdb.Error as error:
        return f"wrote unreadable data: {str(error).splitlines()[0]}"
    if contender != "haul":
        return ""
    if case.settings.get("validateDataConsistency"):
        output = json.loads(printed)["activityRuns"][0]["output"]
        if output["dataConsistencyVerification"]["VerificationResult"] != "Verified":
            return "did not verify"
    return "wrote wrong column types" if case.types and case.types != declared_types() else ""


def compare(title: str, case: Case, haul: str, runs: int, uses_haul_copy: bool = False) -> bool:
    print(title)
    commands = case.peers | {
        "haul": [haul, "copy", str(case.source.path), str(case.sink.path)]
        if uses_haul_copy
        else haul_command(haul, title, case.source, case.sink, case.settings)
    }
    timings = take_turns(
        commands, lambda name, printed: fault_in(case, name, printed), runs, case.reset
    )
    ours = timings.pop("haul")
    peers = {name: timing for name, timing in timings.items() if not timing.fault}
    if ours.fault or not peers:
        return False
    best = min(peers, key=lambda name: peers[name].seconds)
    ratio = peers[best].seconds / ours.seconds
    verdict = (
        f"{ratio:.2f}x {best} (bar {case.bar}x), peak {ours.peak_mib:.0f} MiB (limit {PEAK_MIB})"
    )
    size = 0.0
    if "polars" in peers and case.sink == PARQUET_SINK:
        size = ours.written_mib / peers["polars"].written_mib
        verdict += f", size {size:.2f}x polars (limit {SIZE_OVER_POLARS}x)"
    print(f"{title}: {verdict}", flush=True)
    return ratio >= case.bar and ours.peak_mib <= PEAK_MIB and size <= SIZE_OVER_POLARS


def read_arguments(
    about: str, cases: list[str], usual_shapes: list[str] | None = None
) -> tuple[argparse.Namespace, list[Data]]:
    parser = argparse.ArgumentParser(prog="./dev bench", description=about)
    parser.add_argument("cases", nargs="*", help="default: all of " + ", ".join(cases))
    parser.add_argument("--haul", required=True, help="the binary; ./dev gives the release build")
    parser.add_argument("--shapes", type=Path, default=Path(__file__).with_name("shapes.json"))
    parser.add_argument("--shape", action="append", help=f"default: {usual_shapes or 'all'}")
    parser.add_argument("--scale", type=float, default=1.0, help="multiplies each shape's rows")
    parser.add_argument("--runs", type=int, default=3)
    arguments = parser.parse_args()
    shapes = read_shapes(arguments.shapes, arguments.scale)
    if unknown := set(arguments.cases) - set(cases):
        parser.error(f"no such case: {', '.join(unknown)}")
    if unknown := set(arguments.shape or []) - {data.name for data in shapes}:
        parser.error(f"no such shape: {', '.join(unknown)}")
    os.environ["HAUL_HOME"] = str(HOME / "state")
    arguments.cases = arguments.cases or cases
    chosen = arguments.shape or usual_shapes
    return arguments, [data for data in shapes if not chosen or data.name in chosen]


def main() -> int:
    arguments, shapes = read_arguments(__doc__, CASES)
    haul, runs = arguments.haul, arguments.runs
    verdicts = []
    for name in arguments.cases:
        if make := SHAPED_CASES.get(name):
            for data in shapes:
                title = f"{name}/{data.name}"
                verdicts.append(compare(title, make(data), haul, runs, name in COPY_CASES))
        elif name == "merge-files":
            verdicts.append(compare(name, merge_files(shapes[0]), haul, runs))
        elif name in OWN_CASES:
            print(name)
            verdicts.append(OWN_CASES[name](haul, shapes[0], runs))
        else:
            verdicts.append(compare(name, files_verified(), haul, runs))
    return 0 if all(verdicts) else 1


if __name__ == "__main__":
    sys.exit(main())
