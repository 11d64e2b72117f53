"""Trace rendered numbers back to the source, and give each marker the number before it."""

import re
from bisect import bisect_left, bisect_right
from dataclasses import replace

from site_code.parse.markers import Marker
from site_code.parse.numbers import DASHES, Number, last_word
from site_code.parse.prose import CODE, MATH, Prose
from site_code.parse.source import Span

_SPACE = r"[\s*_~\x03\x05]*+"
_UNIT = r"(?:\x04[^\x05\d]{1,20}\x05|-?(?:[^\W\d²³¹⁰-⁹½¼¾]|[°%‰$€£×/])(?:[\w°/·^$]|-(?!\d))*+)"
_GAP = re.compile(f"{_SPACE}{_UNIT}?{_SPACE}")
_SPELT_DIGITS = re.compile(
    r"(?:[.,\u00a0\u2009\u202f]?\d|(?:&#?\w+;|\{[,.]\}|\\[,.])\d)+(?:[eE][-+−]?\d+)?"
)
SPELT_SIGN = rf"(?i)(?:\\?[{DASHES}+]|&#?\w+;|minus|negative|plus)\s*"
_SIGN_BEFORE = re.compile(SPELT_SIGN + r"(?=[*_`$€£\\(\[]*\Z)")
_SPELT_PERCENT = re.compile(r"(?:[ \u00a0\u2009\u202f]|&\w+;)?(?:%|per ?cent\b)")


class Binder:
    def __init__(self, text: str, prose: Prose) -> None:
        self.text = text
        self.prose = prose
        self.numbers = prose.numbers()
        self.taken: set[Span] = set()
        self._ends = [number.span.end for number in self.numbers]
        self._zones = prose.zones()
        self._zone_starts = [zone.start for zone in self._zones]
        self._tagged = sorted(prose.places)

    def bind(self, marker: Marker, at: int) -> Marker:
        """`at` is the marker's place in the prose."""
        if marker.kind == "claim":
            return replace(marker, words=self._words_before(at))
        zone = self._zone_before(at)
        number = self._number_before(at, zone)
        if (
            zone
            and self.prose.text[zone.start] == CODE
            and (not number or number.span < (zone.end,))
        ):
            marker = replace(marker, code=self.prose.text[zone.start + 1 : zone.end - 1])
        if number is None and marker.code is None:
            advice = "put it right after the number; a one-word unit may stand between them"
            return marker.refused("this marker follows no number", advice)
        subject = None
        if number:
            self.taken.add(number.span)
            in_zone = zone and zone.start < number.span.start < zone.end
            number = self.in_source(number, near=marker.span.start)
            marker, subject = replace(marker, number=number), number.whole
            zone = zone if in_zone else None
        if zone:
            inside = number.span.start if number else None
            subject = self._enclosure(self.prose.text[zone.start], inside, marker.span.start)
        marker = replace(marker, subject=subject or Span(marker.span.start, marker.span.start))
        if number and number.decimal_comma and marker.kind == "value":
            advice = f"write {with_point(number)}"
            return marker.refused(f"{number.text} is written with a decimal comma", advice)
        return marker

    def _words_before(self, at: int) -> str:
        """Back to the start of the sentence, or as far as fits on a line."""
        before = re.sub("[\x02-\x05]", "", self.prose.text[max(0, at - 90) : at]).rstrip()
        sentence = re.split(r"[\x06\x07]|(?<=[.?!])\s+", before)[-1]
        words = sentence.split()
        return " ".join(["…", *words[1:]] if at > 90 and sentence == before else words)

    def _is_gap(self, start: int, end: int) -> bool:
        if end - start > 80:
            return False
        gap = self.prose.text[start:end]
        return gap.count("\n") <= 1 and bool(_GAP.fullmatch(gap))

    def _zone_before(self, at: int) -> Span | None:
        index = bisect_left(self._zone_starts, at) - 1
        zone = self._zones[index] if index >= 0 else None
        return zone if zone and self._is_gap(min(zone.end, at), at) else None

    def _number_before(self, at: int, zone: Span | None) -> Number | None:
        index = bisect_right(self._ends, at) - 1
        # "m3" is a unit, so the number before it gets its turn too.
        candidates = [*self.numbers[max(0, index - 1) : index + 1], last_word(self.prose.text, at)]
        near = [
            number
            for number in candidates
            if number and self._is_gap(min(number.whole.end, at), at) and not self._glued(number)
        ]
        if near:
            return max(near, key=lambda number: number.span.end)
        if not zone or self.prose.text[zone.start] != MATH:
            return None
        inside = (each for each in self.numbers[max(0, index - 5) : index + 1] if each.span > zone)
        return next((each for each in reversed(list(inside)) if not self._glued(each)), None)

    def _glued(self, number: Number) -> bool:
        """Whether it is part of a word, like the 3 of m3 and of `m^3`."""
        before = self.prose.text[max(0, number.span.start - 4) : number.span.start]
        return number.is_name and bool(
            re.search(r"(?:[^\W\d]|[^\d\s]\s*[_^]\s?|^\s+\^\s?)\Z", before)
        )

    def in_source(self, number: Number, near: int | None = None) -> Number:
        """The same number, with its spans in the source instead of the prose."""
        start = self._start(number, near)
        end = start + len(number.digits)
        if not self.text.startswith(number.digits, start):
            spelt = _SPELT_DIGITS.match(self.text, start)
            end = spelt.end() if spelt else end
        sign = number.sign and _SIGN_BEFORE.search(self.text, max(0, start - 16), start)
        percent = number.whole.end > number.span.end and _SPELT_PERCENT.match(self.text, end)
        whole = Span(sign.start() if sign else start, percent.end() if percent else end)
        return replace(number, span=Span(start, end), whole=whole)

    def _start(self, number: Number, near: int | None) -> int:
        point = number.digits.startswith(".")
        if (tagged := self.prose.places.get(number.span.start + point)) is not None:
            return tagged - point
        lead = re.split(r"[^\w.]", number.digits)[0]
        if near is not None:
            found = self.text.rfind(lead, max(0, near - 2000), near)
            return near if found < 0 else found
        index = bisect_right(self._tagged, number.span.start) - 1
        after = self.prose.places[self._tagged[index]] + 1 if index >= 0 else 0
        found = self.text.find(lead, after, after + 20_000)
        return max(after - 1, 0) if found < 0 else found

    def _enclosure(self, kind: str, inside: int | None, marker: int) -> Span | None:
        """The source of the inline code or formula around `inside`, or just before `marker`."""
        first = max(0, marker - 2000)
        if kind == MATH and inside is not None:
            opener = max(self.text.rfind(mark, first, inside) for mark in ("$", "\\("))
            closer = "$" if self.text[opener] == "$" else "\\)"
            end = self.text.find(closer, inside)
            return Span(opener, end + len(closer)) if min(opener, end) >= 0 else None
        runs = list(re.compile("`+|</?code>").finditer(self.text, first, marker))
        if not runs:
            return None
        wanted = runs[-1][0].replace("/", "")
        opening = next((run for run in reversed(runs[:-1]) if run[0] == wanted), None)
        return Span(opening.start(), runs[-1].end()) if opening else None


def with_point(number: Number) -> str:
    return number.text.replace(".", "").replace(",", ".")
