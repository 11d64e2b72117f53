import pytest

from site_code.commands.vary import read_setting
from site_code.parse.finding import CannotCheck
from tests.support import block

PAGE = (
    block("def f():\n    SEED = 9\né, SEED = 'é', (\n    0\n)\nscore = 6 / (SEED + 1)\nSEED = 100")
    + "It scores 6.0<!--= score -->. That is high<!--? score > 2.5 --> and positive<!--? score > 0 -->."
)


def test_claims_are_counted_and_numbers_ranged(course):
    course.add(PAGE)
    done = course.lessons("vary", "docs/index.md", "SEED=0..3")
    assert done.status == 0
    assert "6.0 ranges from 1.5 to 6.0" in done.out
    assert "2 of 4  That is high  `score > 2.5`" in done.out
    assert "4 of 4  That is high and positive" in done.out
    assert course.read() == PAGE


def test_a_failed_run_does_not_count_as_held(course):
    course.add(PAGE)
    done = course.lessons("vary", "docs/index.md", "SEED=-1,1")
    assert done.status == 1
    assert "1 of 2  That is high and positive" in done.out
    assert "with SEED=-1: ZeroDivisionError" in done.out
    assert "docs/index.md:7:" in done.out


def test_an_unknown_name_is_an_error(course):
    course.add(PAGE)
    done = course.lessons("vary", "docs/index.md", "RATE=1")
    assert (done.status, "`RATE = ...`" in done.err) == (2, True)


@pytest.mark.parametrize(
    ("setting", "values"),
    [
        ("A=-1..1", ["-1", "0", "1"]),
        ("A=0..200..100", ["0", "100", "200"]),
        ("A=0.01, 0.1", ["0.01", "0.1"]),
        ("A=relu,'a,b',(1,2),None", ["'relu'", "'a,b'", "(1, 2)", "None"]),
    ],
)
def test_values(setting, values):
    assert read_setting(setting) == ("A", values)


@pytest.mark.parametrize(
    "setting", ["A", "A=", "1=1", "A=3..1", "A=0.1..0.5", "A=f()", "A={[1]}", "A=0..99999999999"]
)
def test_unreadable_values_are_refused(setting):
    with pytest.raises(CannotCheck):
        read_setting(setting)


@pytest.mark.parametrize(
    "code", ["A = 1\nB = 1", "A: int = 1; B = 1", "A = B = 1", "A, B = [1] * 2"]
)
def test_only_the_named_variable_changes(course, code):
    course.add(block(code) + "So<!--? (A, B) == (5, 1) -->")
    assert "1 of 1" in course.lessons("vary", "index.md", "A=5").out
