"""Render a page with the site's own Markdown, tagged so that the result can be traced."""

from functools import cached_property

from markdown import Markdown

from site_code.parse.finding import CannotCheck
from site_code.parse.processors import LongText, Slots
from site_code.parse.prose.html import read_prose
from site_code.parse.prose.tags import fence_tag
from site_code.parse.prose.text import Prose
from site_code.parse.settings import Site

# These only act on code and anchors, or their work is done by the time of the probe.
_LEFT_OUT = {
    *("toc", "fenced_code", "codehilite", "pymdownx.superfences", "pymdownx.highlight"),
    *("pymdownx.inlinehilite", "pymdownx.snippets", "pymdownx.b64", "pymdownx.pathconverter"),
    "material.extensions.preview",
}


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
        Slots(md, fence_tag)
        LongText(md)
        return md

    @property
    def has_formulas(self) -> bool:
        return "pymdownx.arithmatex" in self.site.extensions

    def read(self, text: str) -> Prose:
        """Render `text`, which has its slots and its tags."""
        try:
            return read_prose(self._markdown.reset().convert(text))
        except Exception:
            self.__dict__.pop("_markdown", None)  # It stopped halfway, and keeps state.
            raise
