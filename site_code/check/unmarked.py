"""Judge the numbers that no marker vouches for."""

from bisect import bisect_left
from collections.abc import Collection, Iterable, Iterator, Sequence

from site_code.check.answers import Answer
from site_code.check.attempt import Attempt
from site_code.parse.finding import Finding
from site_code.parse.lesson import Lesson
from site_code.parse.prose.numbers import Number
from site_code.parse.source import Span

_MARK = "add <!--= expression --> after it, or <!--! reason --> if it is not a result"
_PIN = "this format has no markers, so make sure of the number and run `lessons pin`"
_PASTE = "alt text and pasted output cannot hold markers: update it, or have a block print it"


def left_unmarked(lesson: Lesson, answers: Sequence[Answer]) -> list[Number]:
    """The prose's numbers that still lack a source, now that the run has said what each marker is."""
    answered = {answer.marker.span for answer in answers}
    covered: list[Span] = []
    loose: list[Number] = []
    for answer in answers:
        marker = answer.marker
        if marker.number:
            covered.append(marker.number.span)
        elif marker.code_span and answer.value.kind == "text":
            covered.append(marker.code_span)
        if answer.finding and answer.finding.code == "bad-marker":
            answered.discard(marker.span)
    spans = {answer.marker.number.span for answer in answers if answer.marker.number}
    for marker in lesson.markers:
        if marker.span not in answered:  # The numbers that it was meant for are no second finding.
            meant = marker.earlier[-(len(marker.items) or 1) :]
            covered += [number.span for number, _ in meant if marker.items or not marker.number]
        elif (number := marker.number) and number.form == "fraction" and not number.is_name:
            loose += number.parts[:-1] * (number.parts[-1].span in spans)  # The 5 of 5/8.
    return list(_outside([*lesson.unmarked, *loose], sorted(covered)))


def _outside(numbers: Iterable[Number], spans: Sequence[Span]) -> Iterator[Number]:
    for number in numbers:
        index = bisect_left(spans, (number.span.start + 1,)) - 1
        if index < 0 or spans[index].end < number.span.end:
            yield number


def judge_unmarked(
    attempt: Attempt, numbers: Sequence[Number], locked: Collection[Span]
) -> tuple[list[Finding], int]:
    """The findings on those of `numbers` that are not `locked`, and how many passed by matching."""
    lesson = attempt.lesson
    free = [number for number in numbers if number.span not in locked]
    if lesson.settings.unbound == "likely":
        if not (free and attempt.finished):
            return [], 0
        from site_code.check.evidence.likely import stale_number, suspicions

        evidence = attempt.evidence
        stale = [each for each in suspicions(evidence, numbers) if each.number.span not in locked]
        spans = {each.number.span for each in stale}
        matched = sum(bool(evidence.source_of(each)) for each in free if each.span not in spans)
        return [stale_number(evidence, each) for each in stale], matched
    pasted = {number.span for number in lesson.unmarkable}
    findings, matched = [], 0
    for number in free:
        advice = _PASTE if number.span in pasted else _MARK if lesson.takes_markers else _PIN
        if lesson.settings.wants_markers and advice is not _PASTE:
            findings.append(_unbound(lesson, number, "has no marker", advice))
        elif not attempt.finished:
            continue  # The failure is the finding.
        elif attempt.sources.hold(number):
            matched += 1
        else:
            message = "is neither printed by this page nor in its code"
            findings.append(_unbound(lesson, number, message, advice))
    return findings, matched


def _unbound(lesson: Lesson, number: Number, message: str, advice: str) -> Finding:
    if number.decimal_comma:
        message = number.decimal_fault
        advice = f"write {number.with_own_decimal_sign()}, or set `locale`"
    location = lesson.locate(number.whole)
    return Finding("unbound-number", location, f"{number.text} {message}", help=advice)
