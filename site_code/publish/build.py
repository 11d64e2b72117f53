"""One build's lessons: their verdicts, and their pages as MkDocs renders them one by one."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from mkdocs.structure.files import File, Files
from mkdocs.structure.pages import Page as MkDocsPage

from site_code.check.verdict import Attempt, Verdict, in_order
from site_code.parse.finding import Finding
from site_code.parse.lesson import Page
from site_code.parse.prose.formulas import with_mathml
from site_code.parse.settings import Site
from site_code.pipeline import Pipeline
from site_code.project.mkdocs_site import page_of, published_pages
from site_code.project.model import Project
from site_code.publish.assets import SCRIPT, STYLE, Assets
from site_code.publish.audit import audit
from site_code.publish.blog import first_of_series, is_made_by_blog
from site_code.publish.excerpts import Excerpts
from site_code.publish.labels import exempt_labels
from site_code.publish.page import LessonPage


class Build:
    def __init__(self, site: Site, files: Files, config: Any, *, drafts: bool) -> None:
        self.site, self.config = site, config
        self.assets = Assets(site.root, config.site_dir)
        # The blog settles what its own pages say only as they are rendered.
        settled = (file for file in files if not is_made_by_blog(file))
        self.pipeline = Pipeline(
            Project.of_site(site, published_pages(settled, config, drafts=drafts))
        )
        self.excerpts = Excerpts()
        self.verdicts: dict[str, Verdict] = {}
        self.runs: dict[str, Attempt] = {}
        self.late_findings: list[Finding] = []  # Those that only the rendered page shows.
        self.pages: dict[str, LessonPage] = {}
        self._only_labels: set[str] = set()
        for path in (STYLE, SCRIPT):
            self.assets.static(path)

    @property
    def findings(self) -> list[Finding]:
        found = [finding for verdict in self.verdicts.values() for finding in verdict.findings]
        return in_order(found + self.late_findings)

    @property
    def counted(self) -> list[Verdict]:
        """The verdicts that the summary counts: not those of pages that are a plugin's heading."""
        return [each for name, each in self.verdicts.items() if name not in self._only_labels]

    def check(self, names: list[str] | None = None) -> None:
        outcome = self.pipeline.check(names, known=self.runs)
        self.runs.update(outcome.runs)
        self.verdicts.update({verdict.lesson.page.name: verdict for verdict in outcome.verdicts})

    def open_page(self, page: MkDocsPage, markdown: str, files: Files) -> LessonPage | None:
        """`markdown` is what is about to be rendered, whichever plugins have had a hand in it."""
        name = page.file.src_uri
        # A list of posts may repeat its text on each of its pages, and that is checked once.
        checked_as = first_of_series(page).file.src_uri
        if not self._is_checked(checked_as, markdown):
            self._check_anew(page, markdown)
            checked_as = name
        if checked_as not in self.verdicts:
            return None
        verdict = self.verdicts[checked_as]
        self.pages[name] = LessonPage(verdict, page.file, files, self.config, self.assets)
        if excerpt := getattr(page, "excerpt", None):
            self.excerpts.follow(self.pages[name], excerpt)
        return self.pages[name]

    def _is_checked(self, name: str, markdown: str) -> bool:
        lesson = self.pipeline.lessons.get(name)
        if lesson is None:
            return False
        return not lesson.has_body or lesson.body.split() == markdown.split()

    def _check_anew(self, page: MkDocsPage, markdown: str) -> None:
        file, name = page.file, page.file.src_uri
        if name in self.pipeline.lessons:
            source = self.pipeline.lessons[name].page
        elif is_made_by_blog(file):  # Its front matter may hold settings.
            source = page_of(file, self.config)
        else:
            source = Page(name, Path(self.site.docs, name), file.dest_uri, generated="")
        lesson = self.pipeline.reader.read(source, markdown)
        if exempt_labels(lesson, page) and is_made_by_blog(file):
            self._only_labels.add(name)
        self.pipeline.take(lesson)
        self.verdicts.pop(name, None)
        self.check([name])

    def close_page(self, file: File, html: str) -> tuple[str, list[Finding]]:
        """The page's final HTML, and all of its findings."""
        page = self.pages.get(file.src_uri)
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
