"""Every use that publishing makes of a dependency's private names.

`tests/publish/test_internals.py` fails when one of them changes.
"""

from collections.abc import Iterable
from typing import Any

from markdown import Markdown
from mkdocs.structure.files import Files
from mkdocs.structure.pages import Page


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
        filed.headings[whole] = [each for part in parts for each in filed.headings.pop(part, [])]


def rendered_title(page: Page) -> str | None:
    """The text of a rendered page's own heading, whatever its front matter or the `nav` says."""
    return page._title_from_render


def resolve_posts(blog: Any, files: Files, config: Any) -> list[Page]:
    """The posts that Material's blog plugin would publish.

    Each post among `files` gets its address and is marked as excluded, published or not.
    """
    return list(blog._resolve_posts(files, config))
