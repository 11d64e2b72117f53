"""`lessons fix`: bring wrong marked numbers up to date, and say what to reread."""

import re
from collections import defaultdict
from dataclasses import replace
from decimal import Decimal

import click

from site_code.check.report import counted, printable, summary
from site_code.check.verdict import Answer, Ran, Verdict, judge
from site_code.commands.editing import apply, new_bytes
from site_code.commands.terminal import paint, show_findings
from site_code.parse.finding import Finding
from site_code.parse.source import Edit, Span
from site_code.pipeline import Checker, Outcome
from site_code.run.plan import make_plan

_MARKER = re.compile(r"<!--.*?-->", re.DOTALL)
_SENTENCE_END = re.compile(r"(?<=[.?!])\s+|\n\s*\n|\n(?=\s*(?:[-*+|#]|\d+\.) )")
_NOT_READ_BACK = "`lessons fix` leaves this, because the new text would not be read as the value"


def _place(answer: Answer) -> Span:
    marker = answer.marker
    return marker.number.span if marker.number else marker.code_span or marker.span


def _edits(verdict: Verdict, chosen: set[int]) -> list[Edit]:
    findings = (verdict.answers[index].finding for index in sorted(chosen))
    return list(dict.fromkeys(edit for finding in findings if finding for edit in finding.fix))


def _after(
    checker: Checker, outcome: Outcome, verdict: Verdict, chosen: set[int]
) -> Verdict | None:
    """The verdict that the page would get with these answers mended; None if its steps changed."""
    text = new_bytes(verdict.lesson, _edits(verdict, chosen)).decode()
    lesson = checker.reader.read(replace(verdict.lesson.page, generated=text))
    plan = make_plan(lesson, verdict.ran.plan.quotes)
    if plan.job != verdict.ran.plan.job:
        return None
    after = judge(Ran(lesson, plan, verdict.ran.run), outcome.runs)
    return after if len(after.answers) == len(verdict.answers) else None


def plan_fixes(checker: Checker, outcome: Outcome, verdict: Verdict) -> tuple[set[int], Verdict]:
    """The indices of the answers to mend, and the page's verdict once they are.

    An edit is only made if the page, read again, agrees with the run there and loses nothing.
    """
    answers = verdict.answers
    spellings = defaultdict(set)
    for answer in answers:
        spellings[_place(answer)].add(answer.spelt)
    chosen = {
        index
        for index, answer in enumerate(answers)
        if answer.finding and answer.finding.fix and len(spellings[_place(answer)]) == 1
    }

    def is_sound(after: Verdict | None, mended: set[int]) -> bool:
        right = mended | {index for index, answer in enumerate(answers) if not answer.finding}
        return after is not None and not any(after.answers[index].finding for index in right)

    if not chosen:
        return chosen, verdict
    after = _after(checker, outcome, verdict, chosen)
    if after and is_sound(after, chosen):
        return chosen, after
    kept, last = set[int](), verdict
    pending = [sorted(chosen)]
    while pending:  # Halve the edits until the unsound ones stand alone.
        batch = pending.pop()
        after = _after(checker, outcome, verdict, kept | {*batch})
        if after and is_sound(after, kept | {*batch}):
            kept, last = kept | {*batch}, after
        elif len(batch) > 1:
            pending += [batch[len(batch) // 2 :], batch[: len(batch) // 2]]
    return kept, last


def _sentence(verdict: Verdict, span: Span) -> str:
    text = verdict.lesson.text.text
    near = text[max(0, span.start - 600) : span.end] + "\0" + text[span.end : span.end + 600]
    sentence = next(
        (each for each in _SENTENCE_END.split(_MARKER.sub("", near)) if "\0" in each), ""
    )
    return " ".join(sentence.replace("\0", "").split())


def _changes_sign(answer: Answer) -> bool:
    number = answer.marker.number
    return number is not None and number.value * Decimal(answer.value.text) < 0


def _to_reread(before: Verdict, after: Verdict, chosen: set[int]) -> list[tuple[bool, str]]:
    """An entry for each sentence that changed, and whether a sign in it did."""
    sentences: dict[str, list[Answer]] = defaultdict(list)
    for index in sorted(chosen):
        sentences[_sentence(after, _place(after.answers[index]))].append(before.answers[index])
    entries = []
    for sentence, answers in sentences.items():
        moves = ", ".join(
            f"{each.marker.written} → {each.spelt}" + " (a change of sign)" * _changes_sign(each)
            for each in answers
        )
        flips = any(map(_changes_sign, answers))
        place = paint(
            str(before.lesson.text.locate(_place(answers[0]))), "red" if flips else "blue"
        )
        entries.append((flips, f"{place}: {printable(moves)}\n    {printable(sentence)}"))
    return entries


def _left(finding: Finding) -> Finding:
    return replace(finding, help=_NOT_READ_BACK) if finding.fix else finding


def run_fix(checker: Checker, names: list[str] | None, *, only_show: bool) -> int:
    outcome = checker.check(names)
    plans = [(verdict, *plan_fixes(checker, outcome, verdict)) for verdict in outcome.verdicts]
    apply(
        [(before.lesson, _edits(before, chosen)) for before, chosen, _ in plans],
        only_show=only_show,
    )

    count = sum(
        len({_place(before.answers[each]) for each in chosen}) for before, chosen, _ in plans
    )
    if only_show:
        mended = {before.answers[index].finding for before, chosen, _ in plans for index in chosen}
        left = [finding for finding in outcome.findings if finding not in mended]
    else:
        if count:
            entries = [
                each
                for before, chosen, after in plans
                for each in _to_reread(before, after, chosen)
            ]
            reread = [text for _, text in sorted(entries, key=lambda entry: not entry[0])]
            click.echo("\n".join(["Reread these sentences, whose numbers changed:", *reread, ""]))
            outcome = checker.reread(names, outcome.runs)
        left = outcome.findings
    show_findings(list(map(_left, left)))
    done = f"{'would fix' if only_show else 'fixed'} {counted(count, 'number')}"
    rest = f"; {summary(outcome.verdicts, left)}" if left or not outcome.findings else ""
    click.echo(done + rest + " left" * bool(left))
    return 1 if outcome.findings else 0
