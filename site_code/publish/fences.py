"""markdown-exec's fences, as they reach SuperFences.

The blocks that the engine ran have left the text by then. What remains either only renders, or
asked to be run behind the engine's back, and is flagged for the audit.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from types import ModuleType
from typing import Any

from markdown import Markdown

from site_code.parse.headers import (
    HIGHLIGHT_OPTIONS,
    PYTHON,
    RENDER_ONLY,
    RUN_OPTIONS,
    SHELL,
    is_on,
)
from site_code.publish.internals import superfences_html

UNCHECKED = "data-unchecked-fence"


def highlight(md: Markdown, code: str, language: str, options: dict[str, str]) -> str:
    """As SuperFences would show it, but with no way for the code to close its own fence."""
    own = {name: value for name, value in options.items() if name in HIGHLIGHT_OPTIONS}
    return superfences_html(md, code, language, own)


class Fences:
    def __init__(self, config: Any) -> None:
        self.config = config

    def register(self) -> None:
        """SuperFences tries the last entry first, so call this after markdown-exec has."""
        superfences = self.config.mdx_configs.setdefault("pymdownx.superfences", {})
        superfences.setdefault("custom_fences", []).extend(
            {"name": name, "class": name, "validator": self._validate, "format": self._format}
            for name in (*PYTHON, *SHELL, *RENDER_ONLY, "octave")
        )

    @contextmanager
    def markdown_exec(self) -> Iterator[ModuleType]:
        """Set up to render like the page, but to include no snippets."""
        import markdown_exec

        saved = markdown_exec.markdown_config
        before: Any = saved.exts, saved.exts_config
        names = [name for name in self.config.markdown_extensions if name != "pymdownx.snippets"]
        configs = {"pymdownx.tabbed": {"alternate_style": True}, **self.config.mdx_configs}
        saved.save(list(dict.fromkeys([*names, "pymdownx.tabbed"])), configs)
        try:
            yield markdown_exec
        finally:
            saved.save(*before)

    def _validate(
        self, language: str, inputs: dict[str, str], options: dict[str, Any], *_: Any
    ) -> bool:
        if language == "tree" or is_on(inputs, "exec"):
            options.update(inputs)
            return True
        if "exec" in inputs:  # Switched off: what is left is an ordinary fence.
            for name in RUN_OPTIONS:
                inputs.pop(name, None)
        return False

    def _format(
        self, code: str, language: str, css_class: str, options: Any, md: Markdown, **_: Any
    ) -> str:
        if language not in RENDER_ONLY:
            return f"<div {UNCHECKED}>{highlight(md, code, language, {})}</div>"
        with self.markdown_exec() as markdown_exec:
            sorted_options: dict[str, Any] = {}
            options.pop("alt", None)
            markdown_exec.validator(language, options, sorted_options, {}, md)
            html: str = markdown_exec.formatter(code, language, css_class, sorted_options, md)
        return html
