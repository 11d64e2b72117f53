"""Where the prose's sentences and table rows begin and end."""

import re
from bisect import bisect_right
from functools import cached_property

from site_code.parse.prose.text import BREAK, CELL, HEADING, ZONE
from site_code.parse.source import Span

_ABBREVIATIONS = r"e\.g|i\.e|vs|cf|[Ff]igs?|[Ee]qs?|approx|ca|al|resp|[DM]r|St|No|min|z\.\s?B|bzw"
# Code, formulas and abbreviations are matched only to step over their full stops.
_END = re.compile(
    rf"{ZONE.pattern}|\b(?:{_ABBREVIATIONS})\.(?!\s+[A-Z][a-z]*\s[a-z])"
    rf"|(?P<end>[.?!]++[\"'”’)\]]*+\s++|[。？！]|[{BREAK}{CELL}])"
)


class Sentences:
    def __init__(self, text: str) -> None:
        self.text = text

    @cached_property
    def starts(self) -> list[int]:
        ends = (match.end() for match in _END.finditer(self.text) if match["end"])
        return [0, *ends, len(self.text) + 1]

    def around(self, offset: int) -> Span:
        """The sentence that holds the character at `offset`."""
        index = bisect_right(self.starts, offset)
        return Span(self.starts[index - 1], self.starts[index])

    def of_marker(self, at: int) -> Span:
        """The sentence whose words a marker follows, even from past its full stop."""
        own = self.around(at)
        follows = own.start == at > 0 and self.text[at - 1] not in (BREAK, CELL)
        return self.around(at - 1) if follows else own

    def row_start(self, sentence: Span) -> int:
        """Where the table row around a sentence starts; outside a table, the sentence's start."""
        window = max(0, sentence.start - 5000)
        block = self.text.rfind(BREAK, window, sentence.start)
        in_table = block >= 0 and CELL in self.text[block : sentence.start]
        return block if in_table else sentence.start

    def is_heading(self, sentence: Span) -> bool:
        block = self.text.rfind(BREAK, max(0, sentence.start - 500), sentence.start)
        return block >= 0 and self.text.startswith(HEADING, block + 1)
