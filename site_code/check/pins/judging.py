"""Hold each pinned number against the live value at its source."""

from collections.abc import Sequence
from dataclasses import replace

from site_code.check.agreement import agrees
from site_code.check.answers import Answer, wrong_number
from site_code.check.attempt import Attempt
from site_code.check.evidence.page import Evidence
from site_code.check.evidence.shown import Shown
from site_code.check.failures import block_location
from site_code.check.pins.lock import Entry
from site_code.check.pins.pinned import Pinned
from site_code.check.pins.sentences import blank_entries, paired
from site_code.check.pins.sources import Places
from site_code.parse.finding import Finding
from site_code.parse.lesson import Lesson
from site_code.parse.prose.markers import Marker
from site_code.parse.prose.numbers import Number
from site_code.parse.source import Span
from site_code.run.records import Value


def judge_pins(attempt: Attempt, numbers: Sequence[Number], locked: Sequence[Entry]) -> Pinned:
    """`numbers` are those without a marker, in the page's order."""
    lesson, pinned = attempt.lesson, Pinned()
    pairs = paired(blank_entries(lesson, numbers), locked)
    pinned.entries = {numbers[index].span: pair.entry for index, pair in pairs.items()}
    if not attempt.finished:  # The failure is the finding.
        return pinned
    places = Places(attempt.evidence)
    steps = {block: step for step, block in attempt.plan.blocks.items()}
    for index, pair in sorted(pairs.items()):
        number, pin = numbers[index], pair.entry
        if not pin.label:
            continue
        if (shown := places.find(pin, number)) is None:
            pinned.findings.append(_lost(lesson, number, pin))
            continue
        live = shown.value(live_shift(pin, shown))
        is_sure = pair.is_sure and not _has_moved_on(attempt.evidence, number, pin, shown)
        if not (is_sure or agrees(number, live)):
            pinned.findings.append(_reworded(lesson, number, pin, shown))
            continue
        pinned.sources[number.span] = shown
        finding = None
        if number.decimal_comma or not agrees(number, live):
            verb = "spells" if shown.in_code else "prints"
            finding = replace(
                wrong_number(lesson, number, live),
                label=f"its block {verb} `{shown.text}`",
                notes=(f"it is pinned to the block at {block_location(lesson, shown.block)}",),
            )
            pinned.findings.append(finding)
        if subject := lesson.context_of(number).subject:
            here = Span(subject.end, subject.end)
            marker = Marker("pin", here, shown.label, number=number, subject=subject)
            value = Value("number", str(live), set_by=steps[shown.block])
            pinned.answers.append(Answer(marker, value, attempt, finding))
    return pinned


def live_shift(pin: Entry, shown: Shown) -> int:
    """The pin's own, unless the value has gained or lost a percent sign since."""
    was, now = pin.value.endswith("%"), shown.number.text.endswith("%")
    return pin.shift if was == now else -2 * now


def _has_moved_on(evidence: Evidence, number: Number, pin: Entry, shown: Shown) -> bool:
    """Whether the same words now stand elsewhere, with a number that quotes something there."""
    if number.text == pin.says or evidence.distance(number, shown.block) == pin.distance:
        return False
    return evidence.source_of(number) is not None


def _reworded(lesson: Lesson, number: Number, pin: Entry, shown: Shown) -> Finding:
    """No `wrong-number`, since `fix` would write a value that the sentence may no longer mean."""
    return Finding(
        "lost-pin",
        lesson.locate(number.whole),
        f"{number.text} stands where {pin.says} was pinned, but the page shows `{shown.text}`",
        notes=("the sentence has changed or moved too, so it may now quote something else",),
        help="make sure of the number, and run `lessons pin`",
    )


def _lost(lesson: Lesson, number: Number, pin: Entry) -> Finding:
    source = pin.label.replace("#", pin.value, 1)
    return Finding(
        "lost-pin",
        lesson.locate(number.whole),
        f"{number.text} is pinned to `{source}`, which the page no longer shows in that place",
        help="show that value again; or make sure of the number, and run `lessons pin`",
    )
