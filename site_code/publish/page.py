"""One lesson on its way through MkDocs' renderer."""

import posixpath
from collections.abc import Callable
from functools import cached_property
from typing import Any
from urllib.parse import quote, unquote, urljoin, urlsplit

from markdown import Extension, Markdown
from mkdocs.structure.files import File, Files
from mkdocs.utils import get_relative_url

from site_code.check.verdict import Verdict
from site_code.parse.dialects.processors import LongText, Slots
from site_code.publish import downloads
from site_code.publish.assets import Assets
from site_code.publish.blocks import block_html, framed
from site_code.publish.fences import Fences
from site_code.publish.internals import skip_snippets
from site_code.publish.notebooks import cells_html
from site_code.publish.outputs import rich_html
from site_code.publish.provenance import checked_line, facts_table
from site_code.run.records import Output


class LessonPage:
    title_end = "</h1>"

    def __init__(
        self, verdict: Verdict, file: File, files: Files, config: Any, assets: Assets
    ) -> None:
        self._download_paths: dict[str, str] | None = None
        self.verdict, self.attempt, self.lesson = verdict, verdict.attempt, verdict.lesson
        self.file, self.files, self.config, self.assets = file, files, config, assets
        self._outputs = 0
        self._kinds: set[str] = set()

    def block(self, index: int, md: Markdown) -> str:
        if index >= len(self.lesson.blocks):  # The author's own comment looks like a slot.
            return ""
        block = self.lesson.blocks[index]
        if block.is_cell:
            return self._cells[index]
        outputs = self.attempt.outputs[index]
        fences = Fences(self.config)
        return block_html(index, block, outputs, lambda each: self._rich(index, each), md, fences)

    @cached_property
    def _cells(self) -> dict[int, str]:
        return cells_html(self.attempt, self._rich, self.assets)

    def _rich(self, index: int, output: Output) -> str:
        self._outputs += 1
        self._kinds.add(output.kind)
        alt = self.lesson.blocks[index].options.get("alt", "")
        return rich_html(output, alt, f"output-{self._outputs}", self.assets, self.file.url)

    def finish(self, html: str) -> str:
        """Add what is the engine's own: the line of checks, the downloads and the facts."""
        if not (self.lesson.blocks or self.verdict.answers):
            return html
        line = "" if self.verdict.findings else checked_line(self.verdict, self._downloads())
        ending = facts_table(self.verdict, self._address)
        ending += self.assets.script_tags(self._kinds, self.file.url)
        title, closed, rest = html.partition(self.title_end)
        if not closed or "<div" in title:
            title, closed, rest = "", "", html
        count = len(self.lesson.blocks)
        return title + closed + framed(count, line) + rest + framed(count + 1, ending)

    def _address(self, name: str) -> str:
        return self.files.src_uris[name].url_relative_to(self.file)

    def number_outputs_after(self, other: "LessonPage") -> None:
        """Keep the names of this lesson's outputs apart from those of one above it on the page."""
        self._outputs = other._outputs

    def download_paths(self) -> dict[str, str]:
        """Each download's path in the site, by its label. They are written when first asked for."""
        if self._download_paths is None:
            is_wanted = self.lesson.blocks and self.lesson.settings.downloads
            self._download_paths = self._write_downloads() if is_wanted else {}
        return self._download_paths

    def _downloads(self) -> dict[str, str]:
        return {
            label: get_relative_url(quote(path), self.file.url)
            for label, path in self.download_paths().items()
        }

    def _write_downloads(self) -> dict[str, str]:
        note = downloads.install_note(self.attempt, self.lesson.settings.install)
        cells = [note, *downloads.cells_of(self.attempt, self._resolve)]
        # Named as the page is, unless that has a folder to itself: two posts may share a file name.
        folder, name = posixpath.split(posixpath.splitext(self.file.dest_uri)[0])
        stem = posixpath.join(folder, self.lesson.page.path.stem if name == "index" else name)
        stem += "-lesson" * (f"{stem}.py" in self.files.src_uris)  # A helper of the same name.
        self.assets.put(f"{stem}.py", downloads.as_script(cells).encode())
        self.assets.notebook(f"{stem}.ipynb", cells)
        return {"notebook": f"{stem}.ipynb", "script": f"{stem}.py"}

    def _resolve(self, target: str) -> str:
        if ":" in target.partition("/")[0] or target.startswith("/"):
            return target
        parts = urlsplit(target)
        name = posixpath.join(posixpath.dirname(self.file.src_uri), unquote(parts.path))
        file = self.files.src_uris.get(posixpath.normpath(name)) if parts.path else self.file
        fragment = f"#{parts.fragment}" * bool(parts.fragment)
        if self.config.site_url:
            home = self.config.site_url.rstrip("/") + "/"
            return (
                urljoin(home, file.url) + fragment
                if file
                else urljoin(home + self.file.url, target)
            )
        # With no address for the site, links work from where the download lies in it.
        return get_relative_url(quote(file.dest_uri), self.file.url) + fragment if file else target


class LessonExtension(Extension):
    """Acts only on the next renderer to be made: the page's own, and none that it nests."""

    upcoming: LessonPage | None = None

    def extendMarkdown(self, md: Markdown) -> None:
        page, self.upcoming = self.upcoming, None
        if page:
            fill_slots(md, lambda index: page.block(index, md))


def fill_slots(md: Markdown, block: Callable[[int], str]) -> None:
    """Set `md` up for a lesson's dressed text. `block` gives a block's HTML by its index."""
    skip_snippets(md)  # They are filled in already.
    LongText(md)
    Slots(md, block)
