"""Find a lesson's blocks, markers and numbers."""

from collections.abc import Iterator
from dataclasses import replace

from site_code.parse.binding import Binder
from site_code.parse.blocks import block_of_cell, block_of_fence
from site_code.parse.fences import Fence, find_fences
from site_code.parse.finding import CannotCheck, Finding, Location, Refused
from site_code.parse.formulas import mathml
from site_code.parse.headers import RENDER_ONLY
from site_code.parse.lesson import Lesson
from site_code.parse.markers import OPENER, Marker, find_markers
from site_code.parse.numbers import Number, find_numbers
from site_code.parse.probe import Probe
from site_code.parse.processors import slot
from site_code.parse.prose import Prose, marker_tag
from site_code.parse.source import Edit, Source, Span, edited

_PASTED = ("text", "txt", "plain", "plaintext", "output")
_MISPLACED = {
    "attribute": "this marker is inside a tag, a link's target or alt text",
    "formula": "this marker is inside a display formula",
    "garbled": "this marker is in an indented `markdown` element, which is not rendered",
    None: "this marker is in text that the page does not show",
}


def scan(lesson: Lesson, probe: Probe) -> None:
    source = lesson.text
    config = probe.site.extensions.get("pymdownx.superfences", {})
    fences: list[Fence] = []
    markers: list[Marker] = []
    edits: list[Edit] = []
    for cell in source.cells:
        start, end = source.span(cell.rows)
        if cell.is_code:
            block, findings = block_of_cell(source, cell)
            lesson.blocks.append(block)
            lesson.findings += findings
            lesson.unmarkable += _pasted(block.options.get("alt", ""), start, exact=False)
            edits.append(Edit(start, end, "<hr>"))
            continue
        for fence in find_fences(source, cell.rows, config):
            span = source.span(fence.rows)
            markers += find_markers(source, Span(start, span.start))
            edits.append(Edit(*span, slot(fence.prefix, len(fences))))
            fences.append(fence)
            start = span.end
        markers += find_markers(source, Span(start, end))
    edits += [Edit(*marker.span, marker_tag(index)) for index, marker in enumerate(markers)]

    prose = _render(lesson, probe, source.text, edits)
    lost = False
    for index, fence in enumerate(fences):
        where = prose.fences.get(index, "code")
        if where != "comment":
            _take_fence(lesson, probe, fence, shown=not where)
            lost |= not fence.closed
    lesson.blocks.sort(key=lambda block: block.span)
    if not lost:  # Past a fence with no end, there is no telling prose from code.
        blanked = edited(source.text, [Edit(a, b, " " * (b - a)) for a, b, _ in edits])
        _take_prose(lesson, Binder(blanked, prose), markers)
    lesson.is_lesson = bool(
        lesson.blocks or lesson.markers or source.is_notebook or lesson.settings.unbound == "error"
    )
    if lesson.is_lesson and lesson.settings.mathml:
        lesson.findings += _bad_formulas(source, prose)


def _bad_formulas(source: Source, prose: Prose) -> Iterator[Finding]:
    for tex in dict.fromkeys(prose.formulas):
        try:
            mathml(tex, "inline")
        except ValueError as error:
            line = tex.partition("\n")[0]
            start = max(source.text.find(line), 0)
            yield Finding("bad-page", source.locate(Span(start, start + len(line))), str(error))


def _render(lesson: Lesson, probe: Probe, text: str, edits: list[Edit]) -> Prose:
    try:
        return probe.read(text, edits)
    except CannotCheck:
        raise
    except Exception as error:
        reason = "it is nested too deeply" if isinstance(error, RecursionError) else repr(error)
        message = f"the page's Markdown cannot be rendered: {reason}"
        raise Refused(Finding("bad-page", Location(lesson.path), message)) from None


def _take_fence(lesson: Lesson, probe: Probe, fence: Fence, *, shown: bool) -> None:
    source, header = lesson.text, fence.header
    line, line_start = source.lines[fence.rows.start], source.starts[fence.rows.start]
    if header.runs and not shown and not header.fault:
        fault = "this fence would not be run: it is indented, so it counts as an example"
        advice = "line it up with the text around it, or put an example in a longer fence"
        header = replace(header, fault=fault, advice=advice)
    if header.fault:
        culprit = header.culprit or line.text.lstrip("> \t")
        location = line.locate(max(line.text.find(culprit), 0), len(culprit))
        lesson.findings.append(Finding("bad-fence", location, header.fault, help=header.advice))
    elif header.runs and header.language not in RENDER_ONLY:
        block = block_of_fence(source, fence)
        lesson.blocks.append(block)
        if not block.code_lines and any(source.text[a:b].strip() for a, b in fence.body):
            message = f"no line of this `{block.language}` fence has a prompt, so none would run"
            advice = "start each command with `>>> ` or `$ `, or use `python` or `sh`"
            location = line.locate(0, len(line.text))
            lesson.findings.append(Finding("bad-fence", location, message, help=advice))
        alt = header.options.get("alt", "")
        lesson.unmarkable += _pasted(alt, line_start + line.text.rfind(alt))
    elif shown:
        lesson.fences.append(fence)
        if header.runs:
            _take_rendered_markdown(lesson, probe, fence)
        elif header.language.lower() in _PASTED:
            for start, end in fence.body:
                lesson.unmarkable += _pasted(source.text[start:end], start)


def _take_rendered_markdown(lesson: Lesson, probe: Probe, fence: Fence) -> None:
    """An `md` fence shows its content as prose too, but cannot hold steps."""
    if not fence.body:
        return
    lines = []
    for start, end in fence.body:
        line, column = lesson.text.place(start)
        lines.append(line._replace(text=lesson.text.text[start:end], offsets=line.offsets[column:]))
    inner = Source(lesson.text.file, lines, [])
    fences = list(find_fences(inner, range(len(lines)), {}))
    steps = [inner.span(each.rows) for each in fences if each.header.runs]
    steps += [Span(*match.span()) for match in OPENER.finditer(inner.text)]
    for span in steps:
        message = "an `md` fence only renders, so this would not be run"
        advice = "move it out of the fence, or take `exec` off the fence"
        lesson.findings.append(Finding("bad-fence", inner.locate(span), message, help=advice))
    edits = [Edit(*inner.span(each.rows), slot(each.prefix, 0)) for each in fences]
    binder = Binder(inner.text, _render(lesson, probe, inner.text, edits))
    for number in binder.numbers:
        lesson.written.append(number.digits)
        if not number.is_name:
            number = binder.in_source(number)
            row = inner.text.count("\n", 0, number.span.start)
            lesson.unmarkable.append(_moved(number, fence.body[row].start - inner.starts[row]))


def _moved(number: Number, shift: int) -> Number:
    span, whole = (Span(start + shift, end + shift) for start, end in (number.span, number.whole))
    return replace(number, span=span, whole=whole)


def _pasted(text: str, offset: int, *, exact: bool = True) -> Iterator[Number]:
    for number in find_numbers(text):
        if not number.is_name:
            here = Span(offset, offset)
            yield _moved(number, offset) if exact else replace(number, span=here, whole=here)


def _take_prose(lesson: Lesson, binder: Binder, markers: list[Marker]) -> None:
    prose = binder.prose
    for index, marker in enumerate(markers):
        where = prose.hidden_markers.get(index)
        if index in prose.markers:
            marker = binder.bind(marker, prose.markers[index])
        if where in ("code", "comment"):
            lesson.dead_markers += [marker.span] * (where == "comment")
            continue
        if where or index not in prose.markers:
            marker = marker.refused(_MISPLACED[where], "move it into the visible text")
        if not marker.fault:
            lesson.markers.append(marker)
            continue
        comma = marker.number if marker.number and marker.number.decimal_comma else None
        location = lesson.text.locate(comma.whole if comma else marker.span)
        lesson.findings.append(Finding("bad-marker", location, marker.fault, help=marker.advice))
        lesson.dead_markers.append(marker.span)
    for number in binder.numbers:
        lesson.written.append(number.digits)
        if not number.is_name and number.span not in binder.taken:
            in_alt = number.span.start >= prose.alt_start
            (lesson.unmarkable if in_alt else lesson.unmarked).append(binder.in_source(number))
