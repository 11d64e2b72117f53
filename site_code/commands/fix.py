"""`lessons fix`: bring wrong marked numbers up to date, and say what to reread."""

import html
import re
from collections import defaultdict
from decimal import Decimal

import click

from site_code.check.agreement import respell, sign_for
from site_code.check.report import counted, printable, summary
from site_code.check.verdict import Answer, Verdict, is_in_percent
from site_code.commands.editing import apply, on_disk
from site_code.commands.terminal import paint, show_findings
from site_code.parse.binding import SPELT_SIGN
from site_code.parse.lesson import Lesson
from site_code.parse.numbers import SEPARATORS, Number
from site_code.parse.source import Edit, Span, edited
from site_code.pipeline import Checker

_SEPARATOR = re.compile(r"(?<=\d)(?:&#?\w+;|\{,\}|\\,)(?=\d{3})")
_MARKER = re.compile(r"<!--.*?-->", re.DOTALL)
_SENTENCE_END = re.compile(r"(?<=[.?!])\s+|\n\s*\n|\n(?=\s*(?:[-*+|#]|\d+\.) )")


def _figures(text: str) -> str:
    return "".join(filter(str.isalnum, text))


def number_edits(lesson: Lesson, number: Number, value: Decimal) -> list[Edit]:
    """Empty where that is not safe: split by markup, an exponent, an ordinal, after a hyphen."""
    text = lesson.text.text
    written = text[slice(*number.span)]
    if _figures(html.unescape(written)) != _figures(number.digits):
        return []
    before = text[max(0, number.whole.start - 5) : number.whole.start]
    after = text[number.span.end : number.span.end + 2]
    if before.endswith(("^", "^{", "<sup>")) or after in ("st", "nd", "rd", "th"):
        return []
    negative, digits = respell(number, value)
    if negative and not number.sign and before.endswith("-"):  # It would be read as a dash.
        return []
    if separator := _SEPARATOR.search(written):
        digits = re.sub(f"[{SEPARATORS}]", lambda _: separator[0], digits)
    edits = [Edit(*number.span, digits)]
    # A hyphen in code and formulas; in prose, the true minus if the page uses it already.
    sign = sign_for(number, negative, "−" if "−" in text and not number.is_enclosed else "-")
    if sign != number.sign:
        start = number.whole.start
        old = re.compile(SPELT_SIGN).match(text, start, number.span.start)
        if number.sign and not old:
            return []
        if not negative and any(each.number and each.number.sign == "+" for each in lesson.markers):
            sign = "+" * (not number.in_words)
        start -= not old and text[start - 1 : start] in ("€", "£")
        edits.insert(0, Edit(start, old.end() if old else start, sign))
    return edits


def _edits(lesson: Lesson, answer: Answer) -> list[Edit]:
    marker, value = answer.marker, answer.value
    if value.kind == "number" and marker.number:
        return number_edits(lesson, marker.number, Decimal(value.text))
    start, end = marker.subject or marker.span
    at = lesson.text.text.find(marker.code or "\0", start, end)
    fits_in_code = value.text.strip() and not re.search("[`\n]", value.text)
    return [Edit(at, at + len(marker.code or ""), value.text)] if at >= 0 and fits_in_code else []


def plan_fixes(verdict: Verdict) -> dict[Span, tuple[Answer, list[Edit]]]:
    """The edits of the lesson's text that mend each wrong number."""
    by_number: dict[Span, list[Answer]] = defaultdict(list)
    for answer in verdict.answers:
        if answer.marker.kind == "value":
            marker = answer.marker
            by_number[marker.number.span if marker.number else marker.span].append(answer)
    fixes = {}
    for span, (answer, *others) in by_number.items():
        wrong = answer.finding and answer.finding.code == "wrong-number"
        if not wrong or any(other.spelt != answer.spelt for other in others):
            continue
        if is_in_percent(answer.marker, answer.value):
            continue  # The number is right, and the expression is a hundred times too large.
        edits = _edits(verdict.lesson, answer)
        if edits and all(on_disk(verdict.lesson, edit) for edit in edits):
            fixes[span] = answer, edits
    return fixes


def _sentence(lesson: Lesson, span: Span, edits: list[Edit]) -> str:
    """The sentence around `span`, as it reads after the edits."""
    start, end = max(0, span.start - 600), span.end + 600
    near = [Edit(a - start, b - start, new) for a, b, new in edits if start <= a < end]
    here = Edit(span.end - start, span.end - start, "\0")
    text = _MARKER.sub("", edited(lesson.text.text[start:end], [*near, here]))
    sentence = next((each for each in _SENTENCE_END.split(text) if "\0" in each), "")
    return " ".join(sentence.replace("\0", "").split())


def run_fix(checker: Checker, names: list[str] | None, *, only_show: bool) -> int:
    outcome = checker.check(names)
    plans = [(verdict.lesson, plan_fixes(verdict)) for verdict in outcome.verdicts]
    changes, reread = [], []
    for lesson, fixes in plans:
        edits = [edit for _, each in fixes.values() for edit in each]
        changes.append((lesson, [each for edit in edits if (each := on_disk(lesson, edit))]))
        sentences: dict[str, list[Span]] = defaultdict(list)
        for span in fixes:
            sentences[_sentence(lesson, span, edits)].append(span)
        for sentence, spans in sentences.items():
            answers = [fixes[span][0] for span in spans]
            moves = ", ".join(f"{each.marker.written} → {each.spelt}" for each in answers)
            place = paint(str(lesson.text.locate(spans[0])), "blue")
            reread.append(f"{place}: {printable(moves)}\n    {printable(sentence)}")
    apply(changes, only_show=only_show)

    count = sum(len(fixes) for _, fixes in plans)
    if only_show:
        mended = {answer.finding for _, fixes in plans for answer, _ in fixes.values()}
        left = [finding for finding in outcome.findings if finding not in mended]
    else:
        if count:
            click.echo("\n".join(["Reread these sentences, whose numbers changed:", *reread, ""]))
            outcome = checker.reread(names, outcome.runs)
        left = outcome.findings
    show_findings(left)
    done = f"{'would fix' if only_show else 'fixed'} {counted(count, 'number')}"
    rest = f"; {summary(outcome.verdicts, left)}" if left or not outcome.findings else ""
    click.echo(done + rest + " left" * bool(left))
    return 1 if outcome.findings else 0
