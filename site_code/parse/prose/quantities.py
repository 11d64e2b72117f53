"""Read numbers as people write them.

    quantity = [name relation] [about] [sign] [currency] amount [percent | size]
    amount   = numeral [times power] | power | [numeral] fraction | number word
    power    = "10" exponent

A marker inside a fraction or a power of ten cuts it into the numbers that it is made of.
"""

import re
from collections.abc import Iterator, Sequence
from decimal import Decimal, localcontext
from typing import Any

from site_code.parse.prose.names import Names, is_name
from site_code.parse.prose.neighbours import Found, relate
from site_code.parse.prose.notation import ENGLISH, SUFFIXES, WORDS, Notation
from site_code.parse.prose.numbers import Number
from site_code.parse.prose.text import BREAK, CELL, CODE, DISPLAY, MATH, RAISED, RAISED_END
from site_code.parse.prose.tokens import EDGE, RAISED_DIGITS, Token, tokenize
from site_code.parse.source import Span

LOWERED = str.maketrans(RAISED_DIGITS + "⁻⁺−–", "0123456789-+--")
_BLOCK = re.compile(f"[^{BREAK}{CELL}]+")
_DIGIT = re.compile(r"\d")
_ROUGHLY = {"about", "around", "roughly", "approximately", "approx", "circa"}
_LINKS = {"is", "was", "are", "were", "of"}  # "p is < 0.05"
_BEFORE_A_SIGN = {"edge", "<", ">", "=", "about", "open", "pause", "times", "pm", "sign", "caret"}
_MARGIN = 8  # Edges around a block's tokens, so that looking beside one needs no bounds check.


def find_numbers(
    text: str,
    notation: Notation = ENGLISH,
    *,
    cuts: Sequence[int] = (),
    strict: bool = False,
    commas_list: bool = False,
) -> Iterator[Number]:
    """Every number in `text`, in order. Those that need no source have `is_name`.

    `cuts` are the sorted places of markers. With `strict`, more of a formula's numbers need a
    source. With `commas_list`, as in output, `0,1` is two numbers.
    """
    names = Names(text)
    marked = iter(cuts)
    cut = next(marked, len(text) + 1)
    for block in _BLOCK.finditer(text):
        while cut < block.start():
            cut = next(marked, len(text) + 1)
        if cut <= block.end() or _DIGIT.search(block[0]):
            tokens = tokenize(text, *block.span(), notation, cuts, commas_list)
            yield from _Parser(text, tokens, notation, names, strict).numbers()


def _is_whole(token: Token, longest: int = 9) -> bool:
    return token.kind == "numeral" and token.text.isdigit() and len(token.text) <= longest


def _step_of(value: Decimal) -> Decimal:
    return Decimal((0, (1,), int(value.as_tuple().exponent)))


class _Parser:
    def __init__(
        self, text: str, tokens: list[Token], notation: Notation, names: Names, strict: bool
    ) -> None:
        self.text, self.notation, self.names, self.strict = text, notation, names, strict
        self.tokens = [*[EDGE] * _MARGIN, *tokens, *[EDGE] * _MARGIN]

    def numbers(self) -> list[Number]:
        found: list[Found] = []
        for index, token in enumerate(self.tokens):
            is_taken = found and index <= found[-1].last
            is_word = token.kind == "spelt" and not self._ends_a_longer_number(index)
            if (is_word or token.kind in ("numeral", "foreign")) and not is_taken:
                found.append(self._quantity(index))
        return relate(found, self.tokens, self._shared_power)

    def _ends_a_longer_number(self, index: int) -> bool:
        """As the twenty of "one hundred and twenty" does."""
        word = self.tokens[index - 1 - (self.tokens[index - 1].text == "and")].text.lower()
        return word in self.notation.sizes or word == "point"

    def _quantity(self, index: int) -> Found:
        token = self.tokens[index]
        fields = self._numeral(token)
        first, last = self._fraction(index, fields) or (index, self._powers(index, fields))
        start, end = self.tokens[first].start, self._closed(first, last)
        first -= self.tokens[first - 1].kind == "currency" and not self.tokens[first].spaced
        if self._is_sign(first - 1):
            first -= 1
            sign = self.tokens[first]
            spacing = " " * (self.tokens[first + 1].spaced and sign.zone not in (MATH, DISPLAY))
            written = sign.text.replace("\\textminus", "-") + spacing
            currency = self.tokens[first + 1].text * (self.tokens[first + 1].kind == "currency")
            fields["sign"], fields["text"] = written, written + currency + fields["text"]
            fields["sign_span"], start = Span(sign.start, sign.end), sign.start
            if written.lower().strip() not in ("+", "plus"):
                fields["value"] = fields["value"].copy_negate()
        elif fields["in_formula"] and self._is_operator(first - 1):
            before = self.tokens[first - 1]
            fields |= {"operator": before.text, "sign_span": Span(before.start, before.end)}
        if unit := self.unit(last + 1):
            scales, written, last = unit
            fields |= {"scales": scales, "text": fields["text"] + written}
            end = self.tokens[last].end
        fields["whole"] = Span(start, end)
        self._lead(first, fields)
        self._status(index, first, last, fields)
        return Found(Number(**fields), first, last, has_unit=bool(unit))

    def _numeral(self, token: Token) -> dict[str, Any]:
        notation = ENGLISH if token.zone == CODE else self.notation
        digits = token.text
        if digits.isdigit():
            value = Decimal(digits)
        elif token.kind == "spelt":
            value = Decimal(WORDS.index("-".join(digits.lower().replace("‑", " ").split())))
        else:
            point = notation.foreign_decimal if token.kind == "foreign" else notation.decimal
            kept = (each for each in digits if each.isalnum() or each in f"{point}-+−")
            value = Decimal("".join(kept).replace(point, ".").replace("−", "-"))
        span = Span(token.start, token.end)
        return {
            "text": digits.replace("\n", " "),
            "digits": digits,
            "sign": "",
            "span": span,
            "whole": span,
            "value": value,
            "step": _step_of(value),
            "notation": notation,
            "decimal_comma": token.kind == "foreign",
            "is_enclosed": bool(token.zone),
            "in_formula": token.zone in (MATH, DISPLAY),
            "in_script": token.in_script,
        }

    def _part(self, index: int) -> Number:
        return Number(**self._numeral(self.tokens[index]))

    def _joined(self, first: int, last: int) -> bool:
        """Whether no marker stands among these tokens."""
        return not any(token.cut for token in self.tokens[first + 1 : last + 1])

    def _closed(self, first: int, last: int) -> int:
        """Where the tokens end, with the braces and the superscript that they opened."""
        start, end = self.tokens[first].start, self.tokens[last].end
        for opener, closer in (("{", "}"), (RAISED, RAISED_END)) if last > first else ():
            is_open = self.text.count(opener, start, end) > self.text.count(closer, start, end)
            end += is_open and self.text.startswith(closer, end)
        return end

    def _fraction_at(self, index: int) -> tuple[int, int] | None:
        """The first and last token of a fraction whose numerator is at `index`."""
        before, top, slash, after, beyond = self.tokens[index - 1 : index + 4]
        if not _is_whole(top) or top.in_script:
            return None
        if before.kind == "frac" and _is_whole(slash):
            written = "".join(self.text[before.end : slash.end + 1].split())
            return (index - 1, index + 1) if written == f"{{{top.text}}}{{{slash.text}}}" else None
        is_lone = before.kind != "slash" and beyond.kind not in ("slash", "caret", "raised")
        is_pair = slash.kind == "slash" and _is_whole(after) and slash.spaced == after.spaced
        return (index, index + 2) if is_pair and is_lone and top.zone == after.zone else None

    def _fraction(self, index: int, fields: dict[str, Any]) -> tuple[int, int] | None:
        token, following = self.tokens[index : index + 2]
        top = index
        is_whole_part = _is_whole(token, 2) and not token.in_script
        if (
            is_whole_part
            and following.kind in ("numeral", "frac")
            and following.start <= token.end + 1
        ):
            top += 1 + (following.kind == "frac")  # 1 1/2
        found = self._fraction_at(top) or self._fraction_at(top := index)
        if not found or not self._joined(min(index, found[0]), found[1]):
            return None
        first, last = min(index, found[0]), found[1]
        parts = tuple(map(self._part, dict.fromkeys([index, top, last])))
        numerator, denominator = parts[-2].value, parts[-1].value
        is_mixed = top != index
        if not denominator or (is_mixed and not numerator < denominator <= 16):
            return None
        with localcontext(prec=50):
            fields["value"] = numerator / denominator + parts[0].value * is_mixed
            fields["step"] = 1 / denominator
        text = f"{token.text} " * is_mixed + f"{parts[-2].digits}/{parts[-1].digits}"
        fields |= {"form": "fraction", "parts": parts, "text": text}
        return first, last

    def _power_at(self, index: int) -> tuple[Number, int] | None:
        """The exponent of a power of ten that starts at `index`, and its last token."""
        ten, mark = self.tokens[index : index + 2]
        if ten.text != "10" or ten.in_script or mark.cut:
            return None
        if mark.kind == "raised" and len(mark.text) <= 4 and not mark.spaced:
            first = last = index + 1
        else:
            first = index + 2
            last = first + (self.tokens[first].kind == "sign")
            is_exponent = mark.kind == "caret" and _is_whole(self.tokens[last], 3)
            if not is_exponent or self.tokens[last + 1].in_script or not self._joined(index, last):
                return None
        text = "".join(token.text for token in self.tokens[first : last + 1])
        digits = self.tokens[last]
        value = Decimal(re.sub(r"^[^+\d]", "-", text.translate(LOWERED)))
        whole = Span(self.tokens[first].start, digits.end)
        span = Span(digits.start, digits.end)
        sign = self.tokens[first].text * (first < last)
        return Number(text, digits.text, sign, span, whole, value=value, in_script=True), last

    def _times_power(self, index: int) -> tuple[Number, int] | None:
        times = self.tokens[index]
        is_times = (times.kind == "times" or times.text == "x") and self._joined(
            index - 1, index + 1
        )
        return self._power_at(index + 1) if is_times else None

    def _shared_power(self, index: int) -> int | None:
        found = self._times_power(index)
        return int(found[0].value) if found else None

    def _powers(self, index: int, fields: dict[str, Any]) -> int:
        """Take in a power of ten, if there is one. Gives the amount's last token."""
        token = self.tokens[index]
        bare = self._power_at(index)
        found = bare or (token.kind != "spelt" and self._times_power(index + 1))
        if not found:
            return index
        exponent, last = found
        caret = "^" * (self.tokens[last].kind != "raised")
        ten = self._part(index if bare else index + 2)
        mantissa = (Decimal(1) if bare else fields["value"]).as_tuple()
        value = Decimal((0, mantissa.digits, int(mantissa.exponent) + int(exponent.value)))
        fields |= {
            "text": f"{token.text} × " * (not bare) + f"10{caret}{exponent.text}",
            "value": value,
            "step": _step_of(value),
            "form": "power" if bare else "plain",
            "parts": (ten, exponent) if bare else (self._part(index), ten, exponent),
            "power": exponent.text,
            "power_span": exponent.whole,
        }
        return last

    def unit(self, index: int) -> tuple[tuple[int, ...], str, int] | None:
        """The scales, text and last token of a percent sign or a size that starts at `index`."""
        token = self.tokens[index]
        joint = " " * (token.spaced and token.zone not in (MATH, DISPLAY))
        following = self.tokens[index + 1]
        is_hyphen = token.kind == "sign" and not token.spaced and not following.spaced
        if is_hyphen and following.text[:1].isalpha() and len(following.text) > 2:  # 4.6-billion
            index, token, joint = index + 1, following, token.text
        word = " ".join(token.text.removeprefix("\\").split())
        if token.kind in ("percent", "permille"):
            return (2 if token.kind == "percent" else 3,), joint + word, index
        power = self.notation.sizes.get(word.lower()) or (not joint and SUFFIXES.get(word))
        is_variable = token.zone in (MATH, DISPLAY) and not token.upright and len(word) == 1
        if token.kind == "word" and power and not (is_variable and token.spaced):
            return (0, -power), (joint or " " * token.spaced) + word, index
        return None

    def _is_sign(self, index: int) -> bool:
        """False for the dash of a range or a name, and for a subtraction."""
        before, sign, after = self.tokens[index - 1 : index + 2]
        follows_number = before.kind in ("numeral", "foreign", "percent")
        if sign.kind == "word":
            is_word = sign.text.lower() in ("minus", "negative", "plus")
            return is_word and after.spaced and not follows_number
        if sign.kind != "sign" or sign.text == "—":
            return False
        if sign.zone in (MATH, DISPLAY) and sign.zone_start == after.zone_start:
            hugs = sign.spaced and not after.spaced
            return sign.first or hugs or before.kind in _BEFORE_A_SIGN
        if after.spaced:
            return (sign.text == "−" or sign.zone == MATH) and not follows_number
        if sign.spaced or (sign.first and sign.zone_start == after.zone_start):
            return True
        # Scripts without letter case also write without spaces, so there a sign may touch a word.
        last = before.text[-1:]
        touches = last.islower() or last.isupper() or before.zone_start != sign.zone_start
        ends = before.kind in ("close", "raised") or last in "°}" or last == sign.text == "-"
        return not (touches or ends or follows_number)

    def _is_operator(self, index: int) -> bool:
        """Whether a + or a - adds the next token to a formula, and not to a bracket in it."""
        sign, after = self.tokens[index : index + 2]
        return sign.kind == "sign" and not sign.depth and sign.zone_start == after.zone_start

    def _lead(self, first: int, fields: dict[str, Any]) -> None:
        """Note the "about" or the relation that leads up to a number."""
        at = first - 1
        at -= self.tokens[at].text == "." and self.tokens[at - 1].text == "approx"
        lead = self.tokens[at]
        if lead.kind == "about" or lead.text.lower() in _ROUGHLY:
            # The tilde of 5~10 marks a range.
            fields["is_rough"] = lead.text != "~" or self.tokens[at - 1].kind != "numeral"
            fields["relation"] = "=" * (lead.kind == "about")
        elif lead.kind in ("<", ">", "="):
            at -= 1 + (self.tokens[at - 1].text in _LINKS)
            related = self._name_ending(at)
            is_p = re.fullmatch(r"(?i)p(?:[-‑_ ]?val(?:ues?)?|_\w+)?|p-wert", related)
            fields |= {"relation": lead.kind, "related": "p" if is_p else related}
            fields["is_bound"] = bool(is_p) and lead.kind != "="

    def _name_ending(self, last: int) -> str:
        """A name that may have several tokens, as `p-value` and `fit.error_2` have."""
        first = last
        while last - first < _MARGIN - 3 and not self.tokens[first].spaced:
            before = self.tokens[first - 1]
            if not (before.text.isalnum() or before.text in ("_", "\\_", ".", "-", "‑")):
                break
            first -= 1
        name = "".join(token.text for token in self.tokens[first : last + 1]).replace("\\", "")
        is_p = name.lower().startswith("value") and self.tokens[first - 1].text.lower() == "p"
        return "p" if is_p else name.lstrip("-")

    def _status(self, index: int, first: int, last: int, fields: dict[str, Any]) -> None:
        """Decide whether a number needs a source, and whether it is only part of a word."""
        token, before = self.tokens[index], self.tokens[first - 1]
        touches_word = before.kind == "word" and not token.spaced and first == index
        touches_word &= before.zone_start == token.zone_start
        base = self.tokens[first - 2]
        of_a_word = token.in_script and (before.kind != "caret" or base.kind != "numeral")
        of_a_word &= bool(token.zone) or len(token.text) == 1
        if token.zone:
            named = not self._counts_in_zone(first, last, fields)
            of_a_word |= before.text == "_" and not token.spaced
        else:
            span = fields["span"]
            named = token.kind == "spelt" or of_a_word or self.names.cover(span.start)
            named = named or (not fields["sign"] and is_name(self.text, span))
            of_a_word |= named and before.text == "_"
        fields |= {"is_name": named, "is_glued": named and (touches_word or of_a_word)}

    def _counts_in_zone(self, first: int, last: int, fields: dict[str, Any]) -> bool:
        token = next(
            each for each in self.tokens[first : last + 1] if each.kind != "sign" and each.zone
        )
        zone, form = token.zone, fields.get("form", "plain")
        before = [
            each for each in self.tokens[first - 2 : first] if each.zone_start == token.zone_start
        ]
        after = [
            each for each in self.tokens[last + 1 : last + 7] if each.zone_start == token.zone_start
        ]
        if zone == CODE:
            return not before and not after
        if zone == DISPLAY and not self.strict:
            return False
        is_decimal = form == "plain" and (fields["step"] != 1 or fields["decimal_comma"])
        if is_decimal or fields.get("scales") == (2,):
            return True
        if self.strict and fields.get("relation") and not token.in_script:
            return True
        is_alone = all(each.kind in ("about", "pm", "<", ">") for each in before) and all(
            each.upright or (after[0].upright and (each.in_script or each.kind == "caret"))
            for each in after
        )
        # A half or a thousandth on its own is a constant far more often than a result.
        is_constant = form == "power" or (form == "fraction" and fields["parts"][0].value == 1)
        return is_alone and (self.strict or not is_constant)
