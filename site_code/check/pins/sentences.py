"""Find the number that each entry of the lock is for, after the page has been edited."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from difflib import SequenceMatcher

from site_code.check.pins.lock import Entry
from site_code.parse.lesson import Lesson
from site_code.parse.prose.numbers import Number

REWORDED = 0.7  # A sentence that keeps this share of its words is the same one.


def blank_entries(lesson: Lesson, numbers: Sequence[Number]) -> list[Entry]:
    """For each number, an entry that says only which it is."""
    seen: Counter[tuple[str, int]] = Counter()
    entries = []
    for number in numbers:
        context = lesson.context_of(number)
        seen[context.sentence, context.position] += 1
        twin = seen[context.sentence, context.position]
        entries.append(Entry(context.sentence, twin, context.position, number.text))
    return entries


def paired(now: Sequence[Entry], locked: Sequence[Entry]) -> dict[int, Entry]:
    """The lock's entry for each of the present numbers that has one, by the number's index."""
    pairs: dict[int, Entry] = {}
    places: dict[tuple[str, int], list[int]] = defaultdict(list)
    for index, entry in enumerate(now):
        places[entry.sentence, entry.position].append(index)
    twins: dict[tuple[str, int], list[Entry]] = defaultdict(list)
    for entry in sorted(locked):
        twins[entry.sentence, entry.position].append(entry)
    orphans = []
    for place, entries in twins.items():
        orphans += _pair_twins(now, places.get(place, []), entries, pairs)
    by_text: dict[str, list[int]] = defaultdict(list)
    for index, entry in enumerate(now):
        if index not in pairs and (entry.sentence, entry.position) not in twins:
            by_text[entry.says].append(index)
    for orphan in orphans:  # Its sentence may have been reworded around the same number.
        free = [index for index in by_text[orphan.says][:50] if index not in pairs]
        likeness = {index: _likeness(orphan.sentence, now[index].sentence) for index in free}
        if likeness and max(likeness.values()) >= REWORDED:
            pairs[max(likeness, key=likeness.__getitem__)] = orphan
    # What was recorded as no result says nothing about another number in its place.
    return {
        index: each for index, each in pairs.items() if each.label or each.says == now[index].says
    }


def _pair_twins(
    now: Sequence[Entry], indices: list[int], entries: list[Entry], pairs: dict[int, Entry]
) -> list[Entry]:
    """Pair the numbers of sentences that read the same. Gives the entries that are left over.

    Such a sentence is known by its number, so that it may move, and failing that by its order.
    """
    free, left = list(indices), []
    for entry in entries:
        same = [index for index in free if now[index].says == entry.says]
        if same:
            index = min(same, key=lambda each: abs(now[each].twin - entry.twin))
            pairs[index] = entry
            free.remove(index)
        else:
            left.append(entry)
    pairs.update(zip(free, left, strict=False))
    return left[len(free) :]


def _likeness(one: str, other: str) -> float:
    return SequenceMatcher(
        None, one.lower().rstrip(".").split(), other.lower().rstrip(".").split(), autojunk=False
    ).ratio()
