"""What the lock says to one page."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import TYPE_CHECKING

if TYPE_CHECKING:  # Every verdict has one of these, and most pages have no pins.
    from site_code.check.answers import Answer
    from site_code.check.evidence.shown import Shown
    from site_code.check.pins.lock import Entry
    from site_code.parse.finding import Finding
    from site_code.parse.source import Span


@dataclass
class Pinned:
    entries: dict[Span, Entry] = field(default_factory=dict)  # Of each number that has one.
    sources: dict[Span, Shown] = field(default_factory=dict)  # Of each pin that is not lost.
    answers: list[Answer] = field(default_factory=list)  # For those that can have an element.
    findings: list[Finding] = field(default_factory=list)
