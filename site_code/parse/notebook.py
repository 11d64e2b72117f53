"""Read a notebook's cells, and remember where each character stands in its JSON."""

import json
import json.scanner
import re
from collections.abc import Iterator
from typing import Any

from site_code.parse.finding import Finding, Location, Refused
from site_code.parse.source import NEWLINE, File, Line

_CHARACTER = re.compile(r"\\u[dD][89abAB]..\\u[dD][c-fC-F]..|\\u....|\\.|.", re.DOTALL)


class _Placed(str):
    """A JSON string that knows its place."""

    start: int
    end: int


def _load(text: str) -> Any:
    decoder: Any = json.JSONDecoder()
    scan_string = decoder.parse_string

    def parse_string(source: str, start: int, strict: bool) -> tuple[str, int]:
        value, end = scan_string(source, start, strict)
        placed = _Placed(value)
        placed.start, placed.end = start, end - 1
        return placed, end

    decoder.parse_string = parse_string
    decoder.scan_once = json.scanner.py_make_scanner(decoder)  # type: ignore[attr-defined]
    return decoder.decode(text)


def _refuse(location: Location, reason: str) -> Refused:
    return Refused(Finding("bad-page", location, f"this is not a valid notebook: {reason}"))


def load_notebook(file: File) -> dict[str, Any]:
    start = Location(file.path)
    try:
        notebook = _load(file.text)
    except json.JSONDecodeError as error:
        raise _refuse(Location(file.path, error.lineno, error.colno), error.msg) from None
    except (RecursionError, ValueError):
        raise _refuse(start, "its JSON is too deep or holds too long a number") from None
    if not isinstance(notebook, dict) or not isinstance(notebook.get("cells"), list):
        raise _refuse(start, "it has no list of cells (nbformat 4 is needed)")
    metadata = notebook.setdefault("metadata", {})
    if not isinstance(metadata, dict):
        raise _refuse(start, "its metadata is not an object")
    for section, key in (("kernelspec", "language"), ("language_info", "name")):
        details = metadata.get(section)
        language = str(details.get(key, "python")) if isinstance(details, dict) else "python"
        if not language.lower().startswith(("python", "ipython")):
            message = f"the notebook is in {language}, and only Python is run"
            raise Refused(Finding("bad-page", start, message))
    for number, cell in enumerate(notebook["cells"], 1):
        if not _is_cell(cell):
            raise _refuse(start, f"cell {number} needs a known `cell_type` and text as `source`")
    return notebook


def _pieces(cell: dict[str, Any]) -> list[Any]:
    source = cell.get("source")
    return source if isinstance(source, list) else [source]


def _is_cell(cell: object) -> bool:
    return (
        isinstance(cell, dict)
        and cell.get("cell_type") in ("markdown", "code", "raw")
        and isinstance(cell.setdefault("metadata", {}), dict)
        and isinstance(cell.setdefault("attachments", {}), dict)
        and all(
            isinstance(piece, str) and not re.search("[\ud800-\udfff]", piece)
            for piece in _pieces(cell)
        )
    )


def cell_lines(file: File, cell: dict[str, Any], number: int) -> Iterator[Line]:
    pieces = _pieces(cell)
    text = "".join(pieces)
    offsets = [
        match.start()
        for piece in pieces
        for match in _CHARACTER.finditer(file.text, piece.start, piece.end)
    ]
    offsets.append(pieces[-1].end if pieces else 0)
    starts = [0, *(match.end() for match in NEWLINE.finditer(text))]
    for row, (start, line) in enumerate(zip(starts, NEWLINE.split(text), strict=True), 1):
        yield Line(line, file, offsets[start : start + len(line) + 1], number, row)
