"""A lesson as a notebook and as a script, to run without the engine."""

import re
import textwrap
from collections.abc import Callable, Iterator

from site_code.check.verdict import Attempt
from site_code.parse.blocks import Block
from site_code.parse.dialects.processors import SLOT, slot
from site_code.parse.source import Edit, edited
from site_code.publish.dressing import bare_edits
from site_code.run.inside.watching.fingerprints import MISSING
from site_code.run.records import Run

Cell = tuple[str, str]  # Its type, and its text.

_CONTAINER = re.compile(
    r' *(?P<mark>!!!|\?\?\?\+?|===[+!]*) *(?P<kind>[\w -]*?) *(?:"(?P<title>.*)")? *'
)
_LINK = re.compile(
    r"(?P<code>(?<!`)(`++)[^`]++\2)"
    r"|(?P<lead>\]\(\s*<?|^ {0,3}\[[^^\]\n][^\]\n]*+\]: *|\b(?:src|href)=\")"
    r"(?P<target>(?<=<)[^>\n]++|[^\s)>\"]++)",
    re.MULTILINE,
)
_DEFINITION = re.compile(r"(?m)^ {0,3}\[[^^\]\n][^\]\n]*\]: .*$")
_SITE_ONLY = re.compile(
    r"(?m)^\*\[.*\]:.*$|(?<=[\w)\]]) ?\{:? ?[#.][\w .#=\"-]*\}| markdown=\"1\""
    r"|^#++ \S+/name \{ #\S+/slug \}$"  # Where Material's tags plugin will put a list.
)


def cells_of(attempt: Attempt, resolve: Callable[[str], str]) -> list[Cell]:
    """`resolve` turns a link's target into one that works away from the site's sources."""
    lesson, source = attempt.lesson, attempt.lesson.known_source
    count = len(lesson.blocks)
    examples = [
        Edit(*source.span(fence.rows), slot(fence.prefix, index))
        for index, fence in enumerate(lesson.fences, count)
    ]
    text = edited(source.text, [*bare_edits(lesson), *examples]).expandtabs(4)
    text = re.sub(r"(?ms)^ *<!--(?!lesson-slot)(?:(?!<!--).)*?-->", "", text)
    text = "\n".join(_unwrapped(text.split("\n"), count))
    text = _LINK.sub(lambda link: link["code"] or link["lead"] + resolve(link["target"]), text)
    text = _without_site_syntax(text)
    definitions = "\n".join(_DEFINITION.findall(text))

    cells: list[Cell] = []
    prose: list[str] = []

    def end_prose() -> None:
        if body := textwrap.dedent("\n".join(prose)).strip():
            # A cell sees only its own link definitions.
            cells.append(("markdown", f"{body}\n\n{definitions}".strip() if "[" in body else body))
        prose.clear()

    for line in text.split("\n"):
        match = SLOT.fullmatch(line)
        if not match:
            prose.append(line)
        elif int(match[2]) < count:
            end_prose()
            cells.append(("code", _code(lesson.blocks[int(match[2])])))
        else:
            fence = lesson.fences[int(match[2]) - count]
            body = [source.text[start:end] for start, end in fence.body]
            ticks = source.lines[fence.rows[-1]].text.strip("> \t")
            prose += [match[1] + each for each in (ticks + fence.header.language, *body, ticks)]
    end_prose()
    return cells


def _without_site_syntax(text: str) -> str:
    parts = re.split(r"(\$\$[^$]*\$\$|\$[^$\n]*\$|`+[^`\n]*`+)", text)
    parts[::2] = [_SITE_ONLY.sub("", part) for part in parts[::2]]
    return "".join(parts)


def _unwrapped(lines: list[str], blocks: int) -> Iterator[str]:
    """Admonitions and tabs as plain Markdown. A fold stays one, unless a cell is inside it."""
    row = 0
    while row < len(lines):
        line = lines[row]
        row += 1
        match = line.lstrip()[:3] in ("!!!", "???", "===") and _CONTAINER.fullmatch(line)
        if not match or not (title := match["title"] or match["kind"].capitalize()):
            yield line
            continue
        margin = line.removesuffix(line.lstrip())
        start = row
        while row < len(lines) and (
            lines[row].startswith(margin + "    ") or not lines[row].strip()
        ):
            row += 1
        body = list(_unwrapped([each[4:] for each in lines[start:row]], blocks))
        slots = (SLOT.fullmatch(each) for each in body)
        if match["mark"] == "???" and not any(each and int(each[2]) < blocks for each in slots):
            yield from (f"{margin}<details><summary>{title}</summary>", "", *body)
            yield from [""] * bool(body and body[-1].strip()) + [f"{margin}</details>", ""]
        else:
            yield from (f"{margin}**{title}**", "", *body)


def _code(block: Block) -> str:
    code = block.code.strip("\n")
    if not block.is_python:
        command = ["bash" if block.language == "bash" else "sh", "-c", code]
        code = (
            f"import subprocess\n\nprint(subprocess.run({command!r}, "
            'stdout=subprocess.PIPE, text=True).stdout, end="")'
        )
    if folder := block.options.get("workdir"):
        code = f"import os\n\n_home = os.getcwd()\nos.chdir({folder!r})\n{code}\nos.chdir(_home)"
    return code


def install_note(attempt: Attempt, command: str) -> Cell:
    run = attempt.run or Run()
    versions = dict(run.versions)
    python = versions.pop("Python", "")
    pins = " ".join(f"{name}=={version.partition('+')[0]}" for name, version in versions.items())
    command = command or (pins and f"pip install {pins}")
    note = f"Before you run this, install what it needs:\n\n    {command}\n\n"
    note = note if command else "There is no library to install. "
    note += f"Its numbers were checked with Python {python}" + f" and `{pins}`" * bool(pins) + "."
    files = [
        key.removeprefix("file:")
        for key, found in sorted(run.reads.items())
        if re.match("file:(?!/|site_code/)", key) and found != MISSING
    ]
    if files:
        note += f" It also reads these files of the course: `{'`, `'.join(files)}`."
    if len({block.session for block in attempt.lesson.blocks}) > 1:
        note += " On the page some blocks have separate namespaces; here they share one."
    return "markdown", note


def as_script(cells: list[Cell]) -> str:
    """In the percent format, which editors and Jupytext open as a notebook."""

    def commented(text: str) -> str:
        return "\n".join(f"# {line}".rstrip() for line in text.splitlines())

    # In one file, these must come before all other code.
    future = re.compile(r"(?m)^from __future__ import .*\n?")
    if found := {
        each.strip() for kind, text in cells if kind == "code" for each in future.findall(text)
    }:
        cells = [(kind, future.sub("", text) if kind == "code" else text) for kind, text in cells]
        cells.insert(1, ("code", "\n".join(sorted(found))))
    parts = (
        f"# %%\n{text}" if kind == "code" else f"# %% [markdown]\n{commented(text)}"
        for kind, text in cells
    )
    return "\n\n".join(parts) + "\n"
