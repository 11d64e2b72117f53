"""Write the downloadable notebooks in a second process.

Importing nbformat takes a tenth of a small site's whole rebuild, so it happens on another core
while the generator renders.
"""

import json
import os
import subprocess
import sys
from pathlib import Path
from typing import Any, NamedTuple

from site_code.parse.finding import CannotCheck
from site_code.run.launch import python_command

SKIPPED, RAISES = "skip-execution", "raises-exception"  # Jupyter's tags.


class DownloadCell(NamedTuple):
    kind: str  # "markdown" or "code".
    text: str
    tags: tuple[str, ...] = ()
    without_magics: str | None = None  # For code that only IPython can read.


class NotebookWriter:
    def __init__(self) -> None:
        self.notebooks: dict[str, list[DownloadCell]] = {}  # By path.
        self._process = subprocess.Popen(
            python_command(__name__), stdin=subprocess.PIPE, stderr=subprocess.PIPE
        )

    def finish(self) -> None:
        _, complaint = self._process.communicate(json.dumps(self.notebooks).encode())
        if self._process.returncode:
            raise CannotCheck(f"the notebooks were not written: {complaint.decode()[-500:]}")


def notebook_of(cells: list[dict[str, Any]]) -> dict[str, Any]:
    kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
    return {"cells": cells, "metadata": {"kernelspec": kernel}, "nbformat": 4, "nbformat_minor": 5}


def main() -> None:
    from nbformat import from_dict, v4

    for path, cells in json.loads(sys.stdin.read() or "{}").items():
        records: list[dict[str, object]] = [
            {"cell_type": kind, "id": f"cell-{index}", "source": text}
            | {"metadata": {"tags": tags} if tags else {}}
            | ({"outputs": [], "execution_count": None} if kind == "code" else {})
            for index, (kind, text, tags, _) in enumerate(cells)
        ]
        notebook = from_dict(notebook_of(records))  # type: ignore[no-untyped-call]
        Path(path).write_text(v4.writes(notebook) + "\n", encoding="utf-8")  # type: ignore[no-untyped-call]
    os._exit(0)  # The builder is waiting, and there is nothing to tidy.
