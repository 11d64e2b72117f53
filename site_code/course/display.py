"""The tables and colours that all lessons share."""

from collections.abc import Mapping, Sequence

import pandas as pd
from pandas.io.formats.style import Styler

# Told apart by colour-blind readers, and visible on a light page and on a dark one.
BLUE = "#3b82d6"
ORANGE = "#e07b1a"
GREEN = "#1fa37c"
PURPLE = "#b565c9"
GREY = "#8a8f98"


def table(rows: Sequence[Mapping[str, object]], formats: Mapping[str, str] | None = None) -> Styler:
    """Set rows as a table. `formats` gives a column its format, such as `{"error": ".4f"}`."""
    patterns = {column: "{:" + spec + "}" for column, spec in (formats or {}).items()}
    return pd.DataFrame(rows).style.format(patterns, escape="html").hide(axis="index")
