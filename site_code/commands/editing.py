"""Edit a lesson's file: only within the spans asked for, and only if it is unchanged."""

import codecs
import difflib
from collections.abc import Sequence

import click

from site_code.commands.saving import require_writable, save
from site_code.commands.terminal import paint
from site_code.parse.finding import CannotCheck
from site_code.parse.lesson import Lesson
from site_code.parse.source import NEWLINE, Edit, edited


def new_bytes(lesson: Lesson, edits: Sequence[Edit]) -> bytes:
    file = lesson.text.file
    mark = codecs.BOM_UTF8 if file.data.startswith(codecs.BOM_UTF8) else b""
    return mark + edited(file.text, edits).encode()


def apply(changes: Sequence[tuple[Lesson, Sequence[Edit]]], *, only_show: bool) -> None:
    changes = [(lesson, edits) for lesson, edits in changes if edits]
    try:
        for lesson, _ in changes:
            if lesson.page.path.read_bytes() != lesson.text.file.data:
                advice = "no file was changed, so run the command again"
                raise CannotCheck(f"{lesson.path} changed after it was checked; {advice}")
            if not only_show:
                require_writable(lesson.page.path)
        for lesson, edits in changes:
            if only_show:
                _show(lesson, edits)
            else:
                save(lesson.page.path, new_bytes(lesson, edits))
    except OSError as error:
        raise CannotCheck(f"cannot edit {lesson.path}: {error.strerror}") from None


def _show(lesson: Lesson, edits: Sequence[Edit]) -> None:
    before = lesson.text.file.text
    old, new = NEWLINE.split(before), NEWLINE.split(edited(before, edits))
    names = (f"a/{lesson.path}", f"b/{lesson.path}")
    for line in difflib.unified_diff(old, new, *names, n=1, lineterm=""):
        colour = {"+": "green", "-": "red", "@": "cyan"}.get(line[0])
        click.echo(paint(line, colour) if colour else line)
    click.echo()
