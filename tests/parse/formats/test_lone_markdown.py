import pytest

from tests.support import block, notebook

KERNEL = "---\nkernelspec:\n  name: python3\n  display_name: Python 3\n---\n\n"


def cell(code, fence="```"):
    return f"{fence}{{code-cell}} ipython3\n{code}\n{fence}\n\n"


@pytest.mark.parametrize(
    "text",
    [
        "It is 41.",
        "Note: it is 41.\n",
        "---\ntitle: Part 2\n---\nIt is 41.",
        "+++\nweight = 2\n+++\nIt is 41.",
        "---\n\nIt is 41.\n\n---\n",
        "| a |\n|---|\n| 41 |",
        "A[^2].\n\n[^2]: It is 41.",
        "[It is 41](a/22.html '33') ![](7.png){width=50%}",
        "See https://example.org/22/33 and <https://example.org/44> for 41.",
        "[A][2] is 41.\n\n[2]: https://example.org/22",
        "2. It is 41.\n3. More.",
        "So $41$.",
        "$$\nx\n- 22\n$$ (eq-33)\n\nIt is 41.",
        "So $$\nx = 22\n$$\nand 41 and\n$$\ny\n$$",
        "\\begin{align}\nx &= 22 \\\\\n- 33\n\\end{align}\nIt is 41.",
        "<!-- 22\n\n33 -->\nIt is 41.",
        '<div style="width: 22px">\nIt is 41.\n</div>',
        "::: {.callout-note}\nIt is 41.\n:::",
        "    22\n\nIt is 41.",
        "```python id='22' title=33\nx = 44\n```\nIt is 41.",
        '!!! note "A"\n\n    === "B"\n\n        It is 41.',
        '(sec-12)=\n# It is 41\n\n% 22\n\n+++ {"a": 33}\n',
        "See {ref}`sec-12`, {cite:p}`a-22` and {doc}`all 41 <b/33>`.",
        "So {math}`41` {{ a_22 + 33 }}.",
        "```{note} It is 41.\n```",
        "````{tab-set}\n:::{figure} 22.png\n:width: 300px\n\nIt is 41.\n:::\n````",
        "```{figure} a.png\n---\nwidth: 22\n---\nIt is 41.\n```",
        "```{toctree}\n22\n```\n```{math}\n:label: 33\nx = 44\n```\n```{raw} html\n55\n```\n41",
        "```{code-block} python\nx = 22\n```\n:::tip\nIt is 41.\n:::",
        "- A\n\n  1. B\n\n     ```{code-cell}\n     x = 22\n     ```\n\n     It is 41.",
        "````{note}\n```{code-cell}\nx = 22\n```\nIt is 41.\n````\n",
        "```text\n>>> 22\n22\n```\nIt is 41.",
        "A:\n\n>>> 22\n22\n\nIt is 41.",
    ],
)
def test_only_what_a_reader_sees_as_prose_counts(folder, text):
    assert folder.numbers("a.md", text) == ["41"]


def test_prices_are_no_formula(folder):
    assert folder.numbers("a.md", "From $15 to $16.") == ["15", "16"]


def test_a_notebook_has_the_same_markdown_and_runs_only_its_cells(folder):
    prose = "```{note}\nIt is 41.\n```\n```{python}\n>>> 22\n```\n\n```\nunclosed 33"
    text = notebook(("markdown", prose), ("code", "x = 1"), ("markdown", "- Or\n    - 42"))
    assert folder.numbers("a.ipynb", text) == ["41", "42"]
    assert folder.code("a.ipynb", text) == ["x = 1"]


@pytest.mark.parametrize("opener", ['!!! note "A"', '=== "A"', "???+ tip", "1.  A"])
def test_our_fences_run_inside_other_blocks(folder, opener):
    text = f'{opener}\n\n    ```python exec="on"\n    x = 2\n    ```\n\n    It is 3<!--= x -->.\n'
    assert folder.found("a.md", text) == [("wrong-number", "3<!--= x -->.")]


@pytest.mark.parametrize(
    "text",
    [
        '```python exce="on"\nx = 1\n```',
        '```python exec="on"\nx = 1',
        'A\n\n    ```python exec="on"\n    x = 1\n    ```',
        '``python exec="on"\nx = 1\n``',
        '```text\nopen\n\n```python exec="on"\nx = 1\n```',
        "```text\nopen\n\n```{code-cell}\nx = 1\n```",
        "```{python}\nx = 1\n```",
        "```{code-cell}\nx = 1",
        "```{code-cell}\nx = 1\n\n```{code-cell}\ny = 1\n```",
        "```{code-cell} r\nx <- 1\n```",
    ],
)
def test_a_fence_that_would_not_run_is_refused(folder, text):
    assert [each.code for each in folder.parse("a.md", text).findings] == ["bad-fence"]


@pytest.mark.parametrize(
    "text",
    [
        "```python\nlaunch()\n```",
        "````markdown\n" + block(">>> launch()", language="pycon") + cell("launch()") + "````",
        "<!--\n" + block("launch()") + "-->",
        '```pycon exec="off"\n>>> launch()\n```',
        "```text\n>>> Tell me a story\n```",
        '```python\ndef launch():\n    """Go.\n\n    >>> launch()\n    """\n```',
        "```haskell\n>>> launch\n```",
        cell(":tags: [skip-execution]\nlaunch()"),
        "% A comment<!--= launch() -->\n\n{ref}`a`",
        "Write `` {eval}`launch()` ``.",
    ],
)
def test_what_is_only_shown_does_not_run(folder, text):
    assert folder.code("a.md", text) == []
    assert folder.parse("a.md", text).markers == []


def test_a_fence_inside_a_rendered_one_runs(folder):
    text = '````md exec="on"\n' + block("x = 2") + "````\n\nIt is 3<!--= x -->.\n"
    assert folder.found("a.md", text) == [("wrong-number", "3<!--= x -->.")]


def test_cells_lose_their_options_and_load_files(folder):
    folder.write("b/more.py", "z = 3")
    text = KERNEL + cell(":tags: [hide-input]\n:caption: a: b\n\nx = 1")
    text += cell("---\ntags: [a]\n---\ny = 2", ":::") + cell(":load: more.py")
    text += "```pycon\n>>> launch()\n```\n"
    assert folder.code("b/a.md", text) == ["x = 1", "y = 2", "z = 3"]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (cell(":load: gone.py"), "there is no file gone.py"),
        (cell(":tags: [a"), "options cannot be read as YAML"),
        ("---\nkernelspec:\n  name: ir\n---\n" + cell("1"), "only Python is run"),
        ("---\nkernelspec: [\n---\n" + cell("1"), "front matter cannot be read"),
        ("---\nlesson:\n  unbond: error\n---\n", "did you mean `unbound`"),
    ],
)
def test_a_page_that_is_not_valid_names_the_cause(folder, text, cause):
    [finding] = folder.parse("a.md", text).findings
    assert finding.code == "bad-page"
    assert cause in finding.message


def test_a_plain_markdown_notebook_runs_its_python_fences(folder):
    text = "---\njupyter:\n  kernelspec:\n    language: python\n---\n\n"
    text += '```python tags=["a"]\nx = 1\n```\n\n```python active="md"\nlaunch()\n```\n\n'
    text += "<!-- #region -->\n```python\nlaunch()\n```\n<!-- #endregion -->\n\n"
    text += (
        "~~~python\nlaunch()\n~~~\n\n```python .noeval\nlaunch()\n```\n\n```python\ny = 2\n```\n"
    )
    assert folder.code("a.md", text) == ["x = 1", "y = 2"]


def test_an_eval_role_is_evaluated(folder):
    text = cell("x = [1]") + "It is {eval}`x`, {eval}`2` and {eval}`y`."
    assert folder.found("a.md", text, unbound="error") == [("bad-marker", "{eval}`y`.")]


def test_cells_have_magics_and_may_raise(folder):
    text = cell("%time x = 2") + cell(":tags: [raises-exception]\nmissing") + "3<!--= x -->"
    assert folder.found("a.md", text) == [("wrong-number", "3<!--= x -->")]


def test_sphinx_tests_run_in_myst(folder):
    text = "```{testsetup}\nx = 2\n```\n```{testcode}\nprint(x)\n```\n```{testoutput}\n:hide:\n\n3\n```\n"
    assert folder.fixed("a.md", text) == text.replace("3", "2")
