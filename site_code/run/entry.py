"""The start and the end of a page's process, whether it was forked or launched."""

import atexit
import ctypes
import faulthandler
import json
import os
import random
import signal
import sys
import threading
from contextlib import suppress
from dataclasses import asdict, dataclass
from typing import NoReturn

import site_code
from site_code.run.display import Display
from site_code.run.page import Page
from site_code.run.records import Job
from site_code.run.watcher import Watcher

_PR_SET_PDEATHSIG = 1


@dataclass(frozen=True)
class Hooks:
    """What must be in place before a page, or `preload` for it, imports anything."""

    watcher: Watcher
    display: Display


def enter_project(root: str, scratch: str) -> Hooks:
    os.chdir(root)
    sys.path.insert(0, root)
    os.environ["PYTHONDONTWRITEBYTECODE"] = "1"  # So that children leave no stale `.pyc` either.
    # The course's helpers share a package with the engine; the checkout's own copy must win.
    own = os.path.join(root, "site_code")
    if os.path.isdir(own) and own not in site_code.__path__:
        site_code.__path__.insert(0, own)
    hooks = Hooks(Watcher(root, scratch), Display(scratch))
    hooks.watcher.install()
    hooks.display.install()
    return hooks


def _start_afresh() -> None:
    """Undo what a fork inherits. Equal generators in each run would hide a missing seed."""
    atexit._clear()
    random.seed()
    if numpy_random := sys.modules.get("numpy.random"):
        numpy_random.seed()
    if torch := sys.modules.get("torch"):
        torch.default_generator.seed()
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    faulthandler.enable()
    faulthandler.register(signal.SIGUSR1)  # Asked for at a timeout, to find the line.
    if sys.platform == "linux":  # Even a killed supervisor takes its pages with it.
        ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL, 0, 0, 0)
    with suppress(OSError), open("/proc/self/oom_score_adj", "w") as score:
        score.write("1000")  # When memory runs out, the kernel is to pick the page.


def run_page(job: Job, root: str, folder: str, cut: bytes, hooks: Hooks) -> NoReturn:
    try:
        _start_afresh()
        sys.path.insert(0, os.path.normpath(os.path.join(root, os.path.dirname(job.path))))
        page = Page(job, root, folder, cut, hooks.display)
        hooks.watcher.inputs.is_paused = False
        if "numpy" in sys.modules:  # A head start must not hide a later numpy.py beside the page.
            hooks.watcher.inputs.note_import("numpy", sys.path)
        failure = page.run()
        if failure:
            page.mark(failure=asdict(failure))
        else:
            # As at a script's end. Worker pools stop in the first step, and wait in the second.
            threading._shutdown()  # type: ignore[attr-defined]
            atexit._run_exitfuncs()
        blocks = [step.code for step in job.steps if step.kind == "python"]
        for script in page.scripts.values():
            script.namespace.clear()  # Closes the files that the lesson left open.
        page.tell(done=hooks.watcher.report(blocks))
    except BaseException:
        sys.excepthook(*sys.exc_info())
    finally:
        os._exit(0)


def main() -> None:
    """The way in for a page that is not forked."""
    root, folder, cut = sys.argv[1:]
    with open(os.path.join(folder, "job.json"), encoding="ascii") as file:
        job = Job.load(json.load(file))
    run_page(job, root, folder, cut.encode(), enter_project(root, os.path.dirname(folder)))
