"""The values that a page shows, each with the label that it stands under."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property

from site_code.check.evidence.words import stems
from site_code.parse.blocks import Block
from site_code.parse.prose.numbers import Number
from site_code.parse.prose.quantities import find_numbers

MAX_TEXT = 20_000  # Of one block's output, from each end. What lies between is a dump of data.

_NAME = re.compile(r"[^\W\d]\w*")
_COMMENT = re.compile(r"""("[^"\n]*"|'[^'\n]*')|#.*""")
_WRAPPERS = re.compile(r"\b(?:np\.\w+|array|tensor|Fraction|Decimal)\(|[\[\](){}=:,;|'\"]")
_RULE = re.compile(r"[-=_+|\s]*")  # A line that only parts a table's head from its body.


@dataclass(frozen=True)
class Shown:
    block: int
    number: Number
    label: str  # The words beside it, with a # in its place: "recall #".
    key: str = ""  # The whole number that opens its row, like an index or an epoch.
    in_code: bool = False
    hint: str = ""  # For a value with no label, the code that printed it.

    @cached_property
    def words(self) -> frozenset[str]:
        return stems(self.label) or stems(self.hint)

    @property
    def text(self) -> str:
        """With its label, as a message quotes it."""
        return self.label.replace("#", self.number.text, 1)

    def value(self, shift: int) -> Decimal:
        return self.number.value.scaleb(shift)

    def shifts_for(self, written: Number) -> tuple[int, ...]:
        """The powers of ten that could turn it into what `written` quotes, the likeliest first."""
        if self.number.scales == (2,):
            return (-2,) if written.scales == (2,) else (-2, 0)
        return (0, -2) if 2 in written.scales else (0,)


def code_names(block: Block) -> list[str]:
    """The last few names in a block's code. They recognise it, whatever its numbers and comments."""
    names = _NAME.findall(_without_comments(block.code))
    return list(dict.fromkeys(reversed(names)))[:12][::-1]


def _without_comments(code: str) -> str:
    return _COMMENT.sub(lambda match: match[1] or "", code)


def values_in_output(index: int, block: Block, text: str) -> Iterator[Shown]:
    if len(text) > 2 * MAX_TEXT:
        text = text[:MAX_TEXT].rpartition("\n")[0] + "\n" + text[-MAX_TEXT:].partition("\n")[2]
    hint = _without_comments(block.code).strip().rpartition("\n")[2]
    head = ""
    for line in text.split("\n"):
        numbers = [each for each in find_numbers(line, commas_list=True) if not each.is_name]
        if not numbers:
            head = head if _RULE.fullmatch(line) or _continues(head, line) else line
            continue
        opener = numbers[0]
        key = opener.text if opener.text.isdigit() and len(numbers) > 1 else ""
        for place, number in enumerate(numbers):
            label = _label(line, numbers, place, _column(head, line, number))
            yield Shown(index, number, label, key * bool(place), hint=hint)


def values_in_code(index: int, block: Block, spelt: Counter[Decimal]) -> Iterator[Shown]:
    """The literals that have a name before them, as in `rate = 0.02` and `cv=10`."""
    for line in _without_comments(block.python)[:MAX_TEXT].split("\n"):
        for number in find_numbers(line, commas_list=True):
            name = re.search(r"(\w+)[\"']?\s*[=:]\s*\Z", line[: number.whole.start])
            if name and not number.is_name and number.value in spelt:
                yield Shown(index, number, f"{name[1]} = #", in_code=True)


def _continues(head: str, line: str) -> bool:
    """Whether `line` only names the index, under a head that names the columns."""
    if "\t" in line:
        return "\t" in head and not line.partition("\t")[2].strip()
    return head[:1].isspace() and len(line.split()) == 1 and not line[:1].isspace()


def _words(text: str, last: int = 8) -> str:
    words = [each for each in _WRAPPERS.sub(" ", text[-200:]).split() if re.search(r"\w", each)]
    return " ".join(words[-last:])


def _label(line: str, numbers: list[Number], place: int, column: str) -> str:
    number = numbers[place]
    row = _words(line[: numbers[0].whole.start], 8)
    near = _words(line[numbers[place - 1].whole.end : number.whole.start], 5) if place else ""
    if column:
        return f"{row} {column} #".strip()
    if near:
        return f"{near} #"
    if row:
        return f"{row} #"
    end = numbers[place + 1].whole.start if place + 1 < len(numbers) else len(line)
    return f"# {' '.join(_words(line[number.whole.end : end]).split()[:3])}".strip()


def _column(head: str, line: str, number: Number) -> str:
    """The name over a number in a table: by its cell in HTML, and by its right edge in text."""
    if "\t" in line:
        names, from_right = head.split("\t"), line.count("\t", number.whole.start)
        return _words(names[-from_right - 1]) if from_right < len(names) else ""
    if not line[: number.whole.start].endswith("  ") and not head.startswith("  "):
        return ""
    ends = (each for each in re.finditer(r"\S+(?: \S+)*", head) if each.end() == number.whole.end)
    return _words(next((each[0] for each in ends), ""))
