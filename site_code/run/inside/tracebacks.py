"""An exception as the author needs it: their own lines, and none of the engine's."""

import linecache
import os
import traceback

from ..records import Failure, Frame, Job
from .advice import advice_for
from .cells.needs import NeedsIPython
from .scripts import step_at
from .watching.libraries import is_authors


def failure_of(error: BaseException, step: int, job: Job, root: str, folder: str) -> Failure:
    """The failure of a step. `folder` holds the page's scripts."""

    def frame(path: str, line: int, function: str, column: int, end: int) -> Frame:
        width = max(end - column, 0)
        if place := step_at(job, folder, path, line):
            return Frame(*place, function, column, width * _is_as_written(job, *place))
        text = linecache.getline(path, line).strip()
        return Frame(-1, line, function, path=os.path.relpath(path, root), text=text)

    frames = []
    for entry in traceback.extract_tb(error.__traceback__):
        if is_authors(entry.filename) and entry.lineno:
            encoded = linecache.getline(entry.filename, entry.lineno).rstrip().encode()
            first, last = _columns(entry)
            column, end = (len(encoded[:cut].decode(errors="ignore")) for cut in (first, last))
            frames.append(frame(entry.filename, entry.lineno, entry.name, column, end))
    message = str(error) if isinstance(error, NeedsIPython) else _summary(error)
    if isinstance(error, SyntaxError) and error.filename and is_authors(error.filename):
        column = (error.offset or 1) - 1
        end = max((error.end_offset or 0) - 1, column + 1)
        frames.append(frame(error.filename, error.lineno or 1, "", column, end))
        message = f"{type(error).__name__}: {error.msg}"
    elif isinstance(error, SystemExit):
        message = f"SystemExit: the block exited with status {error.code or 0!r}"
    elif error.__cause__:
        message += f" (caused by {_summary(error.__cause__)})"
    advice = advice_for(error, job, root)
    if len(frames) > 12:  # Deep recursion.
        frames = frames[:6] + frames[-6:]
    return Failure("error", step, message.replace(root + os.sep, ""), frames, advice=advice)


def exception_text(error: BaseException, script: str, first_line: int) -> str:
    """The end of a traceback, for a block that starts at `first_line` of the file `script`."""
    if isinstance(error, SyntaxError) and error.filename == script:  # Which differs with each run.
        error.filename, error.lineno = "<block>", max((error.lineno or 0) - first_line, 0) + 1
        error.end_lineno = error.lineno
    return "".join(traceback.format_exception_only(type(error), error))


def _columns(entry: traceback.FrameSummary) -> tuple[int | None, int | None]:
    """Where in its line the failing part starts and ends. Python 3.10 does not say."""
    is_one_line = getattr(entry, "end_lineno", None) == entry.lineno
    return getattr(entry, "colno", None), entry.end_colno if is_one_line else None


def _is_as_written(job: Job, index: int, line: int) -> bool:
    """Whether a line ran as the author wrote it, so that its columns mean something."""
    step = job.steps[index]
    return step.code.split("\n")[line - 1 : line] == step.python.split("\n")[line - 1 : line]


def _summary(error: BaseException) -> str:
    lines = traceback.TracebackException.from_exception(error).format_exception_only()
    return "".join(lines).strip().removeprefix("IPython.core.error.")[:2000]
