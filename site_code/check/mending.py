"""The edits that would mend a wrong number, or the reason why no edit can be trusted to."""

import html
import re
from decimal import Decimal

from site_code.check.agreement import (
    EXACT,
    agrees,
    nearest_scale,
    orders_apart,
    respell,
    sign_for,
    significant_digits,
)
from site_code.parse.lesson import Lesson
from site_code.parse.prose.markers import Marker
from site_code.parse.prose.notation import DASHES
from site_code.parse.prose.numbers import Number
from site_code.parse.source import Edit

_SPELT_GROUP = re.compile(r"(?<=\d)(?:&#?\w+;|\{[,.]\}|\\,)(?=\d)")  # 4&thinsp;547 and 4{,}547
_SPELT_SIGN = re.compile(rf"(?i)\\?[{DASHES}+]|&#?\w+;|\\textminus|minus|negative|plus")
_IN_PERCENT = re.compile(r"\* ?100\b|\b100 ?\*|percent|pct")
_PLAIN_TEXT = re.compile(r"[^\W_](?:[^\W_]|[ .,'’()/%+-](?! )|(?<=[^\W_])_(?=[^\W_]))*(?<! )")


class Unmendable(Exception):
    """Its message says why, in words that follow "because"."""


def number_edits(
    lesson: Lesson, number: Number, value: Decimal, expression: str = ""
) -> list[Edit]:
    """Edits of the lesson's text that make `number` say `value`. Raises Unmendable."""
    _refuse_form(number, value)
    if number.value:  # A written zero is a placeholder.
        _refuse_unit(lesson.source_text, number, value, expression)
    return spelling_edits(lesson, number, value)


def _refuse_form(number: Number, value: Decimal) -> None:
    if number.is_bound:
        raise Unmendable("it is a bound, which only you can choose")
    if number.form == "fraction":
        raise Unmendable("it is a fraction, and either part may be the wrong one")
    if number.form == "power" or number.in_script:
        raise Unmendable("it is a bare power or an exponent")
    is_whole = value == value.to_integral_value()
    if number.part_of == "compound" or (
        number.part_of == "ratio" and number.step == 1 and not is_whole
    ):
        raise Unmendable("it is one part of a quantity that is written with several numbers")
    if (
        number.related == "p"
        and number.value
        and not re.search("[1-9]", respell(number, value).digits)
    ):
        raise Unmendable("a p-value is never zero: write a bound, such as p < 0.001")


def _refuse_unit(text: str, number: Number, value: Decimal, expression: str) -> None:
    """Refuse what looks like a value in another unit, whose digits may be the right ones."""
    if not value:
        return
    is_share = number.scales == (2,)
    if (
        is_share
        and abs(value) > 1
        and (_IN_PERCENT.search(expression) or agrees(number, value / 100))
    ):
        raise Unmendable("a percentage is read as a share, so divide the expression by 100")
    scaled = value.scaleb(nearest_scale(number, value), EXACT)
    gap = number.value.adjusted() - scaled.adjusted()
    for power in {gap - 1, gap, gap + 1} - {0}:
        # Any value rounds to one given digit at some power of ten, so there it takes more.
        is_telling = significant_digits(number) > 1 or abs(power) in (2, 3)
        is_exact = scaled.scaleb(power, EXACT) == number.value
        if is_exact or (is_telling and agrees(number, value.scaleb(power, EXACT))):
            raise Unmendable("its digits are right but for a power of ten, so check its unit")
    apart = orders_apart(scaled, number.value)
    sizes = [orders_apart(value.scaleb(scale, EXACT), number.value) for scale in number.scales]
    if len(sizes) > 1 and sum(sizes) < abs(number.scales[0] - number.scales[1]) + 0.01 < 3 * apart:
        raise Unmendable("the value could be with or without its unit")
    if number.scales == (0,) and abs(value) < 1 < abs(number.value) <= 100 and 1.7 < apart < 2.3:
        raise Unmendable("the value looks like a share, and the number like a percentage")
    if apart > 2.5 and text[number.whole.end : number.whole.end + 1].isalpha():
        raise Unmendable("the letters after it may stand for a size, so check its unit")
    if (
        re.fullmatch(r"[1-9]\d{0,2}[.,]\d{3}", number.digits)
        and number.step < 1
        and 2.5 < apart < 3.5
    ):
        raise Unmendable("its decimal sign may group thousands; if so, set `locale`")


def spelling_edits(lesson: Lesson, number: Number, value: Decimal) -> list[Edit]:
    """As `number_edits`, but asks only whether the source can be edited, not whether it should."""
    text = lesson.source_text
    written = text[slice(*number.span)]
    if _figures(html.unescape(written)) != _figures(number.digits):
        raise Unmendable("markup splits it")
    if text[number.span.end : number.span.end + 2] in ("st", "nd", "rd", "th"):
        raise Unmendable("it is an ordinal")
    new = respell(number, value)
    digits = new.digits
    for spelt in set(_SPELT_GROUP.findall(written)):
        digits = digits.replace(html.unescape(spelt).strip("{}").replace("\\,", "\u2009"), spelt)
    edits = [*_sign_edits(lesson, number, new.negative), Edit(*number.span, digits)]
    if new.power != number.power:
        start, end = number.power_span
        is_bare_tex = number.in_formula and text[start - 1] == "^" and len(new.power) > 1
        edits.append(Edit(start, end, f"{{{new.power}}}" if is_bare_tex else new.power))
    return edits


def _figures(text: str) -> str:
    return "".join(filter(str.isalnum, text))


def _sign_edits(lesson: Lesson, number: Number, negative: bool) -> list[Edit]:
    text = lesson.source_text
    if negative == number.negative:
        return []
    # A hyphen in code and formulas; in prose, the true minus if the page uses it already.
    sign = sign_for(number, negative, "−" if "−" in text and not number.is_enclosed else "-")
    if not number.sign:
        start = number.whole.start
        start -= text[start - 1 : start] in ("€", "£")
        if text[start - 1 : start] == "-":
            raise Unmendable("a minus sign here would be read as a dash")
        return [Edit(start, start, sign)]
    start, end = number.sign_span
    if not _SPELT_SIGN.fullmatch(text, start, end):
        raise Unmendable("markup splits it")
    start -= text[start - 1 : start] == "\\"
    if number.operator:
        return [Edit(start, end, sign)]
    if not negative and any(each.number and each.number.sign == "+" for each in lesson.markers):
        sign = "+" * (not number.in_words)
    if text[start - 1 : start] + text[end : end + 1] in ("{}", "$$"):
        start, end = (start, end) if sign else (start - 1, end + 1)
    elif not sign or sign.endswith(" "):
        space = re.compile(r"(?:\s|&nbsp;|\\[,;!])*").match(text, end)
        end = space.end() if space else end
    return [Edit(start, end, sign)]


def text_edits(lesson: Lesson, marker: Marker, text: str) -> list[Edit]:
    """Edits that make the code or the emphasis before a marker say `text`. Raises Unmendable."""
    span = marker.code_span
    if not span or lesson.source_text[slice(*span)].split() != (marker.code or "").split():
        raise Unmendable("markup splits it")
    is_in_tags = marker.is_emphasis or lesson.source_text[span.start - 1] == ">"
    if (
        not text.strip()
        or re.search("[`\n]", text)
        or (is_in_tags and not _PLAIN_TEXT.fullmatch(text))
    ):
        raise Unmendable("the new text would be read as markup")
    return [Edit(*span, text)]
