"""Whether a page printed a number or spells it in its code, for numbers with no marker."""

import ast
import re
from bisect import bisect_left
from collections.abc import Iterator
from contextlib import suppress
from decimal import Decimal
from html import unescape

from site_code.check.agreement import bounds, significant_digits
from site_code.parse.blocks import Block, parse_python
from site_code.parse.lesson import Lesson
from site_code.parse.numbers import Number, find_numbers
from site_code.run.records import Output, Run

ANSI = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]")


def visible_text(output: Output) -> str:
    if output.kind == "html":
        text = re.sub(r"(?s)<(style|script)\b.*?</\1>", "", output.data)
        rows = re.sub(r"<[^<>]*>", " ", re.sub(r"\s+", " ", text).replace("</tr>", "\n"))
        return unescape(re.sub(" +", " ", rows))
    return ANSI.sub("", output.data) if output.kind == "text" else ""


class Sources:
    """The values that a page printed or spelt."""

    def __init__(self, lesson: Lesson, run: Run) -> None:
        texts = [visible_text(output) for each in run.outputs.values() for output in each]
        texts += [text for block in lesson.blocks for text in _spelt(block)]
        plain: set[Decimal] = set()
        percents: set[Decimal] = set()
        for text in set(texts):
            for number in find_numbers(text, commas_list=True):
                if not number.is_name:
                    (percents if number.scales == (2,) else plain).add(number.value)
        self.plain, self.percents = sorted(plain), sorted(percents)

    def hold(self, number: Number) -> bool:
        if number.decimal_comma:
            return False
        written, is_percent = number.value, 2 in number.scales
        if significant_digits(number) < 2:  # Almost anything rounds to a single digit.
            exact = [(self.plain, written.scaleb(-scale)) for scale in number.scales]
            exact += [(self.percents, written if is_percent else written.scaleb(2))]
            return any(_any_between(values, value, value) for values, value in exact)
        readings = [(self.plain, 0), (self.percents, 0)]
        readings += [
            (self.plain, scale) if scale else (self.percents, -2) for scale in number.scales
        ]
        return any(_any_between(values, *bounds(number, scale)) for values, scale in readings)


def _any_between(values: list[Decimal], low: Decimal, high: Decimal) -> bool:
    index = bisect_left(values, low)
    return index < len(values) and values[index] <= high


def _spelt(block: Block) -> Iterator[str]:
    """A block's literals. Comments, docstrings and format specifications are not executed."""
    if not block.is_python:
        yield re.sub(r"(?m)(?:^|\s)#.*", "", block.code)
        return
    pending: list[ast.AST] = []
    with suppress(SyntaxError, ValueError, RecursionError):
        pending.append(parse_python(block.code))
    while pending:
        match node := pending.pop():
            case ast.UnaryOp(ast.USub(), ast.Constant(int() | float() as value)):
                yield str(-Decimal(value) if isinstance(value, int) else -value)
            case ast.Constant(int() | float() as value) if not isinstance(value, bool):
                yield str(Decimal(value) if isinstance(value, int) else value)
            case ast.Constant(str(text)):
                yield re.sub(r"\{[^{}]*\}|%[-+ 0#]*\d*\.?\d*[dfegs]", " ", text)
            case ast.Expr(ast.Constant(str())):
                pass
            case ast.FormattedValue(value):
                pending.append(value)
            case _:
                pending += ast.iter_child_nodes(node)
