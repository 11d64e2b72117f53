import pytest

RAISES = "Traceback (most recent call last):\n  ...\n"


def session(text):
    return f"```pycon\n{text}\n```\n"


@pytest.mark.parametrize(
    ("right", "wrong"),
    [
        (">>> 1 + 1\n2  ", ">>> 1 + 1\n 2"),
        (">>> 'a'\n'a'", ">>> 'a'\na"),
        (">>> list(range(9))\n[0, ...]", ">>> list(range(9))  # doctest: -ELLIPSIS\n[0, ...]"),
        (">>> print('a \\n\\nb')\na\n<BLANKLINE>\nb", ">>> print('a\\n\\nb')\na\n\nb"),
        (">>> for x in 'a':\n...     x\n...\n'a'", ">>> for x in 'a':\n...     x"),
        (">>> print('a', end='')\na", ">>> x = 1\n1"),
        (">>> 1  # doctest: +SKIP\n2\n>>> 2\n2", ">>> 1  # +SKIP\n2"),
        (">>> object()\n<object object at 0x...>", ">>> object()\n<Bird object at 0x...>"),
        (">>> 1 / 3  # doctest: +FLOAT_CMP\n0.33333334", ">>> 1 / 3  # doctest: +FLOAT_CMP\n0.33"),
        (">>> 2\n2\n>>> _ + 1\n3", ">>> 2\n2\n>>> _ + 1\n2"),
        (f">>> {{}}[1]\n{RAISES}KeyError: 1", f">>> {{}}[1]\n{RAISES}KeyError: 2"),
        (f">>> 1 +\n{RAISES}SyntaxError: ...", f">>> 1\n{RAISES}SyntaxError: ..."),
    ],
)
def test_outputs_are_compared_as_doctest_does(folder, right, wrong):
    assert folder.found("a.md", session(right)) == []
    assert [code for code, _ in folder.found("a.md", session(wrong))] == ["wrong-output"]


def test_the_message(folder):
    [finding] = folder.verdict("a.md", session(">>> 1 + 1\n3")).findings
    assert (finding.location.line, finding.location.column) == (3, 1)
    assert finding.message == "the page shows `3` but the run gives `2`"
    [finding] = folder.verdict("a.md", session(">>> print('a\\nb')\na\nc")).findings
    assert finding.notes == ("the page shows:\n  a\n  c", "the run gives:\n  a\n  b")


def test_an_exception_that_was_not_expected_is_the_only_finding(folder):
    text = session(">>> x = missing\n>>> x\n1")
    assert folder.found("a.md", text) == [("block-failed", "missing")]
    assert folder.verdict("a.md", text).examples == 0


def test_a_session_in_a_comment_sets_up_the_page(folder):
    text = "<!--\n>>> x = 2\n-->\n\n" + session(">>> x\n2") + "\nIt is 2<!--= x -->.\n"
    assert folder.found("a.md", text, unbound="error") == []


@pytest.mark.parametrize(
    ("name", "settings"),
    [
        ("pyproject.toml", '[tool.pytest.ini_options]\ndoctest_optionflags = "NUMBER"'),
        ("pyproject.toml", '[tool.pytest]\ndoctest_optionflags = ["NUMBER"]'),
        ("pytest.ini", "[pytest]\ndoctest_optionflags = ELLIPSIS\n  NUMBER"),
        ("tox.ini", "[pytest]\ndoctest_optionflags = NUMBER"),
        ("setup.cfg", "[tool:pytest]\ndoctest_optionflags = NUMBER"),
    ],
)
def test_pytests_flags_hold(folder, name, settings):
    folder.write(name, settings)
    text = session(">>> 22 / 7\n3.14\n>>> 22 / 7\n3.16")
    assert folder.found("b/a.md", text) == [("wrong-output", "3.16")]


def test_a_fix_keeps_a_scripts_comment_signs(folder):
    text = '# %% [markdown]\n# ```pycon exec="on"\n# >>> print("a\\n\\nb")\n# c\n# ```\n'
    assert folder.fixed("a.py", text) == text.replace("# c", "# a\n# <BLANKLINE>\n# b")


def test_a_session_that_opens_a_list_item_is_not_rewritten(folder):
    assert folder.found("a.md", "- >>> 1\n  2\n") == [("wrong-output", "2")]
    assert folder.fixed("a.md", "- >>> 1\n  2\n") == "- >>> 1\n  2\n"


@pytest.mark.parametrize("end", ["\n", "\r\n"])
@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("> ```\n> >>> 1\n> 2\n> 3\n> ```", "> ```\n> >>> 1\n> 1\n> ```"),
        ("\t>>> print('a\\n\\nb')", "\t>>> print('a\\n\\nb')\n\ta\n\t<BLANKLINE>\n\tb"),
        ("A\n\n    >>> x = 1\n    1\n\nB", "A\n\n    >>> x = 1\n\nB"),
        ('```pycon exec="on"\n>>> 1\n2\n>>> 3\n```', '```pycon exec="on"\n>>> 1\n1\n>>> 3\n3\n```'),
        (
            session(f">>> {{}}[1]\n{RAISES}KeyError: 2"),
            session(f">>> {{}}[1]\n{RAISES}KeyError: 1"),
        ),
    ],
)
def test_fix_rewrites_the_output_and_nothing_else(folder, before, after, end):
    before, after = (f"Top\n\n{text}".replace("\n", end) for text in (before, after))
    assert folder.fixed("a.md", before) == after


@pytest.mark.parametrize(
    "text",
    [
        ">>> print('`' * 3)",
        ">>> print('>' * 3, 1)",
        ">>> print('... 1')",
        ">>> print('a\\x1bb')",
        ">>> object()",
        f">>> missing\n{RAISES}KeyError: 1",
    ],
)
def test_fix_leaves_what_it_would_spoil(folder, text):
    [finding] = folder.verdict("a.md", session(text)).findings
    assert (finding.code, finding.fix) == ("wrong-output", ())
    assert "leaves this, because" in finding.help
