"""Separate a Markdown page's front matter from its body, where MkDocs would."""

import re
from collections.abc import Sequence

import yaml

from site_code.parse.finding import Finding, Location, Refused
from site_code.parse.lesson import Lesson
from site_code.parse.prose.markers import OPENER
from site_code.parse.source import File, Line

_YAML = re.compile(r"-{3}[ \t]*\n(.*?\n)(?:\.{3}|-{3})[ \t]*\n", re.DOTALL)
_BARE = re.compile(r"(?: {0,3}[A-Za-z0-9_-]+:.*(?:\n|$)(?:(?: {4}|\t).*\S.*(?:\n|$))*)+")
_LESSON_KEY = re.compile(r"\s*lessons?\s*:")


def split_front_matter(file: File) -> tuple[list[Line], list[Line], object, Location]:
    """The front matter's lines, the body's, the `lesson:` settings, and where those stand."""
    lines = file.lines()
    text = "\n".join(line.text for line in lines)
    match = _YAML.match(text) or _BARE.match(text)
    count = len(match[0].removesuffix("\n").split("\n")) if match else 0
    keys = (line for line in lines[:count] if _LESSON_KEY.match(line.text))
    key = next(keys, None)
    location = key.locate(0, len(key.text)) if key else Location(file.path)

    data: object = {}
    if match and match.re is _YAML:
        try:
            data = yaml.safe_load(match[1])
        except (yaml.YAMLError, ValueError, RecursionError) as error:
            if key:
                message = f"the front matter is not valid YAML: {getattr(error, 'problem', error)}"
                raise Refused(Finding("bad-page", location, message)) from None
            data = None
    if not isinstance(data, dict):  # MkDocs shows it as prose.
        return [], lines, None, location
    if key and data.get("lesson") is None:
        message = "these settings would be ignored"
        advice = "write `lesson:` between two `---` lines, and indent its settings under it"
        raise Refused(Finding("bad-page", location, message, help=advice))
    while count < len(lines) - 1 and not lines[count].text:
        count += 1
    end = Line("", file, [len(file.text)])
    return lines[:count], lines[count:] or [end], data.get("lesson"), location


def refuse_markers(lesson: Lesson, front: Sequence[Line]) -> None:
    """Add a finding for each line of front matter that has a marker."""
    for line in front:
        if marker := OPENER.search(line.text):
            location = line.locate(marker.start(), len(marker[0]))
            message = "this marker is in the front matter, where nothing is checked"
            advice = "move it into the text; opening lines like `Name: value` are front matter"
            lesson.findings.append(Finding("bad-marker", location, message, help=advice))


def locate_setting(front: Sequence[Line], name: str, settings: Location) -> Location:
    """Where `name` stands among the settings that open at `settings`, or else that opening."""
    key = re.compile(rf"(?<![\w-]){re.escape(name)}(?=['\"]?\s*:)")
    for line in front[max(settings.line - 1, 0) :]:
        if match := key.search(line.text):
            return line.locate(match.start(), len(name))
    return settings
