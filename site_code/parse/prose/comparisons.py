"""Recognise the sentences that compare or judge results, and so should hold a claim."""

import re
from collections.abc import Iterator

from site_code.parse.prose.sentences import Sentences
from site_code.parse.prose.text import ZONE
from site_code.parse.source import Span

_KINDS = {
    "winning": "beats? beaten beating outperform\\w* outscor\\w+ outd(?:o|oes|id) surpass\\w* "
    "exceed(?:s|ed)? wins? won winner loses trails lags overtak\\w+ dominates ahead superior inferior",
    "ranking": "better worse best worst higher lower highest lowest closer closest tighter "
    "stronger weaker faster slower fewer",
    "amounts": "most mostly doubl(?:es|ed) tripl(?:es|ed) halv(?:es|ed) \\w+fold twice "
    "barely hardly negligibl[ey] nearly almost",
    "effects": "helps? helped hurts? harms? improv(?:es?|ed|ement) worsens? rises? rose climbs? "
    "falls fell drops soars? grows shrinks increase[sd] decrease[sd] reduce[sd] lifts "
    "flatters overfits underfits overstates understates agrees? disagrees? matches confirms",
    "evidence": "significant(?:ly)? insignificant measurabl[ey] indistinguishable",
    "verdicts": "poor poorly excellent costly useless",
}
# Everyday words that judge only in these phrases. Each starts with the word to point at.
_PHRASES = (
    r"(?:more|less|\w{2,}er)(?=(?:\s+\w+){0,4}\s+than\b)",
    r"as(?=\s+(?:good|well\s+as|bad|badly|high|low|large|small|wide|often|accurate|many|much|far)\b)",
    r"(?:far|well|slightly|just|clearly|is|are|stays?|ends?)(?=\s+(?:above|below|behind|outside|under)\b)",
    r"(?:far|much|slightly)(?=\s+(?:more|less)\b)",
    r"(?:clear|within|includes?|excludes?|from)(?=\s+(?:of\s+|the\s+)?(?:zero|noise)\b)",
    r"no(?=\s+(?:benefit|difference|effect|gain|lead)\b)",
    r"(?:a|three)(?=\s+(?:third|quarters?|tenth)\s+of\b)",
    r"(?:about|over|under)(?=\s+(?:half|the\s+same|a\s+(?:third|quarter|tenth))\b)",
    r"(?:close|level)(?=\s+(?:to|with)\b)",
    r"in(?=\s+every\s+(?:seed|run|one|fold|split|case)\b)",
)
WORDS = "|".join([*" ".join(_KINDS.values()).split(), *_PHRASES])
_JUDGES = re.compile(
    rf"(?i){ZONE.pattern}|\b(?:at\s+(?:most|best|worst)|(?:rather|other)\s+than|as\s+(?:well|far)\s+as(?=\s+(?:a|an|we|I)\b))\b|\b(?P<word>{WORDS})\b"
)
# These ask, suppose, instruct or define, and so say nothing about the run.
_NO_STATEMENT = re.compile(
    r"(?i)\?[\W\s]*\Z|\A\W*(?:if|suppose|imagine|try|let|how|why|what|when(?:ever)?|whether|predict)\b"
    r"|\b(?:lower|higher|smaller|larger)\s+is\s+better\b|\bis\s+called\b"
)


def comparisons(sentences: Sentences, end: int) -> Iterator[tuple[Span, Span]]:
    """Each sentence before `end` that compares or judges, with its first word that does."""
    done = 0
    for match in _JUDGES.finditer(sentences.text, 0, end):
        if match["word"] and match.start() >= done:
            sentence = sentences.around(match.start())
            done = sentence.end
            words = sentences.text[slice(*sentence)]
            if not sentences.is_heading(sentence) and not _NO_STATEMENT.search(words):
                yield sentence, Span(*match.span())
