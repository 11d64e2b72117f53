"""The `lessons` command: its arguments and its exit status."""

import os
import sys
from pathlib import Path
from typing import Any

import click

from site_code.check.report import github_annotation, json_report, summary
from site_code.commands.terminal import Project, show_findings
from site_code.parse.finding import CannotCheck

_paths = click.argument("paths", metavar="[PATH]...", nargs=-1, type=click.Path(path_type=Path))
_config = click.option(
    "-f",
    "--config-file",
    type=click.Path(path_type=Path),
    metavar="FILE",
    help="The site's settings.  [default: mkdocs.yml]",
)
_jobs = click.option(
    "-j", "--jobs", type=click.IntRange(1), metavar="N", help="Run this many pages at once."
)
_scheduler = click.option("--scheduler", metavar="ADDRESS", help="Run pages on this Dask cluster.")
_diff = click.option("--diff", is_flag=True, help="Show the edits, and change no file.")


class _Lessons(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        for stream in (sys.stdout, sys.stderr):  # An ASCII terminal must not lose the report.
            stream.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
        try:
            return super().invoke(ctx)
        except CannotCheck as error:
            click.echo(f"{click.style('error', 'red', bold=True)}: {error}", err=True)
            ctx.exit(2)
        except KeyboardInterrupt:
            click.echo("\ninterrupted", err=True)
            ctx.exit(130)


@click.group(cls=_Lessons, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="checked-lessons")
def main() -> None:
    """Keep the numbers in a course's prose true to its code.

    Exit status: 0 if all is well, 1 if there are findings, 2 if the job could not be done.
    """


@main.command()
@_paths
@_config
@click.option("--fresh", is_flag=True, help="Run every page, whatever the cache holds.")
@click.option(
    "--format",
    "form",
    type=click.Choice(["text", "json", "github"]),
    default="text",
    show_default=True,
    help="For people, for programs, or as annotations on a pull request.",
)
@_jobs
@click.option(
    "--portable",
    is_flag=True,
    help="Also run with another hash seed and baseline CPU kernels, and report what differs.",
)
@_scheduler
@click.option("-v", "--verbose", is_flag=True, help="Say why each page ran, and for how long.")
def check(paths: list[Path], form: str, portable: bool, verbose: bool, **options: Any) -> None:
    """Check the lessons without building the site.

    Each PATH is a page or a folder of pages. With none, the whole site is checked.
    """
    project = Project(**options)
    outcome = project.checker.check(project.names(paths), portable=portable)
    findings = outcome.findings
    for _, ran in sorted(outcome.runs.items()) if verbose else ():
        if ran.run and ran.plan.job.steps:
            story = f"ran in {ran.run.seconds:.1f} s, because {ran.why}" if ran.why else "cached"
            click.echo(f"{ran.lesson.path}: {story}", err=form == "json")
    if form == "json":
        click.echo(json_report(outcome.verdicts, findings))
    else:
        if form == "github":
            root = project.checker.site.root
            workspace = os.environ.get("GITHUB_WORKSPACE", "")
            top = workspace if workspace and root.is_relative_to(workspace) else root
            for finding in findings:
                path = os.path.relpath(root / finding.location.path, top)
                click.echo(github_annotation(finding, path))
        else:
            show_findings(findings)
        click.echo(summary(outcome.verdicts, findings))
    sys.exit(1 if findings else 0)


@main.command()
@_paths
@_config
@_diff
@_jobs
def fix(paths: list[Path], diff: bool, **options: Any) -> None:
    """Rewrite wrong marked numbers, in the format they have.

    Claims are never touched. False ones are listed, with the sentences to reread.
    """
    from site_code.commands.fix import run_fix

    project = Project(**options)
    sys.exit(run_fix(project.checker, project.names(paths), only_show=diff))


@main.command()
@_paths
@_config
@_diff
@_jobs
def bind(paths: list[Path], diff: bool, **options: Any) -> None:
    """Add a marker to each number that has exactly one source.

    It looks through the page's variables, their items, attributes and lengths, and differences
    of two. Where several fit, or the fit may be chance, it lists them and changes nothing.
    """
    from site_code.commands.bind import run_bind

    project = Project(**options)
    sys.exit(run_bind(project.checker, project.names(paths), only_show=diff))


@main.command()
@click.argument("page", type=click.Path(path_type=Path))
@click.argument("setting", metavar="NAME=VALUES")
@_config
@_jobs
@_scheduler
def vary(page: Path, setting: str, **options: Any) -> None:
    """Rerun a page with other values, and count how often each claim holds.

    The page's first top-level assignment to NAME takes each of the VALUES in turn.

    \b
    lessons vary docs/fit.md SEED=0..19         both ends included
    lessons vary docs/fit.md SEED=0..900..100   in steps of 100
    lessons vary docs/fit.md RATE=0.01,0.1      any Python literals
    """
    from site_code.commands.vary import run_vary

    project = Project(**options)
    names = project.names([page]) or []
    if len(names) != 1:
        raise CannotCheck(f"{page} is a folder; name one page")
    sys.exit(run_vary(project.checker, names[0], setting))


@main.command()
@click.argument("folder", type=click.Path(path_type=Path))
def init(folder: Path) -> None:
    """Start a small course in FOLDER. No file is ever overwritten."""
    from site_code.commands.init import run_init

    run_init(folder)
