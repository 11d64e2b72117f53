"""The words that a sentence and a label have in common, and what a sentence says of its number."""

import re
from functools import lru_cache

from site_code.check.agreement import significant_digits
from site_code.parse.prose.numbers import Number
from site_code.parse.prose.wording import Context

_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|[^\W\d_]+")  # Also the parts of meanScore.
_EMPTY = frozenset(
    (
        "a an and are as at be by for from has have here in is it its of on or our so than that "
        "the then there these this to was we were which with print self np pd df array tensor "
        "float int dtype name value values len round f e s t x y i n"
    ).split()
)
_P_VALUE = re.compile(r"(?i)\bp[-_ ]?val(?:ues?)?")
# The number is a limit, or only lies to one side of the result.
_LIMIT = re.compile(
    r"(?i)(?:[<>≤≥]=?|\b(?:above|below|over|under|than|least|most|nearly|almost|within|beyond"
    r"|exceed\w*|up to|close to|near|order of))\W{0,3}\Z"
)
# The sentence is not about what happened here.
_SUPPOSED = re.compile(
    r"(?i)\b(?:if|suppose|say|assum\w+|imagine|would|e\.g|for (?:example|instance)|typical\w*|usual\w*"
    r"|default|threshold|margins?|target|goal|cut-?off|alpha|level|set to|choose|chose\w*|paper"
    r"|literature|published|theor\w+|true|exact|expected?)\b[^,;]{0,40}\Z"
)
_LABELLED = re.compile(r"(?<=[\w,(] )[A-Z][\w.+]* \(?\Z|[$€£§]\Z")  # Python 3.11, PM 2.5, $45
_ATTRIBUTE = re.compile(
    r"(?i)\A(?:-[a-z]|s\b|\+| (?:confidence|credible|interval|CI\b|quantile|percentile|level))"
)
_CAPITALISED = re.compile(r"\b([A-Z]\w*) \Z")
_QUANTIFIERS = _EMPTY | {
    *"about all after around exactly just only over some those roughly".split()
}
_LEVELS = {90, 95, 99, 25, 75}


@lru_cache(maxsize=4096)
def stems(text: str) -> frozenset[str]:
    """The words of `text` that could name a quantity, each cut down to its start."""
    words = (word.lower() for word in _WORD.findall(_P_VALUE.sub("pvalue", text)))
    return frozenset(word.removesuffix("s")[:6] or word for word in words if word not in _EMPTY)


def shared(one: frozenset[str], other: frozenset[str]) -> set[str]:
    """The stems of `one` that are in `other`, whole or cut short as `acc` is."""
    return {
        word
        for word in one
        if word in other
        or any(
            min(len(word), len(each)) >= 3 and (each.startswith(word) or word.startswith(each))
            for each in other
        )
    }


@lru_cache(maxsize=64)
def own_words(context: Context) -> frozenset[str]:
    """The words that are nearer to this number than to another in its sentence."""
    before = context.before.rpartition("#")[2].split()[-8:]
    after = re.split(r"[#,;:.()|]|\b(?:and|but|while|whereas)\b", context.after)[0].split()[:4]
    row = context.before.partition("|")[0].split() if "|" in context.before else []
    return stems(" ".join([*row, *before, *after]))


def is_year(number: Number) -> bool:
    return number.text.isdigit() and 1500 <= number.value <= 2100


def is_round(number: Number) -> bool:
    """Whether it has one digit but for zeros, or is a customary level such as 95%."""
    digits = len(number.value.normalize().as_tuple().digits)
    is_share = number.scales == (2,) or number.step < 1
    level = number.value * (1 if number.scales == (2,) else 100)
    is_level = is_share and level in _LEVELS and significant_digits(number) == 2
    is_precise = number.step < 1 and significant_digits(number) > 1  # 0.80 is no round number.
    return (digits < 2 and not is_precise) or is_level


def is_label(number: Number, context: Context) -> bool:
    """Whether it is a small whole number that numbers something, as in "Cluster 2"."""
    word = _CAPITALISED.search(context.before)
    is_small = number.text.isdigit() and number.value < 20
    return is_small and word is not None and word[1].lower() not in _QUANTIFIERS


def is_no_result(number: Number, context: Context) -> bool:
    """Whether the number reads as a year, a limit, a supposition or part of a name."""
    return bool(
        is_year(number)
        or context.after.endswith("?")
        or _LIMIT.search(context.before)
        or (_SUPPOSED.search(context.before) and significant_digits(number) < 3)
        or _LABELLED.search(context.before)
        or _ATTRIBUTE.match(context.after)
    )
