"""Do for IPython's shell what Jupyter's kernel does. Import this only once there is a shell."""

# mypy: allow-untyped-calls

import ast
import builtins
import inspect
import sys
import traceback
from typing import Any

from IPython.core.display_functions import display as ipythons_display
from IPython.core.formatters import PlainTextFormatter
from IPython.core.interactiveshell import ExecutionInfo, ExecutionResult

from ...records import Step
from ..display import figures
from ..display.outlet import Display
from ..scripts import Script
from .magics import adapt_magics
from .statements import ends_silenced, run_statements
from .translation import keep_lines


class Kernel:
    """Runs cells in a script, and so with the script's file and lines in their tracebacks."""

    script: Script

    def __init__(self, display: Display) -> None:
        self.display = display
        self.shell = shell = display.shell
        self._written: dict[
            int, str
        ] = {}  # The running cell's lines, by their place in the script.
        self._index = self._count = 0
        formatter = shell.display_formatter
        formatter.formatters["text/plain"] = PlainTextFormatter(parent=formatter)
        vars(builtins).update(
            __IPYTHON__=True, display=ipythons_display, get_ipython=shell.get_ipython
        )
        shell.displayhook.number = lambda: self._count
        shell.run_cell = self._run_for_a_magic
        shell.compile.place(self._parse_for_a_magic, lambda: self.script.path)
        keep_lines(shell)
        adapt_magics(shell, display)

    def run(self, script: Script, index: int, step: Step) -> None:
        shell = self.shell
        if shell.user_module is not script.module:
            self._enter(script)
        self._index, self._count = index, self._count + 1
        self._written = dict(enumerate(step.code.split("\n"), script.starts[index]))
        shell.execution_count = self._count
        result = _result_for(step.code)
        shell.events.trigger("pre_execute")
        shell.events.trigger("pre_run_cell", result.info)
        code = shell.transform_cell(step.code)
        shell.history_manager.store_inputs(self._count, code, step.code)
        script.overlook(["_i", "_ii", "_iii", f"_i{self._count}"])
        try:
            self._execute(code, script.parse(code, script.starts[index]))
        finally:
            shell.events.trigger("post_execute")
            shell.events.trigger("post_run_cell", result)

    def _enter(self, script: Script) -> None:
        shell, own = self.shell, dict(script.namespace)
        self.script = script
        shell.user_module, shell.user_ns = script.module, script.namespace
        shell.ns_table.update(user_global=script.namespace, user_local=script.namespace)
        shell.init_user_ns()
        script.namespace.update({"_": "", "__": "", "___": "", **own})
        script.overlook(script.namespace.keys() - own.keys())

    def _execute(self, code: str, tree: ast.Module) -> None:
        self.script.note_assigned(self._index, tree)
        shown = "none" if ends_silenced(code) else self.shell.ast_node_interactivity
        run_statements(self.script, self.shell.transform_ast(tree), shown, self._show)

    def _show(self, value: object) -> None:
        if self.display.is_captured:
            sys.displayhook(value)
            return
        if value is not None:
            self.shell.displayhook.update_user_ns(value)
        self.display.last_value(value)

    def _run_for_a_magic(self, raw_cell: str, *_: Any, **__: Any) -> Any:
        """Stands in for `run_cell`, which would print an exception and go on."""
        code = self.shell.transform_cell(raw_cell)
        self._execute(code, self._parse_for_a_magic(code))
        figures.show()
        return _result_for(raw_cell)

    def _parse_for_a_magic(self, code: str) -> ast.Module:
        """The tree of code that a magic runs, placed under a cell magic or else at the magic."""
        frames = traceback.walk_stack(inspect.currentframe())
        own = (line for frame, line in frames if frame.f_code.co_filename == self.script.path)
        line = next(own, self.script.starts[self._index])
        fits = line + code.rstrip().count("\n") + 1 in self._written
        if fits and self._written.get(line, "").lstrip().startswith("%%"):
            tree = self.script.parse(code, line + 1)
        else:
            tree = _parse_at(code, self.script.path, line)
        self.script.note_assigned(self._index, tree)
        return tree


def _parse_at(code: str, path: str, line: int) -> ast.Module:
    """The tree of `code`, with all of it at one line."""
    try:
        tree = ast.parse(code, "<block>")
    except SyntaxError as error:
        error.filename, error.lineno = path, line
        raise
    for node in ast.walk(tree):
        if hasattr(node, "lineno"):
            vars(node).update(lineno=line, end_lineno=line, col_offset=0, end_col_offset=0)
    return tree


def _result_for(raw_cell: str) -> Any:
    # Each major version of IPython has added a field.
    unset: dict[str, Any] = dict.fromkeys(inspect.signature(ExecutionInfo).parameters)
    return ExecutionResult(ExecutionInfo(**{**unset, "raw_cell": raw_cell}))
