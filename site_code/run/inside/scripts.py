"""Make a session's blocks behave as one script: a real `__main__` module with a real file."""

import __future__

import ast
import os
import sys
from bisect import bisect_right
from collections.abc import Callable, Iterator
from types import ModuleType
from typing import Any

from ..records import Job, Step

_FUTURE = __future__.annotations.compiler_flag
_MUTATORS = ("append", "extend", "insert", "add", "update", "fit")


def script_paths(job: Job, folder: str) -> dict[str, str]:
    """Each session's file."""
    sessions = dict.fromkeys(step.session for step in job.steps if step.kind == "python")
    return {name: os.path.join(folder, f"lesson_{index}.py") for index, name in enumerate(sessions)}


def first_lines(job: Job, session: str) -> dict[int, int]:
    """The line of the session's file at which each of its steps starts."""
    starts, line = {}, 1
    for index, step in enumerate(job.steps):
        if step.kind == "python" and step.session == session:
            starts[index] = line
            line += step.code.count("\n") + 1
    return starts


def step_at(job: Job, folder: str, path: str, line: int) -> tuple[int, int] | None:
    """The step, and the line within it, that a line of a session's file holds."""
    for session, script in script_paths(job, folder).items():
        if script == path:
            starts = first_lines(job, session)
            index = list(starts)[max(bisect_right(list(starts.values()), line) - 1, 0)]
            return index, line - starts[index] + 1
    return None


class Script:
    def __init__(self, job: Job, session: str, path: str) -> None:
        self.path = path
        self.starts = first_lines(job, session)
        self.module = ModuleType("__main__")
        self.module.__file__ = path
        self.namespace: dict[str, Any] = vars(self.module)
        self.set_by: dict[str, int] = {}  # The step that last set each name.
        self.first_set: dict[str, int] = {}
        self._identities = {name: id(value) for name, value in self.namespace.items()}
        self._flags = 0
        with open(path, "w", encoding="utf-8") as file:
            file.writelines(job.steps[index].code + "\n" for index in self.starts)

    def activate(self) -> None:
        sys.modules["__main__"] = sys.modules["__mp_main__"] = self.module
        sys.argv[:] = [self.path]

    def execute(self, index: int, step: Step, display: Callable[[object], None]) -> None:
        self.activate()
        before = self.starts[index] - 1
        try:
            tree = ast.parse(step.code, "<block>")
        except SyntaxError as error:
            error.filename, error.lineno = self.path, (error.lineno or 1) + before
            raise
        ast.increment_lineno(tree, before)
        lines = step.code.split("\n")
        statements = tree.body
        groups = [[each] for each in statements] if step.interactive else [statements]
        echoed = 0
        for group in groups:
            end = (group[-1].end_lineno or 0) - before if group else 0
            if step.interactive:
                for row, line in enumerate(lines[echoed:end]):
                    print("..." if row and line[:1] != "#" else ">>>", line)
                echoed = end
            match group:
                case [*_, ast.Expr(value) as last] if not _is_silenced(last, lines[end - 1]):
                    self._run(ast.Module(group[:-1], []), "exec")
                    display(self._run(ast.Expression(value), "eval"))
                case _:
                    self._run(ast.Module(group, []), "exec")
        self._note_changes(index, tree)

    def _run(self, tree: ast.Module | ast.Expression, mode: str) -> object:
        code = compile(tree, self.path, mode, self._flags, dont_inherit=True)
        self._flags |= code.co_flags & _FUTURE
        return eval(code, self.namespace)

    def _note_changes(self, index: int, tree: ast.Module) -> None:
        assigned = set(assigned_names(tree))
        for name, value in list(self.namespace.items()):
            changed = name in assigned or self._identities.get(name) != id(value)
            if changed and name not in ("__builtins__", "__doc__"):
                self.set_by[name] = index
                self.first_set.setdefault(name, index)
            self._identities[name] = id(value)


def _is_silenced(statement: ast.stmt, last_line: str) -> bool:
    return last_line.encode()[statement.end_col_offset :].lstrip().startswith(b";")


def assigned_names(tree: ast.AST) -> Iterator[str]:
    """The top-level names that a block sets or changes in place, as far as its text shows."""
    pending = [tree]
    while pending:
        node = pending.pop()
        match node:
            case ast.FunctionDef() | ast.AsyncFunctionDef() | ast.ClassDef():
                yield node.name
            case ast.Name(name, ast.Store()):
                yield name
            case ast.alias(name, alias):
                yield alias or name.partition(".")[0]
            case ast.Subscript(ctx=ast.Store()) | ast.Attribute(ctx=ast.Store()):
                yield from _owner(node)
            case ast.Call(ast.Attribute(owner, method)) if method in _MUTATORS:
                yield from _owner(owner)
            case ast.Lambda() | ast.comprehension():
                pass
            case _:
                pending += ast.iter_child_nodes(node)


def _owner(node: ast.AST) -> Iterator[str]:
    while isinstance(node, ast.Subscript | ast.Attribute):
        node = node.value
    if isinstance(node, ast.Name):
        yield node.id
