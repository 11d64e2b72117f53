"""Render a page with the site's own Markdown, tagged so that the result can be traced."""

import re
from collections.abc import Sequence
from functools import cached_property

from markdown import Markdown

from site_code.parse.finding import CannotCheck
from site_code.parse.processors import LongText, Slots
from site_code.parse.prose import DISARM, FENCE, Prose, place_tag, read_prose
from site_code.parse.settings import Site
from site_code.parse.source import Edit

# These only act on code and anchors, or their work is done by the time of the probe.
_LEFT_OUT = {
    *("toc", "fenced_code", "codehilite", "pymdownx.superfences", "pymdownx.highlight"),
    *("pymdownx.inlinehilite", "pymdownx.snippets", "pymdownx.b64", "pymdownx.pathconverter"),
    "material.extensions.preview",
}
LABEL = re.compile(r"^[> \t]*+\[([^\[\]\n]++)\]:", re.MULTILINE)
# A tag would break an entity, a label, an emoji, a list's numbering or `markdown="1"`. If their
# digits do show, a search finds them instead.
_DIGITS = re.compile(
    r"&#?\w++;|\[\^[^\[\]\s]++\]|(?<!\d):[\w+-]++:|\[(?P<label>[^\[\]\n]++)\]"
    r"|(?m:^)[> \t*+-]*+\(?\d++[.)](?=\s)|markdown=[\"']?1|(?<![A-Za-z\d])(?P<digits>\d++)"
)


class Probe:
    def __init__(self, site: Site) -> None:
        self.site = site

    @cached_property
    def _markdown(self) -> Markdown:
        configs = {
            name: dict(config)
            for name, config in self.site.extensions.items()
            if name.removeprefix("markdown.extensions.") not in _LEFT_OUT
        }
        if "pymdownx.arithmatex" in configs:
            syntax = ("smart_dollar", "inline_syntax", "block_syntax")
            given = configs["pymdownx.arithmatex"]
            configs["pymdownx.arithmatex"] = {key: given[key] for key in syntax if key in given}
            configs["pymdownx.arithmatex"]["generic"] = True
        try:
            md = Markdown(extensions=list(configs), extension_configs=configs)
        except Exception as error:
            raise CannotCheck(f"a Markdown extension cannot be loaded: {error}") from error
        if self.site.extensions.get("pymdownx.superfences", {}).get("disable_indented_code_blocks"):
            md.parser.blockprocessors.deregister("code")
        Slots(md, lambda index: f'<{FENCE} n="{index}"></{FENCE}>')
        LongText(md)
        return md

    def read(self, text: str, edits: Sequence[Edit]) -> Prose:
        """Render `text` with `edits`, which put in the slots and the markers' tags."""
        text = text.translate(DISARM)
        labels = {label.lower() for label in LABEL.findall(text)}
        pieces, done = [], 0
        for start, end, new in [*sorted(edits), Edit(len(text), len(text), "")]:
            while match := _DIGITS.search(text, done, start):
                if match["digits"]:
                    pieces += [text[done : match.start()], place_tag(match.start()), match[0]]
                    done = match.end()
                else:
                    is_text = match["label"] and match["label"].lower() not in labels
                    stop = match.start() + 1 if is_text else match.end()
                    pieces.append(text[done:stop])
                    done = stop
            pieces += [text[done:start], new]
            done = end
        try:
            return read_prose(self._markdown.reset().convert("".join(pieces)))
        except Exception:
            self.__dict__.pop("_markdown", None)  # It stopped halfway, and keeps state.
            raise
