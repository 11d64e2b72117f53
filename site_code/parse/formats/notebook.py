"""A Jupyter notebook. Each character of its cells remembers where it stands in the JSON."""

import json
import json.scanner
import re
from collections.abc import Iterator
from typing import Any

from site_code.parse.finding import Finding, Location, Refused
from site_code.parse.formats.base import Format
from site_code.parse.formats.cells import add_cell
from site_code.parse.formats.document import Document
from site_code.parse.source import NEWLINE, Edit, File, Line

_CHARACTER = re.compile(r"\\u[dD][89abAB]..\\u[dD][c-fC-F]..|\\u....|\\.|.", re.DOTALL)
_ATTACHMENT = re.compile(r"attachment:([^\s)\"']+)")


class Notebook(Format):
    def read(self, document: Document) -> None:
        file, blank = document.file, Line("", document.file, [0])
        notebook = load_notebook(file)
        document.configure(notebook["metadata"].get("lesson"), Location(file.path))
        document.is_lesson = True
        for number, cell in enumerate(notebook["cells"], 1):
            lines = list(cell_lines(file, cell, number))
            if cell["cell_type"] == "raw" or not any(line.text.strip() for line in lines):
                continue
            if cell["cell_type"] == "code":
                metadata = cell["metadata"]
                tags = metadata.get("tags")
                tags = list(map(str, tags)) if isinstance(tags, list) else [str(tags)]
                add_cell(document, lines, tags, alt=str(metadata.get("alt") or ""))
                continue
            lines = document.snippets.expand(lines, last=False)
            start = document.add_prose(lines).start
            text = "\n".join(line.text for line in lines)
            document.lesson.substitutions += _attachments(text, start, cell["attachments"])
        document.add_prose(document.snippets.expand([blank], last=True))

    def edit(self, file: File, edit: Edit, old: str) -> Edit | None:
        data, end = file.text, edit.start
        for _, character in zip(old, _CHARACTER.finditer(data, edit.start), strict=False):
            end = character.end()
        if '"' in re.sub(
            r"\\.", "", data[edit.start : end]
        ):  # It runs into the list's next string.
            return None
        text = json.dumps(edit.text, ensure_ascii=data.isascii() and "\\u" in data)[1:-1]
        return Edit(edit.start, end, text)


def _attachments(text: str, offset: int, attachments: dict[str, Any]) -> Iterator[Edit]:
    """Edits that put the pictures that were pasted into a cell in the place of their names."""
    for link in _ATTACHMENT.finditer(text):
        forms = attachments.get(link[1].replace("%20", " "))
        if isinstance(forms, dict) and forms:
            media_type, data = next(iter(forms.items()))
            address = f"data:{media_type};base64,{''.join(''.join(data).split())}"
            yield Edit(offset + link.start(), offset + link.end(), address)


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
