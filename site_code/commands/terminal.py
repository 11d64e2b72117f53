"""What the commands share: opening the project, showing progress, showing findings."""

import os
import sys
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import click

from site_code.check.report import text_report
from site_code.parse.finding import CannotCheck, Finding
from site_code.parse.settings import suggestion
from site_code.pipeline import Checker, Runs
from site_code.publish.project import load_project


def paint(text: str, colour: str) -> str:
    """Click takes the colour out again when the output is no terminal."""
    return text if os.environ.get("NO_COLOR") else click.style(text, colour, bold=True)


def show_findings(findings: Sequence[Finding]) -> None:
    if findings:
        click.echo(text_report(findings, paint) + "\n")


def _progress(runs: Runs, count: int) -> Runs:
    hidden = not count or not sys.stderr.isatty()
    with click.progressbar(
        runs, length=count, label="running", show_pos=True, file=sys.stderr, hidden=hidden
    ) as bar:
        yield from bar


class Project:
    def __init__(
        self,
        config_file: Path | None,
        jobs: int | None,
        fresh: bool = False,
        scheduler: str | None = None,
    ) -> None:
        site, pages = load_project(config_file)
        if jobs:
            site = replace(site, settings=replace(site.settings, jobs=jobs))
        self.checker = Checker(site, pages, progress=_progress)
        self.checker.fresh |= fresh
        if scheduler:
            from site_code.run.cluster import ClusterRunner

            paths = [site.relative(page.path) for page in pages]
            self.checker.runner = ClusterRunner(scheduler, site, paths)

    def names(self, paths: Sequence[Path]) -> list[str] | None:
        """The pages at or under `paths`; None stands for all."""
        if not paths:
            return None
        site = self.checker.site
        pages = {page.name: page.path.resolve() for page in self.checker.pages}
        names = []
        for path in paths:
            places = [(base / path).resolve() for base in (Path(), site.root, site.docs)]
            place = next((each for each in places if each.exists()), places[0])
            found = [name for name, page in pages.items() if page.is_relative_to(place)]
            if not found:
                meant = suggestion(str(path), [site.relative(page) for page in pages.values()])
                hint = f"; did you mean {meant}?" if meant else ""
                raise CannotCheck(f"the site publishes no page at {path}{hint}")
            names += found
        return names
