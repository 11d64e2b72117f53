"""Turn a page's file into a source, and hand lessons on to be scanned."""

import glob
import re
from collections.abc import Sequence

from site_code.parse.finding import Finding, Location, Refused
from site_code.parse.front_matter import locate_setting, split_front_matter
from site_code.parse.lesson import Lesson, Page
from site_code.parse.notebook import cell_lines, load_notebook
from site_code.parse.probe import Probe
from site_code.parse.prose.markers import OPENER
from site_code.parse.scan import scan
from site_code.parse.settings import MAX_SOURCE, PAGE_SETTINGS, BadSetting, Site, updated
from site_code.parse.snippets import MissingSnippet, Snippets
from site_code.parse.source import NEWLINE, Cell, File, Line, Source, decode, read_file

_FENCE_WITH_OPTIONS = re.compile(r"(?:``|~~)[^`~\n]{0,200}[={:]|(?:```|~~~)\s?\w{1,20}\s\w")


class Reader:
    def __init__(self, site: Site) -> None:
        self.site = site
        self.probe = Probe(site)

    def read(self, page: Page, body: str | None = None) -> Lesson:
        """`body` replaces a Markdown page's own, when another plugin has rewritten it."""
        lesson = Lesson(page, self.site.relative(page.path), self.site.settings)
        snippets = Snippets(self.site, page.path)
        try:
            if page.generated is None:
                file = read_file(lesson.path, page.path)
            else:
                file = decode(lesson.path, page.generated.encode(errors="replace"))
            if not page.path.suffix.islower() and _may_be_lesson(lesson, file.text):
                message = f"a file ending in {page.path.suffix} is copied to the site unchecked"
                advice = f"rename it to end in {page.path.suffix.lower()}"
                raise Refused(Finding("bad-page", Location(lesson.path), message, help=advice))
            if page.name.endswith(".ipynb"):
                source = self._notebook(lesson, file, snippets)
            else:
                source = self._markdown(lesson, file, snippets, body)
            if len(source.text) > MAX_SOURCE:
                message = "with its snippets, the page is past the source size limit of 5 MB"
                raise Refused(Finding("over-limit", Location(lesson.path), message))
            lesson.source = source
            if _may_be_lesson(lesson, source.text):
                scan(lesson, self.probe)
        except Refused as refusal:
            lesson = Lesson(page, lesson.path, lesson.settings, findings=[refusal.finding])
        lesson.is_lesson |= bool(lesson.findings)
        lesson.snippets = list(snippets.files)
        return lesson

    def _markdown(self, lesson: Lesson, file: File, snippets: Snippets, body: str | None) -> Source:
        front, lines, given, where = split_front_matter(file)
        self._configure(lesson, given, where, front)
        for line in front:
            if marker := OPENER.search(line.text):
                location = line.locate(marker.start(), len(marker[0]))
                message = "this marker is in the front matter, where nothing is checked"
                advice = "move it into the text; opening lines like `Name: value` are front matter"
                lesson.findings.append(Finding("bad-marker", location, message, help=advice))
        if body is not None:
            lines = _rewritten(lines, body)
        lesson.body = "\n".join(line.text for line in lines)
        try:
            lines = snippets.expand(lines, last=True)
        except MissingSnippet:
            if _may_be_lesson(lesson, file.text):  # Other pages are the extension's own business.
                raise
        return Source(file, lines, [Cell(range(len(lines)))])

    def _notebook(self, lesson: Lesson, file: File, snippets: Snippets) -> Source:
        notebook = load_notebook(file)
        self._configure(lesson, notebook["metadata"].get("lesson"), Location(file.path))
        blank = Line("", file, [0])
        lines, cells = [blank], []
        for number, cell in enumerate(notebook["cells"], 1):
            own = list(cell_lines(file, cell, number))
            if cell["cell_type"] == "raw" or not any(line.text.strip() for line in own):
                continue
            is_code = cell["cell_type"] == "code"
            own = own if is_code else snippets.expand(own, last=False)
            cells.append(Cell(range(len(lines), len(lines) + len(own)), is_code, cell))
            lines += [*own, blank]
        ending = snippets.expand([blank], last=True)
        cells.append(Cell(range(len(lines), len(lines) + len(ending))))
        return Source(file, lines + ending, cells)

    def _configure(
        self, lesson: Lesson, given: object, where: Location, front: Sequence[Line] = ()
    ) -> None:
        try:
            lesson.settings = updated(lesson.settings, given, PAGE_SETTINGS)
            for pattern in lesson.settings.depends or ():
                exists = (self.site.root / pattern).exists()
                if not exists and not glob.glob(pattern, root_dir=self.site.root, recursive=True):
                    raise BadSetting("depends", f"`depends` names {pattern}, which does not exist")
        except (ValueError, OSError) as error:
            if isinstance(error, BadSetting):
                where = locate_setting(front, error.name, where)
            message = f"invalid `lesson` settings: {error}"
            raise Refused(Finding("bad-page", where, message)) from None


def _may_be_lesson(lesson: Lesson, text: str) -> bool:
    """A quick look that spares plain pages the probe."""
    return (
        lesson.settings.wants_markers
        or lesson.page.name.lower().endswith(".ipynb")
        or bool(OPENER.search(text) or _FENCE_WITH_OPTIONS.search(text))
    )


def _rewritten(lines: list[Line], body: str) -> list[Line]:
    """The lines of `body`, each placed at its twin on disk, or else at the last twin."""
    twins = {line.text: line for line in reversed(lines) if line.text}
    result, last = [], lines[0]
    for text in NEWLINE.split(body):
        last = twins.get(text, last)
        moved = last._replace(text=text, offsets=[last.offsets[0]] * (len(text) + 1))
        result.append(last if last.text == text else moved)
    return result
