"""What a preview shows above a page when a build would fail."""

from collections.abc import Sequence
from html import escape

from site_code.check.report import counted, text_report
from site_code.parse.finding import Finding


def banner(title: str, details: str = "") -> str:
    quoted = f"<pre>{escape(details)}</pre>" if details else ""
    return f'<div class="lesson-findings" role="alert"><p>{escape(title)}</p>{quoted}</div>'


def findings_banner(own: Sequence[Finding], everywhere: Sequence[Finding]) -> str:
    if own:
        return banner(f"{counted(len(own), 'finding')} would fail the build", text_report(own))
    if paths := sorted({finding.location.path for finding in everywhere}):
        return banner(f"This page passes, but there are findings in {', '.join(paths)}")
    return ""
