"""One build's lessons: their verdicts, and their pages as MkDocs renders them one by one."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from mkdocs.structure.files import File, Files

from site_code.check.verdict import Ran, Verdict, in_order
from site_code.parse.finding import Finding
from site_code.parse.formulas import with_mathml
from site_code.parse.lesson import Page
from site_code.parse.settings import Site
from site_code.pipeline import Checker
from site_code.publish.assets import SCRIPT, STYLE, Assets
from site_code.publish.audit import audit
from site_code.publish.page import LessonPage
from site_code.publish.project import adopt_pages


class Build:
    def __init__(self, site: Site, files: Files, config: Any, *, drafts: bool) -> None:
        self.site, self.config = site, config
        self.assets = Assets(site.root, config.site_dir)
        self.checker = Checker(site, adopt_pages(files, config, drafts=drafts))
        self.verdicts: dict[str, Verdict] = {}
        self.runs: dict[str, Ran] = {}
        self.late_findings: list[Finding] = []  # Those that only the rendered page shows.
        self._pages: dict[str, LessonPage] = {}
        for path in (STYLE, SCRIPT):
            self.assets.static(path)

    @property
    def findings(self) -> list[Finding]:
        found = [finding for verdict in self.verdicts.values() for finding in verdict.findings]
        return in_order(found + self.late_findings)

    def check(self, names: list[str] | None = None) -> None:
        outcome = self.checker.check(names, known=self.runs)
        self.runs.update(outcome.runs)
        self.verdicts.update({verdict.lesson.page.name: verdict for verdict in outcome.verdicts})

    def open_page(self, file: File, markdown: str, files: Files) -> LessonPage | None:
        """`markdown` is what is about to be rendered, whichever plugins have had a hand in it."""
        name = file.src_uri
        lesson = self.checker.lessons.get(name)
        is_markdown = lesson and lesson.source and not lesson.source.is_notebook
        if lesson is None or (is_markdown and lesson.body.split() != markdown.split()):
            unknown = Page(name, Path(self.site.docs, name), file.dest_uri, generated="")
            self.checker.lessons[name] = self.checker.reader.read(
                lesson.page if lesson else unknown, markdown
            )
            self.verdicts.pop(name, None)
            self.check([name])
        if name in self.verdicts:
            self._pages[name] = LessonPage(
                self.verdicts[name], file, files, self.config, self.assets
            )
        return self._pages.get(name)

    def close_page(self, file: File, html: str) -> tuple[str, list[Finding]]:
        """The page's final HTML, and all of its findings."""
        page = self._pages.pop(file.src_uri, None)
        path = self.site.relative(self.site.docs / file.src_uri)
        own = page.verdict.findings if page else []
        late = [] if own else list(audit(path, html, page.verdict if page else None))
        if self.site.settings.mathml:
            html = with_mathml(html)
        self.late_findings += late
        if page:
            page.verdict = replace(page.verdict, findings=own + late)
            html = page.finish(html)
        return html, own + late
