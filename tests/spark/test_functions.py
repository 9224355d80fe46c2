"""Each function of data flows beside Spark's, on seeded rows with NULLs and edge values."""

import json
import math
import random
import re
from pathlib import Path

import pytest

from support import duck
from support.flow_scripts import scripted, values
from support.workspace import Workspace

ROWS = 400
GROUPS = 40

# Each column's type, and the texts from which its values are drawn.
COLUMNS = json.loads(Path(__file__).with_name("function_inputs.json").read_text())

ORDERED = "PARTITION BY g ORDER BY n NULLS FIRST"
WINDOWS = f"""FROM rows WINDOW tied AS ({ORDERED}), unique AS ({ORDERED}, id),
    whole AS ({ORDERED}, id ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING),
    moving AS ({ORDERED}, id ROWS BETWEEN 2 PRECEDING AND 1 FOLLOWING)"""

# For each section of functions.txt: the rows' key, the step, and the rest of Spark's query.
SECTIONS = {
    "derive": ("id", "derive(", "FROM rows"),
    "aggregate": ("g", "aggregate(groupBy(g),", "FROM rows GROUP BY g"),
    "window": ("id", "window(over(g), asc(n, true),", WINDOWS),
    "moving window": (
        "id",
        "window(over(g), asc(n, true), startRowOffset: -2L, endRowOffset: 1L,",
        WINDOWS,
    ),
}


def read_cases():
    """By section: a flow's expression, `==>` or for nearly equal doubles `~=>`, and Spark's."""
    sections = {}
    for line in Path(__file__).with_name("functions.txt").read_text().splitlines():
        if match := re.fullmatch(r"(.+) ([=~]=>) (.+)", line):
            sections[next(reversed(sections))].append(match.groups())
        elif line.startswith("["):
            sections[line.strip("[]")] = []
    return sections


CASES = read_cases()


def seeded_rows():
    chance = random.Random(9)
    columns = [range(ROWS), [chance.randrange(GROUPS) for _ in range(ROWS)]]
    for column in COLUMNS.values():
        kind, texts = column["type"], column["values"]
        literals = ["'" + text.replace("'", "''") + "'" for text in texts]
        pool = [f"{literal}::{kind}" for literal in literals + ["NULL"] * (1 + len(texts) // 10)]
        columns.append(chance.sample(pool * math.ceil(ROWS / len(pool)), ROWS))
    rows = [f"({', '.join(map(str, row))})" for row in zip(*columns, strict=True)]
    return values(", ".join(["id", "g", *COLUMNS]), *rows)


def columns_in(folder, key):
    """Each column's type, and its values as text in the order of the key."""
    files = f"{folder}/*.parquet"
    types = {
        name: kind.removesuffix(" WITH TIME ZONE") for name, kind in duck.types_of(files).items()
    }
    texts = ", ".join(
        f"replace({name}::{kind}::VARCHAR, '-nan', 'nan')" for name, kind in types.items()
    )
    rows = duck.query(f"SELECT {texts} FROM {duck.scan(files)} t ORDER BY t.{key}")
    return {
        name: (types[name], column)
        for name, column in zip(types, zip(*rows, strict=True), strict=True)
    }


def by_haul(work, section):
    key, step, _ = SECTIONS[section]
    columns = ",\n".join(f"e{i} = {flow}" for i, (flow, _, _) in enumerate(CASES[section]))
    declared = [f"{name} as {column['type']}" for name, column in COLUMNS.items()]
    script = f"""source(output(id as integer, g as integer, {", ".join(declared)})) ~> Rows
        Rows {step} {columns}) ~> Made
        Made sink() ~> Out"""
    work.play(scripted(work, script, Rows=seeded_rows())).expect(0)
    return columns_in(work.sink / "Out", key)


def by_spark(session, work, section):
    key, _, rest = SECTIONS[section]
    rows = session.read.parquet(str(work.source / "Rows"))
    rows.createOrReplaceTempView("rows")
    columns = ", ".join(f"{sql} AS e{i}" for i, (_, _, sql) in enumerate(CASES[section]))
    session.sql(f"SELECT {key}, {columns} {rest}").write.parquet(str(work.root / "spark"))
    return columns_in(work.root / "spark", key)


@pytest.fixture(scope="module")
def results(spark, tmp_path_factory):
    """What haul and Spark make of a section, computed once."""
    session = spark.newSession()
    for name, value in {
        "ansi.enabled": "false",
        "legacy.timeParserPolicy": "LEGACY",
        "parquet.inferTimestampNTZ.enabled": "false",
        "parquet.outputTimestampType": "TIMESTAMP_MICROS",
        "parquet.datetimeRebaseModeInRead": "CORRECTED",
        "parquet.datetimeRebaseModeInWrite": "CORRECTED",
        "codegen.factoryMode": "NO_CODEGEN",  # Compiling would take longer than the rows do.
        "codegen.wholeStage": "false",
    }.items():
        session.conf.set(f"spark.sql.{name}", value)
    works = {section: Workspace(tmp_path_factory.mktemp("flow")) for section in SECTIONS}
    return {
        section: (by_haul(work, section), by_spark(session, work, section))
        for section, work in works.items()
    }


def is_near(ours, theirs):
    if ours is None or theirs is None:
        return False
    return math.isclose(float(ours), float(theirs), rel_tol=1e-12, abs_tol=1e-12)


@pytest.mark.parametrize(
    ("section", "index"),
    [
        pytest.param(section, index, id=f"{section}: {case[0]}")
        for section, cases in CASES.items()
        for index, case in enumerate(cases)
    ],
)
def test_a_function_gives_what_sparks_does(results, section, index):
    flow, arrow, _ = CASES[section][index]
    haul, spark = results[section]
    (our_type, ours), (their_type, theirs) = haul[f"e{index}"], spark[f"e{index}"]
    used = [name for name in haul if name in re.findall(r"\w+", flow)]
    differences = {
        (tuple(haul[name][1][row] for name in used), mine, other)
        for row, (mine, other) in enumerate(zip(ours, theirs, strict=True))
        if mine != other and not (arrow == "~=>" and is_near(mine, other))
    }
    assert (our_type, differences) == (their_type, set()), f"{used}, haul's and Spark's"
    assert any(value is not None for value in ours)
