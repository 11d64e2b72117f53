"""Recognise the numbers in text that a reader sees."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass, replace
from decimal import Decimal

from site_code.parse.names import is_name, name_spans
from site_code.parse.source import Span

UNITS = (
    "zero one two three four five six seven eight nine ten eleven twelve thirteen "
    "fourteen fifteen sixteen seventeen eighteen nineteen"
).split()
TENS = ("twenty thirty forty fifty sixty seventy eighty ninety").split()
WORDS = UNITS + [ten + tail for ten in TENS for tail in ["", *(f"-{u}" for u in UNITS[1:10])]]

DASHES = "-−–‐‑‒﹣－"
SEPARATORS = ",\u00a0\u2009\u202f"
# Inline code and formulas are bracketed by control characters, which may hug a number.
_EDGE = "[\x02-\x05]?"
_GAP = r"[^\S\n]?\n?[^\S\n]?"
_RUN = re.compile(
    rf"(?:(?<![\w.)\]%\x03\x05])\.)?\d++(?:[.{SEPARATORS}]\d++)*+(?:[eE][-+−]?\d{{1,3}}+(?!\d))?"
)
_PLAIN = re.compile(rf"(?:[1-9]\d{{0,2}}(?:[{SEPARATORS}]\d{{3}})++|\d*+)(?:\.\d++)?(?:[eE].++)?")
_COMMA = re.compile(r"\d++(?:[.\u00a0\u2009\u202f]\d{3})*+,\d++(?:[eE].++)?")
_PERCENT = rf"{_EDGE}(?:{_GAP}[%％]|(?:{_GAP}|-)per ?cent\b)"
_MAGNITUDES = {"hundred": 2, "thousand": 3, "million": 6, "billion": 9, "k": 3, "M": 6, "B": 9}
_MAGNITUDE = re.compile(r"(?:\s(hundred|thousand|[mb]illion)|([kMB]))\b")
_SHARE = re.compile(_PERCENT)
_RANGE_END = re.compile(rf"{_EDGE}(?:\s?[-–—]\s?|(\s(?:to|and)\s)){_EDGE}[-−+]?\.?\d[\d.,]{{0,30}}")
_SIGN = re.compile(rf"(?i)([{DASHES}+]|−[^\S\n]|\b(?:minus|negative|plus)\s{{1,3}}){_EDGE}[$€£]?\Z")
_WORD = re.compile(
    rf"(?i)(?<![\w-])(?:(?:{'|'.join(TENS)})(?:[-‑\s](?:{'|'.join(UNITS[1:10])}))?|{'|'.join(UNITS)})\b"
)


@dataclass(frozen=True)
class Number:
    """A number as the author wrote it, and where."""

    text: str  # With its sign and percent sign.
    digits: str  # Without them. Not a float: "1.70" promises more than "1.7".
    sign: str
    span: Span  # Of `digits`.
    whole: Span  # Of `text`.
    # Powers of ten from the run's value to the written one: 2 for a percentage. The 10 of
    # "10 to 15%" has two readings, and so has the 5 of "5 million".
    scales: tuple[int, ...] = (0,)
    is_name: bool = False  # Needs no source, like the 50 of ResNet-50, but may be given one.
    decimal_comma: bool = False
    is_enclosed: bool = False  # In inline code or a formula.

    @property
    def in_words(self) -> bool:
        return self.digits[0].isalpha()

    @property
    def negative(self) -> bool:
        return self.sign.lower().strip() not in ("", "+", "plus")

    @property
    def value(self) -> Decimal:
        """Its exponent is the place of the last digit written."""
        if self.in_words:
            size = Decimal(WORDS.index(re.sub(r"[‑\s]", "-", self.digits.casefold())))
        else:
            size = Decimal(re.sub(f"[{SEPARATORS}]", "", self.digits).replace("−", "-"))
        return size.copy_negate() if self.negative else size


def find_numbers(text: str, *, commas_list: bool = False) -> Iterator[Number]:
    """Every number in digits. With `commas_list`, as in formulas, `0,1` is two numbers."""
    names = name_spans(text)
    starts = [span.start for span in names]
    for run in _RUN.finditer(text):
        nearest = bisect_right(starts, run.start()) - 1
        in_name = nearest >= 0 and run.start() < names[nearest].end
        for span, decimal_comma in _split(run, commas_list):
            number = _dressed(text, span)
            yield replace(
                number, is_name=in_name or is_name(text, span), decimal_comma=decimal_comma
            )


def last_word(text: str, end: int) -> Number | None:
    """The last number in words shortly before `end`."""
    matches = list(_WORD.finditer(text, max(0, end - 80), end))
    if not matches or not matches[-1][0].replace("‑", "").replace("\u00a0", "").isascii():
        return None
    start = matches[-1].start()
    if re.search(
        r"(?i)(?:hundred|thousand|illion|point)(?: and)?\s\Z", text[max(0, start - 20) : start]
    ):
        return None  # Only the tail of a longer number.
    return _dressed(text, Span(*matches[-1].span()))


def _split(run: re.Match[str], commas_list: bool) -> Iterator[tuple[Span, bool]]:
    if _PLAIN.fullmatch(run[0]):
        yield Span(*run.span()), False
    elif _COMMA.fullmatch(run[0]) and not commas_list:
        yield Span(*run.span()), True
    elif re.fullmatch(r"\d{1,3}(?:\.\d{3}){2,}", run[0]):  # Grouped with points: no version.
        yield Span(run.start(), run.start() + run[0].index(".")), False
    else:  # A list such as 1,2,3; versions have no single value and drop out here.
        for part in re.finditer(f"[^{SEPARATORS}]+", run[0]):
            if _PLAIN.fullmatch(part[0]):
                yield Span(run.start() + part.start(), run.start() + part.end()), False


def _dressed(text: str, span: Span) -> Number:
    """The number at `span`, with the sign before it and the percent sign after it."""
    start, end, sign = span.start, span.end, ""
    match = _SIGN.search(text, max(0, start - 16), start)
    if match and _is_sign(text, match):
        start, sign = match.start(), match[1]
    scales: tuple[int, ...] = (0,)
    if share := _SHARE.match(text, end):
        end, scales = share.end(), (2,)
    elif size := _MAGNITUDE.match(text, end):
        scales = (0, -_MAGNITUDES[size[1] or size[2]])
    elif (other := _RANGE_END.match(text, end)) and _SHARE.match(text, other.end()):
        between = text[max(0, start - 8) : start].lower().startswith("between")
        if not other[1]:
            scales = (2,)
        elif between or other[1].strip() == "to":
            scales = (2, 0)
    written = re.sub(r"\s*\n\s*", " ", re.sub("[\x02-\x05]", "", text[start:end]))
    return Number(written, text[span.start : span.end], sign, span, Span(start, end), scales)


def _is_sign(text: str, match: re.Match[str]) -> bool:
    """False for the dash of a range or a name, and for a subtraction."""
    before = text[max(0, match.start() - 4) : match.start()].replace("\x02", "").replace("\x04", "")
    if match[1][-1].isspace():
        return not re.search(r"[\d%][\x03\x05]?\s*\Z", before)
    if match[1] == "-" and before.endswith("-"):
        return False
    # Scripts without letter case also write without spaces, so there a sign may touch a word.
    last = before[-1:]
    return not (last.islower() or last.isupper() or re.fullmatch(r"[\d²³%)\]}°\x03\x05]", last))
