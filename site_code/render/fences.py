"""markdown-exec's fences, as they reach SuperFences.

The blocks that the engine ran have left the text by then. What remains either only renders, or
asked to be run behind the engine's back, and is flagged for the audit.
"""

from functools import partial
from typing import Any

from markdown import Markdown

from site_code.parse.headers import (
    PYTHON,
    RENDER_ONLY,
    RUN_OPTIONS,
    SHELL,
    is_on,
)
from site_code.parse.rendered_fences import renders_markdown
from site_code.render.exec_layouts import rendered_fence
from site_code.render.highlighting import highlight
from site_code.render.host import Host
from site_code.render.literate import literate_html

UNCHECKED = "data-unchecked-fence"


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
    if renders_markdown(language, options):
        return literate_html(code, options, md, host)
    options.pop("alt", None)
    return rendered_fence(host, md, language, code, options)
