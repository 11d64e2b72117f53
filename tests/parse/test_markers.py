import pytest

from tests.support import block


@pytest.mark.parametrize(
    ("prose", "says"),
    [
        ("5<!--= x", "never closed"),
        ("5<!--= x\n\nmore -->", "never closed"),
        ("5<!--= -->", "empty"),
        ("5<!--! -->", "no reason"),
        ("5<!--= x = -->", "not a Python expression"),
        ("5<!--= x[“a”] -->", "curly quotes"),
        ("wins<!-- ? x > 0 -->", "does not open a marker"),
        ("wins<!—? x > 0 —>", "does not open a marker"),
        ("wins<--? x > 0 -->", "does not open a marker"),
        ("wins<!--? x == x -->", "cannot fail"),
        ("wins<!--? x > 0 or True -->", "cannot fail"),
        ("![wins<!--? x > 0 -->](a.png)", "alt text"),
        ("$$\ny = x<!--? x > 0 -->\n$$", "display formula"),
        ("| a |\n|---|\n| b | wins<!--? x > 0 --> |", "does not show"),
        ("Result: wins<!--? x > 0 -->\n\ntext", "front matter"),
    ],
)
def test_a_malformed_marker_is_one_finding(course, prose, says):
    lesson = course.parse(prose)
    [finding] = lesson.findings
    assert finding.code == "bad-marker"
    assert says in finding.message
    assert not lesson.markers
    assert not lesson.unmarked


@pytest.mark.parametrize(
    "prose",
    [
        "`5<!--= x -->`",
        "Open with `<!--=` and close with `-->`.",
        "text\n\n    5<!--= x -->",
        "```\n5<!--= x -->\n```",
        "<!--\nOld: 5<!--= x -->\n-->",
        "<!--===== a divider =====-->",
        "&lt;!--= x --&gt;",
    ],
)
def test_a_marker_in_code_or_a_comment_is_inert(course, prose):
    lesson = course.parse(prose)
    assert (lesson.markers, lesson.findings, lesson.is_lesson) == ([], [], False)


@pytest.mark.parametrize(
    ("prose", "expression"),
    [
        ("| a |\n|---|\n| 5<!--= len(a | b) --> |", "len(a | b)"),
        ("*5<!--= a * b_ * _c --> and*", "a * b_ * _c"),
        ("> wins<!--? a\n> > b -->", "a > b"),
        ("wins<!--? a\n> b -->", "a > b"),
        ("5<!--=\u00a0a\u00a0+\u00a0b\u00a0-->", "a + b"),
        ("5<!--= d['$a$'] -->", "d['$a$']"),
    ],
)
def test_markdown_leaves_an_expression_alone(course, prose, expression):
    assert [marker.expression for marker in course.parse(prose).markers] == [expression]


def test_a_page_of_unclosed_markers_and_backticks_gives_findings(course):
    lesson = course.parse(block("x = 1") + "<!--= " * 20_000 + "\n\n" + "`" * 100_000 + " a")
    assert [finding.code for finding in lesson.findings] == ["bad-marker"] * 20_000


def test_a_huge_paragraph_is_read_like_a_small_one(course):
    lesson = course.parse(block("x = 1") + "`f(2) + 3` and 4<!--= x --> or 5. " * 2_000)
    assert (len(lesson.markers), {each.text for each in lesson.unmarked}) == (2_000, {"5"})
