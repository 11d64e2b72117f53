"""A cell as plain Python, for what reads code without running it.

IPython's own translation hides the code under a magic in a string, and is slow to import.
"""

import re
import textwrap
import tokenize
from contextlib import suppress

from site_code.parse.blocks import parse_python

_PYTHON_BODIES = ("time", "timeit", "capture", "prun")
# At a statement's start: `%time f()`, `!ls`, `a, b = !ls`, `?len` or `len?`.
_MAGIC = re.compile(
    r"(?P<indent>\s*)(?:(?P<target>[\w.,*()\[\]'\" ]+=\s*)?"
    r"(?:%(?P<name>\w+)(?P<rest>.*)|!(?!=).*)|\?.+|[\w.*%\[\]]+\?\??\s*)"
)
# A cell of one line may leave out the `%`, as in `pip install numpy`.
_BARE_MAGIC = re.compile(
    r"\s*(?:pip|conda|cd|ls|cat|mkdir|run|env|time|timeit|matplotlib) +\S.*\s*"
)
# The options of `%timeit`, as ` -n 10 -r3 -o`.
_OPTIONS = re.compile(r"(?:\s+-(?:[nrp]\s*\d+|[tcqo]+\b))*\s*")


def without_magics(code: str) -> str:
    """The cell with as many lines, keeping the Python that its magics time or capture."""
    if _is_python(code):
        return code
    if _BARE_MAGIC.fullmatch(code):
        return "\n" * code.count("\n")
    lines = textwrap.dedent(code).split("\n")
    for row, line in enumerate(lines):
        if line.startswith("%%"):
            if line[2:].partition(" ")[0] not in _PYTHON_BODIES:
                return "\n" * code.count("\n")
            lines[row] = ""
        elif line.strip():
            break
    _replace_line_magics(lines)
    return "\n".join(lines)


def _is_python(code: str) -> bool:
    try:
        parse_python(code)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return False
    return True


def _replace_line_magics(lines: list[str]) -> None:
    """The tokenizer says where statements start: elsewhere `% 2` just continues an expression."""
    rows, at_start, depth = iter(range(len(lines))), True, 0

    def read_line() -> str:
        nonlocal at_start
        if (row := next(rows, None)) is None:
            return ""
        if at_start and (magic := _MAGIC.fullmatch(lines[row])):
            last = row
            while lines[last].endswith("\\") and last + 1 < len(lines):
                last += 1
            lines[row : last + 1] = [_plain(magic), *[""] * (last - row)]
        at_start = False
        return lines[row] + "\n"

    with suppress(tokenize.TokenError, SyntaxError, ValueError):  # The run reports these.
        for token in tokenize.generate_tokens(read_line):
            if token.type == tokenize.OP:
                depth += (token.string in "([{") - (token.string in ")]}")
            at_start = token.type in (tokenize.NEWLINE, tokenize.NL) and depth <= 0


def _plain(magic: re.Match[str]) -> str:
    indent, target = magic["indent"], magic["target"] or ""
    if magic["name"] in ("time", "timeit"):
        statement = target + _OPTIONS.sub("", magic["rest"], count=1)
        if statement and _is_python(statement):
            return indent + statement
    if target:
        return f"{indent}{target}..."
    return f"{indent}pass" if indent else ""
