"""Each transformation against the same work in Spark's SQL, on seeded rows with NULLs and edges.

ADF runs flows on Spark, but how it translates them is not published: the SQL here is haul's
reading of its documentation. `id` is the order of a file's rows.
"""

import random
from decimal import Decimal

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from support.flow_scripts import compute
from support.workspace import Workspace

VALUES = {
    "k": (pa.int32(), [0, 1, 2, 3, -1, 2**31 - 1, -(2**31)]),
    "s": (pa.string(), ["", "a", "A", "b", "a ", "é", "Z", "😀", "\uffff"]),
    "x": (pa.float64(), [0.0, 0.5, -1.25, 1e300, float("inf"), float("-inf"), float("nan")]),
    "m": (pa.decimal128(9, 2), [Decimal("0.00"), Decimal("-0.01"), Decimal("9999999.99")]),
    "a": (pa.list_(pa.int32()), [[], [None], [1], [3, 1, 3]]),
}
PROJECTION = "id as long, k as integer, s as string, x as double, m as decimal(9,2), a as integer[]"
PAIR = "select(mapColumn(l = L@id, r = R@id))"
BY_S = "PARTITION BY k ORDER BY s DESC NULLS FIRST"
WHOLE = "ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING"
CONDITIONS = {
    "key": ("L@k == R@k", "L.k = R.k"),
    "safe": ("L@k === R@k && L@s === R@s", "L.k <=> R.k AND L.s <=> R.s"),
    "double": ("L@x == R@x", "L.x = R.x"),
    "either": ("L@m > R@m || L@s == R@s", "L.m > R.m OR L.s = R.s"),
}

# By name: the steps, one after another, and the SQL.
CASES = {
    "derive": (
        ["L derive(k = id, was = k, s = s + '!')", "select(mapColumn(k, was, s))"],
        "SELECT id, k, s || '!' FROM L",
    ),
    "filter": (["L filter(x > 0 || s < 'b')"], "SELECT * FROM L WHERE x > 0 OR s < 'b'"),
    "unionByName": (
        [
            "R select(mapColumn(k = id, x = k))",
            ", L union(byName: true)",
            "select(mapColumn(k, x, s))",
        ],
        "SELECT k, x, s FROM L UNION ALL SELECT id, k, NULL FROM R",
    ),
    "aggregate": (
        ["L aggregate(groupBy(s, x), n = count(), c = count(k), t = sum(m), lo = min(k))"],
        "SELECT s, x, count(*), count(k), sum(m), min(k) FROM L GROUP BY s, x",
    ),
    "firstAndLast": (
        ["L aggregate(groupBy(k), f = first(s), z = last(m))"],
        "SELECT k, min_by(s, id), max_by(m, id) FROM L GROUP BY k",
    ),
    "pattern": (
        ["L aggregate(each(match(type == 'string' || type == 'double'), $$ = max($$)))"],
        "SELECT max(s), max(x) FROM L",
    ),
    "window": (
        [
            "L window(over(k), desc(s, true), n = rowNumber(), r = rank(), d = denseRank(), "
            "p = lag(x), t = sum(m))",
            "select(mapColumn(id, n, r, d, p, t))",
        ],
        f"SELECT id, row_number() OVER ({BY_S}, id), rank() OVER ({BY_S}), dense_rank() OVER "
        f"({BY_S}), lag(x) OVER ({BY_S}, id), sum(m) OVER ({BY_S} {WHOLE}) FROM L",
    ),
    "frame": (
        [
            "L window(over(k), desc(s, true), startRowOffset: -2L, endRowOffset: 1L, t = sum(m))",
            "select(mapColumn(id, t))",
        ],
        f"SELECT id, sum(m) OVER ({BY_S}, id ROWS BETWEEN 2 PRECEDING AND 1 FOLLOWING) FROM L",
    ),
    "sort": (
        [
            "L sort(asc(s, false), desc(x, true), caseInsensitive: true)",
            "keyGenerate(output(seq as long), startAt: 1L)",
            "select(mapColumn(id, seq))",
        ],
        "SELECT id, row_number() OVER (ORDER BY lower(s) NULLS LAST, x DESC NULLS FIRST, id) "
        "FROM L",
    ),
    "rank": (
        ["L rank(asc(x, true), desc(s, false), output(r as long))", "select(mapColumn(id, r))"],
        "SELECT id, rank() OVER (ORDER BY x NULLS FIRST, s DESC NULLS LAST) FROM L",
    ),
    "alterRow": (
        [
            "L alterRow(deleteIf(k > 1), updateIf(x > 0))",
            "select(mapColumn(id, d = isDelete(), u = isUpdate()))",
        ],
        "SELECT id, (k > 1) IS TRUE, (k > 1) IS NOT TRUE AND (x > 0) IS TRUE FROM L",
    ),
    "pivot": (
        ["L pivot(groupBy(k), pivotBy(s, ['b', 'é']), t = sum(m), n = count(x), lateral: true)"],
        "SELECT * FROM (SELECT k, s, m, x FROM L) "
        "PIVOT (sum(m) AS t, count(x) AS n FOR s IN ('b', 'é'))",
    ),
    "unpivot": (
        [
            "L select(mapColumn(id, k, x))",
            "unpivot(output(c as string, v as double), ungroupBy(id), ignoreNullPivots: true)",
        ],
        "SELECT * FROM (SELECT id, double(k) AS k, x FROM L) UNPIVOT (v FOR c IN (k, x))",
    ),
    "foldDown": (["L foldDown(unroll(a), mapColumn(id, a))"], "SELECT id, explode_outer(a) FROM L"),
    "foldDownRoot": (
        ["L foldDown(unroll(a, a), mapColumn(id, a))"],
        "SELECT id, explode(a) FROM L",
    ),
    "cast": (
        ["L cast(output(k as string, m as integer, s as double))", "select(mapColumn(k, m, s))"],
        "SELECT string(k), int(m), try_cast(s AS double) FROM L",
    ),
    "assert": (
        ["L assert(expectUnique(k, s, false, 'u'))", "select(mapColumn(id, e = isError()))"],
        "SELECT id, count(*) OVER (PARTITION BY k, s) > 1 FROM L",
    ),
    "json": (
        [
            "L stringify(t = @(k = k, s = s, a = a) ? string, format: 'json')",
            "parse(p = t ? (k as long, s as string, a as long[]), format: 'json')",
            "select(mapColumn(id, p.k, p.s, p.a))",
        ],
        "SELECT id, p.* FROM (SELECT id, from_json(to_json(struct(k, s, a)), "
        "'k long, s string, a array<long>') AS p FROM L)",
    ),
    "splitFirst": (["S@b select()"], "SELECT * FROM L WHERE (k > 1) IS NOT TRUE AND x > 0"),
    "splitRest": (
        ["S@rest select()"],
        "SELECT * FROM L WHERE (k > 1) IS NOT TRUE AND (x > 0) IS NOT TRUE",
    ),
}
for name, (condition, on) in CONDITIONS.items():
    for kind, sql in {"inner": "", "left": "LEFT", "right": "RIGHT", "outer": "FULL"}.items():
        CASES[f"{kind}_{name}"] = (
            [f"L, R join({condition}, joinType: '{kind}')", PAIR],
            f"SELECT L.id, R.id FROM L {sql} JOIN R ON {on}",
        )
    for negate, sql in {"false": "SEMI", "true": "ANTI"}.items():
        CASES[f"{sql.lower()}_{name}"] = (
            [f"L, R exists({condition}, negate: {negate})"],
            f"SELECT * FROM L {sql} JOIN R ON {on}",
        )
    CASES[f"lookup_{name}"] = (
        [f"L, R lookup({condition}, multiple: false, pickup: 'last', asc(id, true))", PAIR],
        f"SELECT L.id, max(R.id) FROM L LEFT JOIN R ON {on} GROUP BY L.id",
    )


def seeded_table(seed, rows):
    dice = random.Random(seed)
    columns = {"id": pa.array(range(rows), pa.int64())}
    for name, (kind, choices) in VALUES.items():
        columns[name] = pa.array(dice.choices([None, *choices], k=rows), kind)
    return pa.table(columns)


def lines_of(name, steps):
    """Each step after the first reads the one before."""
    for number, step in enumerate(steps):
        before = f"{name}{number - 1}" if number else ""
        yield f"{before} {step} ~> {name}{number}"
    yield f"{name}{len(steps) - 1} sink() ~> {name}"


@pytest.fixture(scope="module")
def results(spark, tmp_path_factory):
    work = Workspace(tmp_path_factory.mktemp("steps"))
    sources = {}
    for seed, (name, rows) in enumerate({"L": 150, "R": 12}.items()):
        path = work.root / f"{name}.parquet"
        pq.write_table(seeded_table(seed, rows), path)
        spark.read.parquet(str(path)).createOrReplaceTempView(name)
        sources[name] = f"FROM '{path}'"
    lines = [f"source(output({PROJECTION})) ~> {name}" for name in sources]
    lines.append("L split(k > 1, x > 0, disjoint: false) ~> S@(a, b, rest)")
    lines += [line for name, (steps, _) in CASES.items() for line in lines_of(name, steps)]
    return compute(work, "\n".join(lines), **sources)


@pytest.mark.parametrize("name", CASES)
def test_a_step_gives_sparks_rows(spark, results, name):
    expected = [tuple(row) for row in spark.sql(CASES[name][1]).collect()]
    assert expected
    # As text, in which NaN equals itself.
    assert sorted(map(repr, results[name].rows)) == sorted(map(repr, expected))
