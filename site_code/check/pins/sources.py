"""Say where a value is shown, and find that place again in a later run of an edited page."""

from collections import defaultdict
from dataclasses import replace
from functools import cached_property

from site_code.check.evidence.page import Evidence, Tie
from site_code.check.evidence.shown import Shown, code_names
from site_code.check.evidence.words import stems
from site_code.check.pins.lock import Entry

SAME_BLOCK = 0.5  # A block that keeps this share of its last names is the same one.


class Places:
    def __init__(self, evidence: Evidence) -> None:
        self.evidence = evidence

    @cached_property
    def _by_label(self) -> dict[tuple[bool, str], dict[int, list[Shown]]]:
        places: dict[tuple[bool, str], dict[int, list[Shown]]] = defaultdict(dict)
        for shown in (*self.evidence.printed, *self.evidence.settings):
            places[shown.in_code, shown.label].setdefault(shown.block, []).append(shown)
        return places

    @cached_property
    def _names(self) -> list[str]:
        return [" ".join(code_names(block)) for block in self.evidence.lesson.blocks]

    def pinned(self, entry: Entry, tie: Tie) -> Entry:
        """`entry` with the source that `tie` names."""
        shown = tie.shown
        blocks = self._by_label[shown.in_code, shown.label]
        values, code = blocks[shown.block], self._names[shown.block]
        copies = [block for block in blocks if self._names[block] == code]
        is_keyed = len(values) > 1 and [each.key for each in values].count(shown.key) == 1
        return replace(
            entry,
            label=shown.label,
            value=shown.number.text,
            shift=tie.shift,
            in_code=shown.in_code,
            key=shown.key * is_keyed,
            nth=next(place for place, each in enumerate(values, 1) if each is shown),
            of=len(values),
            code=code,
            blocks=len(blocks),
            copy=copies.index(shown.block) + 1,
            copies=len(copies),
        )

    def find(self, pin: Entry) -> Shown | None:
        """The value at a pin's source, or None if that is gone or cannot be told from another."""
        blocks = self._by_label.get((pin.in_code, pin.label), {})
        candidates, is_certain = self._blocks(pin, list(blocks))
        found = [each for block in candidates if (each := _within(pin, blocks[block]))]
        if not is_certain:  # Only the value itself can tell.
            found = [each for each in found if each.number.text == pin.value]
        return found[0] if len(found) == 1 else None

    def _blocks(self, pin: Entry, blocks: list[int]) -> tuple[list[int], bool]:
        """Those of the blocks with the pin's label that could be its own, and whether one is."""
        if copies := [block for block in blocks if self._names[block] == pin.code]:
            is_same = len(copies) == pin.copies and 0 < pin.copy <= len(copies)
            return ([copies[pin.copy - 1]], True) if is_same else (copies, False)
        if len(blocks) == pin.blocks == 1 and stems(pin.label):
            return blocks, True
        names = set(pin.code.split())

        def likeness(block: int) -> float:
            own = set(self._names[block].split())
            return 2 * len(names & own) / max(len(names) + len(own), 1)

        best = max([SAME_BLOCK, *map(likeness, blocks)])
        alike = [block for block in blocks if likeness(block) == best]
        return alike, len(alike) == 1 and len(blocks) >= pin.blocks and pin.copies == 1


def _within(pin: Entry, values: list[Shown]) -> Shown | None:
    """Which of one block's values with the pin's label is its source."""
    keyed = [each for each in values if pin.key and each.key == pin.key]
    if len(keyed) == 1:
        return keyed[0]
    if len(values) == pin.of and 0 < pin.nth <= pin.of:
        return values[pin.nth - 1]
    same = [each for each in values if each.number.text == pin.value]
    return same[0] if len(same) == 1 else None
