"""A code cell, in any format whose own tool runs it in a Jupyter kernel."""

import re
from collections.abc import Sequence

from site_code.parse.blocks import parse_python
from site_code.parse.finding import Finding
from site_code.parse.formats.document import Document
from site_code.parse.source import Line

_MAGIC = re.compile(r"\s*(?:[\w, ]+=\s*)?([%!]\S*)|\s*(\?+[\w.]+|[\w.]+\?+)\s*$")
_HARMLESS_MAGIC = re.compile(r"\s*%(?:matplotlib\s+inline\s*(?:#.*)?$|pip\s)")


def add_cell(
    document: Document, cell: Sequence[Line], tags: Sequence[str] = (), alt: str = ""
) -> None:
    """Add a cell to `document`, with the meaning that Jupyter gives its code and its tags."""
    lines = [line.text for line in cell]
    # A line is a magic only if Python rejects it: `% 2` may just continue an expression.
    while (row := _rejected_row(lines)) is not None and (magic := _MAGIC.match(lines[row])):
        if not _HARMLESS_MAGIC.match(lines[row]):
            line = cell[row]
            document.lesson.findings.append(
                Finding(
                    "bad-fence",
                    line.locate(magic.start(magic.lastindex or 0), len(line.text)),
                    f"the IPython magic `{magic[1] or magic[2]}` cannot be run",
                    help="write plain Python; only `%matplotlib inline` and `%pip` are skipped",
                )
            )
        indent = lines[row].removesuffix(lines[row].lstrip())
        last = row
        while lines[last].endswith("\\") and last + 1 < len(lines):
            last += 1
        lines[row : last + 1] = [indent + "pass" if indent else "", *[""] * (last - row)]
    options = {"alt": alt} if alt else {}
    if re.search("(?:remove|hide)[-_]input", " ".join(tags)):
        options["source"] = ""
    document.add_code(cell, code="\n".join(lines), options=options, is_cell=True, mode="cell")


def _rejected_row(lines: list[str]) -> int | None:
    if not any(map(_MAGIC.match, lines)):
        return None
    try:
        parse_python("\n".join(lines))
    except SyntaxError as error:
        return min(error.lineno or 1, len(lines)) - 1
    except (ValueError, RecursionError, MemoryError):
        pass  # The run reports these.
    return None
