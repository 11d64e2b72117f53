"""A failed run as one finding, at the lesson's own line."""

from site_code.parse.finding import Finding, Location
from site_code.parse.lesson import Lesson
from site_code.parse.source import Span
from site_code.run.plan import Plan
from site_code.run.records import Failure, Frame


def block_location(lesson: Lesson, index: int) -> Location:
    line, _ = lesson.known_source.place(lesson.blocks[index].span.start)
    return line.locate(len(line.text) - len(line.text.lstrip("> \t")), len(line.text))


def failure_finding(lesson: Lesson, plan: Plan, failure: Failure) -> Finding:
    def locate(frame: Frame) -> Location:
        lines = lesson.blocks[plan.blocks[frame.step]].code_lines
        start, end = lines[min(frame.line, len(lines)) - 1]
        if frame.width and start + frame.column < end:
            return lesson.locate(Span(start + frame.column, start + frame.column + frame.width))
        return lesson.locate(Span(end - len(lesson.source_text[start:end].lstrip()), end))

    def describe(frame: Frame) -> str:
        inside = f", in {frame.function}" if frame.function not in ("", "<module>") else ""
        if frame.step < 0:
            return f"  {frame.path}:{frame.line}{inside}: {frame.text}"
        location = locate(frame)
        return f"  {location}{inside}: {location.quote.strip()}"

    own = [frame for frame in failure.frames if frame.step >= 0]
    markers = {plan.steps.get(marker.span.start): marker for marker in lesson.markers}
    if own:
        location = locate(own[-1])
    elif failure.step in plan.blocks:
        location = block_location(lesson, plan.blocks[failure.step])
    elif failure.step in markers:
        location = lesson.locate(markers[failure.step].span)
    else:
        location = Location(lesson.path)
    notes = []
    if len(failure.frames) > len(own[-1:]):
        lines = dict.fromkeys(map(describe, failure.frames))
        notes.append("\n".join(["the calls that led here, the last one last:", *lines]))
    if failure.stderr:
        lines = dict.fromkeys(f"  {line}" for line in failure.stderr.splitlines()[-15:])
        notes.append("\n".join(["standard error said:", *lines]))
    return Finding(
        "over-limit" if failure.kind == "limit" else "block-failed",
        location,
        failure.message,
        notes=tuple(notes),
        help=failure.advice,
    )
