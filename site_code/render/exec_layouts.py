"""markdown-exec, used only to lay things out. It never runs code here.

Importing it loads MkDocs where that is installed, so no other module does, and this one late.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from types import ModuleType
from typing import Any

from markdown import Extension, Markdown

from site_code.parse.headers import is_on
from site_code.render.host import Host

_STAND_IN = '<div class="lesson-tab"></div>'


def laid_out(host: Host, md: Markdown, language: str, code: str, output: str, **layout: Any) -> str:
    """The HTML that markdown-exec gives for `code` that printed `output`."""
    with _configured(host) as markdown_exec:
        html: str = markdown_exec.base_format(
            language=language, run=lambda *_, **__: output, code=code, md=md, **layout
        )
    return html


def rendered_fence(host: Host, md: Markdown, language: str, code: str, options: Any) -> str:
    """The HTML of a fence that only renders, such as `tree`."""
    with _configured(host) as markdown_exec:
        sorted_options: dict[str, Any] = {}
        markdown_exec.validator(language, options, sorted_options, {}, md)
        html: str = markdown_exec.formatter(code, language, language, sorted_options, md)
    return html


def converted(
    host: Host, md: Markdown, text: str, options: dict[str, str], more: Sequence[Extension] = ()
) -> str:
    """`text` rendered apart from the page, with `more` extensions, as a fence with `options` asks."""
    prefix = options.get("idprefix", f"{options['id']}-" if options.get("id") else None)
    with _configured(host, more) as markdown_exec:
        converter = markdown_exec.MarkdownConverter(
            md, update_toc=is_on(options, "updatetoc", "on")
        )
        return str(converter.convert(text, id_prefix=prefix))


def in_tabs(host: Host, md: Markdown, source: str, result: str, options: Mapping[str, str]) -> str:
    """Two pieces of HTML in tabs, with the order and the titles that `options` give."""
    tabs = list(zip(tab_titles(options), (source, result), strict=True))
    tabs = tabs[::-1] if options["source"] == "tabbed-right" else tabs
    with _configured(host) as markdown_exec:
        text = markdown_exec.tabbed(*((title, _STAND_IN) for title, _ in tabs))
        frame = str(markdown_exec.MarkdownConverter(md, update_toc=False).convert(text))
    before, between, after = re.split(f"(?:<p>)?{_STAND_IN}(?:</p>)?", frame)
    return f"{before}{tabs[0][1]}{between}{tabs[1][1]}{after}"


def tab_titles(options: Mapping[str, str]) -> list[str]:
    """The titles of the source's tab and of the result's. `\\|` does not part them."""
    return re.split(r"(?<!\\)\|", options.get("tabs", "Source|Result"), maxsplit=1)


@contextmanager
def _configured(host: Host, more: Sequence[Extension] = ()) -> Iterator[ModuleType]:
    """markdown-exec, set up to render like the page but to include no snippets."""
    import markdown_exec

    saved = markdown_exec.markdown_config
    before: Any = saved.exts, saved.exts_config
    names = [name for name in host.extensions if name != "pymdownx.snippets"]
    configs = {"pymdownx.tabbed": {"alternate_style": True}, **host.extension_configs}
    extensions: list[Any] = [*dict.fromkeys([*names, "pymdownx.tabbed"]), *more]
    saved.save(extensions, configs)
    try:
        yield markdown_exec
    finally:
        saved.save(*before)
