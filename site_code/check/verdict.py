"""Judge a lesson's prose against its run."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from decimal import Decimal
from functools import cached_property

from site_code.check.agreement import agrees, rewritten
from site_code.check.failures import block_location, failure_finding
from site_code.check.matching import Sources
from site_code.parse.binding import with_point
from site_code.parse.finding import Finding
from site_code.parse.lesson import Lesson
from site_code.parse.markers import Marker
from site_code.parse.numbers import Number
from site_code.parse.settings import suggestion
from site_code.run.plan import Plan, quoted_page
from site_code.run.records import Output, Run, Value


@dataclass(frozen=True)
class Ran:
    """A lesson with its run, which is None if the lesson is in no state to run."""

    lesson: Lesson
    plan: Plan
    run: Run | None
    cached: bool = False
    why: str = ""  # Why it was run and not taken from the cache.

    @property
    def finished(self) -> bool:
        return self.run is not None and self.run.failure is None

    @cached_property
    def outputs(self) -> dict[int, list[Output]]:
        """By the block's index."""
        by_step = self.run.outputs if self.run else {}
        return {index: by_step.get(step, []) for step, index in self.plan.blocks.items()}

    @cached_property
    def sources(self) -> Sources:
        return Sources(self.lesson, self.run or Run())

    def stoppers(self) -> list[Finding]:
        """Why it gave no values."""
        if self.run is None and not self.lesson.can_run:
            stopping = ("bad-fence", "bad-page", "over-limit")
            return [finding for finding in self.lesson.findings if finding.code in stopping]
        failure = self.run and self.run.failure
        return [failure_finding(self.lesson, self.plan, failure)] if failure else []


@dataclass(frozen=True)
class Answer:
    """What the run says to a marker."""

    marker: Marker
    value: Value
    origin: Ran  # Another lesson's, for `from PAGE:`.
    finding: Finding | None

    @property
    def block(self) -> int | None:
        return self.origin.plan.blocks.get(self.value.set_by)

    @property
    def spelt(self) -> str:
        """The live value in the format of the written one."""
        if self.value.kind == "number" and self.marker.number:
            return rewritten(self.marker.number, Decimal(self.value.text))
        return self.value.text


@dataclass
class Verdict:
    ran: Ran
    findings: list[Finding] = field(default_factory=list)
    answers: list[Answer] = field(default_factory=list)
    matched: int = 0

    @property
    def lesson(self) -> Lesson:
        return self.ran.lesson

    def counts(self) -> dict[str, int]:
        kinds = [answer.marker.kind for answer in self.answers]
        return {
            "bound": kinds.count("value"),
            "matched": self.matched,
            "exempt": sum(marker.kind == "exempt" for marker in self.lesson.markers),
            "claims": kinds.count("claim"),
        }


def judge(ran: Ran, others: Mapping[str, Ran]) -> Verdict:
    """`others` holds the lessons that this one may quote, by name."""
    lesson = ran.lesson
    verdict = Verdict(ran, [*lesson.findings, *ran.stoppers()])
    for marker in lesson.markers:
        if marker.kind == "exempt":
            continue
        origin = others.get(quoted_page(lesson, marker)) if marker.page else ran
        if origin is None:
            verdict.findings.append(_no_such_lesson(lesson, marker, others))
            continue
        plan = origin.plan
        step = plan.quotes[marker.expression] if marker.page else plan.steps[marker.span.start]
        if origin.run and (value := origin.run.values.get(step)):
            finding = _judge_marker(lesson, marker, value, origin)
            verdict.answers.append(Answer(marker, value, origin, finding))
            verdict.findings += [finding] if finding else []
        elif marker.page:
            verdict.findings += origin.stoppers()
    if lesson.is_lesson and lesson.settings.unbound != "ignore":
        verdict.findings += _judge_unmarked(verdict)
    verdict.findings = in_order(verdict.findings)
    return verdict


def in_order(findings: list[Finding]) -> list[Finding]:
    """Sorted, and each once."""
    return sorted(
        dict.fromkeys(findings),
        key=lambda each: (each.location.path, each.location.line, each.location.column),
    )


def _no_such_lesson(lesson: Lesson, marker: Marker, others: Mapping[str, Ran]) -> Finding:
    wanted = quoted_page(lesson, marker)
    meant = suggestion(wanted, others)
    advice = "name a published page with blocks, by its path from this page's folder"
    advice += f"; did you mean the one at {meant}?" if meant else ""
    message = f"there is no lesson at {wanted}"
    return Finding("bad-marker", lesson.text.locate(marker.span), message, help=advice)


def _judge_marker(lesson: Lesson, marker: Marker, value: Value, origin: Ran) -> Finding | None:
    def refuse(message: str, advice: str) -> Finding:
        return Finding("bad-marker", lesson.text.locate(marker.span), message, help=advice)

    def notes() -> tuple[str, ...]:
        block = origin.plan.blocks[value.set_by]
        return (f"computed by the block at {block_location(origin.lesson, block)}",)

    code, number = f"`{marker.expression}`", marker.number
    shown = repr(value.text) if value.kind == "text" else value.text
    if value.kind == "error":
        return refuse(f"{code} raised {value.text}", value.advice)
    if value.kind == "constant":
        message = f"{code} reads no name that a block set, so it cannot fail"
        return refuse(message, "compute the value in a block, and name it here")
    if marker.kind == "claim":
        if value.kind != "boolean":
            advice = "compare it with something, or reduce it with all() or any()"
            return refuse(f"a claim must be True or False, but {code} is {shown}", advice)
        if value.text == "True":
            return None
        operands = ", ".join(f"`{source}` is {text}" for source, text in value.operands)
        return Finding(
            "false-claim",
            lesson.text.locate(marker.span),
            f"the claim {code} is false" + (f": {operands}" if operands else ""),
            notes=notes(),
            help="if the code is right, change the sentence and its claim to what the run shows",
        )

    if value.kind == "text" and marker.code is not None:
        if value.text == marker.code:
            return None
        written, live, span = f"`{marker.code}`", f"`{value.text}`", marker.subject or marker.span
    elif number is None:
        message = f"this marker follows code, which is compared as text, but {code} is {shown}"
        return refuse(message, "give it a string, or put it after a number")
    elif value.kind != "number":
        advice = "a claim takes `?` in place of `=`" if value.kind == "boolean" else ""
        return refuse(f"{code} is {shown}, which is not a single finite number", advice)
    elif agrees(number, Decimal(value.text)):
        return None
    else:
        written, live, span = number.text, rewritten(number, Decimal(value.text)), number.whole
    advice = f"if the code is right, write {live} (`lessons fix` will) and reread the sentence"
    if is_in_percent(marker, value):
        advice = "a percentage is read as a share, so divide the expression by 100"
    return Finding(
        "wrong-number",
        lesson.text.locate(span),
        f"the prose says {written} but the run gives {live}",
        label=f"{code} is {shown}",
        notes=notes(),
        help=advice,
    )


def is_in_percent(marker: Marker, value: Value) -> bool:
    """Whether the expression gives 15 where "15%" asks for 0.15."""
    number = marker.number
    if number is None or number.scales != (2,) or value.kind != "number":
        return False
    live = Decimal(value.text)
    says_so = re.search(r"\* ?100\b|\b100 ?\*|percent|pct", marker.expression)
    return abs(live) > 1 and bool(says_so or agrees(number, live / 100))


def _judge_unmarked(verdict: Verdict) -> Iterator[Finding]:
    lesson, ran = verdict.lesson, verdict.ran
    strict = lesson.settings.unbound == "error"
    mark = "add <!--= expression --> after it, or <!--! reason --> if it is not a result"
    paste = "alt text and pasted output cannot hold markers: update it, or have a block print it"

    def finding(number: Number, message: str, advice: str) -> Finding:
        if number.decimal_comma:
            message, advice = "is written with a decimal comma", f"write {with_point(number)}"
        location = lesson.text.locate(number.whole)
        return Finding("unbound-number", location, f"{number.text} {message}", help=advice)

    for numbers, advice in ((lesson.unmarked, mark), (lesson.unmarkable, paste)):
        for number in numbers:
            if strict and advice is mark:
                yield finding(number, "has no marker", mark)
            elif not ran.finished:
                continue  # The failure is the finding.
            elif ran.sources.hold(number):
                verdict.matched += 1
            else:
                yield finding(number, "is neither printed by this page nor in its code", advice)
