"""Find the number that each entry of the lock is for, after the page has been edited."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher

from site_code.check.evidence.words import stems
from site_code.check.pins.lock import Entry
from site_code.parse.lesson import Lesson
from site_code.parse.prose.numbers import Number

REWORDED = 0.7  # A sentence that keeps this share of its words is the same one.
RIVALS = 50  # No more candidates than this are compared, so that long tables stay quick.

_Sentence = dict[int, int]  # The index of each of one sentence's entries, by its position.


@dataclass(frozen=True)
class Pair:
    entry: Entry
    # False if the number changed with more of its sentence, which may now be about something else.
    is_sure: bool = True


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


def paired(now: Sequence[Entry], locked: Sequence[Entry]) -> dict[int, Pair]:
    """The lock's entry for each of the present numbers that has one, by the number's index."""
    locked = sorted(locked)
    pairing = _Pairing(now, locked)
    present = _sentences(now)
    for text, twins in _sentences(locked).items():
        pairing.pair_twins(twins, present.get(text, []))
    pairing.pair_by_number()
    pairing.pair_by_wording()
    # What was recorded as no result says nothing about another number in its place.
    return {
        index: each
        for index, each in pairing.pairs.items()
        if each.entry.label or each.entry.says == now[index].says
    }


def _sentences(entries: Sequence[Entry]) -> dict[str, list[_Sentence]]:
    """Those that read the same, in order, by their text."""
    found: dict[str, dict[int, _Sentence]] = defaultdict(dict)
    for index, entry in enumerate(entries):
        found[entry.sentence].setdefault(entry.twin, {})[entry.position] = index
    return {text: list(twins.values()) for text, twins in found.items()}


class _Pairing:
    def __init__(self, now: Sequence[Entry], locked: Sequence[Entry]) -> None:
        self.now, self.locked = now, locked
        self.pairs: dict[int, Pair] = {}
        self.orphans = set(range(len(locked)))

    def _pair(self, old: int, new: int, *, is_sure: bool = True) -> None:
        entry = self.locked[old]
        self.pairs[new] = Pair(entry, is_sure or entry.says == self.now[new].says)
        self.orphans.remove(old)

    def _kept(self, old: _Sentence, new: _Sentence) -> set[int]:
        """The positions at which two sentences have the same number."""
        both = old.keys() & new.keys()
        return {at for at in both if self.locked[old[at]].says == self.now[new[at]].says}

    def pair_twins(self, olds: list[_Sentence], news: list[_Sentence]) -> None:
        """Such a sentence is known by its numbers, so that it may move, and else by its order."""
        holders: dict[tuple[int, str], list[int]] = defaultdict(list)
        for place, new in enumerate(news):
            for at, index in new.items():
                holders[at, self.now[index].says].append(place)
        offers = []
        for place, old in enumerate(olds):
            lists = [holders[at, self.locked[index].says] for at, index in old.items()]
            rivals = {each for own in lists if len(own) <= RIVALS for each in own}
            for other in rivals | ({place} if place < len(news) else set()):
                if kept := self._kept(old, news[other]):
                    offers.append((-len(kept), abs(place - other), place, other))
        left, free = dict(enumerate(olds)), dict(enumerate(news))
        for *_, place, other in sorted(offers):
            if place in left and other in free:
                self._pair_sentence(left.pop(place), free.pop(other), is_sure=True)
        is_sure = len(olds) == len(news)
        for old, new in zip(left.values(), free.values(), strict=False):
            self._pair_sentence(old, new, is_sure=is_sure)

    def _pair_sentence(self, old: _Sentence, new: _Sentence, *, is_sure: bool) -> None:
        both = old.keys() & new.keys()
        # "Depth 2 | 0.93" that becomes "Depth 8 | 0.95" is another row.
        is_sure &= all(self.locked[old[at]].label for at in both - self._kept(old, new))
        for at in sorted(both):
            self._pair(old[at], new[at], is_sure=is_sure)

    def pair_by_number(self) -> None:
        """A sentence may have been reworded, split or joined around the same number."""
        by_text: dict[str, list[int]] = defaultdict(list)
        for index, entry in enumerate(self.now):
            if index not in self.pairs:
                by_text[entry.says].append(index)
        offers = [
            (-likeness, old, new)
            for old in self.orphans
            for new in by_text[self.locked[old].says][:RIVALS]
            if (likeness := _likeness(self.locked[old].sentence, self.now[new].sentence))
            >= REWORDED
            or _is_telling(self.locked[old], self.now[new])
        ]
        self._accept(offers)

    def pair_by_wording(self) -> None:
        """The number may have been edited together with a few words."""
        free = [index for index in range(len(self.now)) if index not in self.pairs]
        pins = [old for old in sorted(self.orphans) if self.locked[old].label]
        words = {index: set(self.now[index].sentence.lower().split()) for index in free if pins}
        offers = []
        for old in pins:
            pin = self.locked[old]
            own = set(pin.sentence.lower().split())
            for new in sorted(free, key=lambda each: len(own ^ words[each]))[:RIVALS]:
                likeness = _likeness(pin.sentence, self.now[new].sentence)
                if likeness >= REWORDED and self.now[new].sentence != pin.sentence:
                    offers.append((-likeness, old, new))
        self._accept(offers)

    def _accept(self, offers: list[tuple[float, int, int]]) -> None:
        """The most alike first, and within a sentence by the words before the number."""

        def rank(offer: tuple[float, int, int]) -> tuple[float, float, int, int]:
            unlikeness, old, new = offer
            return unlikeness, -_likeness(_lead(self.locked[old]), _lead(self.now[new])), old, new

        for _, old, new in sorted(offers, key=rank):
            if old in self.orphans and new not in self.pairs:
                self._pair(old, new, is_sure=False)


def _lead(entry: Entry) -> str:
    return "".join(entry.sentence.split("#")[entry.position - 1 : entry.position])


def _is_telling(pin: Entry, other: Entry) -> bool:
    """Whether a pinned number is hardly in another sentence by chance."""
    digits = len("".join(filter(str.isdigit, pin.says)).strip("0"))
    is_named = bool(stems(pin.label) & stems(other.sentence))
    return bool(pin.label) and digits + is_named > 2


def _likeness(one: str, other: str) -> float:
    return SequenceMatcher(
        None, one.lower().rstrip(".").split(), other.lower().rstrip(".").split(), autojunk=False
    ).ratio()
