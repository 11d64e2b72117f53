"""A download's cells as the file of a notebook."""

import json
from collections.abc import Sequence
from typing import Any, NamedTuple

SKIPPED, RAISES = "skip-execution", "raises-exception"  # Jupyter's tags.


class DownloadCell(NamedTuple):
    kind: str  # "markdown" or "code".
    text: str
    tags: tuple[str, ...] = ()
    without_magics: str | None = None  # For code that only IPython can read.


def notebook_of(cells: list[dict[str, Any]]) -> dict[str, Any]:
    kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
    return {"cells": cells, "metadata": {"kernelspec": kernel}, "nbformat": 4, "nbformat_minor": 5}


def notebook_bytes(cells: Sequence[DownloadCell]) -> bytes:
    """The bytes that nbformat would write. Importing it takes a tenth of a small site's rebuild."""
    records: list[dict[str, object]] = [
        {"cell_type": kind, "id": f"cell-{index}", "source": text.splitlines(keepends=True)}
        | {"metadata": {"tags": tags} if tags else {}}
        | ({"outputs": [], "execution_count": None} if kind == "code" else {})
        for index, (kind, text, tags, _) in enumerate(cells)
    ]
    text = json.dumps(notebook_of(records), indent=1, sort_keys=True, ensure_ascii=False)
    return f"{text}\n".encode()
