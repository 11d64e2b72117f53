"""`lessons pin`: give pages the guarantee without touching them, and say what was recorded."""

import os
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace

import click

from site_code.check.agreement import rewritten
from site_code.check.pins.lock import NAME, lock_text, read_lock
from site_code.check.report import counted, printable
from site_code.commands.terminal import paint, show_findings
from site_code.edit.pin import Decision, Status, decide, updated_lock, write_lock
from site_code.parse.lesson import Lesson
from site_code.parse.source import Span
from site_code.pipeline import Pipeline

# Pinning over one of these would record a state that is known to be wrong.
_OBSTACLES = ("wrong-number", "wrong-output", "block-failed", "over-limit", "bad-fence", "bad-page")
_SECTIONS: dict[Status, tuple[str, str]] = {
    "stale": ("Look stale already", "red"),
    "lost": ("Were pinned, and now agree with nothing", "red"),
    "varies": ("Not pinned, because the value differed between two runs", "yellow"),
    "unprinted": ("Read like results, but nothing shown is tied to them", "yellow"),
    "other": ("Not results", "blue"),
    "pinned": ("Pinned", "green"),
}


def run_pin(pipeline: Pipeline, names: list[str] | None) -> int:
    """Gives the exit status."""
    verdicts = pipeline.check(names).verdicts
    obstacles = [
        [each for each in verdict.findings if each.code in _OBSTACLES] for verdict in verdicts
    ]
    ready = [
        verdict
        for verdict, found in zip(verdicts, obstacles, strict=True)
        if not found and verdict.attempt.finished
    ]
    pages: dict[str, list[Decision]] = {
        each.lesson.path: [] for each in ready if not each.loose_numbers
    }
    ready = [each for each in ready if each.loose_numbers]
    for index, run in sorted(
        pipeline.run_jobs([each.attempt.plan.job for each in ready]), key=lambda pair: pair[0]
    ):
        verdict = ready[index]
        again = replace(verdict.attempt, run=run)
        if again.finished:
            pages[verdict.lesson.path] = decisions = decide(verdict, again)
            click.echo("".join(f"{line}\n" for line in _story(verdict.lesson, decisions)), nl=False)
        else:
            obstacles.append(again.stoppers())
    root = pipeline.project.root
    before = read_lock(root)
    lock = updated_lock(root, before, pages)
    is_changed = lock_text(lock) != lock_text(before)
    if is_changed:
        write_lock(root, lock)
    show_findings([finding for found in obstacles for finding in found])
    refused = len(verdicts) - len(pages)
    click.echo("\n".join(_ending(pages, refused, os.path.relpath(root / NAME), is_changed)))
    return 1 if refused else 0


def _story(lesson: Lesson, decisions: Sequence[Decision]) -> Iterator[str]:
    """What is new on one page, the suspicious first."""
    new = [each for each in decisions if each.is_new]
    if not new:
        return
    yield paint(lesson.path, "white")
    for status, (title, colour) in _SECTIONS.items():
        own = [each for each in new if each.status == status]
        if not own:
            continue
        yield f"  {paint(f'{title} ({len(own)})', colour)}"
        if status == "other":
            listed = ", ".join(dict.fromkeys(each.number.text for each in own))
            yield click.wrap_text(listed, 96, "    ", "    ")
            continue
        rows = [(_place(lesson, each), each.number.text, _remark(lesson, each)) for each in own]
        places, texts = (max(len(row[column]) for row in rows) for column in (0, 1))
        yield from (printable(f"    {a:<{places}}  {b:>{texts}}  {c}") for a, b, c in rows)
    yield ""


def _place(lesson: Lesson, decision: Decision) -> str:
    where = lesson.locate(decision.number.whole)
    return f"cell {where.cell}" if where.cell else f"line {where.line}"


def _remark(lesson: Lesson, decision: Decision) -> str:
    number, tie = decision.number, decision.tie
    if tie is None:
        return _excerpt(lesson.source_text, number.whole)
    where = lesson.locate(lesson.blocks[tie.shown.block].span)
    block = f"cell {where.cell}" if where.cell else f"the block at line {where.line}"
    source = f"`{tie.shown.text}` in {block}"
    return (
        f"may be {rewritten(number, tie.value)}, from {source}"
        if decision.status == "stale"
        else f"← {source}"
    )


def _excerpt(text: str, span: Span) -> str:
    """The words around a number on its line, as the author wrote them."""
    before = text[max(span.start - 41, 0) : span.start].rpartition("\n")[2]
    after = text[span.end : span.end + 26].partition("\n")[0]
    before = "…" + before.partition(" ")[2] if len(before) > 40 else before.lstrip()
    after = after.rpartition(" ")[0] + "…" if len(after) > 25 else after.rstrip()
    return f"“{before}{text[span.start : span.end]}{after}”"


def _ending(
    pages: dict[str, list[Decision]], refused: int, lock: str, is_changed: bool
) -> Iterator[str]:
    decisions = [each for own in pages.values() for each in own]
    total = Counter(each.status for each in decisions)
    new = Counter(each.status for each in decisions if each.is_new)
    others = len(decisions) - total["pinned"]
    if pages:
        yield (
            f"pinned {counted(total['pinned'], 'number')} on {counted(len(pages), 'page')}"
            + f", and recorded {others:,} as not checked" * bool(others)
            + f"; {'wrote ' + lock if is_changed else lock + ' is unchanged'}"
        )
    if refused:
        yield f"refused to pin {counted(refused, 'page')}: mend the findings above, perhaps with `lessons fix`"
    if not is_changed:
        return
    yield "\nNext:"
    if doubtful := new["stale"] + new["lost"]:
        yield f"  - Reread the {counted(doubtful, 'suspicious number')} now: no later check will tell you."
        yield "    Correct what is wrong, and pin again."
    if new["varies"]:
        yield "  - Seed the code whose values vary, and pin again."
    if new["unprinted"]:
        yield "  - To guard a result that is not printed, print it and pin again."
    yield f"  - Commit {lock}. From now on, `lessons check` fails if a pinned number goes stale."
