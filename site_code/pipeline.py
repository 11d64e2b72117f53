"""Parse, run, check: the one path to a verdict, for the build and for every command."""

import os
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

from site_code.check.portability import fragile_findings
from site_code.check.verdict import Ran, Verdict, in_order, judge
from site_code.parse.finding import Finding, Location
from site_code.parse.headers import OFF
from site_code.parse.lesson import Lesson, Page
from site_code.parse.reader import Reader
from site_code.parse.settings import Site
from site_code.run.cache import Cache, Miss
from site_code.run.environment import PLAINEST_MACHINE
from site_code.run.launch import LocalRunner, Runner
from site_code.run.plan import Plan, make_plan, quoted_page, quotes_by_page
from site_code.run.records import Job, Run

Runs = Iterator[tuple[int, Run]]


@dataclass
class Outcome:
    verdicts: list[Verdict]
    runs: dict[str, Ran]  # Also of the lessons that were only quoted.

    @property
    def findings(self) -> list[Finding]:
        return in_order([finding for verdict in self.verdicts for finding in verdict.findings])


@dataclass
class Checker:
    site: Site
    pages: Sequence[Page]
    fresh: bool = field(default_factory=lambda: os.environ.get("LESSONS_FRESH", "") not in OFF)
    runner: Runner | None = None
    progress: Callable[[Runs, int], Runs] = lambda runs, count: runs

    def __post_init__(self) -> None:
        # Every page is read even when one is checked: others' quotes are among its steps.
        self.reader = Reader(self.site)
        self.lessons = {page.name: self.reader.read(page) for page in self.pages}
        _refuse_shared_addresses(self.lessons.values())

    def local_runner(self) -> LocalRunner:
        settings = self.site.settings
        return LocalRunner(str(self.site.root), settings.processes, settings.preload)

    def run_jobs(self, jobs: Sequence[Job], runner: Runner | None = None) -> Runs:
        """Past the cache. A job with no steps needs no process."""
        yield from ((index, Run()) for index, job in enumerate(jobs) if not job.steps)
        busy = [index for index, job in enumerate(jobs) if job.steps]
        runs = (runner or self.runner or self.local_runner()).run([jobs[index] for index in busy])
        yield from ((busy[place], run) for place, run in self.progress(runs, len(busy)))

    def chosen(self, names: Collection[str] | None) -> list[Lesson]:
        return [
            lesson
            for name, lesson in self.lessons.items()
            if lesson.is_lesson and (names is None or name in names)
        ]

    def reread(self, names: Collection[str] | None, known: Mapping[str, Ran] = {}) -> Outcome:
        """Check again after an edit. A run in `known` stands if its steps are the same."""
        self.__post_init__()
        return self.check(names, known=known)

    def check(
        self,
        names: Collection[str] | None = None,
        *,
        portable: bool = False,
        known: Mapping[str, Ran] = {},
    ) -> Outcome:
        chosen = self.chosen(names)
        runs = self._run(self.plans(chosen), known, prune=names is None)
        outcome = Outcome([judge(runs[lesson.page.name], runs) for lesson in chosen], runs)
        if portable:
            self._compare_elsewhere(outcome)
        return outcome

    def plans(self, chosen: Iterable[Lesson]) -> dict[str, Plan]:
        """For these lessons and the ones that they quote."""
        quotes = quotes_by_page(self.lessons.values())
        needed = set()
        for lesson in chosen:
            needed.add(lesson.page.name)
            needed.update(quoted_page(lesson, marker) for marker in lesson.markers if marker.page)
        return {
            name: make_plan(lesson, quotes.get(name, ()))
            for name, lesson in self.lessons.items()
            if name in needed and lesson.is_lesson
        }

    def _run(
        self, plans: dict[str, Plan], known: Mapping[str, Ran], *, prune: bool
    ) -> dict[str, Ran]:
        cache = Cache(self.site.root, self.site.settings.preload)
        runs: dict[str, Ran] = {}
        misses: list[tuple[str, Miss]] = []
        for name, plan in plans.items():
            lesson = self.lessons[name]
            if not lesson.can_run:
                runs[name] = Ran(lesson, plan, None)
                continue
            if name in known and known[name].run and known[name].plan.job == plan.job:
                runs[name] = replace(known[name], lesson=lesson, plan=plan)
                continue
            found = cache.lookup(plan.job)
            if self.fresh:
                misses.append((name, Miss("a fresh run was asked for", found.seconds)))
            elif isinstance(found, Miss):
                misses.append((name, found))
            else:
                runs[name] = Ran(lesson, plan, found, cached=True)
        # The slowest first, so that none is left running alone. A new page goes by its length.
        misses.sort(key=lambda miss: (-miss[1].seconds, -len(plans[miss[0]].job.steps)))
        jobs = [plans[name].job for name, _ in misses]
        declared = [cache.declared(job) for job in jobs]
        for index, run in self.run_jobs(jobs):
            name, miss = misses[index]
            run.reads.update(declared[index])
            cache.store(jobs[index], run)
            runs[name] = Ran(self.lessons[name], plans[name], run, why=miss.reason)
        if prune:
            cache.prune([plan.job.path for plan in plans.values()])
        return runs

    def _compare_elsewhere(self, outcome: Outcome) -> None:
        runner = replace(self.local_runner(), environment=PLAINEST_MACHINE)
        names = [name for name, ran in outcome.runs.items() if ran.finished]
        names.sort(key=lambda name: -(outcome.runs[name].run or Run()).seconds)
        there = dict(outcome.runs)
        for index, run in self.run_jobs([there[name].plan.job for name in names], runner):
            there[names[index]] = replace(there[names[index]], run=run)
        for verdict in outcome.verdicts:
            other = judge(there[verdict.lesson.page.name], there)
            verdict.findings = in_order([*verdict.findings, *fragile_findings(verdict, other)])


def _refuse_shared_addresses(lessons: Iterable[Lesson]) -> None:
    owners: dict[str, Lesson] = {}
    for lesson in lessons:
        if (first := owners.setdefault(lesson.page.address, lesson)) is not lesson:
            message = f"this file and {first.path} would both be published at {first.page.address}"
            advice = "rename one of them, or leave it out with `exclude_docs`"
            lesson.findings.append(Finding("bad-page", Location(lesson.path), message, help=advice))
            lesson.is_lesson = True
