"""Read rendered HTML back as the text that a reader sees.

The renderer is the only authority on what is prose, what is code and what is hidden. So the
parser renders each page once with invisible tags in it, and sees where they land.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from html.parser import HTMLParser

from site_code.parse.formulas import formulas_in
from site_code.parse.numbers import Number, find_numbers
from site_code.parse.source import Span

CODE, CODE_END, MATH, MATH_END, BREAK, HEADING = "\x02\x03\x04\x05\x06\x07"
_CONTROLS = dict.fromkeys(range(2, 8), " ")

# Tags are written in Ahom digits, which Markdown treats like any other digit.
_DIGITS = "".join(chr(0x11730 + digit) for digit in range(10))
_ENCODE = str.maketrans("0123456789", _DIGITS)
DISARM = str.maketrans(_DIGITS + "⸦⸧", "0123456789()")
_TAG = re.compile(f"⸦([{_DIGITS}]+)⸧|([{_DIGITS}]{{1,9}})")
FENCE = "lesson-fence"

_INLINE = frozenset(
    (
        "a abbr b bdi big cite data del dfn em font i ins kbd mark q s samp small span strong "
        "sub sup time tt u var wbr"
    ).split()
)
_VOID = frozenset(("area base br col embed hr img input link meta source track wbr").split())
_UNREAD_CLASSES = {
    "footnote-ref",
    "footnote-backref",
    "headerlink",
    "toc",
    "highlighttable",
    "filename",
}
_TEX = {"{,}": ",", "{.}": ".", "\\,": "\u2009", "\\%": "%", "\\ ": " ", "\\;": " ", "~": " "}
_TEX_NOISE = re.compile("|".join(map(re.escape, _TEX)) + r"|\\[a-zA-Z]+|[{}]")
_TEX_UNIT = re.compile(r"\\(?:text|mathrm)\{[^{}\d]*\}(?:\^\{?-?\d+\}?)?")
_TEX_SIGN = re.compile(r"((?:^|[=(\[<>,]|\\(?:approx|sim|simeq|[lg]eq?|[lg]t|neq?|to))\s*[-+−])\s+")
_ZONE = re.compile(f"{CODE}[^{CODE_END}]*{CODE_END}?|{MATH}[^{MATH_END}]*{MATH_END}?")


def place_tag(offset: int) -> str:
    return str(offset).translate(_ENCODE)


def marker_tag(index: int) -> str:
    return f"⸦{place_tag(index)}⸧"


@dataclass
class Prose:
    text: str = ""  # Control characters bracket inline code and formulas, and part blocks.
    alt_start: int = 0  # Images' alt texts follow the rest.
    places: dict[int, int] = field(default_factory=dict)  # From `text` to the source.
    markers: dict[int, int] = field(default_factory=dict)  # From a marker's index to `text`.
    # Markers and fences outside the text: in a "comment", "code", "formula" or "attribute".
    hidden_markers: dict[int, str] = field(default_factory=dict)
    fences: dict[int, str] = field(default_factory=dict)  # "" for one that is shown.

    formulas: list[str] = field(default_factory=list)

    def zones(self) -> list[Span]:
        return [Span(*match.span()) for match in _ZONE.finditer(self.text)]

    def numbers(self) -> list[Number]:
        """In order. Those in code and formulas count as names unless they need a source."""
        zones = self.zones()
        inside = {number.span: number for zone in zones for number in self._in_zone(zone)}
        covered = bytearray(len(self.text))
        for start, end in zones:
            covered[start:end] = b"\1" * (end - start)
        for number in find_numbers(self.text):
            if not covered[number.span.start]:
                inside[number.span] = number
            elif number.span in inside and number.whole != inside[number.span].whole:
                # Its sign or its percent sign stands outside the code or the formula.
                known = inside[number.span]
                inside[number.span] = replace(number, is_name=known.is_name, is_enclosed=True)
        return [inside[span] for span in sorted(inside)]

    def _in_zone(self, zone: Span) -> Iterator[Number]:
        is_math = self.text[zone.start] == MATH
        start, content = zone.start + 1, self.text[zone.start + 1 : zone.end - 1]
        listed = is_math and not re.search(r"(?<![\d\[(,])\b0,\d", content)
        for number in find_numbers(content, commas_list=listed):
            alone = content.strip() == number.text
            whole = number.digits.replace(",", "").isdigit() and not number.decimal_comma
            decimal = is_math and (not whole or number.scales == (2,))
            yield replace(
                number,
                span=Span(number.span.start + start, number.span.end + start),
                whole=Span(number.whole.start + start, number.whole.end + start),
                is_name=not (alone or decimal),
                is_enclosed=True,
            )


class _Reader(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.prose = Prose()
        self.pieces: list[str] = []
        self.alts: list[str] = []
        # The element that changes how text is read: its kind, its tag, and how deep we are in it.
        self.zone, self.zone_tag, self.depth = "", "", 0
        # The tags open inside a `markdown` element that the renderer gave up on.
        self.garbled: list[str] = []

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        values = {name: value or "" for name, value in attrs}
        self._hide(self.get_starttag_text() or "", "attribute")
        if tag == FENCE:
            self.prose.fences[int(values["n"])] = "code" if self.zone else ""
        if self.zone:
            self.depth += tag == self.zone_tag
            return
        if values.get("markdown") in ("block", "span") or tag in self.garbled[-1:]:
            self.garbled.append(tag)
        classes = values.get("class", "").split()
        if "arithmatex" in classes:
            self._enter(MATH if tag == "span" else "formula", tag)
        elif tag == "code":
            self._enter(CODE, tag)
        elif tag in ("pre", "script", "style", "textarea") or _UNREAD_CLASSES & {*classes}:
            self._enter("code", tag)
        elif tag == "br":
            self.pieces.append("\n")
        elif tag in ("sup", "sub") and self.pieces and self.pieces[-1][-1:].isdigit():
            self.pieces.append("^")
        elif tag not in _INLINE:
            self.pieces.append(BREAK + HEADING if re.fullmatch("h[1-6]", tag) else BREAK)
        if tag == "img":
            alt = _TAG.sub(lambda match: match[2] or "", values.get("alt", ""))
            self.alts.append(BREAK + alt.translate(_CONTROLS))

    def _enter(self, zone: str, tag: str) -> None:
        if tag not in _VOID:
            self.zone, self.zone_tag, self.depth = zone, tag, 1
            self.pieces.append(zone if zone in (CODE, MATH) else "" if tag == "a" else BREAK)

    def handle_endtag(self, tag: str) -> None:
        if tag in self.garbled[-1:]:
            self.garbled.pop()
        if not self.zone:
            self.pieces.append("" if tag in _INLINE or tag == "br" else BREAK)
            return
        self.depth -= tag == self.zone_tag
        if not self.depth:
            self.pieces.append({CODE: CODE_END, MATH: MATH_END}.get(self.zone, ""))
            self.zone = ""

    def handle_data(self, data: str) -> None:
        data = data.translate(_CONTROLS)
        if self.zone == MATH:
            if not self.cdata_elem:  # For MathJax, a script repeats the formula.
                self.pieces.append(_plain_tex(data))
        elif self.zone == CODE:
            self._hide(data, "code")
            self.pieces.append(_TAG.sub(lambda match: match[2] or "<!-- -->", data))
        elif self.zone:
            self._hide(data, self.zone)
        else:
            if self.garbled:
                self._hide(data, "garbled")
            self.pieces.append(data)

    def handle_comment(self, data: str) -> None:
        self._hide(data, "comment")

    def _hide(self, text: str, where: str) -> None:
        for match in _TAG.finditer(text):
            if match[1]:
                self.prose.hidden_markers[int(match[1])] = where
        if where != "attribute":
            for index in re.findall(rf'<{FENCE} n="(\d{{1,9}})"', text):
                self.prose.fences[int(index)] = where


def _plain_tex(tex: str) -> str:
    tex = _TEX_SIGN.sub(r"\1", _TEX_UNIT.sub(" ", tex.removeprefix("\\(").removesuffix("\\)")))
    return _TEX_NOISE.sub(lambda match: _TEX.get(match[0], " "), tex)


def read_prose(html: str) -> Prose:
    reader = _Reader()
    reader.feed(html)
    reader.close()
    prose = reader.prose
    tagged = "".join(reader.pieces) + BREAK
    alts = "".join(reader.alts)
    prose.formulas = [_TAG.sub("", tex) for tex in formulas_in(html)]
    removed = 0
    for match in _TAG.finditer(tagged + alts):
        if match[1]:
            prose.markers[int(match[1])] = match.start() - removed
        else:
            prose.places[match.start() - removed] = int(match[2])
        removed += len(match[0])
    prose.text = _TAG.sub("", tagged)
    prose.alt_start = len(prose.text)
    prose.text += _TAG.sub("", alts)
    return prose
