"""A block: code that runs, from a fence or from a notebook's cell."""

import ast
import re
import warnings
from dataclasses import dataclass

from site_code.parse.fences import Fence
from site_code.parse.finding import Finding
from site_code.parse.headers import PYTHON
from site_code.parse.source import Cell, Source, Span

_PROMPTS = {"pycon": re.compile(r"(?:>>>|\.\.\.)(?: |$)"), "console": re.compile(r"[$%] ")}
_MAGIC = re.compile(r"\s*(?:[\w, ]+=\s*)?([%!]\S*)|\s*(\?+[\w.]+|[\w.]+\?+)\s*$")
_HARMLESS_MAGIC = re.compile(r"\s*%(?:matplotlib\s+inline\s*(?:#.*)?$|pip\s)")


@dataclass(frozen=True)
class Block:
    language: str
    options: dict[str, str]
    span: Span
    prefix: str
    shown: str  # As the author wrote it.
    code: str  # As it runs: without prompts and magics.
    code_lines: tuple[Span, ...]  # Where each line of `code` stands.
    is_cell: bool = False

    @property
    def session(self) -> str:
        return self.options.get("session", "")

    @property
    def is_python(self) -> bool:
        return self.language in PYTHON


def block_of_fence(source: Source, fence: Fence) -> Block:
    language = "python" if fence.header.language == "py" else fence.header.language
    shown = lines = list(fence.body)
    if prompt := _PROMPTS.get(language):
        matches = [(prompt.match(source.text, *line), line) for line in fence.body]
        shown = [line for match, line in matches if match]
        lines = [Span(match.end(), line.end) for match, line in matches if match]
    return Block(
        language=language,
        options=fence.header.options,
        span=source.span(fence.rows),
        prefix=fence.prefix,
        shown="\n".join(source.text[start:end] for start, end in shown),
        code="\n".join(source.text[start:end] for start, end in lines),
        code_lines=tuple(lines),
    )


def block_of_cell(source: Source, cell: Cell) -> tuple[Block, list[Finding]]:
    lines = [source.lines[row].text for row in cell.rows]
    shown = "\n".join(lines)
    findings = []
    # A line is a magic only if Python rejects it: `% 2` may just continue an expression.
    while (row := _rejected_row(lines)) is not None and (magic := _MAGIC.match(lines[row])):
        if not _HARMLESS_MAGIC.match(lines[row]):
            line = source.lines[cell.rows[row]]
            findings.append(
                Finding(
                    "bad-fence",
                    line.locate(magic.start(magic.lastindex or 0), len(line.text)),
                    f"the IPython magic `{magic[1] or magic[2]}` cannot be run",
                    help="write plain Python; only `%matplotlib inline` and `%pip` are skipped",
                )
            )
        indent = lines[row].removesuffix(lines[row].lstrip())
        last = row
        while lines[last].endswith("\\") and last + 1 < len(lines):
            last += 1
        lines[row : last + 1] = [indent + "pass" if indent else "", *[""] * (last - row)]
    alt = cell.data["metadata"].get("alt")
    spans = tuple(source.span(range(row, row + 1)) for row in cell.rows)
    options = {"alt": str(alt)} if alt else {}
    if re.search("(?:remove|hide)[-_]input", str(cell.data["metadata"].get("tags"))):
        options["source"] = ""
    span = source.span(cell.rows)
    return Block("python", options, span, "", shown, "\n".join(lines), spans, True), findings


def parse_python(code: str) -> ast.Module:
    """Parse without printing warnings, which belong to the run."""
    with warnings.catch_warnings(action="ignore"):
        return ast.parse(code)


def _rejected_row(lines: list[str]) -> int | None:
    if not any(map(_MAGIC.match, lines)):
        return None
    try:
        parse_python("\n".join(lines))
    except SyntaxError as error:
        return min(error.lineno or 1, len(lines)) - 1
    except (ValueError, RecursionError, MemoryError):
        pass  # The run reports these.
    return None
