"""What an author can do about an exception."""

import os
import sys

from ..records import Job
from .cells.needs import NeedsIPython

_ADVICE: dict[type[BaseException], str] = {
    SystemExit: "a lesson must run to its end, so take the exit out",
    EOFError: "standard input is closed, so give the value in the code",
    MemoryError: "the block ran out of memory, so work on less at a time",
    ModuleNotFoundError: "install it, or put it beside the page or beside mkdocs.yml",
}


def advice_for(error: BaseException, job: Job, root: str) -> str:
    """One line of help, or nothing."""
    if isinstance(error, NeedsIPython):
        return f"install it: {sys.executable} -m pip install ipython"
    if isinstance(error, ModuleNotFoundError) and job.is_lone:
        return "install it, or name an interpreter that has it with `--python`"
    for cause in (error, error.__cause__, error.__context__):
        if isinstance(cause, OSError) and (found := _found_elsewhere(cause, job, root)):
            return found
    return next((text for kind, text in _ADVICE.items() if isinstance(error, kind)), "")


def _found_elsewhere(error: OSError, job: Job, root: str) -> str:
    """Where the file that was not found does lie, if the setting `workdir` can lead there."""
    # NumPy names the file only in its message, as "data.csv not found."
    given = error.filename or str(error).removesuffix(" not found.")
    try:
        name = os.path.relpath(os.fsdecode(given))
    except (TypeError, ValueError, OSError):
        return ""
    if os.path.exists(name):
        return ""
    if os.path.exists(os.path.join(root, os.path.dirname(job.path), name)):
        place, setting = "beside the page", "page"
    elif os.path.exists(os.path.join(root, name)):
        place, setting = "in the project's root", "root"
    else:
        return ""
    advice = f"{name} lies {place}, but the block ran in another folder"
    is_set = job.workdir == (os.path.dirname(job.path) if setting == "page" else "")
    return advice if is_set else f"{advice}; to run the page there, set `workdir` to `{setting}`"
