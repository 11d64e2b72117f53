"""markdown-exec's fences, as they reach SuperFences.

The blocks that the engine ran have left the text by then. What remains either only renders, or
asked to be run behind the engine's back, and is flagged for the audit.
"""

from functools import partial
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
from site_code.render.exec_layouts import rendered_fence
from site_code.render.host import Host
from site_code.render.internals import superfences_html

UNCHECKED = "data-unchecked-fence"


def highlight(md: Markdown, code: str, language: str, options: dict[str, str]) -> str:
    """`code` as SuperFences would show it, with no way for it to close its own fence."""
    own = {name: value for name, value in options.items() if name in HIGHLIGHT_OPTIONS}
    return superfences_html(md, code, language, own)


def custom_fences(host: Host) -> list[dict[str, Any]]:
    """Entries for SuperFences' `custom_fences`. It tries the last first, so put these last."""
    return [
        {"name": name, "class": name, "validator": _validate, "format": partial(_format, host)}
        for name in (*PYTHON, *SHELL, *RENDER_ONLY, "octave")
    ]


def _validate(language: str, inputs: dict[str, str], options: dict[str, Any], *_: Any) -> bool:
    if language == "tree" or is_on(inputs, "exec"):
        options.update(inputs)
        return True
    if "exec" in inputs:  # Switched off: what is left is an ordinary fence.
        for name in RUN_OPTIONS:
            inputs.pop(name, None)
    return False


def _format(
    host: Host, code: str, language: str, css_class: str, options: Any, md: Markdown, **_: Any
) -> str:
    if language not in RENDER_ONLY:
        return f"<div {UNCHECKED}>{highlight(md, code, language, {})}</div>"
    options.pop("alt", None)
    return rendered_fence(host, md, language, code, options)
