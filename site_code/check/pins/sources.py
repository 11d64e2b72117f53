"""Say where a value is shown, and find that place again in a later run of an edited page."""

import re
from collections import defaultdict
from dataclasses import dataclass, field, replace
from functools import cached_property

from site_code.check.evidence.page import Evidence, Tie
from site_code.check.evidence.shown import Shown, code_names
from site_code.check.evidence.words import stems
from site_code.check.pins.lock import LAST, Entry
from site_code.parse.prose.numbers import Number

SAME_BLOCK = 0.5  # A block that keeps this share of its last names is the same one.
_FINAL = re.compile(r"(?i)\b(?:final\w*|last|ends?|ended)\b")


@dataclass
class _Series:
    """One block's values with one label."""

    values: list[Shown] = field(default_factory=list)
    rows: dict[str, list[Shown]] = field(default_factory=dict)  # By their key.


class Places:
    def __init__(self, evidence: Evidence) -> None:
        self.evidence = evidence

    @cached_property
    def _by_label(self) -> dict[tuple[bool, str], dict[int, _Series]]:
        places: dict[tuple[bool, str], dict[int, _Series]] = defaultdict(dict)
        for shown in (*self.evidence.printed, *self.evidence.settings):
            series = places[shown.in_code, shown.label].setdefault(shown.block, _Series())
            series.values.append(shown)
            series.rows.setdefault(shown.key, []).append(shown)
        return places

    @cached_property
    def _names(self) -> list[str]:
        return [" ".join(code_names(block)) for block in self.evidence.lesson.blocks]

    def pinned(self, entry: Entry, tie: Tie) -> Entry:
        """`entry` with the source that `tie` names."""
        shown = tie.shown
        blocks = self._by_label[shown.in_code, shown.label]
        series, code = blocks[shown.block], self._names[shown.block]
        copies = [block for block in blocks if self._names[block] == code]
        key, values = shown.key * (len(series.rows) > 1), series.values
        # "The final loss" is the last of a series, however long that grows.
        is_last = len(values) > 2 and shown is values[-1] and bool(_FINAL.search(entry.sentence))
        # A row with no name among named ones is known only by its order among them all.
        values = series.rows[key] if key else values
        nth = next(place for place, each in enumerate(values, 1) if each is shown)
        return replace(
            entry,
            label=shown.label,
            value=shown.number.text,
            shift=tie.shift,
            in_code=shown.in_code,
            key="" if is_last else key,
            nth=LAST if is_last else nth,
            of=1 if is_last else len(values),
            code=code,
            blocks=len(blocks),
            copy=copies.index(shown.block) + 1,
            copies=len(copies),
            distance=tie.distance,
        )

    def find(self, pin: Entry, number: Number) -> Shown | None:
        """The value at a pin's source, or None if that is gone or cannot be told from another."""
        blocks = self._by_label.get((pin.in_code, pin.label), {})
        candidates, is_certain = self._blocks(pin, number, list(blocks))
        found = [each for block in candidates if (each := _within(pin, blocks[block]))]
        if not is_certain:  # Only the value itself can tell.
            found = [each for each in found if each.number.text == pin.value]
        if len(found) > 1:
            beside = self._beside(pin, number, candidates)
            found = [each for each in found if each.block in beside]
        return found[0] if len(found) == 1 else None

    def _beside(self, pin: Entry, number: Number, blocks: list[int]) -> list[int]:
        """Those that stand where the pin's block stood, as seen from the number."""
        return [each for each in blocks if self.evidence.distance(number, each) == pin.distance]

    def _blocks(self, pin: Entry, number: Number, blocks: list[int]) -> tuple[list[int], bool]:
        """Those of the blocks with the pin's label that could be its own, and whether one is."""
        if copies := [block for block in blocks if self._names[block] == pin.code]:
            if len(copies) != pin.copies or not 0 < pin.copy <= len(copies):
                return copies, False
            # Sections may have changed places, each with its block. Then order says nothing.
            own = copies[pin.copy - 1]
            beside = self._beside(pin, number, copies)
            return ([own, *beside], False) if beside and own not in beside else ([own], True)
        if len(blocks) == pin.blocks == 1 and stems(pin.label):
            return blocks, True
        names = set(pin.code.split())

        def likeness(block: int) -> float:
            own = set(self._names[block].split())
            return 2 * len(names & own) / max(len(names) + len(own), 1)

        best = max([SAME_BLOCK, *map(likeness, blocks)])
        alike = [block for block in blocks if likeness(block) == best]
        beside = self._beside(pin, number, blocks)
        if beside and not set(alike) & set(
            beside
        ):  # Rewritten, and now less like it than a sibling.
            return [*alike, *beside], False
        return alike, len(alike) == 1 and len(blocks) >= pin.blocks and pin.copies == 1


def _within(pin: Entry, series: _Series) -> Shown | None:
    """Which of one block's values with the pin's label is its source."""
    values = series.values
    if pin.nth == LAST:
        return values[-1]
    # Order counts only within a row: a row that takes the place of another is not that one.
    row = series.rows.get(pin.key, []) if pin.key else values
    if len(row) == pin.of and 0 < pin.nth <= pin.of:
        return row[pin.nth - 1]
    same = [each for each in row or values if each.number.text == pin.value]
    return same[0] if len(same) == 1 else None
