"""A process that starts each page's own process, and sees that none outlives the builder.

It reads one request from standard input and answers with a line of JSON for each page. The
builder holds standard input open: however the builder ends, that pipe closes, and we clean up.
"""

import ctypes
import importlib
import json
import os
import selectors
import shutil
import signal
import sys
import tempfile
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from dataclasses import asdict
from typing import Any

from ..inside.entry import Hooks, enter_project
from ..inside.events import EVENTS
from ..records import Job
from .descendants import kill_descendants
from .head_start import opens_with_numpy
from .process import PageProcess

_PR_SET_CHILD_SUBREAPER = 36


def main() -> None:
    request = json.loads(sys.stdin.readline())
    nothing = os.open(os.devnull, os.O_RDWR)  # Also keeps the pages' pipes off EVENTS.
    os.dup2(nothing, EVENTS)
    lifeline, answers = os.dup(0), os.fdopen(os.dup(1), "w", encoding="ascii")
    os.dup2(nothing, 0)
    os.dup2(nothing, 1)

    def answer(**message: Any) -> None:
        answers.write(json.dumps(message) + "\n")
        answers.flush()

    def leave_builder() -> None:
        """A page must not keep the builder waiting for answers, even from a grandchild."""
        os.dup2(os.open(os.devnull, os.O_RDWR), answers.fileno(), inheritable=False)

    if sys.platform == "linux":  # Orphaned grandchildren become ours, so they can be found.
        ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(1))
    os.register_at_fork(after_in_child=leave_builder)
    scratch = os.path.realpath(tempfile.mkdtemp(prefix="lessons-"))
    with suppress(BrokenPipeError):
        try:
            hooks = _preload(request, scratch) if request["fork"] else None
            _supervise(request, scratch, hooks, lifeline, answer)
        except ImportError as error:
            answer(error=str(error))
        finally:
            signal.signal(signal.SIGTERM, signal.SIG_IGN)
            _end_all_children()
            shutil.rmtree(scratch, ignore_errors=True)
    os._exit(0)  # Taking preloaded libraries apart is slow, and of no use.


def _preload(request: dict[str, Any], scratch: str) -> Hooks:
    hooks = enter_project(request["root"], scratch, is_lone=request["jobs"][0]["is_lone"])
    for name in request["preload"]:
        try:
            importlib.import_module(name)
        except Exception as error:
            raise ImportError(f"`preload` cannot import {name}: {error}") from error
    return hooks


def _numpy_from(jobs: list[Job], root: str, processes: int) -> int | None:
    """The index of the job before which to import NumPy, so that the rest need not each do it.

    An import cannot be undone, so it waits until no job is left that could tell the difference.
    """
    first = len(jobs)
    while first and opens_with_numpy(jobs[first - 1], root):
        first -= 1
    return first if len(jobs) - first > processes else None


def _supervise(
    request: dict[str, Any],
    scratch: str,
    hooks: Hooks | None,
    lifeline: int,
    answer: Callable[..., None],
) -> None:
    jobs = [Job.load(job) for job in request["jobs"]]
    waiting = deque(enumerate(jobs))
    running: dict[int, tuple[int, PageProcess]] = {}
    selector = selectors.PollSelector()
    selector.register(lifeline, selectors.EVENT_READ)
    numpy_from = None
    if hooks:
        hooks.watcher.inputs.is_paused = True  # This is no page's doing; each fork resumes it.
        numpy_from = _numpy_from(jobs, request["root"], request["processes"])
    while waiting or running:
        while waiting and len(running) < request["processes"]:
            index, job = waiting.popleft()
            if index == numpy_from:
                with suppress(Exception):  # The pages will report it.
                    importlib.import_module("numpy")
            process = PageProcess(job, request["root"], scratch, hooks)
            running[process.pid] = index, process
            for pipe in process.pipes:
                selector.register(pipe, selectors.EVENT_READ, process)
        closing = len(selector.get_map()) <= 3 * len(running)
        for key, _ in selector.select(0.002 if closing else 0.05):
            if key.fd == lifeline:
                return
            if not key.data.listen(key.fd):
                selector.unregister(key.fd)
        for pid, (index, process) in list(running.items()):
            ended, status = os.waitpid(pid, os.WNOHANG)
            if not ended:
                process.enforce_limits()
                continue
            del running[pid]
            for pipe in process.pipes.keys() & selector.get_map().keys():
                selector.unregister(pipe)
            answer(index=index, run=asdict(process.finish(status)))


def _end_all_children() -> None:
    with suppress(ChildProcessError):
        while True:  # Each death may hand us more orphans.
            kill_descendants(os.getpid())
            os.wait()
