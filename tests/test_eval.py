"""`haul eval`. The language itself is tested in src/expr."""

import pytest


@pytest.mark.parametrize(
    ("expression", "value"),
    [
        ("@add(1, 2)", 3),
        ("add(1, 2)", 3),
        ("n=@{add(1, 2)}", "n=3"),
        ("split('ops@corp.test', '@')", ["ops", "corp.test"]),
        ("@@home", "@home"),
        ("decodeUriComponent('%1B%0A')", "\x1b\n"),
    ],
)
def test_prints_the_value_as_json(work, expression, value):
    assert work.haul("eval", expression).expect(0).json == value


def test_parameters_are_json_or_else_text(work):
    assignments = ["n=8", 'list=["a"]', "day=2024-03-01", 'quoted="8"', "equation=a=b", "empty="]
    options = [word for assignment in assignments for word in ("-p", assignment)]
    assert work.haul("eval", "pipeline().parameters", *options).expect(0).json == {
        "n": 8,
        "list": ["a"],
        "day": "2024-03-01",
        "quoted": "8",
        "equation": "a=b",
        "empty": "",
    }


def test_a_parameter_needs_a_value(work):
    work.haul("eval", "1", "-p", "n").expect(2, "NAME=VALUE")


def test_now_fixes_the_clock(work):
    run = work.haul("eval", "getPastTime(1, 'Day')", "--now", "2024-03-01T06:00:00Z").expect(0)
    assert run.json == "2024-02-29T06:00:00.0000000Z"


@pytest.mark.parametrize(
    ("expression", "status", "message", "marked"),
    [
        ("concat('é' 'b')", 2, "expected , or )", "'b')"),
        ("concat('a',\n\ttoLowr('B'),\n'c')", 2, 'Did you mean "toLower"?', "toLowr('B'),"),
        ("pipeline().parameters.days", 1, 'Did you mean "day"?', "days"),
        (f"concat({'1, ' * 200}div(1, 0){', 1' * 200})", 1, "by zero", "div(1, 0)"),
    ],
    ids=["syntax", "second line", "property", "long line"],
)
def test_an_error_has_a_caret_under_its_place(work, expression, status, message, marked):
    run = work.haul("eval", expression, "-p", "day=1").expect(status, "InvalidTemplate", message)
    *_, line, caret = run.stderr.splitlines()
    assert line[caret.index("^") :].startswith(marked)
    assert len(line) < 120
    assert run.stdout == ""
