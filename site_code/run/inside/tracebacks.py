"""An exception as the author needs it: their own lines, and none of the engine's."""

import linecache
import os
import traceback

from ..records import Failure, Frame, Job
from .scripts import step_at
from .watching.libraries import is_authors

_ADVICE: dict[type[BaseException], str] = {
    SystemExit: "a lesson must run to its end, so take the exit out",
    EOFError: "standard input is closed, so give the value in the code",
    MemoryError: "the block ran out of memory, so work on less at a time",
    ModuleNotFoundError: "install it, or put it beside the page or beside mkdocs.yml",
}


def failure_of(error: BaseException, step: int, job: Job, root: str, folder: str) -> Failure:
    def frame(path: str, line: int, function: str, column: int, end: int) -> Frame:
        width = max(end - column, 0)
        if place := step_at(job, folder, path, line):
            return Frame(*place, function, column, width)
        text = linecache.getline(path, line).strip()
        return Frame(-1, line, function, path=os.path.relpath(path, root), text=text)

    frames = []
    for entry in traceback.extract_tb(error.__traceback__):
        if is_authors(entry.filename) and entry.lineno:
            encoded = linecache.getline(entry.filename, entry.lineno).rstrip().encode()
            last = entry.end_colno if entry.end_lineno == entry.lineno else None
            column, end = (
                len(encoded[:cut].decode(errors="ignore")) for cut in (entry.colno, last)
            )
            frames.append(frame(entry.filename, entry.lineno, entry.name, column, end))
    message = _summary(error)
    if isinstance(error, SyntaxError) and error.filename and is_authors(error.filename):
        column = (error.offset or 1) - 1
        end = max((error.end_offset or 0) - 1, column + 1)
        frames.append(frame(error.filename, error.lineno or 1, "", column, end))
        message = f"{type(error).__name__}: {error.msg}"
    elif isinstance(error, SystemExit):
        message = f"SystemExit: the block exited with status {error.code or 0!r}"
    elif error.__cause__:
        message += f" (caused by {_summary(error.__cause__)})"
    advice = next((text for kind, text in _ADVICE.items() if isinstance(error, kind)), "")
    if len(frames) > 12:  # Deep recursion.
        frames = frames[:6] + frames[-6:]
    return Failure("error", step, message.replace(root + os.sep, ""), frames, advice=advice)


def _summary(error: BaseException) -> str:
    lines = traceback.TracebackException.from_exception(error).format_exception_only()
    return "".join(lines).strip()[:2000]
