"""What the scanner asks of a markup language."""

import re
from collections.abc import Iterator
from typing import Protocol

from site_code.parse.fences import Fence
from site_code.parse.source import Source


class Dialect(Protocol):
    @property
    def has_formulas(self) -> bool:
        """Whether `$…$` and `$$…$$` are formulas."""

    @property
    def has_markers(self) -> bool:
        """Whether HTML comments are hidden from the reader, so that they can be markers."""

    @property
    def expression(self) -> re.Pattern[str] | None:
        """The form of an inline expression, with its Python in the group `code`."""

    @property
    def gap(self) -> str:
        """A line to stand in the place of a cell of code."""

    def fences(self, source: Source, rows: range) -> Iterator[Fence]:
        """The fences among these rows of prose, in order."""

    def slot(self, prefix: str, index: int) -> str:
        """A line to stand in a fence's place, which `html` turns into `fence_tag(index)`."""

    def html(self, text: str) -> str:
        """`text` rendered, with formulas in elements of class `arithmatex`."""
