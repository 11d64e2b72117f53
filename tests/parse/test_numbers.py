from decimal import Decimal

import pytest

from tests.support import block


def unmarked(course, prose):
    return [number.text for number in course.parse(block("x = 1") + prose).unmarked]


@pytest.mark.parametrize(
    ("prose", "expected"),
    [
        ("0.2620, .5, 1e-3 and 2.5e4.", ["0.2620", ".5", "1e-3", "2.5e4"]),
        ("4,547 or 4\u2009547 or 4&nbsp;547", ["4,547", "4\u2009547", "4\u00a0547"]),
        ("-0.1, −0.2, minus 0.3, +0.4, &minus;5", ["-0.1", "−0.2", "minus 0.3", "+0.4", "−5"]),
        ("15%, 16 %, 17 percent, 1.9 percentage points", ["15%", "16 %", "17 percent", "1.9"]),
        ("150–195 and 150-195 and 40kg-50kg", ["150", "195", "150", "195", "40", "50"]),
        ("150 cm-195 cm, 3-to-5, 10 minus 3", ["150", "195", "3", "5", "10", "3"]),
        ("40kg, 3x, 3x4, x1.5, a 40-step run", ["40", "3", "3", "4", "1.5", "40"]),
        ("1,2,3 and (4, 5) and 3/4", ["1", "2", "3", "4", "5", "3/4"]),
        ("_5_ and **6** and [7](a/8) and <b>9</b>", ["5", "6", "7", "9"]),
        ("`12`, `-0.5`, `15%`, but not `f(3)`", ["12", "-0.5", "15%"]),
        (r"$12$, $x^2 + 0.5$, $\frac{1}{2}$, \(y = -1.5\)", ["12", "0.5", "-1.5"]),
        ("It costs $5 and then $6.", ["5", "6"]),
        ("精度は0.80です", ["0.80"]),
        ("&#53;&#48; and 1\\.5", ["50", "1.5"]),
        ("at step 300, in this lesson 40 people, for example 12", ["300", "40", "12"]),
        ("the learned part 0.0027 and table 25% full", ["0.0027", "25%"]),
        ("## 40 customers\n\n## 0.80 Is Enough", ["40", "0.80"]),
        ("Python 3.11 in 2014", ["3.11", "2014"]),
        ("It ended in\n2014. Then it began.", ["2014"]),
        ('!!! note "Top 5"\n    - 6\n\n        7', ["5", "6", "7"]),
        ("<table><tr><td>1</td><td>2</td></tr></table>", ["1", "2"]),
        ("10<sup>3</sup> and 2<sup>5</sup>", ["10^3", "2", "5"]),
        ("## 93.5 Percent accuracy\n\n## 42 Customers", ["93.5 Percent", "42"]),
        (r"sub-0.5, $p = 93\%$, $94\,\mathrm{kg}$, 1.234.567", ["0.5", "93%", "94", "1"]),
    ],
)
def test_numbers_are_read_as_a_reader_sees_them(course, prose, expected):
    assert unmarked(course, prose) == expected


@pytest.mark.parametrize(
    "prose",
    [
        "1. one\n2. two",
        "[a](https://example.org/v2/9) <https://example.org/9> https://example.org/9",
        "[a][1]\n\n[1]: b.md/2",
        '![a](b.png){ width="300" } <span title="5">a</span>',
        "a[^1]\n\n[^1]: b",
        "FC14, float64, ResNet-50, GPT-3.5, 2D, m³, x1, top_5, m<sup>3</sup>",
        "1st, 22nd, 3rd, 100th",
        "2026-02-18, 18 February 2026, February 18, 2026, 18.02.2026",
        "torch 2.13.0 and v1.2",
        "## 1. Start\n\n## 2.3 Results\n\n## Step 4: train\n\n### Exercise 2: more",
        "Figure 3, lesson 2, see section 4.1, Figures 3 and 4, § 5",
        "$$\nx = 0.5\n$$",
        "text\n\n    indented 5\n\n```json\n5\n```",
        "<!-- 5 -->\n\n<script>5</script>",
        "forty of them",
        "## 10 Start\n\n## 11 End",
    ],
)
def test_digits_that_are_no_quantity_are_left_out(course, prose):
    assert unmarked(course, prose) == []


@pytest.mark.parametrize(
    ("prose", "value", "scales"),
    [
        ("Forty<!--= x -->", "40", (0,)),
        ("twenty-one rows<!--= x -->", "21", (0,)),
        ("minus nine<!--= x -->", "-9", (0,)),
        ("nine percent<!--= x -->", "9", (2,)),
        ("15<!--= x -->%", "15", (2,)),
        ("15 percent<!--= x -->", "15", (2,)),
        ("10<!--= x -->–15%", "10", (2,)),
        ("10<!--= x --> to 15%", "10", (2, 0)),
        ("**minus 0.41** m³<!--= x -->", "-0.41", (0,)),
        ("5 km/h<!--= x -->", "5", (0,)),
        ("5 m<sup>3</sup><!--= x -->", "5", (0,)),
        ("5\n<!--= x -->", "5", (0,)),
        ("> 5\n> <!--= x -->", "5", (0,)),
        ("[5](a.md)<!--= x -->", "5", (0,)),
        ("`rate=0.05`<!--= x -->", "0.05", (0,)),
        ("−`0.5`<!--= x -->", "-0.5", (0,)),
        (r"$a = 2 b = -4{,}547 \text{ m}$<!--= x -->", "-4547", (0,)),
        (r"$p = 15\%$<!--= x -->", "15", (2,)),
        ("$a - 0.5$<!--= x -->", "0.5", (0,)),
        ("$e = 5.9<!--= x -->$", "5.9", (0,)),
        (r"$x \approx - 0.25$<!--= x -->", "-0.25", (0,)),
        (r"$e = 5.9\,\text{m}^3$<!--= x -->", "5.9", (0,)),
        ("$e = 5.9 m^{3}$<!--= x -->", "5.9", (0,)),
        ("`gain` minus 0.25<!--= x -->", "-0.25", (0,)),
        ("\u20120.25<!--= x -->", "-0.25", (0,)),
        ("4.6 million<!--= x -->", "4.6", (0, -6)),
        ("top-5<!--= x -->", "5", (0,)),
        ("the 3rd<!--= x -->", "3", (0,)),
    ],
)
def test_a_marker_takes_the_number_before_it(course, prose, value, scales):
    [marker] = course.parse(prose).markers
    assert (marker.number.value, marker.number.scales) == (Decimal(value), scales)


@pytest.mark.parametrize(
    "prose",
    [
        "5 whole new rows<!--= x -->",
        "5.<!--= x -->",
        "5\n\n<!--= x -->",
        "| 5 | <!--= x --> |\n|-|-|",
        "2³<!--= x -->",
        "1½<!--= x -->",
        "5<!--= x -->0",
        "one hundred twenty<!--= x -->",
        "float64<!--= x -->",
        "nothing<!--! a reason -->",
    ],
)
def test_a_marker_away_from_a_number_is_refused(course, prose):
    [finding] = course.parse(prose).findings
    assert (finding.code, finding.message) == ("bad-marker", "this marker follows no number")


@pytest.mark.parametrize("written", ["0,8037", "0,803", "5,97", "1.234,5"])
@pytest.mark.parametrize(
    ("marker", "code"), [("<!--= x -->", "bad-marker"), ("", "unbound-number")]
)
def test_a_decimal_comma_is_one_finding(course, written, marker, code):
    [finding] = course.findings(block("x = 0.8037, 8037, 803, 5, 97, 0") + written + marker)
    assert finding.code == code
    assert "decimal comma" in finding.message
