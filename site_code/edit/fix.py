"""Choose the fixes that `lessons fix` makes: those after which the page reads as it should."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, replace

from site_code.check.attempt import Attempt
from site_code.check.verdict import Verdict
from site_code.edit.changes import Rewrite
from site_code.parse.finding import Finding
from site_code.pipeline import Pipeline
from site_code.run.plan import make_plan


@dataclass(frozen=True)
class Fixes:
    before: Verdict
    mended: list[Finding]
    after: Verdict  # What the page will get once they are written.

    @property
    def rewrite(self) -> Rewrite:
        return _rewrite(self.before, self.mended)


def _rewrite(verdict: Verdict, findings: list[Finding]) -> Rewrite:
    changes = dict.fromkeys(change for finding in findings for change in finding.fix)
    return Rewrite(verdict.lesson, list(changes))


def plan_fixes(pipeline: Pipeline, verdict: Verdict, others: Mapping[str, Attempt]) -> Fixes:
    """`others` holds the lessons that this one may quote, by name."""
    spellings = defaultdict(set)
    for answer in verdict.answers:
        spellings[answer.place].add(answer.spelt)
    disputed = {each.finding for each in verdict.answers if len(spellings[each.place]) > 1}
    candidates = [each for each in verdict.findings if each.fix and each not in disputed]
    fixes = Fixes(verdict, [], verdict)
    pending = [candidates] if candidates else []
    while pending:  # Halve the edits until the unsound ones stand alone.
        batch = pending.pop()
        tried = [*fixes.mended, *batch]
        if after := _read_back(pipeline, verdict, tried, others):
            fixes = Fixes(verdict, tried, after)
        elif len(batch) > 1:
            pending += [batch[len(batch) // 2 :], batch[: len(batch) // 2]]
    return fixes


def _read_back(
    pipeline: Pipeline, before: Verdict, mended: list[Finding], others: Mapping[str, Attempt]
) -> Verdict | None:
    """The verdict with these findings mended, if they are then gone and nothing else is lost."""
    page = replace(before.lesson.page, generated=_rewrite(before, mended).text)
    lesson = pipeline.reader.read(page)
    plan = make_plan(lesson, before.attempt.plan.quotes)
    if lesson.source is None or plan.job != before.attempt.plan.job:
        return None
    after = pipeline.judge(Attempt(lesson, plan, before.attempt.run), others)
    if len(after.answers) != len(before.answers):
        return None
    gone = {None, *mended}
    for old, new in zip(before.answers, after.answers, strict=True):
        if new.finding and old.finding in gone:
            return None
    left = Counter(each.code for each in before.findings if each not in gone)
    return None if Counter(each.code for each in after.findings) - left else after
