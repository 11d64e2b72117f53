"""An Altair chart as its specification and a picture, both in the page's own text colour."""

import json
import re
import sys
from typing import Any

from ...records import Output

MEDIA_TYPE = "application/vnd.vegalite"
INK = "currentColor"
# A control character in JSON, as \u0002, which aborts the renderer; or an escaped backslash.
_CONTROL = re.compile(r"(\\\\)|\\(?:u00[01][0-9a-f]|[bf])")
_LABELS = {"labelColor": INK, "titleColor": INK, "labelFontSize": 12, "titleFontSize": 12}
_THEME: dict[str, dict[str, Any]] = {
    "axis": {
        **_LABELS,
        "domainColor": INK,
        "tickColor": INK,
        "gridColor": INK,
        "titleFontWeight": "normal",
        "domainOpacity": 0.45,
        "tickOpacity": 0.45,
        "gridOpacity": 0.12,
    },
    "legend": {**_LABELS, "symbolBaseStrokeColor": INK, "labelLimit": 260},
    "header": _LABELS,
    "title": {"color": INK, "subtitleColor": INK},
    "text": {"color": INK},
    "rule": {"color": INK},
    "view": {"stroke": None},
}


def is_chart(value: object) -> bool:
    altair = sys.modules.get("altair")
    return altair is not None and isinstance(value, altair.TopLevelMixin)


def chart_output(specification: dict[str, Any]) -> Output:
    try:
        import vl_convert
    except ImportError:
        raise ImportError("charts need the package vl-convert-python; install it") from None

    spec = dict(specification)
    config = spec["config"] = dict(spec.get("config", {}))
    config.setdefault("background", "transparent")
    for part, style in _THEME.items():
        config[part] = {**style, **config.get(part, {})}
    text = json.dumps(spec, separators=(",", ":"), default=str)
    # JSON has no NaN, and a missing value is what Vega-Lite makes of one.
    spec = json.loads(_CONTROL.sub(r"\1", text), parse_constant=lambda _: None)
    if _loads_data(spec):
        raise ValueError("a chart cannot load its data from an address; pass it the data itself")
    svg = vl_convert.vegalite_to_svg(spec, allowed_base_urls=[])
    return Output("chart", svg, json.dumps(spec, separators=(",", ":")))


def _loads_data(node: object) -> bool:
    if isinstance(node, list):
        return any(map(_loads_data, node))
    if not isinstance(node, dict):
        return False
    parts = (value for key, value in node.items() if key not in ("datasets", "values"))
    data = node.get("data")
    return (isinstance(data, dict) and "url" in data) or any(map(_loads_data, parts))
