"""All that a page shows, and how strongly each value of it is tied to a number in the prose."""

from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from decimal import Decimal
from functools import cached_property

from site_code.check.agreement import agrees, bounds, significant_digits
from site_code.check.evidence.shown import Shown, values_in_code, values_in_output
from site_code.check.evidence.words import (
    is_label,
    is_no_result,
    is_round,
    is_year,
    own_words,
    shared,
    stems,
)
from site_code.check.matching import printed_by, spelt_by
from site_code.parse.blocks import Block
from site_code.parse.lesson import Lesson
from site_code.parse.prose.numbers import Number
from site_code.parse.prose.quantities import find_numbers
from site_code.run.records import Output

NEAR = 2  # A distance up to this is "close by": the two outputs above, or the one below.
MAX_TIES = 200
FEW_VALUES = 30  # On a page that prints no more, two equal digits are seldom chance.


@dataclass(frozen=True)
class Tie:
    """A value that a number may quote."""

    shown: Shown
    shift: int
    distance: int  # 0 for the output just above the number, 1 for the one just below, and so on.
    own_words: int  # How many words of its label stand right by the number,
    words: int  # and how many anywhere in the sentence.
    row_words: int = 0  # The same, of the title and name of its row.

    @property
    def value(self) -> Decimal:
        return self.shown.value(self.shift)

    @property
    def rank(self) -> tuple[bool, int, int, int, int, int]:
        """The lowest is the likeliest."""
        far = self.distance > NEAR and not self.own_words
        return (
            self.shown.in_code or far,
            -self.own_words,
            self.distance,
            -self.words,
            -self.row_words,
            -self.shift,
        )


class Evidence:
    def __init__(self, lesson: Lesson, outputs: Mapping[int, list[Output]]) -> None:
        """`outputs` are by the block's index."""
        self.lesson, blocks = lesson, lesson.blocks
        self.printed = [
            shown
            for index, each in sorted(outputs.items())
            for shown in values_in_output(index, blocks[index], _legible(blocks[index], each))
        ]
        self._sorted = sorted(self.printed, key=lambda shown: shown.number.value)
        self._counts = Counter(shown.block for shown in self.printed)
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
            len(stems(shown.key) & everywhere),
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
        """Whether an agreement is more than chance would give."""
        context, digits = self.lesson.context_of(number), significant_digits(number)
        is_exact, is_close_by = is_exactly(number, tie.value), tie.distance <= NEAR
        is_count = number.step == 1 and number.scales == (0,)
        is_plain = is_round(number) or is_year(number)
        if is_label(number, context):
            return False
        if number.form == "fraction":
            is_same = abs(tie.value - number.value) <= min(tie.shown.number.step, number.step / 10)
            return is_close_by and is_same and not tie.shown.in_code
        if (is_plain or digits < 3) and is_no_result(number, context):
            return is_exact and tie.own_words > 0 and (is_close_by or tie.shown.in_code)
        if (
            number.scales == (2,)
            and tie.shown.number.step >= 1
            and not tie.shown.number.text.endswith("%")
        ):
            return tie.own_words > 0 and is_close_by  # A bare count is seldom a percentage.
        if tie.shown.in_code:
            return tie.own_words > 0 or (not is_plain and digits > 2)
        if is_plain:
            return self._is_telling_though_round(number, tie)
        if digits > 2 + is_count or tie.own_words:
            return True
        is_sparse = len(self.printed) <= FEW_VALUES
        if is_exact and is_close_by and self._counts[tie.shown.block] <= FEW_VALUES:
            return True
        if is_count and digits < 3 and not (is_exact and tie.shown.number.step == 1):
            return (is_close_by or (is_exact and is_sparse)) and self.crowd(number, NEAR) <= 3
        return is_close_by or is_sparse or tie.words > 0

    def _is_telling_though_round(self, number: Number, tie: Tie) -> bool:
        is_exact = is_exactly(number, tie.value)
        is_setting = any(number.value.scaleb(-each) in self.literals for each in number.scales)
        is_digit = number.step == 1 and abs(number.value) < 10
        # 0.8 is seldom the 1% of the prose.
        is_share = tie.shift and tie.shown.number.scales != (2,)
        if not is_exact and (is_setting or (is_digit and (is_share or not tie.own_words))):
            return False
        if tie.own_words:
            return tie.distance <= NEAR or (is_exact and len(self.printed) <= FEW_VALUES)
        has_two_digits = number.scales == (2,) and significant_digits(number) > 1  # As 90% has.
        limit = 8 if (is_exact and tie.words) or has_two_digits else 3
        return tie.distance <= is_exact and not is_setting and self.crowd(number, 0) <= limit


def _legible(block: Block, outputs: list[Output]) -> str:
    """What a block prints, and then the text in its figures."""
    drawn = (each.lettering for each in outputs if each.lettering and not block.hides_output)
    return "\n".join([printed_by(block, outputs), *drawn])


def is_exactly(number: Number, value: Decimal) -> bool:
    return any(number.value.scaleb(-scale) == value for scale in number.scales)
