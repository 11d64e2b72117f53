"""A Quarto document: `{python}` cells with their options, amid Pandoc's Markdown."""

import os
import re
from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from site_code.parse.dialects.commonmark import CommonMark
from site_code.parse.finding import Finding, Refused
from site_code.parse.formats import options
from site_code.parse.formats.base import Format
from site_code.parse.formats.cells import add_cell
from site_code.parse.formats.document import Document
from site_code.parse.formats.front_matter import refuse_markers
from site_code.parse.source import Line

# Quarto finds cells line by line, before it reads the Markdown around them.
_FENCE = re.compile(
    r"(?P<prefix>\s*)(?P<item>[-*+] +|\d+[.)] +)?(?P<markup>`{3,}|~{3,})\s*(?P<info>[^`]*?)\s*"
)  # ```text
_CELL = re.compile(r"\{([A-Za-z][\w-]*)(?:[ ,](.*))?\}")  # {python} or {r, eval=FALSE}
_OLD_OPTION = re.compile(r"(\w+)\s*=\s*([TtFf])")  # eval=FALSE
_OPTION = re.compile(r"\s*(?:#|//|--|%%) ?\| ?")  # #| eval: false
_INCLUDE = re.compile(
    r"""\s*\{\{<\s*include\s+["']?(.+?)["']?\s*>\}\}\s*"""
)  # {{< include _a.qmd >}}
_OJS_DEFINE = "def ojs_define(**values): pass"  # Quarto's passes them on to the browser.
_RENDER_ONLY = ("mermaid", "dot", "ojs", "tikz")
_TAGS = {"eval": "skip-execution", "include": "remove-cell"}  # What each means when it is false.
_TAGS |= {"echo": "remove-input", "output": "remove-output"}


class Quarto(Format):
    in_a_site = "warned"

    def read(self, document: Document) -> None:
        header, lines = options.split_header(document.lines)
        metadata = options.read_yaml(header, "the front matter")
        refuse_markers(document.lesson, header)
        options.configure(document, metadata, header)
        options.require_python(options.section(metadata, "jupyter"), header)
        page = document.lesson.page.path
        project = next((each for each in page.parents if _settings_in(each, "_quarto")), None)
        layers = [*_inherited(document, project), metadata]
        defaults: dict[str, Any] = {}
        for layer in layers:
            defaults |= {name: layer[name] for name in (*_TAGS, "error") if name in layer}
            defaults |= options.section(layer, "execute")
        if defaults.get("enabled") is False:
            defaults["eval"] = False
        _read_body(document, list(_included(document, lines, project or page.parent)), defaults)
        if project and options.section(layers[0], "project").get("execute-dir") == "project":
            start = page.parent if document.lesson.settings.workdir == "page" else document.root
            there = {"workdir": os.path.relpath(project, start)}
            blocks = document.lesson.blocks
            blocks[:] = [replace(each, options=each.options | there) for each in blocks]
        # With no cell that runs, the names in an inline expression have no values.
        evaluates = bool(document.lesson.blocks) or defaults.get("eval") is not False
        document.markdown = CommonMark("quarto", is_one_text=True, evaluates=evaluates)


def _settings_in(folder: Path, stem: str) -> Path | None:
    return next(filter(Path.is_file, (folder / f"{stem}.yml", folder / f"{stem}.yaml")), None)


def _inherited(document: Document, project: Path | None) -> Iterator[dict[str, Any]]:
    """The project's settings, and then those of each folder down to the page's."""
    if project:
        folders = [
            each for each in document.lesson.page.path.parents if each.is_relative_to(project)
        ]
        files = [_settings_in(each, "_metadata") for each in reversed(folders)]
        for file in filter(None, [_settings_in(project, "_quarto"), *files]):
            yield options.read_yaml(document.include(file, document.lines[0]), file.name)


def _included(
    document: Document, lines: list[Line], project: Path, within: tuple[Path, ...] = ()
) -> Iterator[Line]:
    """`lines`, with each included file in its place. Paths start from the page, at any depth."""
    for line in lines:
        if not (match := _INCLUDE.fullmatch(line.text)):
            yield line
            continue
        start = project if match[1].startswith("/") else document.lesson.page.path.parent
        path = Path(os.path.normpath(start / match[1].lstrip("/")))
        if path in within:
            message = f"{match[1]} includes itself"
            raise Refused(Finding("bad-page", line.locate(0, len(line.text)), message))
        _, body = options.split_header(document.include(path, line))
        yield from _included(document, body, project, (*within, path))


def _read_body(document: Document, lines: list[Line], defaults: Mapping[str, Any]) -> None:
    row = done = 0
    while row < len(lines):
        opener, start, row = lines[row], row, row + 1
        if not (fence := _FENCE.fullmatch(opener.text)):
            continue
        markup, cell = fence["markup"], _CELL.fullmatch(fence["info"])
        ends = (each for each in range(row, len(lines)) if _closes(lines[each].text, markup))
        end = next(ends, None)
        inside = lines[row:end]
        swallows = any(line.text.lstrip().startswith(markup + "{") for line in inside)
        if not cell or cell[1] in _RENDER_ONLY or markup[0] == "~" or fence["item"]:
            if swallows:
                message = "this fence is never closed, so the cell after it would not be run"
                document.report("bad-fence", opener, message, f"end it with {markup}")
            row = row if end is None else end + 1
        elif end is None or swallows:
            document.report(
                "bad-fence", opener, "this cell is never closed", f"end it with {markup}"
            )
        else:
            # A rule keeps the cell's place in whatever list holds it.
            document.add_prose(
                [*lines[done:start], options.retyped(opener, f"{fence['prefix']}___")]
            )
            indent = len(fence["prefix"])
            code = [
                line.cut(min(indent, len(line.text) - len(line.text.lstrip()))) for line in inside
            ]
            old = {name: first in "Tt" for name, first in _OLD_OPTION.findall(cell[2] or "")}
            _add(document, opener, cell[1], code, {**defaults, **old})
            row = done = end + 1
    document.add_prose(lines[done:])


def _closes(text: str, markup: str) -> bool:
    return text.strip().startswith(markup) and not text.strip().strip(markup[0])


def _add(
    document: Document, opener: Line, language: str, lines: list[Line], defaults: Mapping[str, Any]
) -> None:
    own: list[Line] = []
    while len(own) < len(lines) and (match := _OPTION.match(lines[len(own)].text)):
        own.append(lines[len(own)].cut(match.end()))
    given, code = {**defaults, **options.read_yaml(own, "the cell's options")}, lines[len(own) :]
    tags = options.tags_of(given) + [tag for name, tag in _TAGS.items() if given.get(name) is False]
    tags += ["raises-exception"] * (given.get("error") is True)
    while code and not code[0].text.strip():
        code = code[1:]
    if "skip-execution" in tags or not code:
        return
    if language.lower() == "python":
        if any("ojs_define(" in line.text for line in code):
            add_cell(document, [options.retyped(opener, _OJS_DEFINE)], ["remove-cell"])
        add_cell(document, code, tags)
    else:
        options.refuse_language(document, opener, language)
