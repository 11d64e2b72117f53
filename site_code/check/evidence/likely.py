"""`unbound: likely`: a number is stale only if something says which result it was meant to quote."""

from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal

from site_code.check.agreement import agrees, nearest_scale, rewritten, significant_digits
from site_code.check.evidence.page import NEAR, Evidence, Tie
from site_code.check.evidence.shown import Shown
from site_code.check.evidence.words import is_no_result, is_round, is_year
from site_code.check.failures import block_location
from site_code.parse.finding import Finding
from site_code.parse.prose.numbers import Number


@dataclass(frozen=True)
class Suspicion:
    number: Number
    tie: Tie
    reason: str


def suspicions(evidence: Evidence, numbers: Sequence[Number]) -> list[Suspicion]:
    """The numbers that look like results that have moved."""
    sources = {number.span: evidence.source_of(number) for number in numbers}
    # A value that the prose quotes rightly is not what a number beside it was meant to say.
    quoted: dict[Shown, list[int]] = {}
    for span, tie in sources.items():
        if tie:
            quoted.setdefault(tie.shown, []).append(span.start)
    found = []
    for number in numbers:
        if number.decimal_comma or number.is_bound or number.form != "plain":
            continue
        source = sources[number.span]
        suspicion = _by_stored_output(evidence, number, source)
        if not suspicion and not _is_explained(evidence, number, source):
            taken = {
                each
                for each, places in quoted.items()
                if any(abs(at - number.span.start) < 200 for at in places)
            }
            suspicion = _by_live_output(evidence, number, taken)
        found += [suspicion] if suspicion else []
    return found


def _is_explained(evidence: Evidence, number: Number, source: Tie | None) -> bool:
    """Whether it is right, or a setting, or reads as something other than a result."""
    if source or any(
        number.value.scaleb(-scale) in evidence.literals for scale in {*number.scales, 0}
    ):
        return True
    is_approximate = number.is_rough and number.value / number.step % 5 == 0
    return is_approximate or is_no_result(number, evidence.lesson.context_of(number))


def _by_stored_output(evidence: Evidence, number: Number, source: Tie | None) -> Suspicion | None:
    if is_year(number) or (source and (source.distance <= NEAR or source.own_words)):
        return None
    stored = [
        evidence.tie(number, shown, shift)
        for shown in evidence.stored
        for shift in shown.shifts_for(number)
        if agrees(number, shown.value(shift))
    ]
    for then in sorted(stored, key=lambda tie: tie.rank)[:1]:
        is_weak = is_round(number) or (
            number.step == 1 and number.scales == (0,) and number.value < 100
        )
        is_close = then.distance <= NEAR or significant_digits(number) > 2
        if not (then.own_words if is_weak else is_close or then.words):
            return None
        old, new = (
            [each for each in side if _is_alike(each, then.shown)]
            for side in (evidence.stored, evidence.printed)
        )
        if len(old) == len(new):
            now = evidence.tie(number, new[old.index(then.shown)], then.shift)
            if not _fits(number, now):
                return Suspicion(
                    number, now, f"the output stored in the file says {then.shown.text}"
                )
    return None


def _is_alike(one: Shown, other: Shown) -> bool:
    return (one.block, one.label) == (other.block, other.label)


def _fits(number: Number, tie: Tie) -> bool:
    """Whether they agree, or the output is too coarse to tell."""
    written = number.value.scaleb(-nearest_scale(number, tie.value))
    is_rounded = tie.shown.number.step < 1 and tie.shown.number.value != 0
    coarse = is_rounded and abs(written - tie.value) <= tie.shown.number.step.scaleb(tie.shift) / 2
    return coarse or agrees(number, tie.value)


def _by_live_output(evidence: Evidence, number: Number, taken: set[Shown]) -> Suspicion | None:
    size, digits = abs(number.value), significant_digits(number)
    around = list(evidence.between(number, max(size * Decimal("0.6"), number.step * 2)))
    if any(_fits(number, each) and (each.distance <= NEAR or each.words) for each in around):
        return None
    is_count = number.step == 1 and number.scales == (0,)
    ties = [
        each
        for each in around
        if each.shown not in taken
        and not _fits(number, each)
        # A percentage quotes a share, or something that was printed as a percentage or as a decimal.
        and not (each.shift and each.shown.number.scales != (2,) and each.shown.number.step == 1)
    ]

    def gap(tie: Tie) -> Decimal:
        return abs(tie.value.scaleb(nearest_scale(number, tie.value)) - number.value)

    for tie in sorted(ties, key=lambda each: (gap(each) > number.step * 2, each.rank, gap(each)))[
        :20
    ]:
        is_last_digit = gap(tie) <= number.step * Decimal("1.5")
        is_close_by = tie.distance <= NEAR
        if (
            tie.own_words
            and is_close_by
            and digits > 1
            and not (is_round(number) and not is_last_digit)
        ):
            rivals = {
                each.value
                for each in around
                if each.own_words >= tie.own_words and each.distance <= NEAR
            }
            if is_last_digit or (len(rivals) == 1 and not is_count):
                return Suspicion(number, tie, "the sentence and the output name the same thing")
        if is_round(number) or (
            is_count and (digits < 3 or (tie.shown.number.step < 1 and not is_close_by))
        ):
            continue
        is_near = is_last_digit or (
            digits > 2 and not is_count and is_close_by and gap(tie) <= size / 50
        )
        # How likely it is that some value would lie this near by chance.
        width = 2 * max(gap(tie), number.step)
        chance = evidence.crowd(number, tie.distance) * width / min(size, number.step * 100)
        if (
            is_near
            and (is_close_by or digits > 2)
            and (chance <= Decimal("0.35") or (digits > 3 and width < size / 200))
        ):
            return Suspicion(
                number, tie, "the two are nearly equal, and the number matches nothing else"
            )
    return None


def stale_number(evidence: Evidence, suspicion: Suspicion) -> Finding:
    lesson, number, tie = evidence.lesson, suspicion.number, suspicion.tie
    is_above = lesson.blocks[tie.shown.block].span.start < number.span.start
    which = "the block" if tie.distance < 2 else "a block"
    where = f"{which} {'above' if is_above else 'below'}"
    return Finding(
        "stale-number",
        lesson.locate(number.whole),
        f"the prose says {number.text} but {where} prints {tie.shown.number.text}",
        notes=(
            f"`{tie.shown.text}` is printed at {block_location(lesson, tie.shown.block)}; {suspicion.reason}",
        ),
        help=f"if it quotes that result, write {rewritten(number, tie.value)}; "
        "if not, `lessons pin` records it as no result",
    )
