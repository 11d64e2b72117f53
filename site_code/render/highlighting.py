"""Code as the site highlights it."""

from markdown import Markdown

from site_code.parse.headers import HIGHLIGHT_OPTIONS
from site_code.render.internals import superfences_html


def highlight(md: Markdown, code: str, language: str, options: dict[str, str]) -> str:
    """`code` as SuperFences would show it, with no way for it to close its own fence."""
    own = {name: value for name, value in options.items() if name in HIGHLIGHT_OPTIONS}
    return superfences_html(md, code, language, own)
