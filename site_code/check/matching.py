"""Whether a page printed a number or spells it in its code, for numbers with no marker."""

import ast
import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from decimal import Decimal

from site_code.check.agreement import bounds, significant_digits
from site_code.check.visible import visible_text
from site_code.parse.blocks import Block, parse_python
from site_code.parse.headers import is_on
from site_code.parse.lesson import Lesson
from site_code.parse.prose.notation import ENGLISH, Notation, notation_of
from site_code.parse.prose.numbers import Number
from site_code.parse.prose.quantities import find_numbers
from site_code.run.records import Output

READ_IN_FULL = 50_000  # Characters. The rest is a dump of data, and is read for plain numbers.
_PLAIN_NUMBER = re.compile(r"(?<![\w.])-?\d{1,40}+(?:\.\d{1,40}+)?(?:[eE][-+]?\d{1,3}+)?%?")
_FORMAT = re.compile(r"\{[^{}]*\}|%[-+ 0#]*\d*\.?\d*[dfegs]")  # {:.3f} and %.3f


def printed_by(block: Block, outputs: Iterable[Output]) -> str:
    """The text that a reader sees under a block."""
    if block.hides_output:
        return ""
    as_html = is_on(block.options, "html") or block.options.get("result") == ""
    texts = ((each.kind, visible_text(each, as_html=as_html)) for each in outputs)
    return "".join(text if kind == "text" else f"\n{text}\n" for kind, text in texts)


class _Values:
    def __init__(self, texts: Iterable[str], notation: Notation = ENGLISH) -> None:
        plain: set[Decimal] = set()
        percents: set[Decimal] = set()
        room = READ_IN_FULL
        for text in sorted(set(texts), key=len):
            room -= len(text)
            if room < 0:
                for each in set(_PLAIN_NUMBER.findall(text)):
                    (percents if each[-1] == "%" else plain).add(Decimal(each.rstrip("%")))
                continue
            for number in _all_readings(text, notation):
                if number.scales == (2,):
                    percents.add(number.value)
                else:
                    plain.update(number.value.scaleb(-scale) for scale in number.scales)
        self.plain, self.percents = sorted(plain), sorted(percents)

    def hold(self, number: Number) -> bool:
        if number.form == "fraction" and number.step > Decimal("0.2"):  # Most shares are near 1/2.
            number = replace(number, step=Decimal("0.01"))
        written, is_percent = number.value, 2 in number.scales
        # Almost anything rounds to a single digit.
        if significant_digits(number) < 2 and number.form != "fraction" and not _is_round(number):
            exact = [(self.plain, written.scaleb(-scale)) for scale in number.scales]
            exact += [(self.percents, written if is_percent else written.scaleb(2))]
            return any(_any_between(values, value, value) for values, value in exact)
        readings = [(self.plain, 0), (self.percents, 0)]
        readings += [
            (self.plain, scale) if scale else (self.percents, -2) for scale in number.scales
        ]
        return any(_any_between(values, *bounds(number, scale)) for values, scale in readings)


def _is_round(number: Number) -> bool:
    return number.is_rough and abs(number.value) >= 10


def _all_readings(text: str, notation: Notation) -> Iterator[Number]:
    """Python prints in English, but a page may format its output for its readers."""
    numbers = list(find_numbers(text, commas_list=True))
    if notation is not ENGLISH:
        local = find_numbers(text, notation)
        numbers += (
            each for each in local if notation.decimal in each.digits or each.value >= 10**6
        )
    for number in numbers:
        if not number.is_name:
            yield number
            yield from number.parts


class Sources:
    """The values that a page printed or spelt."""

    def __init__(self, lesson: Lesson, outputs: Mapping[int, list[Output]]) -> None:
        """`outputs` are by the block's index."""
        printed = (printed_by(lesson.blocks[index], each) for index, each in outputs.items())
        self.printed = _Values(printed, notation_of(lesson.settings.locale))
        self._known: dict[object, bool] = {}
        self.spelt = _Values(text for block in lesson.blocks for text in spelt_by(block))

    def hold(self, number: Number) -> bool:
        reading = (
            number.text,
            number.value,
            number.scales,
            number.is_rough,
            number.is_bound and number.relation,
        )
        if reading not in self._known:
            self._known[reading] = self._hold(number)
        return self._known[reading]

    def _hold(self, number: Number) -> bool:
        if number.decimal_comma:
            return False
        if number.is_bound:
            return self._satisfy(number) or self.hold(replace(number, is_bound=False))
        if self.printed.hold(number) or self.spelt.hold(number):
            return True
        return bool(number.parts) and all(map(self.hold, number.parts))

    def _satisfy(self, bound: Number) -> bool:
        """Whether the page printed what could be a p-value within the bound."""
        low, high = bounds(bound, bound.scales[0])
        values = self.printed.plain
        start = bisect_left(values, max(low, Decimal(0)))
        shares = (each for each in values[start : start + 3] if each <= min(high, Decimal(1)))
        return any(each.as_tuple().exponent != 0 for each in shares)


def _any_between(values: list[Decimal], low: Decimal, high: Decimal) -> bool:
    index = bisect_left(values, low)
    return index < len(values) and values[index] <= high


def spelt_by(block: Block) -> Iterator[str]:
    """A block's literals. Comments, docstrings and format specifications are not executed."""
    if not block.is_python:
        yield re.sub(r"(?m)(?:^|\s)#.*", "", block.code)
        return
    pending: list[ast.AST] = []
    with suppress(SyntaxError, ValueError, RecursionError):
        pending.append(parse_python(block.python))
    while pending:
        match node := pending.pop():
            case ast.UnaryOp(ast.USub(), ast.Constant(int() | float() as value)):
                yield str(-Decimal(value) if isinstance(value, int) else -value)
            case ast.Constant(int() | float() as value) if not isinstance(value, bool):
                yield str(Decimal(value) if isinstance(value, int) else value)
            case ast.Constant(str(text)):
                yield _FORMAT.sub(" ", text)
            case ast.Expr(ast.Constant(str())):
                pass
            case ast.FormattedValue(value):
                pending.append(value)
            case _:
                pending += ast.iter_child_nodes(node)
