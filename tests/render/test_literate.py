"""Blocks and markers inside an `md` fence."""

import subprocess
import sys
import textwrap

import pytest

from tests.render.support import soup
from tests.support import block, notebook

TABS = 'source="tabbed-left" tabs="Markdown|Rendered"'


def literate(content, options=TABS, ticks=4):
    fence = "`" * ticks
    return f'{fence}md exec="1" {options}\n{content.rstrip()}\n{fence}\n\n'


def within(margin, text, head=""):
    return head + textwrap.indent(text.rstrip(), margin, lambda _: True) + "\n\n"


PLACES = [
    lambda text: text,
    lambda text: within("    ", text, "!!! note\n\n"),
    lambda text: within("\t", text, "- item\n\n"),
    lambda text: within("> ", text),
]


def test_an_inner_block_runs_once_in_page_order_beside_its_source(course):
    inner = "Some *prose*.\n\n" + block("open('../log', 'a').write('.')\nx *= 7\nprint(x)")
    page = block("x = 3") + literate(inner) + block("x += 1") + "It is 22<!--= x -->."
    html = soup(course.html(page))

    assert course.read("../log") == "."
    assert [each.text for each in html.select(".tabbed-labels label")] == ["Markdown", "Rendered"]
    source, result = html.select(".tabbed-block")
    assert source.text.strip() == inner.strip()
    assert (result.em.text, result.select_one("#block-2 samp").text) == ("prose", "21")
    assert not html.select("p > div, p:empty")
    assert "open(" not in course.read("site/search/search_index.json")
    script = course.root / "site/index.py"
    assert subprocess.check_output([sys.executable, script], cwd=course.root) == b"21\n"
    assert "exec=" not in script.read_text()


def test_every_layout_place_and_depth_passes_both_check_and_build(course):
    course.configure(unbound="error")
    layouts = ["", *(f'source="{each}"' for each in ("above", "below", "material-block"))]
    layouts += ['source="tabbed-right" tabs="Take 1 \\| a|Take 2" title="Part 9"']
    page, count = block("n = 0"), 0
    for place in PLACES:
        for options in layouts:
            count += 1
            step = block("n += 1\nprint(n)", 'source="tabbed-left"')
            text = step + f"Now\n{count}<!--= n -->, so<!--? n > 0 -->.\n\n```json\n[]\n```"
            page += "Next.\n\n" + place(literate(place(literate(text, options)), options, 5))
    deep = block("print('deep')")
    for ticks in range(4, 11):
        deep = literate(deep, ticks=ticks)

    assert course.codes(page + "Last.\n\n" + deep) == []
    html = soup(course.html())
    numbers = [str(each) for each in range(1, count + 1)]
    assert [each.text for each in html.select(".live-number")] == numbers
    assert [each.text for each in html.select("samp")] == [*numbers, "deep"]
    ids = [each["id"] for each in html.select("[id]")]
    assert len(ids) == len(set(ids))
    printed = subprocess.check_output([sys.executable, course.root / "site/index.py"], text=True)
    assert printed.split() == [*numbers, "deep"]


@pytest.mark.parametrize("place", PLACES)
def test_a_wrong_number_inside_is_found_where_it_stands_and_fixed(course, place):
    page = place(literate(block("x = 0.75") + "It is 0.25<!--= x -->."))
    [finding] = course.findings(page)
    line = page.split("\n")[finding.location.line - 1]
    assert (finding.code, line[finding.location.column - 1 :][:4]) == ("wrong-number", "0.25")
    course.lessons("fix")
    assert course.read() == page.replace("0.25", "0.75")


@pytest.mark.parametrize(
    ("content", "options", "codes"),
    [
        (block("1 / 0"), TABS, ["block-failed"]),
        ("So<!--? x > 9 -->.", TABS, ["false-claim"]),
        ("Nothing<!--= x -->.", TABS, ["bad-marker"]),
        ("![5<!--= x -->](a.png)", TABS, ["bad-marker"]),
        ("It is 5<!--= x --> of 77.", TABS, ["unbound-number"]),
        ("```text\n77\n```", TABS, ["unbound-number"]),
        ('```python exec="on"\nx = 1', TABS, ["bad-fence"]),
        (block("1", 'sorce="above"'), TABS, ["bad-fence"]),
        (within("    ", block("1"), "Text.\n\n"), TABS, ["bad-fence"]),
        ("<script>\n\n5<!--= x -->", TABS, ["bad-page"]),
        (block("1"), 'html="on"', ["bad-fence"]),
        (block("1"), 'source="console"', ["bad-fence"]),
        ("5<!--= x -->", 'result="md"', ["bad-fence"]),
    ],
)
def test_nothing_inside_passes_unseen(course, content, options, codes):
    assert course.codes(block("x = 5") + literate(content, options)) == codes


def test_examples_inside_stay_examples(course):
    boom = block("1 / 0")
    page = literate(f"````md\n{boom}````\n\nWrite `a<!--= b -->`.\n\n<!--\n{boom}-->", ticks=5)
    page += literate(literate("[A link](https://example.org)", 'source="block"', 3))
    page += literate(block("print('ran')") + "```tree\nroot\n  leaf\n```\n\n<!--lesson-slot 5-->")
    html = soup(course.html(page))
    assert [each.text for each in html.select("samp")] == ["ran"]
    assert html.select_one(".result a").text == "A link"
    assert "└──" in html.text


def test_headings_inside_reach_the_table_of_contents_in_order(course):
    printed = block("print('## Second')", 'result="" source=""')
    inner = "## First\n\n" + literate(printed) + "## Third"
    course.html("# Title\n\n" + literate(inner, ticks=5))
    html = soup(course.read("site/index.html"))
    links = html.select(".md-sidebar--secondary .md-nav__link")
    assert [each.text.strip() for each in links] == ["First", "Second", "Third"]
    assert all(html.find(id=each["href"][1:]) for each in links)


def test_a_posts_excerpt_and_a_notebook_show_it_too(course):
    course.configure(plugins=["blog"])
    text = literate(block("x = 2\nprint(x * 21)") + "It is 2<!--= x -->.")
    course.add("---\ndate: 2024-03-01\n---\n# Post\n\n" + text, "blog/posts/a.md")
    course.add(notebook(("code", "y = 1"), ("markdown", text)), "n.ipynb")
    course.html("# Home")
    for path in ("blog/index.html", "n/index.html"):
        result = soup(course.read(f"site/{path}")).select(".tabbed-block")[1]
        assert (result.samp.text, result.select_one(".live-number").text) == ("42", "2")
