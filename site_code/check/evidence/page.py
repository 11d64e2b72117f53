"""All that a page shows, and how strongly each value of it is tied to a number in the prose."""

from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from decimal import Decimal
from functools import cached_property

from site_code.check.agreement import agrees, bounds, significant_digits
from site_code.check.evidence.shown import Shown, values_in_code, values_in_output
from site_code.check.evidence.words import is_round, is_year, own_words, shared, stems
from site_code.check.matching import printed_by, spelt_by
from site_code.parse.lesson import Lesson
from site_code.parse.prose.numbers import Number
from site_code.parse.prose.quantities import find_numbers
from site_code.run.records import Output

NEAR = 2  # A distance up to this is "close by": the two outputs above, or the one below.
MAX_TIES = 200


@dataclass(frozen=True)
class Tie:
    """A value that a number may quote."""

    shown: Shown
    shift: int
    distance: int  # 0 for the output just above the number, 1 for the one just below, and so on.
    own_words: int  # How many words of its label stand right by the number,
    words: int  # and how many anywhere in the sentence.

    @property
    def value(self) -> Decimal:
        return self.shown.value(self.shift)

    @property
    def rank(self) -> tuple[bool, int, int, int, int]:
        """The lowest is the likeliest."""
        far = self.distance > NEAR and not self.own_words
        return self.shown.in_code or far, -self.own_words, self.distance, -self.words, -self.shift


class Evidence:
    def __init__(self, lesson: Lesson, outputs: Mapping[int, list[Output]]) -> None:
        """`outputs` are by the block's index."""
        self.lesson, blocks = lesson, lesson.blocks
        self.printed = [
            shown
            for index, each in sorted(outputs.items())
            for shown in values_in_output(index, blocks[index], printed_by(blocks[index], each))
        ]
        self._sorted = sorted(self.printed, key=lambda shown: shown.number.value)
        self._values = [shown.number.value for shown in self._sorted]

    @cached_property
    def literals(self) -> Counter[Decimal]:
        texts = {text for block in self.lesson.blocks for text in spelt_by(block)}
        numbers = (each for text in texts for each in find_numbers(text[:2000], commas_list=True))
        return Counter(number.value for number in numbers if not number.is_name)

    @cached_property
    def settings(self) -> list[Shown]:
        """The named literals of the code."""
        blocks = (each for each in enumerate(self.lesson.blocks) if not each[1].hides_output)
        return [
            each for index, block in blocks for each in values_in_code(index, block, self.literals)
        ]

    @cached_property
    def stored(self) -> list[Shown]:
        """The values that the file holds from an earlier run."""
        blocks = enumerate(self.lesson.blocks)
        return [
            each for index, block in blocks for each in values_in_output(index, block, block.stored)
        ]

    @cached_property
    def _group_starts(self) -> list[int]:
        """Where each run of blocks that prints values starts. Only prose ends such a run."""
        text, blocks = self.lesson.source_text, self.lesson.blocks
        printing = {shown.block for shown in self.printed}
        starts: list[int] = []
        start = end = 0
        for index, block in enumerate(blocks):
            is_session = block.mode == "example" and "\n\n" not in text[end : block.span.start]
            if not index or (text[end : block.span.start].strip() and not is_session):
                start = block.span.start
            if index in printing and start not in starts[-1:]:
                starts.append(start)
            end = block.span.end
        return starts

    def distance(self, number: Number, block: int) -> int:
        starts = self._group_starts
        here = bisect_right(starts, number.span.start)
        start = self.lesson.blocks[block].span.start
        there = bisect_right(starts, start)
        return 2 * (here - there) if start < number.span.start else max(4 * (there - here) - 3, 1)

    def tie(self, number: Number, shown: Shown, shift: int) -> Tie:
        context = self.lesson.context_of(number)
        own, everywhere = own_words(context), stems(context.sentence)
        distance = self.distance(number, shown.block)
        return Tie(
            shown,
            shift,
            distance,
            len(shared(shown.words, own)),
            len(shared(shown.words, everywhere)),
        )

    def between(self, number: Number, slack: Decimal) -> Iterator[Tie]:
        """The printed values that are within `slack` of a reading of `number`."""
        for scale in number.scales:
            low, high = ((number.value + way * slack).scaleb(-scale) for way in (-1, 1))
            for shift in (0, -2):
                first = bisect_left(self._values, low.scaleb(-shift))
                last = bisect_right(self._values, high.scaleb(-shift))
                for shown in self._sorted[first:last][:MAX_TIES]:
                    if shift in shown.shifts_for(number):
                        yield self.tie(number, shown, shift)

    def agreeing(self, number: Number) -> list[Tie]:
        """The printed values and named literals that `number` agrees with, the likeliest first."""
        number = replace(number, is_bound=False)
        low, high = bounds(number, 0)
        ties = [
            each for each in self.between(number, (high - low) / 2) if agrees(number, each.value)
        ]
        ties += (
            self.tie(number, shown, shift)
            for shown in self.settings
            for shift in shown.shifts_for(number)
            if is_exactly(number, shown.value(shift))
        )
        return sorted(ties, key=lambda tie: tie.rank)

    def satisfying(self, bound: Number) -> list[Tie]:
        """The p-values close by that are within a bound such as p < 0.001."""
        ties = (
            self.tie(bound, shown, 0) for shown in self.printed if {"p", "pvalue"} & shown.words
        )
        return sorted(
            (each for each in ties if each.distance <= NEAR and agrees(bound, each.value)),
            key=lambda tie: tie.rank,
        )

    def crowd(self, number: Number, distance: int) -> int:
        """How many values as close by as `distance` are about the size of `number`."""
        ties = self.between(number, min(abs(number.value) / 2, number.step * 50))
        return len({each.value for each in ties if each.distance <= max(distance, NEAR)})

    def source_of(self, number: Number) -> Tie | None:
        """The value that `number` quotes: one that it agrees with, and hardly by chance."""
        if number.decimal_comma or number.part_of == "compound":
            return None
        if number.is_bound:
            return next(iter(self.satisfying(number)), None)
        return next((tie for tie in self.agreeing(number) if self._is_telling(number, tie)), None)

    def _is_telling(self, number: Number, tie: Tie) -> bool:
        digits = significant_digits(number)
        is_plain = is_round(number) or is_year(number)
        if tie.shown.in_code:
            return bool(tie.own_words) or (not is_plain and digits > 2)
        if number.form == "fraction":
            return tie.distance <= NEAR and abs(tie.value - number.value) <= tie.shown.number.step
        is_exact = is_exactly(number, tie.value)
        if is_plain or (number.step == 1 and digits < 3 and number.scales == (0,)):
            if tie.own_words and (is_exact or tie.distance <= NEAR):
                return True
            is_fit = is_exact or number.step < 1 or number.scales != (0,) or not is_plain
            is_setting = is_plain and any(
                number.value.scaleb(-each) in self.literals for each in number.scales
            )
            is_close = tie.distance <= (0 if is_plain else NEAR)
            return (
                is_fit
                and is_close
                and not is_setting
                and (not is_plain or self.crowd(number, 0) <= 3)
            )
        return (
            digits > 2
            or tie.distance <= NEAR
            or tie.words > 0
            or self.crowd(number, tie.distance) <= 12
        )


def is_exactly(number: Number, value: Decimal) -> bool:
    return any(number.value.scaleb(-scale) == value for scale in number.scales)
