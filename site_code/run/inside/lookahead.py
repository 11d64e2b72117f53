"""Tell whether a marker can be answered where it stands, or must wait for a later block."""

import ast
import builtins
from collections.abc import Iterable, Set
from contextlib import suppress

from ..records import Step
from .scripts import Script, assigned_names
from .values import free_names


def assigned_anywhere(steps: Iterable[Step]) -> set[str]:
    """The names that some block sets, as far as its text shows."""
    names: set[str] = set()
    for step in steps:
        if step.kind == "python":
            with suppress(Exception):  # Running the block will report it.
                names.update(assigned_names(ast.parse(step.python)))
    return names


def not_set_yet(expression: str, script: Script | None, set_later: Set[str] = frozenset()) -> bool:
    """Whether `script` lacks a name of the expression. `set_later` overrides the built-in ones."""
    try:
        names = free_names(expression)
    except SyntaxError:
        return False
    if script is None:
        return True
    missing = names - script.namespace.keys()
    return any(name in set_later or not hasattr(builtins, name) for name in missing)
