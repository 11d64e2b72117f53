"""A number in the prose: one quantity, with its sign, scale and precision."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from decimal import Decimal
from typing import Literal

from site_code.parse.prose.notation import ENGLISH, Notation
from site_code.parse.source import Span

NOWHERE = Span(0, 0)


@dataclass(frozen=True)
class Number:
    """A number as the author wrote it, and where. All that judges or edits one starts from this."""

    text: str  # With its sign, its power of ten, and its percent sign or size.
    digits: str  # Without them. Not a float: "1.70" promises more than "1.7".
    sign: str
    span: Span  # Of `digits`.
    whole: Span  # Of `text`.
    # Powers of ten from the run's value to the written one: 2 for a percentage. The 10 of
    # "10 to 15%" has two readings, and so has the 5 of "5 million".
    scales: tuple[int, ...] = (0,)
    is_name: bool = False  # Needs no source, like the 50 of ResNet-50, but may be given one.
    decimal_comma: bool = False  # Or a decimal point, where the locale has a comma.
    is_enclosed: bool = False  # In inline code or a formula.

    value: Decimal = Decimal(0)
    step: Decimal = Decimal(1)  # What one more in the last digit would add.
    form: Literal["plain", "fraction", "power"] = "plain"  # "power" is a bare 10³.
    parts: tuple["Number", ...] = ()  # The numbers inside a fraction or a power of ten.
    notation: Notation = ENGLISH
    sign_span: Span = NOWHERE
    power: str = ""  # The exponent of "× 10⁻³", as it is written.
    power_span: Span = NOWHERE
    is_rough: bool = False  # After "about".
    relation: str = ""  # The <, > or = before it; the first two include ≤ and ≥.
    related: str = ""  # The word before `relation`.
    is_bound: bool = False  # The value need only satisfy `relation`.
    is_limit: bool = False  # Beside a < or after "more than": a threshold, or else a loose bound.
    after_sign: bool = False  # After a + or a dash that is not its own.
    operator: str = ""  # The + or - that adds it to a formula. It stands at `sign_span`.
    part_of: Literal["", "compound", "ratio"] = ""  # As in "1 min 35 s", and in "3 out of 4".
    is_glued: bool = False  # Part of a word, like the 3 of m3 and of `m^3`.
    in_script: bool = False  # In an exponent or a subscript.
    in_formula: bool = False

    @property
    def in_words(self) -> bool:
        return self.digits[0].isalpha()

    @property
    def negative(self) -> bool:
        return self.sign.lower().strip() not in ("", "+", "plus")

    @property
    def numerals(self) -> list[str]:
        """The digits of each of its parts."""
        return [part.digits for part in self.parts or (self,)]

    def as_term(self) -> "Number":
        """With the operator before it for its sign, as the -2 of `y = 3 - 2x`."""
        if not self.operator or self.sign:
            return self
        return replace(
            self,
            text=self.operator + self.text,
            sign=self.operator,
            whole=Span(self.sign_span.start, self.whole.end),
            value=self.value if self.operator == "+" else self.value.copy_negate(),
        )

    def placed(self, place: Callable[[Span], Span]) -> "Number":
        """The same number, with each of its spans moved by `place`."""
        return replace(
            self,
            span=place(self.span),
            whole=place(self.whole),
            sign_span=NOWHERE if self.sign_span == NOWHERE else place(self.sign_span),
            power_span=place(self.power_span) if self.power else NOWHERE,
            parts=tuple(part.placed(place) for part in self.parts),
        )

    def shifted(self, shift: int) -> "Number":
        return self.placed(lambda span: Span(span.start + shift, span.end + shift))

    def with_own_decimal_sign(self) -> str:
        """How to write a number that has `decimal_comma`."""
        own = self.notation.decimal
        return self.text.replace(own, "").replace(self.notation.foreign_decimal, own)

    @property
    def decimal_fault(self) -> str:
        return f"is written with a decimal {'comma' if self.notation.decimal == '.' else 'point'}"
