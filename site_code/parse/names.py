"""Digits that are not a quantity: names, ordinals, dates, addresses and references."""

import re

from site_code.parse.source import Span

_MONTH = (
    r"(?:Jan(?:uary)?|Feb(?:ruary)?|Mar(?:ch)?|Apr(?:il)?|May|June?|July?|Aug(?:ust)?"
    r"|Sep(?:t|tember)?|Oct(?:ober)?|Nov(?:ember)?|Dec(?:ember)?)\.?"
)
_DAY = r"\d{1,2}(?:st|nd|rd|th)?"
_PARTS = (
    r"(?:figure|fig\.|table|section|chapter|lesson|part|exercise|equation|eq\.|appendix"
    r"|question|example|listing|lab|workshop|problem|solution|page)"
)
_INDEX = r"[1-9]\d?(?:\.\d{1,2}){0,3}(?![.,]?\d|\s?(?:%|percent))"
# After these words, "the table 12 rows long" is a noun and a quantity, not a reference.
_NOT_AFTER = "".join(
    rf"(?<!\b{word}\s)"
    for word in ("the this that a an each every per for one last next our your its").split()
)
_NAMED = re.compile(
    "|".join(
        [
            r"\b(?:https?://|www\.)[^\s\x02-\x07]+",
            r"\b[\w.+-]{1,64}+@[\w-]+\.[\w.-]+",
            r"\b\d{4}-[01]\d-[0-3]\d(?:[T ]\d\d:\d\d(?::\d\d)?)?(?!\d)",
            r"\b(?:[0-3]?\d/[0-3]?\d/\d{4}|\d{4}/[01]?\d/[0-3]?\d)\b",
            rf"\b(?:{_DAY}\s(?:of\s)?{_MONTH}|{_MONTH}\s{_DAY}),?\s\d{{4}}\b",
            rf"\b(?i:{_NOT_AFTER}{_PARTS})\s{_INDEX}",
            rf"\b(?=[A-Z])(?i:{_PARTS})\s{_INDEX}",
            rf"\b(?i:{_NOT_AFTER}{_PARTS})s\s{_INDEX}(?:(?:[-–]|,\s|\s(?:and|to|or)\s){_INDEX})*",
            rf"§\s?{_INDEX}",
            # At the start of a heading: "2. Results" and "Step 2: results".
            rf"\x07(?:(?:Step\s)?{_INDEX}[.):](?=\s)|Step\s{_INDEX}(?=\x06))",
        ]
    )
)
_BARE_HEADING = re.compile(rf"\x07({_INDEX})(?=\s(?!Per ?cent)[A-Z][a-z ])")
_SUFFIX = re.compile(r"(?:st|nd|rd|th)\b|(?<=\b\d)(?:-?D|(?<=[123])d)\b")
_HYPHENATED = re.compile(r"(?<![\w-])(?<!\d\s)[^\W\d](?:[\w.]|-(?!to-))*[-‑]\Z")


def name_spans(text: str) -> list[Span]:
    # "2.1 Results" is a heading's number. "42 Customers" is one only among its like.
    headings = list(_BARE_HEADING.finditer(text))
    if len(headings) == 1 and re.search(r"\d\d", headings[0][1]):
        headings = []
    return sorted(Span(*match.span()) for match in (*_NAMED.finditer(text), *headings))


def is_name(text: str, span: Span) -> bool:
    """Whether the digits at `span` are part of a word."""
    before = text[max(0, span.start - 40) : span.start]
    last = before[-1:]
    if last.islower() or last.isupper() or re.search(r"\w_\Z", before):
        return not re.search(r"(?:\d|(?<!\w))x\Z|\d[hm]\Z", before) or _is_variable(text, span)
    if _SUFFIX.match(text, span.end):
        return True
    is_share = text.startswith(("0.", "."), span.start) or text.startswith("%", span.end)
    return not is_share and before[-2:-1].isascii() and bool(_HYPHENATED.search(before))


def _is_variable(text: str, span: Span) -> bool:
    """The x of x1 is a name, but not the x of 3x4 or x1.5."""
    digits = text[span.start : span.end]
    return digits.isdigit() and not text[max(0, span.start - 2) : span.start - 1].isdigit()
