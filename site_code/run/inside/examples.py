"""Run a `>>>` statement as doctest does."""

import ast
import io
import os
import sys

from ..records import Step
from .events import Reporter
from .scripts import Script


class Examples:
    """Make one before the first block of a page that has examples, since it sets `sys.stdout`."""

    def __init__(self, reporter: Reporter) -> None:
        self.reporter = reporter
        # doctest sees only `sys.stdout`, so that must not depend on descriptor 1.
        stream = io.FileIO(reporter.stdout, "w", closefd=False)
        sys.stdout = io.TextIOWrapper(stream, encoding="utf-8", write_through=True)

    def run(self, script: Script, index: int, step: Step) -> None:
        """Run the statement. `sys.displayhook` prints the value of each expression in it."""
        script.activate()
        tree = script.parse(step.code + "\n", script.starts[index])
        script.note_assigned(index, tree)
        statement = ast.Interactive(tree.body)
        code = compile(statement, script.path, "single", script.flags, dont_inherit=True)
        os.dup2(self.reporter.stderr, 1)  # For what child processes and C code print.
        try:
            exec(code, script.namespace)
        finally:
            self.reporter.flush()
            os.dup2(self.reporter.stdout, 1)
