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
_WRAPPERS = re.compile(
    r"\b(?:np\.\w+|array|tensor|Fraction|Decimal)\(|\b\w+\((?=\{)|[\[\](){}=:,;|'\"]"
)
# A log line may open with the time of the run, which is no part of its label.
_STAMP = re.compile(
    r"\A\W{0,2}(?:\d{4}-\d\d-\d\d[ T]?)?(?:\d\d:\d\d:\d\d(?:[.,]\d+)?)?(?=\W+[A-Za-z])"
)
_GAP = re.compile(r"\s{2,}|\t")  # Between the cells of a table.
_RULE = re.compile(r"[-=_+|\s]*")  # A line that only parts a table's head from its body.


@dataclass(frozen=True)
class Shown:
    block: int
    number: Number
    label: str  # The words beside it, with a # in its place: "recall #".
    key: str = ""  # What tells its row from others: the title above, and its name or index.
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
    spelt = set(re.findall(r"\d+(?:\.\d+)?", block.code))
    head = title = ""
    for line in text.split("\n"):
        if not _GAP.search(line):  # In a table, a date is the name of its row.
            line = _STAMP.sub("", line) if re.match(r"\W{0,2}\d", line) else line
        numbers = [each for each in find_numbers(line, commas_list=True) if not each.is_name]
        if not numbers:
            if not (_RULE.fullmatch(line) or _continues(head, line)):
                head = line
                title = title if _GAP.search(line.strip()) else _words(line, 4)
            continue
        row = f"{title} {_row_name(line, numbers, spelt)}"
        for place, number in enumerate(numbers):
            label = _label(line, numbers, place, _column(head, line, number))
            key = " ".join(f"{row} {_dict_key(line, numbers, place)}".split())
            yield Shown(index, number, label, key, hint=hint)
        head = line if _is_head(line) else head


def _row_name(line: str, numbers: list[Number], spelt: set[str]) -> str:
    """The words that open a row, and its first number if that is an index or a setting."""
    if name := _name_after_index(line, numbers):
        return name
    first = numbers[0]
    before = line[: first.whole.start]
    index = first.text.partition("/")[0]  # Epoch 3/10
    is_index = len(numbers) > 1 and (index.removesuffix("%").isdigit() or index in spelt)
    is_in_list = before.rstrip().endswith(("[", "(", "{"))
    return f"{_words(_last_field(before))} {index * (is_index and not is_in_list)}"


def _name_after_index(line: str, numbers: list[Number]) -> str:
    """The `forest` of `0  forest  0.87`. It stays with its row when the index does not."""
    if len(numbers) < 2 or line[: numbers[0].whole.start].strip() or not numbers[0].text.isdigit():
        return ""
    cells = line[numbers[0].whole.end : numbers[1].whole.start]
    is_own_cell = cells.startswith(("  ", " \t", "\t")) and cells.endswith(("  ", "\t ", "\t"))
    return _words(cells, 4) if is_own_cell else ""


def _dict_key(line: str, numbers: list[Number], place: int) -> str:
    """The number that a value is filed under, as in `{2: 0.93}`."""
    for each in numbers[max(place - 1, 0) : place + 1][::-1]:
        start, end = each.whole
        if line.startswith(": ", end) and line[max(start - 2, 0) : start].endswith(("{", ", ")):
            return each.text
    return ""


def _is_head(line: str) -> bool:
    """Whether a line with numbers in it names columns, as `mean  std  25%` does."""
    if "\t" in line:
        return not line.partition("\t")[0].strip()
    cells = _GAP.split(line.strip())
    named = sum(cell[:1].isalpha() for cell in cells)
    return line.startswith("  ") and ":" not in line and named > 2 and 2 * named >= len(cells)


def _last_field(text: str) -> str:
    """Of `Date:  Monday   Score:`, only the last name is the number's. The rest may change."""
    *earlier, last = _GAP.split(text[-200:].strip())
    is_pair = last.endswith(":") and any(each.rstrip().endswith(":") for each in earlier)
    return last if is_pair else text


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
    row = _words(_last_field(line[: numbers[0].whole.start]), 8)
    near = _words(line[numbers[place - 1].whole.end : number.whole.start], 5) if place else ""
    if column:
        return f"{row or _name_after_index(line, numbers)} {column} #".strip()
    if near:
        return f"{near} #"
    if row:
        return f"{row} #"
    end = numbers[place + 1].whole.start if place + 1 < len(numbers) else len(line)
    return f"# {' '.join(_words(line[number.whole.end : end]).split()[:3])}".strip()


def _column(head: str, line: str, number: Number) -> str:
    """The name over a number in a table: by its cell in HTML, and by its right edge in text."""
    if line[max(number.whole.start - 40, 0) : number.whole.start].rstrip().endswith(":"):
        return ""  # It has a name of its own.
    if "\t" in line:
        names, from_right = head.split("\t"), line.count("\t", number.whole.start)
        return _words(names[-from_right - 1]) if from_right < len(names) else ""
    if not line[: number.whole.start].endswith("  ") and not head.startswith("  "):
        return ""
    ends = (each for each in re.finditer(r"\S+(?: \S+)*", head) if each.end() == number.whole.end)
    return _words(next((each[0] for each in ends), ""))
