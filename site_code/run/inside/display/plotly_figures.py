"""A Plotly figure as its JSON, with the place of the script that draws it."""

import importlib
import json
import os
import sys
from collections.abc import Callable, Mapping
from importlib.util import find_spec
from typing import Any

from ...records import Output
from .. import internals

MEDIA_TYPE = "application/vnd.plotly"


def is_figure(value: object) -> bool:
    module = sys.modules.get("plotly.basedatatypes")
    return module is not None and isinstance(value, module.BaseFigure)


def script_path() -> str | None:
    """Where this interpreter's Plotly keeps its script, if it has one."""
    spec = find_spec("plotly")
    folder = os.path.dirname(spec.origin or "") if spec else ""
    path = os.path.join(folder, "package_data", "plotly.min.js")
    return path if folder and os.path.isfile(path) else None


def figure_output(figure: Mapping[str, Any]) -> Output | None:
    """The figure as an output, or None if there is no script to draw it with."""
    if not (script := script_path()):
        return None
    encoder = importlib.import_module("plotly.utils").PlotlyJSONEncoder
    return Output("plotly", json.dumps(figure, cls=encoder, separators=(",", ":")), script)


def adapt(module: Any, publish: Callable[[Mapping[str, Any], Mapping[str, Any]], None]) -> None:
    """Make `show` publish the figure. Plotly's renderers would open a browser or load a CDN."""

    def show(fig: object, renderer: object = None, validate: bool = True, **options: Any) -> None:
        figure = dict(module.validate_coerce_fig_to_dict(fig, validate))
        size = {name: options[name] for name in ("width", "height") if options.get(name)}
        figure["layout"] = {**figure.get("layout", {}), **size}
        if options.get("config"):
            figure["config"] = options["config"]
        publish({MEDIA_TYPE: figure}, {})

    module.show = show
    internals.keep_renderers_idle(module.renderers)  # `init_notebook_mode` would wake them.
