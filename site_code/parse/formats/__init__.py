"""A module for each way to write a page. Nothing outside this package asks which one a page has.

A format is an entry point in the group `checked_lessons.formats`, named after the ending of its
files. It is imported when the first such file is met.
"""

from functools import cache
from importlib.metadata import EntryPoint, entry_points

from site_code.parse.finding import CannotCheck
from site_code.parse.formats.base import Format

GROUP = "checked_lessons.formats"


@cache
def _entry_points() -> dict[str, EntryPoint]:
    # Ours come first, so that another package's format for the same ending replaces it.
    found = sorted(entry_points(group=GROUP), key=lambda each: not each.value.startswith(__name__))
    return {f".{each.name.lower()}": each for each in found}


def known_endings() -> list[str]:
    return sorted(_entry_points())


@cache
def _load(ending: str) -> Format:
    entry = _entry_points()[ending]
    try:
        made: Format = entry.load()()
    except Exception as error:
        raise CannotCheck(f"the format {entry.value} cannot be loaded: {error}") from error
    return made


def format_of(name: str) -> Format | None:
    """The format of the file with this name, or None if none is known for its ending."""
    ending = "." + name.rpartition(".")[2].lower()
    if ending == ".md" and "." in name:
        return default_format()
    return _load(ending) if "." in name and ending in _entry_points() else None


@cache
def default_format() -> Format:
    """The format of whatever a generator takes for a page, and no format claims.

    It is found without the search through every installed package that entry points take.
    """
    from site_code.parse.formats.markdown import Markdown

    return Markdown()
