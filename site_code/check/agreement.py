"""Whether a value agrees with a written number, and how to write it in the author's format."""

import decimal
import re
from decimal import Decimal

from site_code.parse.numbers import SEPARATORS, WORDS, Number

_EXACT = decimal.Context(
    prec=decimal.MAX_PREC, Emax=decimal.MAX_EMAX, Emin=decimal.MIN_EMIN, traps=[]
)
# Arithmetic in floats misses a tie by a hair: 0.1 + 0.05 is 0.15000000000000002.
_HALF = Decimal("0.500000001")


def exponent(value: Decimal) -> int:
    return int(value.as_tuple().exponent)


def bounds(number: Number, scale: int) -> tuple[Decimal, Decimal]:
    """The values that agree with `number`, read as a value times ten to the `scale`."""
    with decimal.localcontext(_EXACT):
        written = number.value
        half = _HALF.scaleb(exponent(written))
        return (written - half).scaleb(-scale), (written + half).scaleb(-scale)


def agrees(number: Number, value: Decimal) -> bool:
    ranges = (bounds(number, scale) for scale in number.scales)
    return any(low <= value <= high for low, high in ranges)


def significant_digits(number: Number) -> int:
    return len(number.value.as_tuple().digits)


def _distance(one: Decimal, other: Decimal) -> int:
    """In orders of magnitude."""
    return abs(one.adjusted() - other.adjusted())


def respell(number: Number, value: Decimal) -> tuple[bool, str]:
    """Whether `value` needs a minus sign, and its digits in the format of `number`."""
    with decimal.localcontext(_EXACT):
        scale = min(number.scales, key=lambda scale: _distance(value.scaleb(scale), number.value))
        size = abs(value.scaleb(scale))
        mantissa, mark, power = re.split("([eE])|$", number.digits, maxsplit=1)
        if number.in_words:
            mantissa, mark = "0", None
        shift = size.adjusted() if mark and size else 0
        unit = Decimal(1).scaleb(-len(mantissa.partition(".")[2]))
        rounded = size.scaleb(-shift).quantize(unit)
        if mark and rounded >= 10:
            shift, rounded = shift + 1, rounded.scaleb(-1).quantize(unit)

    separator = next((mark for mark in mantissa if mark in SEPARATORS), "")
    digits = f"{rounded:,f}".replace(",", separator)
    if mantissa.startswith("."):
        digits = digits.removeprefix("0")
    if mark:
        sign = ("−" if "−" in power else "-") if shift < 0 else "+" * ("+" in power)
        digits += f"{mark}{sign}{abs(shift):0{len(power.lstrip('+-−'))}}"
    if number.in_words and rounded < len(WORDS):
        word = WORDS[int(rounded)]
        digits = word.upper() if number.digits.isupper() else word
        digits = digits.capitalize() if number.digits.title()[:2] == number.digits[:2] else digits
    return value < 0 and rounded != 0, digits


def sign_for(number: Number, negative: bool, minus: str = "-") -> str:
    """The sign to write, in the style of the one that `number` has."""
    if negative == number.negative:
        return number.sign
    if not negative:
        return ""
    return "minus " if number.in_words or number.sign.lower().startswith("plus") else minus


def rewritten(number: Number, value: Decimal) -> str:
    """`value` as the author would have written it in this place."""
    negative, digits = respell(number, value)
    before, _, after = number.text.removeprefix(number.sign).partition(number.digits)
    return sign_for(number, negative) + before + digits + after
