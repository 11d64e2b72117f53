"""Matplotlib's figures. This module is also the backend, so `plt.show()` puts them on the page."""

import io
import os
import sys
from collections.abc import Callable
from typing import Any

viewers: list[Callable[[str], None]] = []


def __getattr__(name: str) -> Any:
    """Matplotlib asks for the canvas; until then it need not be imported."""
    if name != "FigureCanvas":
        raise AttributeError(name)
    from matplotlib.backends.backend_agg import FigureCanvasAgg

    return globals().setdefault(name, FigureCanvasAgg)


def become_backend(matplotlib: Any) -> None:
    """Have pyplot use this module, unless the page has chosen a backend of its own."""
    if os.environ.get("MPLBACKEND") == "agg":  # It cannot name us: children would inherit that.
        matplotlib.rcParams["backend"] = f"module://{__name__}"


def show(*arguments: object, **options: object) -> None:
    if pyplot := sys.modules.get("matplotlib.pyplot"):
        for number in pyplot.get_fignums():
            figure = pyplot.figure(number)
            if figure.get_children()[1:]:  # More than its background.
                for view in viewers:
                    view(picture(figure))
        pyplot.close("all")


def picture(figure: Any) -> str:
    """The figure as SVG. pyplot forgets it, so that it is not shown again."""
    buffer = io.StringIO()
    with sys.modules["matplotlib"].rc_context({"svg.hashsalt": "lessons"}):
        metadata = {"Date": None, "Creator": None}
        figure.savefig(buffer, format="svg", bbox_inches="tight", metadata=metadata)
    if pyplot := sys.modules.get("matplotlib.pyplot"):
        pyplot.close(figure)
    return buffer.getvalue()


def is_figure(value: object) -> bool:
    module = sys.modules.get("matplotlib.figure")
    return module is not None and isinstance(value, module.Figure)


def is_drawing(value: object) -> bool:
    """What `plt.plot` and its kin return: the figure shows it better than its `repr`."""
    module = sys.modules.get("matplotlib.artist")
    parts = value if isinstance(value, list | tuple) and value else [value]
    return module is not None and all(isinstance(part, module.Artist) for part in parts)
