"""markdown-exec, used only to lay things out. It never runs code here.

Importing it loads MkDocs where that is installed, so no other module does, and this one late.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from types import ModuleType
from typing import Any

from markdown import Markdown

from site_code.render.host import Host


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


@contextmanager
def _configured(host: Host) -> Iterator[ModuleType]:
    """markdown-exec, set up to render like the page but to include no snippets."""
    import markdown_exec

    saved = markdown_exec.markdown_config
    before: Any = saved.exts, saved.exts_config
    names = [name for name in host.extensions if name != "pymdownx.snippets"]
    configs = {"pymdownx.tabbed": {"alternate_style": True}, **host.extension_configs}
    saved.save(list(dict.fromkeys([*names, "pymdownx.tabbed"])), configs)
    try:
        yield markdown_exec
    finally:
        saved.save(*before)
