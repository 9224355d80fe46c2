"""The expressions of data flows. tests/spark compares their functions with Spark's."""

import math
import random
from fractions import Fraction
from pathlib import Path

import pytest

from support import duck
from support.factory import reference
from support.flow_scripts import Text, compute, scripted, values
from support.flows import problems

ONE_ROW = values("id", "(1)")


def deriving(columns, projection="id as integer", step="derive"):
    return (
        f"source(output({projection})) ~> Rows\nRows {step}({columns}) ~> Made\nMade sink() ~> Out"
    )


@pytest.mark.parametrize("name", ["documented", "chosen"])
def test_examples(work, name):
    lines = (Path(__file__).parent / f"flow_functions/{name}.txt").read_text().splitlines()
    examples = dict(line.split(" =>") for line in lines if not line.startswith("#"))
    columns = ",\n".join(f"e{i} = {expression}" for i, expression in enumerate(examples))
    compute(work, deriving(columns), Rows=ONE_ROW)
    ((_, *results),) = duck.rows_of(work.sink / "Out/*.parquet")
    found = {e: "NULL" if text is None else text for e, text in zip(examples, results, strict=True)}
    assert found == {expression: text.strip() for expression, text in examples.items()}


@pytest.mark.parametrize(
    ("expression", "message"),
    [
        ("lenght('a')", 'there is no function "lenght"'),
        ("toBitSet([1])", "haul lacks the function toBitSet"),
        ("map(byName('x'), uper(#item))", 'there is no function "uper"'),
        ("left('a')", "left takes 2 arguments, not 1"),
        ("upper([1])", "argument 1 of upper must be string, not integer[]"),
        ("currentDate() + true", "add cannot take date and boolean"),
        ("iif(id, 1, 2)", "argument 1 of iif must be boolean, not integer"),
        (
            "iif(true, 1, [1])",
            "the results of iif must have one type, but are integer and integer[]",
        ),
        ("toLong(currentUTC())", "timestamp does not convert to long"),
        ("toDecimal(id, 39, 2)", "a decimal has a precision of 1 to 38"),
        ("toDate('a', 'yyyy-MM-ddTHH')", "the letter T has no meaning in the date pattern"),
        ("toDate('a', 'YYYY-MM-dd')", "haul cannot read dates by weeks"),
        ("fromUTC(currentUTC(), 'Tokyo Standard Time')", "there is no time zone"),
        ("rlike('a', '(')", "is not a regular expression: mismatched paren"),
        ("sha2(255, 'a')", "sha2 has 224, 256, 384 or 512 bits, not 255"),
        ("byName(toString(id))", "argument 1 of byName must be the same for every row"),
        ("@(name = 1).nme", 'the structure has no field "nme"'),
        ("#item", "there is no #item here"),
        ("sum(id)", "sum can be used only in an aggregate, pivot or window step"),
        ("reduce([1], 0, " * 30 + "0.5" + ", 0.5)" * 30, "the expression is too large"),
    ],
    ids=lambda text: text[:30],
)
def test_check_names_a_mistake_and_its_place(work, expression, message):
    (problem,) = problems(work, scripted(work, deriving(f"made =\n{expression}"), Rows=ONE_ROW))
    assert message in problem
    assert "Made" in problem
    assert "line 3" in problem


def test_a_misspelt_function_has_its_near_match(work):
    run = work.play(scripted(work, deriving("made = toIntger(id)"), Rows=ONE_ROW))
    assert run.status != 0
    assert 'Did you mean "toInteger"?' in run.stderr


def test_an_aggregate_takes_no_bare_column(work):
    (problem,) = problems(
        work, scripted(work, deriving("n = id + count()", step="aggregate"), Rows=ONE_ROW)
    )
    assert '"id" differs from row to row of a group' in problem


@pytest.mark.parametrize(
    ("expression", "message"),
    [
        ("rlike(s, `^(a+)+b`)", "backtracks too much"),
        ("fromUTC(currentUTC(), s)", "there is no time zone"),
        ("toInteger('1', s)", "is not a pattern for numbers"),
        ("lpad(s, 2000000, s)", "at most 1,048,576 characters"),
    ],
)
def test_an_error_that_the_data_brings_out_has_its_place(work, expression, message):
    script = deriving(f"made = {expression}", "s as string")
    factory = scripted(work, script, Rows=values("s", f"('{'a' * 60}')"))
    work.play(factory).expect(1, "step Made, line 2", message)


def test_failed_conversions_are_counted_once_by_column(work):
    script = """source(output(s as string)) ~> Rows
        Rows derive(plain = toInteger(s), repeated = between(toInteger(s), 0, 9),
            dated = toDate(s, 'yyyy'), tested = isInteger(s)) ~> Made
        Made filter(isNull(plain) || plain > 0) ~> Kept
        Kept aggregate(mean = avg(toDecimal(s)), a = max(plain), b = max(repeated),
            c = max(dated), d = max(tested)) ~> Total
        Total sink() ~> Out"""
    counts = (
        work.play(scripted(work, script, Rows=Text("s\n" + '1\nx\n" "\nx\n' * 1500)))
        .expect(0)
        .output["haul"]["failedConversions"]
    )
    assert {(each["step"], each["column"]): each["count"] for each in counts} == {
        ("Made", "plain"): 3000,
        ("Made", "repeated"): 3000,
        ("Made", "dated"): 3000,
        ("Total", "mean"): 3000,
    }


def test_a_sum_of_doubles_is_exact_in_any_order(work):
    chance = random.Random(4)
    numbers = [chance.uniform(-1, 1) * 10 ** chance.randint(-8, 8) for _ in range(500)]
    numbers += [1e16, -1e16] * 50
    rows = [(0, number) for number in numbers]
    rows += [(1, number) for number in chance.sample(numbers, len(numbers))]
    source = values("g, x", *(f"({g}, '{number!r}'::DOUBLE)" for g, number in rows))
    script = deriving(
        "groupBy(g), total = sum(x), mean = avg(x)", "g as integer, x as double", "aggregate"
    )
    mean = float(sum(map(Fraction, numbers)) / len(numbers))
    expected = [(g, math.fsum(numbers), mean) for g in (0, 1)]
    assert compute(work, script, Rows=source)["Out"].sorted == expected


def test_aggregates_of_no_rows(work):
    script = """source(output(id as integer)) ~> Rows
        Rows filter(id < 0) ~> None
        None aggregate(a = count(), b = sum(id / 2), c = first(id), d = collect(id)) ~> Made
        Made sink() ~> Out"""
    assert compute(work, script, Rows=ONE_ROW)["Out"].rows == [(0, None, None, [])]


def test_drifted_columns_are_found_by_name_place_and_path(work):
    found = {
        "byName('B')": "x",
        "toInteger(byName('absent'))": None,
        "byPosition(3).d[2].e": 8,
        "byPath('c.d[1].e')": 7,
        "hasPath('c.f')": False,
        "hasColumn('c')": True,
        "byItem(byName('c'), 'd').e": [7, 8],
        "concatWS('/', byNames(split('b,id', ',')))": "x/1",
        "array(toString(byNames(['id', 'b'])))": ["1", "x"],
        "isNull(byNames(['id', 'absent']))": True,
        "md5(columns()) == md5(id, byName('b'), byName('c'))": True,
        "columnNames('', true())": ["b", "c"],
    }
    columns = ", ".join(f"e{i} = {expression}" for i, expression in enumerate(found))
    script = deriving(columns).replace("integer))", "integer), allowSchemaDrift: true)", 1)
    source = values("id, b, c", "(1, 'x', {'d': [{'e': 7}, {'e': 8}]})")
    (row,) = compute(work, script, Rows=source)["Out"].rows
    assert dict(zip(found, row[3:], strict=True)) == found


def test_cache_lookups_give_the_first_match_or_all(work):
    script = """source(output(id as integer)) ~> Rows
        source(output(id as long, name as string)) ~> Names
        Names sink(store: 'cache', keys: ['id']) ~> NameCache
        Names sink(store: 'cache') ~> AllCache
        Rows derive(one = NameCache#lookup(id).name, all = NameCache#mlookup(id).name,
            top = AllCache#output().name,
            late = filter(AllCache#outputs(), #item.id > id).name) ~> Made
        Made sink() ~> Out"""
    names = values("id, name", "(2, 'b')", "(1, 'z')", "(1, 'a')")
    out = compute(work, script, Rows=values("id", "(1)", "(3)", "(NULL)"), Names=names)["Out"]
    assert out.sorted == [
        (1, "z", ["z", "a"], "b", ["b"]),
        (3, None, [], "b", []),
        (None, None, [], "b", []),
    ]


def test_a_librarys_function_computes_its_arguments_once(work):
    script = deriving("same = Same(uuid()), area = Area(id + 1, '1.5')")
    factory = scripted(work, script, Rows=ONE_ROW)
    lines = ["Same(string) as boolean = i1 == i1", "Area(double, double) as long = i1 * i1 * i2"]
    factory.flows["Own"] = {"type": "UDFLibrary", "typeProperties": {"scriptLines": lines}}
    factory.flows["Flow"]["typeProperties"]["udfLibraries"] = [reference("Own", "DataFlow")]
    work.play(factory).expect(0)
    assert duck.rows_of(work.sink / "Out/*.parquet") == [["1", "true", "6"]]
