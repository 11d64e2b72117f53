"""Find fences where SuperFences does, and those that were meant to run but that it would miss."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any

from site_code.parse.headers import Header, read_header
from site_code.parse.source import Source, Span

_OPENER = re.compile(r"(?P<prefix>[> \t]*+)(?P<fence>`{3,}+|~{3,}+)(?P<header>.*)")
_NEAR_OPENER = re.compile(
    r"(?P<prefix>[> \t]*+)(?:[-*+:\s>]|\d++[.)]|\[\^[^\]]*+\]:)*+(?:`{2,}+|~{2,}+)(?P<header>[^`]*)"
)


@dataclass(frozen=True)
class Fence:
    rows: range
    prefix: str  # The indentation and quote marks before each of its lines.
    header: Header
    body: tuple[Span, ...] = ()  # Each line inside, without the prefix.
    closed: bool = True


def find_fences(source: Source, rows: range, config: Mapping[str, Any]) -> Iterator[Fence]:
    """`config` is SuperFences' own."""
    custom = [fence.get("name") for fence in config.get("custom_fences", [])]
    row = rows.start
    while row < rows.stop:
        match = _OPENER.match(source.lines[row].text)
        header = read_header(match["header"], custom) if match else None
        if not match or not header or not (header.opens or config.get("relaxed_headers")):
            advice = "start the fence on a line of its own, with three backticks and a language"
            yield from lost_fence(source, row, custom, "this fence would not be run", advice)
            row += 1
            continue
        prefix = match["prefix"].expandtabs(4)
        body, end, closed = _body(source, range(row + 1, rows.stop), prefix, match["fence"])
        # An opener of the same length inside means that this fence's own end is missing.
        inner = [
            index
            for index, line in enumerate(body, row + 1)
            if re.match(match["fence"] + "[^`~]", source.text[slice(*line)])
        ]
        swallowed = f"this fence would not be run: it is inside the one at {_name(source, row)}"
        lost = [
            fence
            for index in (inner if closed else range(row + 1, min(end + 1, rows.stop)))
            for fence in lost_fence(source, index, custom, swallowed, "close that fence first")
        ]
        if header.runs and (lost or not closed):
            fault = header.fault or "this fence is never closed"
            advice = header.advice or (
                f"end it with {match['fence']}, and indent every line as far as the first"
            )
            header = replace(header, fault=fault, advice=advice)
            yield Fence(range(row, row + 1), prefix, header, closed=False)
        elif closed and not lost:
            yield Fence(range(row, end + 1), prefix, header, tuple(body))
        else:
            yield from lost
        row = end + 1


def _name(source: Source, row: int) -> str:
    line = source.lines[row]
    return f"line {line.cell_line or line.locate().line}"


def lost_fence(
    source: Source, row: int, custom: list[str], fault: str, advice: str
) -> Iterator[Fence]:
    """A fence with this fault, if the line at `row` looks like the opening of one that runs."""
    match = _NEAR_OPENER.fullmatch(source.lines[row].text)
    if match and read_header(match["header"], custom).runs:
        header = Header(runs=True, fault=fault, advice=advice)
        yield Fence(range(row, row + 1), match["prefix"].expandtabs(4), header, closed=False)


def _body(source: Source, rows: range, prefix: str, fence: str) -> tuple[list[Span], int, bool]:
    """The lines inside, the row where the fence ends, and whether it ends properly."""
    depth = prefix.count(">")
    body: list[Span] = []
    after_blank = False
    for row in rows:
        text = source.lines[row].text
        cut = width = 0
        while cut < len(text) and width < len(prefix) and text[cut] in "> \t":
            width += 4 - width % 4 if text[cut] == "\t" else 1
            cut += 1
        quotes, content = text.count(">", 0, cut), text[cut:]
        blank = not content.strip()
        too_shallow = width < len(prefix) or (after_blank and quotes < depth)
        if quotes > depth or (too_shallow and not blank):
            return body, row, False
        if content.rstrip(" \t") == fence:
            return body, row, True
        after_blank = blank
        body.append(Span(source.starts[row] + cut, source.starts[row] + len(text)))
    return body, rows.stop, False
