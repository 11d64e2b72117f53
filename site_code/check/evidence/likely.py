"""`unbound: likely`: a number is stale only if something says which result it was meant to quote."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal

from site_code.check.agreement import agrees, nearest_scale, rewritten, significant_digits
from site_code.check.evidence.page import NEAR, Evidence, Tie
from site_code.check.evidence.shown import Shown
from site_code.check.evidence.words import is_label, is_no_result, is_round, is_year, stems
from site_code.check.failures import block_location
from site_code.parse.finding import Finding
from site_code.parse.prose.numbers import Number
from site_code.parse.prose.wording import Context

_SAME_SIZE = Decimal("0.6")  # A value further off than this share is another quantity.
_NEARLY = Decimal("0.02")
_CHANCE = Decimal("0.35")


@dataclass(frozen=True)
class Suspicion:
    number: Number
    tie: Tie
    reason: str


def suspicions(evidence: Evidence, numbers: Sequence[Number]) -> list[Suspicion]:
    """The numbers that look like results that have moved."""
    contexts = {number.span: evidence.lesson.context_of(number) for number in numbers}
    sources = {number.span: evidence.source_of(number) for number in numbers}
    # A value that a sentence quotes rightly is not what its other numbers were meant to say.
    quoted: dict[str, set[Shown]] = defaultdict(set)
    for number in numbers:
        if (tie := sources[number.span]) and not is_round(number):
            quoted[contexts[number.span].sentence].add(tie.shown)
    found = []
    for number in numbers:
        if number.decimal_comma or number.is_bound or number.form != "plain":
            continue
        source, context = sources[number.span], contexts[number.span]
        suspicion = _by_stored_output(evidence, number, source)
        if not (suspicion or _is_excused(number, context)):
            taken = quoted[context.sentence]
            suspicion = (
                _by_other_label(evidence, number, source, taken)
                if source
                else _by_live_output(evidence, number, taken)
            )
        found += [suspicion] if suspicion else []
    return found


def _is_excused(number: Number, context: Context) -> bool:
    is_approximate = number.is_rough and number.value / number.step % 5 == 0
    return is_approximate or is_label(number, context) or is_no_result(number, context)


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
    is_rounded &= tie.shown.number.step.scaleb(tie.shift) > number.step.scaleb(-number.scales[0])
    coarse = is_rounded and abs(written - tie.value) <= tie.shown.number.step.scaleb(tie.shift) / 2
    return coarse or agrees(number, tie.value)


def _by_other_label(
    evidence: Evidence, number: Number, source: Tie, taken: set[Shown]
) -> Suspicion | None:
    """In a table of like values, a stale one often equals a neighbour that the sentence never names."""
    if source.words or source.row_words or not stems(source.shown.label) or is_round(number):
        return None
    if source.shown.in_code or source.distance > 1 or significant_digits(number) < 2:
        return None
    named = [
        each
        for each in evidence.between(number, number.step * Decimal("1.5"))
        if each.shown.block == source.shown.block and each.own_words
    ]
    if any(_fits(number, each) for each in named) or _is_count(number):
        return None
    for tie in sorted(named, key=lambda each: each.rank):
        is_named = 2 * tie.words >= len(tie.shown.words) and tie.shown not in taken
        if is_named and _could_be_meant(number, tie):
            return Suspicion(number, tie, "the sentence and the output name the same thing")
    return None


def _by_live_output(evidence: Evidence, number: Number, taken: set[Shown]) -> Suspicion | None:
    around = list(evidence.between(number, max(abs(number.value) * _SAME_SIZE, number.step * 2)))
    if any(_fits(number, each) and each.distance <= NEAR for each in around):
        return None
    ties = [each for each in around if each.shown not in taken and _could_be_meant(number, each)]
    # "Malignant precision" is not meant to quote the precision in another row.
    named = [each for each in ties if each.own_words and each.words == len(each.shown.words)]
    best = {each.shown.block: each.words for each in sorted(named, key=lambda each: each.words)}
    ties = [each for each in ties if best.get(each.shown.block, 0) <= max(each.words, 1)]
    ties.sort(key=lambda each: (not _is_last_digit(number, each), each.rank, _gap(number, each)))
    is_setting = any(
        number.value.scaleb(-each) in evidence.literals for each in {*number.scales, 0}
    )
    for tie in ties[:20]:
        if is_setting and not (tie.distance <= 1 and _is_last_digit(number, tie)):
            continue
        if _has_same_label(number, tie, around):
            return Suspicion(number, tie, "the sentence and the output name the same thing")
        if not is_setting and _is_nearly_equal(evidence, number, tie):
            return Suspicion(number, tie, "the two are nearly equal, and nothing else fits")
    return None


def _could_be_meant(number: Number, tie: Tie) -> bool:
    """Whether it differs from the number, and is the same kind of quantity."""
    shown = tie.shown.number
    # A whole number is no percentage, and has no decimals to quote.
    has_the_digits = shown.step < 1 or (number.step >= 1 and number.scales != (2,))
    is_alike = bool(tie.shift) if shown.scales == (2,) else has_the_digits
    return is_alike and not _fits(number, tie)


def _gap(number: Number, tie: Tie) -> Decimal:
    return abs(tie.value.scaleb(nearest_scale(number, tie.value)) - number.value)


def _is_last_digit(number: Number, tie: Tie) -> bool:
    return _gap(number, tie) <= number.step * Decimal("1.5")


def _is_count(number: Number) -> bool:
    return number.step == 1 and number.scales == (0,)


def _has_same_label(number: Number, tie: Tie, around: list[Tie]) -> bool:
    if not tie.own_words or significant_digits(number) < 2:
        return False
    is_named = 2 * tie.words >= len(tie.shown.words)  # By half of its label or more.
    if _is_last_digit(number, tie):
        return is_named and not (_is_count(number) and is_round(number))
    # A cell whose row and column are both named has no rival in the rest of either.
    least = tie.words if tie.words == len(tie.shown.words) else 1
    rivals = {
        each.value
        for each in around
        if each.own_words and each.distance <= NEAR and each.words >= least
    }
    is_alone = rivals == {tie.value} and tie.distance <= 1
    return is_named and is_alone and not _is_count(number) and not is_round(number)


def _is_nearly_equal(evidence: Evidence, number: Number, tie: Tie) -> bool:
    size, digits, gap = abs(number.value), significant_digits(number), _gap(number, tie)
    is_close_by = tie.distance <= NEAR
    if is_round(number) or (digits < 3 and (_is_count(number) or not is_close_by)):
        return False
    is_within = digits > 2 and is_close_by and not _is_count(number) and gap <= size * _NEARLY
    if not (is_within or _is_last_digit(number, tie)):
        return False
    # How likely it is that one of the values of this size would lie so near by chance.
    width = 2 * max(gap, number.step)
    chance = evidence.crowd(number, tie.distance) * width / min(size, number.step * 100)
    if digits < 3:  # In a list of such numbers, one is bound to.
        chance *= Decimal(max(evidence.lesson.context_of(number).sentence.count("#"), 2)) / 2
    return chance <= _CHANCE or (digits > 3 and width < size / 200)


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
