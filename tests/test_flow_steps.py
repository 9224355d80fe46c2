"""What each transformation of a data flow computes. tests/spark/ compares them with Spark."""

import os
from datetime import date, datetime
from decimal import Decimal

import pytest

from support.flow_scripts import Text, compute, scripted, table_in, values
from support.flows import problems

PEOPLE = values(
    "id, name, team, pay",
    "(1, 'ann', 'x', 30)",
    "(2, 'Bob', 'y', 10)",
    "(3, 'cy', 'x', 30)",
    "(4, 'Di', NULL, NULL)",
    "(5, 'ed', 'x', 20)",
)
TEAMS = values("team, city", "('x', 'Oslo')", "('z', 'Rome')", "('x', 'Bern')", "(NULL, 'Nice')")
SOURCES = {
    "People": ("id as integer, name as string, team as string, pay as integer", PEOPLE),
    "Teams": ("team as string, city as string", TEAMS),
}


def flow_of(steps):
    """Puts the sources that the steps name before them, and a sink after the stream `Last`."""
    used = {name: source for name, source in SOURCES.items() if name in steps}
    lines = [f"source(output({columns})) ~> {name}" for name, (columns, _) in used.items()]
    if "~> Last" in steps:
        steps += "\nLast sink(partitionBy('hash', 1)) ~> Out"
    return "\n".join([*lines, steps]), {name: rows for name, (_, rows) in used.items()}


def sinks(work, steps, arguments=None, **more):
    script, sources = flow_of(steps)
    return compute(work, script, arguments, **sources, **more)


def result(work, steps, **more):
    return sinks(work, steps, **more)["Out"]


def failure(work, steps, **more):
    script, sources = flow_of(steps)
    run = work.play(scripted(work, script, **sources, **more))
    assert run.status != 0
    assert not work.files()
    return run.stderr


def column(table, name):
    return [row[table.names.index(name)] for row in table.rows]


def test_derive_sees_the_input_row_and_replaces_in_place(work):
    out = result(work, """People derive(ID = id * 10, old = id, {a"; --} = 'it\\'s') ~> Last""")
    assert out.names == ["ID", "name", "team", "pay", "old", 'a"; --']
    assert out.rows[1] == (20, "Bob", "y", 10, 2, "it's")


def test_steps_come_in_any_order_and_branch(work):
    out = sinks(
        work,
        """Rich sink() ~> A
        Rich aggregate(n = count()) ~> Count
        People filter(pay > 10) ~> Rich
        Count sink() ~> B""",
    )
    assert sorted(column(out["A"], "id")) == [1, 3, 5]
    assert out["B"].rows == [(3,)]


@pytest.mark.parametrize(
    ("options", "names"),
    [
        ("skipDuplicateMapOutputs: true", ["who", "id", "again"]),
        ("skipDuplicateMapInputs: true, skipDuplicateMapOutputs: true", ["who", "id"]),
    ],
)
def test_select_skips_duplicates(work, options, names):
    steps = f"People select(mapColumn(who = name, id, again = id, WHO = team), {options}) ~> Last"
    out = result(work, steps)
    assert out.names == names
    assert out.rows[0][:2] == ("ann", 1)


@pytest.mark.parametrize(
    ("disjoint", "second"), [("false", [2]), ("true", [1, 2, 3, 5])], ids=["first", "every"]
)
def test_split(work, disjoint, second):
    out = sinks(
        work,
        f"""People split(pay >= 20, pay >= 10, disjoint: {disjoint}) ~> S@(a, b, rest)
        S@a sink() ~> A
        S@b sink() ~> B
        S@rest sink() ~> Rest""",
    )
    ids = {name: sorted(column(table, "id")) for name, table in out.items()}
    assert ids == {"A": [1, 3, 5], "B": second, "Rest": [4]}


MATCHES = [(who, city) for who in (1, 3, 5) for city in ("Oslo", "Bern")]
LONE_PEOPLE = [(2, None), (4, None)]
LONE_TEAMS = [(None, "Rome"), (None, "Nice")]
ON_TEAM = "People@team == Teams@team"


def only(city):
    return [(who, city) for who in (1, 3, 5)] + LONE_PEOPLE


@pytest.mark.parametrize(
    ("step", "pairs"),
    [
        (f"join({ON_TEAM}, joinType: 'inner')", MATCHES),
        (f"join({ON_TEAM}, joinType: 'cross')", MATCHES),
        (f"join({ON_TEAM}, joinType: 'left')", MATCHES + LONE_PEOPLE),
        (f"join({ON_TEAM}, joinType: 'right')", MATCHES + LONE_TEAMS),
        (f"join({ON_TEAM}, joinType: 'outer')", MATCHES + LONE_PEOPLE + LONE_TEAMS),
        ("join(team === team)", [*MATCHES, (4, "Nice")]),
        ("join(byName('team') == byName('team'))", MATCHES),
        (f"lookup({ON_TEAM})", MATCHES + LONE_PEOPLE),
        (f"lookup({ON_TEAM}, multiple: false, pickup: 'any')", only("Oslo")),
        (f"lookup({ON_TEAM}, multiple: false, pickup: 'first', asc(city, true))", only("Bern")),
        (f"lookup({ON_TEAM}, multiple: false, pickup: 'last', asc(city, true))", only("Oslo")),
        (f"lookup({ON_TEAM} && city < 'O' + name, multiple: false)", only("Bern")),
    ],
)
def test_joins_and_lookups(work, step, pairs):
    steps = f"People, Teams {step} ~> J\nJ select(mapColumn(id, city, m = isMatch())) ~> Last"
    expected = [(*pair, None not in pair) for pair in pairs]
    assert result(work, steps).sorted == sorted(expected, key=repr)


@pytest.mark.parametrize(("negate", "ids"), [("false", [1, 3, 5]), ("true", [2, 4])])
def test_exists(work, negate, ids):
    out = result(work, f"People, Teams exists({ON_TEAM}, negate: {negate}) ~> Last")
    assert out.names == ["id", "name", "team", "pay"]
    assert sorted(column(out, "id")) == ids


def test_a_stream_joins_its_own_branch(work):
    out = result(
        work,
        """People select() ~> Other
        People, Other join(People@id + 1 == Other@id) ~> J
        J select(mapColumn(a = People@name, b = Other@name)) ~> Last""",
    )
    assert sorted(out.rows) == [("Bob", "cy"), ("Di", "ed"), ("ann", "Bob"), ("cy", "Di")]


def test_union_aligns_and_widens(work):
    out = sinks(
        work,
        """People filter(id == 1) ~> One
        Teams filter(city == 'Rome') ~> Rome
        Rome derive(PAY = 0.5) ~> Paid
        One, Paid union(byName: true) ~> Named
        One, Paid union(byName: false) ~> Placed
        Named sink() ~> A
        Placed sink() ~> B""",
    )
    assert out["A"].sorted == [(1, "ann", "x", 30.0, None), (None, None, "z", 0.5, "Rome")]
    assert out["B"].sorted == [("1", "ann", "x", 30), ("z", "Rome", "0.5", None)]


def test_first_and_last_follow_a_sort(work):
    out = result(
        work,
        """People sort(desc(name, false), caseInsensitive: true) ~> Sorted
        Sorted aggregate(groupBy(x = team === 'x'), a = first(name), z = last(pay),
                         all = collect(id)) ~> Last""",
    )
    assert out.sorted == [(False, "Di", 10, [4, 2]), (True, "ed", 30, [5, 3, 1])]


def test_an_aggregate_of_no_rows_is_one_row(work):
    steps = "People filter(false) ~> None\nNone aggregate(n = count(), s = sum(pay)) ~> Last"
    assert result(work, steps).rows == [(0, None)]


def test_windows(work):
    out = result(
        work,
        """People window(over(team), desc(pay, false), n = rowNumber(), r = rank(),
                         total = sum(pay), before = lag(id)) ~> Whole
        Whole window(asc(id, true), startRowOffset: -1L, endRowOffset: 0L, two = sum(id)) ~> Near
        Near select(mapColumn(id, n, r, total, before, two)) ~> Last""",
    )
    assert out.sorted == [
        (1, 1, 1, 80, None, 1),
        (2, 1, 1, 10, None, 3),
        (3, 2, 1, 80, 1, 5),
        (4, 1, 1, None, None, 7),
        (5, 3, 3, 80, 3, 9),
    ]


def test_rank_and_keys_follow_the_order(work):
    out = result(
        work,
        """People rank(desc(pay, true), output(r as long)) ~> Rank
        Rank rank(desc(pay, true), output(d as integer), dense: true) ~> Dense
        Dense keyGenerate(output(k as long), startAt: 10L, stepValue: 5L) ~> Keys
        Keys select(mapColumn(id, r, d, k)) ~> Last""",
    )
    assert out.rows == [(4, 1, 1, 10), (1, 2, 2, 15), (3, 2, 2, 20), (5, 4, 3, 25), (2, 5, 4, 30)]


def test_marks_take_the_first_true_condition_and_survive(work):
    out = result(
        work,
        """People alterRow(deleteIf(id == 1), updateIf(id <= 2), upsertIf(pay == 30)) ~> Marked
        Teams filter(team == 'z') ~> Plain
        Marked, Plain union(byName: true) ~> All
        All aggregate(marks = collect(case(isDelete(), 'D', isUpdate(), 'U', isUpsert(), 'P',
                                           isInsert(), 'I'))) ~> Last""",
    )
    assert out.rows == [(list("DUPIII"),)]


def test_pivots(work):
    out = sinks(
        work,
        """People pivot(groupBy(odd = id % 2), pivotBy(team, ['y', 'x']), n = count(),
                        top = max(pay), columnNaming: '$V_$N', lateral: true) ~> Listed
        People pivot(pivotBy(team), n = count(), columnNaming: '$N$V') ~> Found
        Listed sink() ~> A
        Found sink() ~> B""",
    )
    assert out["A"].names == ["odd", "y_n", "y_top", "x_n", "x_top"]
    assert out["A"].sorted == [(0, 1, 10, None, None), (1, None, None, 3, 30)]
    assert (out["B"].names, out["B"].rows) == (["nnull", "nx", "ny"], [(1, 3, 1)])


@pytest.mark.parametrize(
    ("ignore", "nulls"), [("true", []), ("false", [(4, "team", None), (4, "pay", None)])]
)
def test_unpivot(work, ignore, nulls):
    out = result(
        work,
        f"""People filter(id == 4) ~> One
        One unpivot(output(k as string, v as string), ungroupBy(id), lateral: true,
                    ignoreNullPivots: {ignore}) ~> Last""",
    )
    assert (out.names, out.rows) == (["id", "k", "v"], [(4, "name", "Di"), *nulls])


ORDERS = values(
    "id, tags, cart",
    "(1, ['a', 'b'], {'orders': [{'n': 1, 'items': ['p', 'q']}, {'n': 2, 'items': []}]})",
    "(2, [], {'orders': []})",
    "(3, NULL, NULL)",
)
NESTED = """source(output(id as integer, tags as string[],
    cart as (orders as (n as integer, items as string[])[]))) ~> Orders
"""
ITEMS = "mapColumn(id, cart.orders.n, item = cart.orders.items)"
ORDERED = [(1, 1, "p"), (1, 1, "q"), (1, 2, None)]


@pytest.mark.parametrize(
    ("step", "rows"),
    [
        (f"unroll(cart.orders.items), {ITEMS}", [*ORDERED, (2, None, None), (3, None, None)]),
        (f"unroll(cart.orders.items, cart.orders), {ITEMS}", ORDERED),
        (f"unroll(cart.orders, cart.orders), {ITEMS}", [(1, 1, ["p", "q"]), (1, 2, [])]),
        (
            "unroll(tags, tags), unroll(cart.orders), mapColumn(tags, each(cart.orders, "
            "match(type == 'integer')))",
            [("a", 1), ("a", 2), ("b", 1), ("b", 2)],
        ),
    ],
)
def test_fold_down(work, step, rows):
    assert result(work, f"{NESTED}Orders foldDown({step}) ~> Last", Orders=ORDERS).rows == rows


def test_unfold_repeats_a_row(work):
    steps = NESTED + "Orders derive(t = unfold(tags)) ~> D\nD select(mapColumn(id, t)) ~> Last"
    assert result(work, steps, Orders=ORDERS).rows == [(1, "a"), (1, "b"), (2, None), (3, None)]


def test_assertions_mark_rows(work):
    out = result(
        work,
        f"""People, Teams assert(expectTrue(pay > 10, false, 'paid'),
            expectTrue(pay > 10, true, 'known', null, 'low'),
            expectUnique(pay, false, 'alone', id != 5),
            expectExists({ON_TEAM}, true, 'placed')) ~> Checked
        Checked select(mapColumn(id, bad = isError(), a = hasError('paid'), b = hasError('known'),
                                 c = hasError('alone'), d = hasError('placed'))) ~> Last""",
    )
    assert out.sorted == [
        (1, True, False, False, True, False),
        (2, True, True, True, False, True),
        (3, True, False, False, True, False),
        (4, True, True, False, False, False),
        (5, False, False, False, False, False),
    ]


def test_an_assertion_aborts_with_its_first_row(work):
    step = "People assert(expectTrue(id < 3, false, 'small', null, name), abort: true) ~> Last"
    assert 'a row fails the assertion "small": "cy"' in failure(work, step)


def test_a_failed_cast_marks_its_row(work):
    out = result(
        work,
        """source(output(n as string, d as string)) ~> In
        In cast(output(n as integer, d as date 'dd.MM.yyyy'), errors: true) ~> Cast
        Cast derive(bad = isError()) ~> Last""",
        In=Text("n,d\n1,02.03.2024\nx,\n,\n"),
    )
    assert out.rows == [(1, date(2024, 3, 2), False), (None, None, True), (None, None, False)]


@pytest.mark.parametrize(
    ("text", "options"),
    [
        ("""{"n": 7, "s": "a|b"}""", "format: 'json', documentForm: 'singleDocument'"),
        ('n|s\\n7|"a|b"', "format: 'delimited', columnDelimiter: '|', columnNamesAsHeader: true"),
    ],
)
def test_parse(work, text, options):
    steps = f"People parse(p = '{text}' ? (n as integer, s as string), {options}) ~> Last"
    assert column(result(work, steps), "p")[0] == {"n": 7, "s": "a|b"}


def test_parse_xml(work):
    out = result(
        work,
        """People parse(p = iif(id == 1, '<r k="v"><n>7</n></r>', '<r>')
                            ? (r as ({@k} as string, n as integer[])), format: 'xml') ~> Last""",
    )
    assert column(out, "p")[:2] == [{"r": {"@k": "v", "n": [7]}}, None]


@pytest.mark.parametrize(
    ("notation", "text"), [("json", '{"n":1,"s":"a,\\"b"}'), ("delimited", '1,"a,\\"b"')]
)
def test_stringify(work, notation, text):
    steps = (
        f"""People stringify(t = @(n = id, s = 'a,"b') ? string, format: '{notation}') ~> Last"""
    )
    assert column(result(work, steps), "t")[0] == text


def test_patterns_reach_drifted_columns(work):
    out = result(
        work,
        """source(output(id as integer), allowSchemaDrift: true) ~> In
        In derive(each(match(type == 'string' && position > 1), $$ = upper($$),
                       $$ + '_len' = length($$))) ~> Upper
        Upper select(mapColumn(each(match(origin == 'In')), was = byName('a_old'),
                               each(patternMatch(`^(.)_old_len`), $1 + '!' = $$))) ~> Last""",
        In=Text("a_old,id,b_old\nxy,1,z\n"),
    )
    assert (out.names, out.rows) == (["id", "was", "a!", "b!"], [(1, "XY", 2, 1)])


def test_a_pattern_tells_the_streams_of_a_join_apart(work):
    out = result(
        work,
        f"""People, Teams join({ON_TEAM}) ~> J
        J aggregate(each(match(stream == 'Teams'), 'least_' + $$ = min($$))) ~> Last""",
    )
    assert (out.names, out.rows) == (["least_team", "least_city"], [("x", "Bern")])


def test_cache_sinks_serve_expressions(work):
    out = result(
        work,
        """People derive(city = TeamCache#lookup(team).city, n = size(TeamCache#mlookup(team)),
                         share = pay / SumCache#output().total) ~> D
        D filter(id < 3) ~> F
        F select(mapColumn(city, share, many = n === 2)) ~> Last
        Teams sink(store: 'cache', format: 'inline', keys: ['team']) ~> TeamCache
        People aggregate(total = sum(pay) + 10) ~> Sum
        Sum sink(store: 'cache', format: 'inline') ~> SumCache""",
    )
    assert out.sorted == [("Oslo", 0.3, True), (None, 0.1, False)]


def test_a_parameter_is_an_expression(work):
    script, sources = flow_of("People derive(a = $label, b = $least + 1) ~> Last")
    script = "parameters{ label as string, least as integer (4), idle as date }\n" + script
    out = compute(work, script, {"label": "upper(name) + '!'"}, **sources)["Out"]
    assert out.rows[0][-2:] == ("ANN!", 5)


def test_a_projection_converts_by_name_and_reports_what_it_cannot(work):
    script, _ = flow_of(
        """source(output(n as decimal(5,2), gone as long, d as date 'dd/MM/yyyy'),
                  allowSchemaDrift: false, limit: 2) ~> Last"""
    )
    text = Text("D,extra,n\n01/02/2024,a,1.5\nnever,b,2\n02/02/2024,c,3\n")
    work.play(scripted(work, script, Last=text)).expect(0, 'the source has no column "gone"')
    rows = [(Decimal("1.50"), None, date(2024, 2, 1)), (Decimal(2), None, None)]
    assert table_in(work.sink / "Out").rows == rows


def test_a_projection_names_a_headless_file_by_position(work):
    steps = "source(output({_col0_} as integer, {_col1_} as string)) ~> Last"
    out = result(work, steps, Last=Text("1,a\n", has_header=False))
    assert (out.names, out.rows) == (["_col0_", "_col1_"], [(1, "a")])


@pytest.mark.parametrize(
    ("text", "cause"), [("b\n1\n", 'has no column "a"'), ("a,b\n1,2\n", 'lacks the column "b"')]
)
def test_validate_schema(work, text, cause):
    steps = "source(output(a as long), allowSchemaDrift: false, validateSchema: true) ~> Last"
    assert cause in failure(work, steps, Last=Text(text))


def test_inferred_types_lose_nothing(work):
    out = result(
        work,
        """source(allowSchemaDrift: true, inferDriftedColumnTypes: true,
                  dateFormats: ['dd.MM.yyyy']) ~> Last""",
        Last=Text(
            "i,l,f,b,d,t,zip,huge,none\n"
            "1,1,1,TRUE,01.02.2024,2024-02-01 03:04:05,007,12345678901234567890123,\n"
            ",3000000000,2.5,false,,2024-02-02,1,1,\n"
        ),
    )
    kinds = ["INTEGER", "BIGINT", "DOUBLE", "BOOLEAN", "DATE"]
    assert list(out.types.values())[:5] == kinds
    assert out.rows[0][5].replace(tzinfo=None) == datetime(2024, 2, 1, 3, 4, 5)
    assert out.rows[0][6:] == ("007", "12345678901234567890123", None)


def test_a_long_flow_runs(work):
    steps = [f"S{n} derive(id = id + 1) ~> S{n + 1}" for n in range(400)]
    out = result(work, "\n".join(["People select() ~> S0", *steps, "S400 select() ~> Last"]))
    assert sorted(column(out, "id")) == [401, 402, 403, 404, 405]


@pytest.mark.parametrize("cores", [1, 8])
def test_order_holds_on_any_number_of_threads(work, cores):
    allowed = sorted(os.sched_getaffinity(0))[:cores]
    work.launcher = ["taskset", "--cpu-list", ",".join(map(str, allowed))]
    rows = 300_000
    out = result(
        work,
        """source(output(i as long)) ~> In
        In filter(i % 2 == 1) ~> Odd
        In filter(i % 2 == 0) ~> Even
        Odd, Even union(byName: true) ~> All
        All keyGenerate(output(k as long), startAt: 0L) ~> Keys
        Keys aggregate(groupBy(g = i % 3), a = first(i), z = last(i), k = first(k)) ~> Last""",
        In=f"SELECT range AS i FROM range({rows})",
    )
    assert out.sorted == [(0, 3, rows - 6, 1), (1, 1, rows - 2, 0), (2, 5, rows - 4, 2)]


@pytest.mark.parametrize(
    ("steps", "problem"),
    [
        (
            "People filter(pya > 1) ~> Last",
            'step Last, line 2, column 15: there is no column "pya"',
        ),
        ("People filter(pay >) ~> Last", "step Last, line 2, column 20: a value should come here"),
        ("People, Nobody union() ~> Last", 'there is no stream "Nobody"'),
        ("People, B union() ~> Last\nLast select() ~> B", "Last reads B reads Last"),
        ("People select() ~> Last\nPeople select() ~> Last", "two steps have this name"),
        ("People join(true) ~> Last", "join reads at least 2 streams, not 1"),
        ("People split(true, true) ~> S@(a)\nS@a sink() ~> O", "2 conditions for 1 stream."),
        ("People select() ~> A", "has no sink"),
        ("People select(mapColumn(each(match(false)))) ~> Last", "no column reaches this sink"),
        ("People select(mapColumn(each(patternMatch(`a)(`)))) ~> Last", '"a)(" is not a regular'),
        ("People, Teams join(true) ~> J\nJ filter(team == '') ~> Last", "either of two columns"),
        ("People foldDown(unroll(name)) ~> Last", '"name" is string, not an array'),
        ("People filter($p) ~> Last", 'no parameter "p"'),
        ("People derive(a = Teams#output()) ~> Last", 'there is no cache sink "Teams"'),
        ("People sink(mapColumn(id, ID = pay), skipDuplicateMapOutputs: false) ~> O", "two of its"),
    ],
)
def test_a_mistake_is_placed(work, steps, problem):
    script, sources = flow_of(steps)
    found = problems(work, scripted(work, script, **sources))
    assert any(each.startswith("invalid") and problem in each for each in found), found
    assert problem in failure(work, steps)


def test_check_names_all_that_haul_lacks(work):
    script, sources = flow_of(
        """People call(timeout: 30) ~> A
        A, Teams join(x == city, matchType: 'fuzzy') ~> B
        B sort(asc(y, true), locale: 'tr') ~> C
        C derive(each(match(true()), $$ = sparkle($$))) ~> Last"""
    )
    found = problems(work, scripted(work, script, **sources))
    lacks = {"A": '"call"', "B": "fuzzy", "C": '"locale"', "Last": "sparkle"}
    assert len(found) == len(lacks), found
    for each, (step, name) in zip(found, lacks.items(), strict=True):
        assert f"step {step}," in each
        assert name in each


def test_a_drifted_column_cannot_be_named(work):
    steps = "source(allowSchemaDrift: true) ~> In\nIn filter(a == 'x') ~> Last"
    assert "byName()" in failure(work, steps, In=Text("a\nx\n"))


def test_rows_without_columns_are_not_lost_unnoticed(work):
    steps = "source() ~> In\nIn select(mapColumn(each(match(name == 'b')))) ~> Last"
    assert "no column reaches this sink" in failure(work, steps, In=Text("a\nx\n"))
