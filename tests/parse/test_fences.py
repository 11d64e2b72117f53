import pytest

from tests.support import block


@pytest.mark.parametrize(
    ("header", "says"),
    [
        ('python exce="on"', "no option `exce`"),
        ('python EXEC="on"', "no option `EXEC`"),
        ('{.python execute="on"}', "no option `execute`"),
        ('python exec="flase"', '`exec` cannot be "flase"'),
        ('python exec="on" sesion="a"', "no option `sesion`"),
        ('python exec="on" source="abvoe"', "`source` cannot be"),
        ('python exec="on" result="txet"', "`result` cannot be"),
        ('python exec="on" tabs="one"', "`tabs` cannot be"),
        ('bash exec="on" returncode="two"', "`returncode` cannot be"),
        ('python source="above"', "for fences that run"),
        ("python exec=on", "cannot be read"),
        ('python exec = "on"', "cannot be read"),
        ('python, exec="on"', "cannot be read"),
        ("python exec=“on”", "curly quotes"),
        ('python\u00a0exec="on"', "no-break space"),
        ('pyhton exec="on"', "`pyhton` fence cannot be run"),
        ('ruby exec="on"', "`ruby` fence cannot be run"),
        ('exec="on"', "no language"),
        ('python exec"on"', "cannot be read"),
        ('pythonexec="on"', "no option `pythonexec`"),
        ('console exec="on"', "has a prompt"),
        ('pycon exec="on"', "has a prompt"),
        ("{python}", "would not be run"),
    ],
)
def test_a_fence_that_would_not_run_is_refused(course, header, says):
    [finding] = course.parse(f"```{header}\nx = 1\n```\n").findings
    assert (finding.code, finding.location.line) == ("bad-fence", 1)
    assert says in finding.message


@pytest.mark.parametrize(
    ("text", "line"),
    [
        ('```python exec="on"\nx = 1\n', 1),
        ('```python exec="on"\nx = 1\n````\n', 1),
        ('```python exec="on"\nx = 1\n\nProse 5.\n\n' + block("y = 2"), 1),
        ("```text\nunclosed\n\n" + block("x = 1"), 4),
        ('- item\n\n    ```python exec="on"\n  x = 1\n    ```\n', 3),
        ('- ```python exec="on"\n  x = 1\n  ```\n', 1),
        ('``python exec="on"\nx = 1\n``\n', 1),
        ('Text.\n\n    ```python exec="on"\n    x = 1\n    ```\n', 3),
        ('````md exec="on" result="text"\n```python exec="on"\nx = 1\n```\n````\n', 2),
    ],
)
def test_a_fence_that_markdown_would_lose_is_one_finding(course, text, line):
    lesson = course.parse(text)
    assert [(each.code, each.location.line) for each in lesson.findings] == [("bad-fence", line)]
    assert not lesson.can_run


@pytest.mark.parametrize(
    "text",
    [
        "```python {exec}\nx = 1\n```",
        '```py exec="1"\nx = 1\n```',
        "~~~python exec='yes'\nx = 1\n~~~",
        '```{.python exec="on"}\nx = 1\n```',
        '1. item\n\n    ```python exec="on"\n    x = 1\n    ```',
        '!!! note\n\t```python exec="on"\n\tx = 1\n\t```',
        '> > ```python exec="on"\n> > x = 1\n> > ```',
        '```pycon exec="on"\n>>> x = 1\nold output\n```',
        '```console exec="on"\n$ x = 1\nold output\n```',
    ],
)
def test_a_block_is_found_wherever_a_fence_may_stand(course, text):
    lesson = course.parse(text)
    assert ([each.code for each in lesson.blocks], lesson.findings) == (["x = 1"], [])


@pytest.mark.parametrize(
    "text",
    [
        "<!--\n" + block("x = 1") + "-->",
        "<!--\n" + block("x = 1", 'sesion="a"') + "-->",
        "````markdown\n" + block("x = 1") + "````",
        "~~~\n" + block("x = 1") + "~~~",
        '```python exec="off" source="above"\nx = 1\n```',
        'Write ```` ```python exec="on" ```` to run it.',
    ],
)
def test_an_inert_fence_is_neither_run_nor_refused(course, text):
    lesson = course.parse(text)
    assert (lesson.blocks, lesson.findings) == ([], [])
