"""Run a page's steps from the top, inside its process, and report on each."""

import ast
import builtins
import ctypes
import json
import os
import subprocess
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict
from typing import Any

from site_code.run import figures
from site_code.run.display import Display
from site_code.run.records import Failure, Job, Step
from site_code.run.scripts import Script, assigned_names, script_paths
from site_code.run.search import Searcher
from site_code.run.tracebacks import failure_of
from site_code.run.values import evaluate, free_names

EVENTS = 3  # The descriptor on which a page starts with its pipe for events.
_FROM_A_WORKER = "[What a worker process displays cannot be shown here.]\n"


class Page:
    def __init__(self, job: Job, root: str, folder: str, cut: bytes, display: Display) -> None:
        self.job, self.root, self.folder, self.cut = job, root, folder, cut
        self.pid = os.getpid()
        # Private copies: the lesson may redirect the originals, and its children inherit them.
        self.events = os.fdopen(os.dup(EVENTS), "w", encoding="ascii")
        os.close(EVENTS)
        self.stdout, self.stderr = os.dup(1), os.dup(2)
        paths = script_paths(job, folder)
        self.scripts = {session: Script(job, session, path) for session, path in paths.items()}
        self.step = 0
        self.display = display
        self._marking = threading.RLock()  # A thread of the lesson may display something too.

    def tell(self, **event: Any) -> None:
        if os.getpid() != self.pid:  # A fork of the lesson has wandered back into the engine.
            os._exit(0)
        with self._marking:
            self.events.write(json.dumps({"step": self.step, **event}) + "\n")
            self.events.flush()

    def mark(self, **event: Any) -> None:
        """Tell an event that has a place in the printed text."""
        for stream in (sys.stdout, sys.__stdout__):
            with suppress(Exception):
                stream.flush()  # type: ignore[union-attr]
        ctypes.CDLL(None).fflush(None)
        if os.getpid() != self.pid:  # Before the lock, which a lost thread may hold.
            os._exit(0)
        with self._marking:
            self.tell(cut=True, **event)
            os.write(self.stdout, self.cut)

    def show(self, **event: Any) -> None:
        if os.getpid() == self.pid:
            self.mark(**event)
            return
        for output in event.get("outputs", ()):  # A forked worker shares only standard output.
            print(output["data"] if output["kind"] == "text" else _FROM_A_WORKER, end="")

    def run(self) -> Failure | None:
        self.display.report = self.show
        if self.job.path.endswith(".ipynb"):
            builtins.display = self.display.display  # type: ignore[attr-defined]
        set_later = self._assigned_anywhere()
        current: Script | None = None
        waiting: list[tuple[int, Script | None]] = []
        searcher = Searcher()
        for index, step in enumerate(self.job.steps):
            self.step = index
            if step.is_block:
                if failure := self._run_block(step):
                    return failure
                current = self.scripts[step.session] if step.kind == "python" else current
                searcher = Searcher()
            elif step.kind == "search":
                if not self._search(searcher, step, current):
                    waiting.append((self.step, current))
            elif step.kind == "quote" or _not_set_yet(step.code, current, set_later):
                waiting.append((self.step, current))
            else:
                self._evaluate(step, current)
        for index, script in waiting:
            self.step, step = index, self.job.steps[index]
            if step.kind == "search":
                self._search(searcher, step, script or current, last_try=True)
            else:
                self._evaluate(step, script or self._script_for(step.code, current))
        return None

    def _evaluate(self, step: Step, script: Script | None) -> None:
        self.tell(start=True)
        self.tell(value=asdict(evaluate(step.code, script)))

    def _search(
        self, searcher: Searcher, step: Step, script: Script | None, *, last_try: bool = False
    ) -> bool:
        # At the page's end a marker sees only the names that were not set at its own place.
        value = searcher.search(step.code, script, set_after=self.step if last_try else -1)
        self.tell(value=asdict(value))
        return bool(value.operands)

    def _script_for(self, expression: str, last: Script | None) -> Script | None:
        """A marker above the first block has no session, so it takes one that has its names."""
        scripts = [last, *self.scripts.values()]
        return next((each for each in scripts if not _not_set_yet(expression, each, set())), last)

    def _assigned_anywhere(self) -> set[str]:
        names: set[str] = set()
        for step in self.job.steps:
            if step.kind == "python":
                with suppress(Exception):  # Running the block will report it.
                    names.update(assigned_names(ast.parse(step.code)))
        return names

    def _run_block(self, step: Step) -> Failure | None:
        self.mark(start=True)
        os.write(self.stderr, self.cut)
        try:
            with _surroundings(step):
                if step.kind == "python":
                    display = _echo if step.interactive else self.display.last_value
                    self.scripts[step.session].execute(self.step, step, display)
                    figures.show()
                elif failure := self._run_shell(step):
                    return failure
        except BaseException as error:
            if isinstance(error, MemoryError):
                for script in self.scripts.values():
                    script.namespace.clear()
            return failure_of(error, self.step, self.job, self.root, self.folder)
        self.mark(end=True)
        return None

    def _run_shell(self, step: Step) -> Failure | None:
        # A command that is meant to fail is there to show its complaint.
        errors = subprocess.STDOUT if step.returncode else None
        status = subprocess.run([step.kind, "-c", step.code], stderr=errors, check=False).returncode
        if status == step.returncode:
            return None
        message = f"the shell exited with status {status}, not {step.returncode}"
        advice = f'if that is the point, add returncode="{status}"'
        return Failure("error", self.step, message, advice=advice)


def _echo(value: object) -> None:
    if value is not None:
        print(repr(value))


def _not_set_yet(expression: str, script: Script | None, set_later: set[str]) -> bool:
    try:
        names = free_names(expression)
    except SyntaxError:
        return False
    if script is None:
        return True
    missing = names - script.namespace.keys()
    return any(name in set_later or not hasattr(builtins, name) for name in missing)


@contextmanager
def _surroundings(step: Step) -> Iterator[None]:
    folder, columns = os.getcwd() if step.workdir else "", os.environ.get("COLUMNS", "80")
    if step.workdir:
        os.chdir(step.workdir)
    if step.width:
        os.environ["COLUMNS"] = str(step.width)
    try:
        yield
    finally:
        if step.workdir:
            os.chdir(folder)
        if step.width:
            os.environ["COLUMNS"] = columns
