"""Show a block's last expression in its richest form."""

import base64
import re
from typing import Any, Literal

from site_code.run import charts, figures
from site_code.run.records import Output
from site_code.run.values import without_addresses

_FORMS: dict[Literal["html", "svg", "png", "jpeg"], str] = {
    "html": "text/html",
    "svg": "image/svg+xml",
    "png": "image/png",
    "jpeg": "image/jpeg",
}


def output_of(value: Any, label: str) -> Output | None:
    """`label` is unique on the page, and takes the place of random identifiers."""
    if figures.is_figure(value):
        return figures.picture(value)
    if value is None or figures.is_drawing(value):
        return None
    if charts.is_chart(value):
        return charts.chart_output(value)
    bundle = _call(value, "_repr_mimebundle_") or {}
    for kind, media_type in _FORMS.items():
        data = bundle.get(media_type) or _call(value, f"_repr_{kind}_")
        if isinstance(data, bytes):
            return Output(kind, base64.b64encode(data).decode())
        if isinstance(data, str):
            return Output(kind, _steady(data, label) if kind == "html" else data)
    if text := bundle.get("text/markdown") or _call(value, "_repr_markdown_"):
        from markdown import markdown

        return Output("html", markdown(text, extensions=["tables", "fenced_code"]))
    return Output("text", without_addresses(repr(value)) + "\n")


def _call(value: object, method: str) -> Any:
    if isinstance(value, type) or not hasattr(type(value), method):
        return None
    options = {"include": None, "exclude": None} if method == "_repr_mimebundle_" else {}
    result = getattr(value, method)(**options)
    return result[0] if isinstance(result, tuple) else result  # The rest is metadata.


def _steady(html: str, label: str) -> str:
    """pandas' Styler and others draw a fresh identifier each time."""
    random = re.findall(r'id="[^"]*?(T_[0-9a-f]{5}(?![0-9a-z])|[0-9a-f]{8}-[0-9a-f-]{27})', html)
    for number, name in enumerate(dict.fromkeys(random)):
        html = html.replace(name, f"T_{label}_{number}")
    return without_addresses(html)
