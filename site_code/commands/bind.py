"""`lessons bind`: give a marker to each unmarked number that has exactly one source."""

import json
import re
from dataclasses import dataclass, replace

import click

from site_code.check.agreement import bounds, significant_digits
from site_code.check.report import counted, printable
from site_code.check.verdict import Attempt, judge
from site_code.commands.terminal import paint, show_findings, write_or_show
from site_code.edit.changes import Rewrite
from site_code.parse.finding import Change
from site_code.parse.lesson import Lesson
from site_code.parse.prose.numbers import Number
from site_code.parse.source import Edit
from site_code.pipeline import Pipeline
from site_code.run.plan import make_plan
from site_code.run.records import Run, Step, Value

SMALL_INTEGER = 20  # Up to here, counts, sizes and indices coincide all the time.
LISTED = 6


@dataclass(frozen=True)
class Choice:
    expression: str = ""
    doubt: str = ""


def _search(number: Number) -> Step:
    number = replace(number, is_bound=False)
    ranges = [list(map(float, bounds(number, scale))) for scale in number.scales]
    return Step("search", json.dumps(ranges))


def choose(number: Number, found: Value, counters: set[str]) -> Choice:
    """`counters` are the page's loop variables, which end on a value by accident."""
    fits = [f"`{expression}`" for expression, _ in found.operands]
    listed = ", ".join(fits[:LISTED]) + ", …" * (len(fits) > LISTED)
    if not fits:
        return Choice(doubt="nothing fits")
    if len(fits) > 1:
        return Choice(doubt=f"several fit: {listed}")
    [(expression, value)] = found.operands
    digits, written = significant_digits(number), number.value
    is_integer = number.scales == (0,) and number.step == 1
    is_named = expression.isidentifier()
    is_exact = any(float(value) == float(written.scaleb(-scale)) for scale in number.scales)
    # Among enough values, one will round to any few digits.
    crowded = int(found.text) > 3 * 10 ** (digits - 1) and not (is_exact and is_named)
    is_year = is_integer and 1900 <= written <= 2100 and " - " in expression
    is_common = is_integer and (abs(written) <= SMALL_INTEGER or expression in counters)
    if is_common or is_year or crowded or (digits < 2 and not is_exact):
        return Choice(doubt=f"{listed} fits, but perhaps by chance")
    return Choice(expression)


def _insertion(lesson: Lesson, number: Number, expression: str) -> Change | None:
    """After the number, or after the code or formula that it ends."""
    text, end = lesson.source_text, number.whole.end
    if number.is_enclosed:
        closer = re.compile(r"(?:\\,|\\%|[^`$<\n\d])*?(?:</code>|`+|\$|\\\))").match(text, end)
        if not closer:
            return None
        end = closer.end()
    elif re.match(r"\](?![(\[])", text[end : end + 2]):  # The text of `[0.8]` may be its label.
        end += f"{text[number.whole.start - 1 : end + 1]}:" in text
    return lesson.known_source.on_disk(Edit(end, end, f"<!--= {expression} -->"))


def run_bind(pipeline: Pipeline, names: list[str] | None, *, only_show: bool) -> int:
    chosen = pipeline.chosen(names)
    stoppers = [
        each for lesson in chosen for each in Attempt(lesson, make_plan(lesson), None).stoppers()
    ]
    lessons = [lesson for lesson in chosen if lesson.can_run and lesson.unmarked]
    plans = [
        make_plan(lesson, searches=[(each.span.start, _search(each)) for each in lesson.unmarked])
        for lesson in lessons
    ]
    runs: dict[int, Run] = dict(pipeline.run_jobs([plan.job for plan in plans]))
    changes, lines, doubts = [], [], 0
    for index, (lesson, plan) in enumerate(zip(lessons, plans, strict=True)):
        if runs[index].failure:
            stoppers += Attempt(lesson, plan, runs[index]).stoppers()
            continue
        edits = []
        loops = (re.findall(r"\bfor ([\w, ()]+) in\b", block.code) for block in lesson.blocks)
        counters = set(re.findall(r"\w+", " ".join(each for found in loops for each in found)))
        own = replace(lesson, markers=[marker for marker in lesson.markers if not marker.page])
        left = {number.span for number in judge(Attempt(own, plan, runs[index]), {}).unmarked}
        for number in sorted(lesson.unmarked, key=lambda number: number.span):
            if number.span not in left:
                continue
            choice = choose(number, runs[index].values[plan.steps[number.span.start]], counters)
            if number.decimal_comma:
                choice = Choice(doubt=f"it {number.decimal_fault}")
            elif number.is_bound or number.part_of == "compound":
                choice = Choice(doubt="it is a bound, or one part of a quantity")
            edit = _insertion(lesson, number, choice.expression) if choice.expression else None
            if edit:
                edits.append(edit)
                story = f"is `{choice.expression}`"
            else:
                doubts += 1
                story = f"is left: {choice.doubt or f'mark it with `{choice.expression}` yourself'}"
            place = paint(str(lesson.locate(number.span)), "green" if edit else "yellow")
            lines.append(f"{place}: {printable(f'{number.text} {story}')}")
        changes.append(Rewrite(lesson, edits))
    write_or_show(changes, only_show=only_show)
    show_findings(stoppers)
    count = sum(len(each.changes) for each in changes)
    done = f"{'would bind' if only_show else 'bound'} {counted(count, 'number')}"
    click.echo("\n".join([*lines, done + f"; {doubts} left without a marker" * bool(doubts)]))
    return 1 if stoppers or (not only_show and pipeline.reread(names).findings) else 0
