"""Reads the copy logs that a run leaves."""

import csv
import json


def log_folder(work, run):
    return work.root / run.output["logFilePath"]


def entries_in(folder):
    """The rows of every log file below `folder`."""
    entries = []
    for path in sorted(folder.rglob("*.txt")):
        with path.open(newline="", encoding="utf-8") as file:
            entries += csv.DictReader(file)
    return entries


def record_in(folder):
    return json.loads((folder / "run.json").read_bytes())


def skipped_rows_in(folder):
    return [json.loads(line) for line in (folder / "skipped-rows.jsonl").read_bytes().splitlines()]
