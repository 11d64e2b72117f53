"""Every use that rendering makes of a dependency's private names.

`tests/render/test_internals.py` fails when one of them changes.
"""

from collections.abc import Iterable
from typing import Any

from markdown import Markdown


def superfences_html(md: Markdown, code: str, language: str, options: dict[str, str]) -> str:
    """`code` as SuperFences highlights a fence with these options."""
    fences: Any = md.preprocessors["fenced_code_block"]
    fences.get_hl_settings()
    fences.line_count = code.count("\n") + 1
    html: str = fences.highlight(code, language, options, md, classes=[], id_value="", attrs={})
    return html


def skip_snippets(md: Markdown) -> None:
    """Make `md` leave snippet lines as they are."""
    if "snippet" in md.preprocessors:  # It stays registered, since its extension resets it.
        md.preprocessors["snippet"].run = list  # type: ignore[assignment]


def refile_headings(md: Markdown, parts: Iterable[str], whole: str) -> None:
    """Keep the headings of `parts` in the table of contents, now that `whole` wraps them.

    markdown-exec files the headings of an output under that output's HTML.
    """
    if "markdown_exec_insert_headings" in md.treeprocessors:
        filed: Any = md.treeprocessors["markdown_exec_insert_headings"]
        headings = [each for part in parts for each in filed.headings.pop(part, [])]
        filed.headings[whole] = sorted(headings, key=lambda h: whole.find(f' id="{h.get("id")}"'))
