"""The author's code that a run went through, and what it imports."""

import ast
import warnings
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import NamedTuple


class Source(NamedTuple):
    text: str
    tree: ast.AST


def parsed(texts: Iterable[str]) -> list[Source]:
    """Those of `texts` that are Python. The others never ran."""
    sources = []
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        for text in dict.fromkeys(texts):
            with suppress(SyntaxError, ValueError, RecursionError, MemoryError):
                sources.append(Source(text, ast.parse(text.removeprefix("\ufeff"))))
    return sources


def imported_by(sources: Iterable[Source]) -> set[str]:
    """The top-level modules that these sources import by name."""
    return {name.partition(".")[0] for source in sources for name in _imports(source.tree)}


def _imports(tree: ast.AST) -> Iterator[str]:
    pending = [tree]
    while pending:
        match node := pending.pop():
            case ast.Import(aliases):
                yield from (alias.name for alias in aliases)
            case ast.ImportFrom(str(module), _, 0):
                yield module
            case _:
                children = ast.iter_child_nodes(node)
                pending += [child for child in children if not isinstance(child, ast.expr)]
