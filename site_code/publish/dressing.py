"""A lesson's Markdown without its markers: for the page, and for the downloads."""

import re
from collections.abc import Iterator
from html import escape

from site_code.check.verdict import Verdict
from site_code.parse.lesson import Lesson
from site_code.parse.probe import slot
from site_code.parse.source import Edit, Span, edited
from site_code.publish.notebooks import attachment_edits

_LEAD = re.compile(r"(?:[ \t]*\n[> \t]*|[ \t]+)\Z")


def _with_lead(text: str, span: Span) -> Span:
    """A marker and the space before it, so that no gap or empty line is left in its place."""
    lead = _LEAD.search(text, max(0, span.start - 40), span.start)
    if not lead or text[span.end : span.end + 1].isalnum():
        return span
    # What ends the line before may be a blank line, a table's row, a heading or a fence.
    previous = text[text.rfind("\n", max(0, lead.start() - 2000), lead.start()) + 1 : lead.start()]
    if "\n" in lead[0] and (not previous.strip("> \t") or previous.endswith(("``", "~~", "|"))):
        return span
    return (
        span if text[lead.start() - 1 : lead.start()] in "|-*+>" else Span(lead.start(), span.end)
    )


def bare_edits(lesson: Lesson) -> Iterator[Edit]:
    """These take the markers out, and put a slot in each block's place."""
    source = lesson.text
    for span in (*lesson.dead_markers, *(marker.span for marker in lesson.markers)):
        yield Edit(*_with_lead(source.text, span), "")
    for index, block in enumerate(lesson.blocks):
        yield Edit(*block.span, slot(block.prefix, index))
    yield from attachment_edits(source)


def dressed(verdict: Verdict) -> str:
    """With an element for each checked number and claim. `data-fact` counts the answers."""
    text = verdict.lesson.text.text
    opening, closing = [], []
    for index, answer in enumerate(verdict.answers):
        marker = answer.marker
        kind = "live-claim" if marker.kind == "claim" else "live-number"
        tag = f'<span class="{kind}{" lesson-wrong" * bool(answer.finding)}" data-fact="{index}">'
        here = _with_lead(text, marker.span).start
        start, end = marker.subject or (here, here)
        live = ""
        if answer.finding and answer.finding.code == "wrong-number":
            literal = "".join(
                f"&#{ord(each)};" if each in "*_`[|$\n" else escape(each) for each in answer.spelt
            )
            live = f'<ins class="lesson-now">{literal}</ins>'
        if start == end:
            closing.append(Edit(end, end, f"{tag}</span>{live}"))
        else:
            opening.append(Edit(start, start, tag))
            closing.append(Edit(end, end, f"</span>{live}"))
    return edited(text, [*closing, *opening, *bare_edits(verdict.lesson)])
