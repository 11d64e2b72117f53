"""Choose the markers that `lessons bind` adds. It errs towards silence."""

import ast
import json
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace

from site_code.check.agreement import bounds, significant_digits
from site_code.check.attempt import Attempt
from site_code.check.evidence.words import is_no_result, is_round, own_words, shared, stems
from site_code.check.verdict import judge
from site_code.parse.blocks import parse_python
from site_code.parse.finding import Change
from site_code.parse.lesson import Lesson
from site_code.parse.prose.numbers import Number
from site_code.parse.source import Edit
from site_code.run.plan import Plan, make_plan
from site_code.run.records import Step, Value

SMALL_INTEGER = 20  # Up to here, counts, sizes and indices coincide all the time.
LISTED = 6


@dataclass(frozen=True)
class Choice:
    number: Number
    expression: str = ""
    doubt: str = ""
    change: Change | None = None


def search_plan(lesson: Lesson) -> Plan:
    """The lesson's own steps, and one that looks for each of its unmarked numbers."""
    return make_plan(
        lesson, searches=[(each.span.start, _search(each)) for each in lesson.unmarked]
    )


def _search(number: Number) -> Step:
    number = replace(number, is_bound=False)
    ranges = [list(map(float, bounds(number, scale))) for scale in number.scales]
    return Step("search", json.dumps(ranges))


def choices(attempt: Attempt) -> Iterator[Choice]:
    """For each unmarked number, given a finished run of `search_plan`."""
    assert attempt.run
    lesson = attempt.lesson
    own = replace(lesson, markers=[marker for marker in lesson.markers if not marker.page])
    left = {number.span for number in judge(replace(attempt, lesson=own), {}).unmarked}
    loops = _Loops(lesson)
    for number in sorted(lesson.unmarked, key=lambda each: each.span):
        if number.span not in left:
            continue
        found = attempt.run.values[attempt.plan.steps[number.span.start]]
        if doubt := _doubt(attempt, number, found, loops):
            yield Choice(number, doubt=doubt)
            continue
        expression = found.operands[0][0]
        change = _insertion(lesson, number, expression)
        yield Choice(
            number, expression, "" if change else f"mark it with `{expression}` yourself", change
        )


class _Loops:
    """The names that end on whatever value a loop's last round left them."""

    def __init__(self, lesson: Lesson) -> None:
        self.variables: set[str] = set()
        self.set_inside: set[str] = set()
        for block in lesson.blocks:
            with suppress(SyntaxError, ValueError, RecursionError):
                for node in ast.walk(parse_python(block.python)) if block.is_python else ():
                    if isinstance(node, ast.For | ast.AsyncFor):
                        self.variables |= _names(node.target, ast.Store)
                    if isinstance(node, ast.For | ast.AsyncFor | ast.While):
                        self.set_inside |= _names(node, ast.Store)


def _names(tree: ast.AST, use: type) -> set[str]:
    return {
        node.id
        for node in ast.walk(tree)
        if isinstance(node, ast.Name) and isinstance(node.ctx, use)
    }


def _doubt(attempt: Attempt, number: Number, found: Value, loops: _Loops) -> str:
    """Why the number gets no marker, or nothing if one expression is surely its source."""
    if not attempt.lesson.takes_markers:
        return "this format has no markers; use `lessons pin`"
    if number.decimal_comma:
        return f"it {number.decimal_fault}"
    if number.is_bound or number.part_of == "compound" or number.form != "plain":
        return "it is a bound, a fraction or one part of a quantity"
    fits = [f"`{expression}`" for expression, _ in found.operands]
    listed = ", ".join(fits[:LISTED]) + ", …" * (len(fits) > LISTED)
    if len(fits) != 1:
        return f"several fit: {listed}" if fits else "nothing fits"
    names = _names(parse_python(found.operands[0][0]), ast.Load)
    if names & loops.variables:
        return f"{listed} fits, but only as a loop left it"
    is_sure = _is_sure(attempt, number, found, is_leftover=bool(names & loops.set_inside))
    return "" if is_sure else f"{listed} fits, but perhaps by chance"


def _is_sure(attempt: Attempt, number: Number, found: Value, *, is_leftover: bool) -> bool:
    [(expression, value)] = found.operands
    context, digits = attempt.lesson.context_of(number), significant_digits(number)
    is_count = number.scales == (0,) and number.step == 1
    is_exact = any(float(value) == float(number.value.scaleb(-each)) for each in number.scales)
    if (is_count and (abs(number.value) <= SMALL_INTEGER or (not is_exact and digits < 3))) or (
        digits < 2 and not is_exact
    ):
        return False
    is_difference = " - " in expression
    if shared(stems(expression), own_words(context)) and not is_difference:
        return is_exact or digits > 1
    if (
        (is_round(number) and not (is_exact and int(found.text) <= 3))
        or is_no_result(number, context)
        or is_leftover
        or _is_bystander(attempt, number, expression)
    ):
        return False
    # Among enough values, one will round to any few digits. Fewer are needed if nothing else speaks for it.
    source = attempt.evidence.source_of(number)
    is_shown = source is not None and not is_difference and not source.shown.in_code
    if is_count:
        return (
            not is_difference
            and digits > 2
            and (is_shown or expression.isidentifier() or int(found.text) <= 30)
        )
    return bool(int(found.text) <= 10**digits / (2 if is_shown else 10))


def _is_bystander(attempt: Attempt, number: Number, expression: str) -> bool:
    """Whether it is a fitted attribute that the page never looks at, or only echoes a literal."""
    code = "\n".join(block.python for block in attempt.lesson.blocks)
    parts = (
        each.attr for each in ast.walk(parse_python(expression)) if isinstance(each, ast.Attribute)
    )
    if any(each.endswith("_") and f".{each}" not in code for each in parts):
        return True
    evidence = attempt.evidence
    is_setting = any(each.label == f"{expression} = #" for each in evidence.settings)
    return expression.isidentifier() and number.value in evidence.literals and not is_setting


def _insertion(lesson: Lesson, number: Number, expression: str) -> Change | None:
    """After the number, or after the code or formula that it ends."""
    text, end = lesson.source_text, number.whole.end
    subject = lesson.context_of(number).subject
    if subject is None:
        return None
    if number.is_enclosed:
        if re.search(r"(?<![\^_])(?<![\^_]\{)\d", text[end : subject.end]):
            return None
        end = max(end, subject.end)
    elif re.match(r"\](?![(\[])", text[end : end + 2]):  # The text of `[0.8]` may be its label.
        end += f"{text[number.whole.start - 1 : end + 1]}:" in text
    return lesson.known_source.on_disk(Edit(end, end, f"<!--= {expression} -->"))
