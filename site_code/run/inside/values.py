"""Evaluate a marker's expression, and describe the result as plain data."""

import ast
import builtins
import difflib
import numbers
import os
import re
import reprlib
import struct
import symtable
from collections.abc import Iterator
from dataclasses import replace
from decimal import Decimal, localcontext
from fractions import Fraction
from types import ModuleType
from typing import Any, cast

from ..records import Value
from .scripts import Script

MAX_ITEMS = 100
_SHORT = reprlib.Repr()
_SHORT.maxlist = _SHORT.maxtuple = _SHORT.maxset = 12
_SHORT.maxdict = 6
_SHORT.maxstring = _SHORT.maxother = 160


def without_addresses(text: str) -> str:
    """A default `repr` names a memory address, which differs from run to run."""
    return re.sub(r" at 0x[0-9a-fA-F]{6,}(?=[>,; ])", "", text)


def free_names(expression: str) -> set[str]:
    names, pending = set(), [symtable.symtable(f"({expression}\n)", "<marker>", "eval")]
    while pending:
        table = pending.pop()
        pending += table.get_children()
        for symbol in table.get_symbols():
            if symbol.is_global() and symbol.is_referenced() and not symbol.is_assigned():
                names.add(symbol.get_name())
    return names


def scalar(value: Any) -> Any:
    """Unwrap a NumPy or torch value that holds one element."""
    is_missing = type(value).__name__.startswith("Masked") and value.mask.any()
    if callable(getattr(value, "item", None)) and not isinstance(value, type) and not is_missing:
        try:
            item = value.item()
        except Exception:
            return value
        if isinstance(item, float) and str(getattr(value, "dtype", "")).endswith("float32"):
            return float(f"{item:.7g}") if _same_float32(item, f"{item:.7g}") else item
        return item
    return value


def _same_float32(value: float, text: str) -> bool:
    """Whether `text` names the same 32-bit float, so that 0.1 is not shown as 0.100000001."""
    return struct.pack("f", value) == struct.pack("f", float(text))


def as_decimal(value: object) -> Decimal | None:
    """A single finite number, by the shortest digits that name it."""
    value = scalar(value)
    if isinstance(value, bool) or not isinstance(value, numbers.Real | Decimal):
        return None
    if isinstance(value, Fraction):
        with localcontext() as context:
            context.prec = 50
            return Decimal(value.numerator) / value.denominator
    number = Decimal(value) if isinstance(value, int | Decimal) else Decimal(repr(float(value)))
    return number if number.is_finite() else None


def brief(value: object) -> str:
    text = " ".join(without_addresses(_SHORT.repr(scalar(value))).split())
    text = re.sub(r"/[^\s'\"]*/(?=lesson_\d+\.py)", "", text)
    for folder, name in ((os.getcwd(), "."), (os.path.expanduser("~"), "~")):
        text = text.replace(folder, name) if len(folder) > 1 else text
    return text[:300]


def _describe(result: object, *, is_item: bool = False) -> Value:
    result = scalar(result)
    if isinstance(result, bool):
        return Value("boolean", str(result))
    if isinstance(result, str):
        return Value("text", result[:10_000])
    if (number := as_decimal(result)) is not None:
        return Value("number", str(number))
    is_row = isinstance(result, tuple | list) or getattr(result, "ndim", 0) == 1
    if is_row and not is_item and 0 < len(row := cast(Any, result)) <= MAX_ITEMS:
        items = [_describe(item, is_item=True) for item in row]
        return Value("tuple", brief(result), items=[[item.kind, item.text] for item in items])
    return Value("other", brief(result))


def _operands(node: ast.expr) -> Iterator[ast.expr]:
    """The sides of each comparison that a claim is made of."""
    match node:
        case ast.BoolOp(values=values):
            for value in values:
                yield from _operands(value)
        case ast.UnaryOp(ast.Not(), operand):
            yield from _operands(operand)
        case ast.Compare(left, _, others):
            yield from (side for side in (left, *others) if free_names(ast.unparse(side)))


class _Noting(ast.NodeTransformer):
    """Has each operand report its value, so that nothing is evaluated twice."""

    def __init__(self, operands: list[ast.expr]) -> None:
        self.operands = operands

    def visit(self, node: ast.AST) -> Any:
        if not isinstance(node, ast.expr) or node not in self.operands:
            return self.generic_visit(node)
        label = ast.Constant(ast.unparse(node))
        return ast.Call(ast.Name("__note__", ast.Load()), [label, node], [])


def evaluate(expression: str, script: Script | None) -> Value:
    namespace = script.namespace if script else {}
    seen: dict[str, str] = {}

    def note(label: str, value: object) -> object:
        seen[label] = brief(value)
        return value

    try:
        names = free_names(expression)
        own = sorted(names & script.set_by.keys() & namespace.keys()) if script else []
        if unset := sorted(names - namespace.keys() - vars(builtins).keys()):
            meant = difflib.get_close_matches(unset[0], list(namespace), 1)
            advice = f"did you mean `{meant[0]}`?" if meant else "set it in a block"
            return Value("error", f"NameError: no block sets `{unset[0]}`", advice=advice)
        if not script or not own:
            return Value("constant", "")
        tree = ast.parse(f"({expression}\n)", mode="eval")
        for item in tree.body.elts if isinstance(tree.body, ast.Tuple | ast.List) else ():
            source = ast.unparse(item.value if isinstance(item, ast.Starred) else item)
            if free_names(source).isdisjoint(own):
                return Value("constant", source)
        tree = ast.fix_missing_locations(_Noting(list(_operands(tree.body))).visit(tree))
        script.activate()
        code = compile(tree, "<marker>", "eval", dont_inherit=True)
        value = _describe(eval(code, {**namespace, "__note__": note}))
        variables = [name for name in own if not isinstance(namespace[name], ModuleType)]
        if value.kind == "boolean" and not seen:
            data = (name for name in variables if not callable(namespace[name]))
            seen = {name: brief(namespace[name]) for name in data}
    except BaseException as error:
        return Value("error", f"{type(error).__name__}: {error}"[:500])
    set_by = max(script.set_by[name] for name in variables or own)
    return replace(value, operands=[list(pair) for pair in seen.items()], set_by=set_by)
