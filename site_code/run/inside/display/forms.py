"""A value's forms, found without IPython."""

from contextlib import suppress
from typing import Any

from .. import internals
from . import charts, figures, plotly_figures
from .bundles import TIMING, Bundle, Repr, richest_type

_METHODS = {
    "text/html": "_repr_html_",
    "image/svg+xml": "_repr_svg_",
    "image/png": "_repr_png_",
    "image/jpeg": "_repr_jpeg_",
    "text/markdown": "_repr_markdown_",
    "text/latex": "_repr_latex_",
    "application/json": "_repr_json_",
    "application/javascript": "_repr_javascript_",
    "application/pdf": "_repr_pdf_",
}


def drawn_bundle(value: Any) -> Bundle | None:
    """The bundle of a figure, a chart or a timing, whose own forms will not do. Else None."""
    if figures.is_figure(value):
        return figures.bundle_of(value)
    if figures.is_drawing(value):
        return {}
    if type(value).__module__ == internals.TIMING_MAGICS:  # From `%timeit -o`.
        return {TIMING: f"{value}\n"}
    if charts.is_chart(value):
        return {charts.MEDIA_TYPE: value.to_dict()}
    if plotly_figures.is_figure(value):
        return {plotly_figures.MEDIA_TYPE: value.to_dict()}
    return None


def offers(value: object, method: str) -> bool:
    return not isinstance(value, type) and callable(getattr(type(value), method, None))


def forms_of(value: object) -> tuple[Bundle, Bundle]:
    """A bundle that holds the value's richest form, and its metadata."""
    if (drawn := drawn_bundle(value)) is not None:
        return drawn, {}
    found = _call(value, "_repr_mimebundle_", include=None, exclude=None)
    bundle, metadata = (dict(part or {}) for part in found)
    for media_type, method in _METHODS.items():
        if bundle.get(media_type) is None:
            data, about = _call(value, method)
            if isinstance(data, dict | list if media_type == "application/json" else str | bytes):
                bundle[media_type], metadata[media_type] = data, about or {}
        if richest_type(bundle) == media_type:
            return bundle, metadata
    if "text/plain" not in bundle:
        bundle["text/plain"] = Repr(repr(value))
    return bundle, metadata


def _call(value: object, method: str, **options: None) -> tuple[Any, Any]:
    """What the method gives, and the metadata that it may give beside it."""
    result = None
    if offers(value, method):
        with suppress(NotImplementedError):
            result = getattr(value, method)(**options)
    return result if isinstance(result, tuple) and len(result) == 2 else (result, None)
