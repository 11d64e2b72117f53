"""A site's own Markdown: Python-Markdown with the extensions that the site names."""

from collections.abc import Iterator, Mapping
from functools import cached_property
from typing import Any

from markdown import Markdown

from site_code.parse.dialects.processors import LongText, Slots, slot
from site_code.parse.fences import Fence, find_fences
from site_code.parse.finding import CannotCheck
from site_code.parse.prose.tags import fence_tag
from site_code.parse.source import Source

# These only act on code and anchors, or their work is done by the time of this rendering.
_LEFT_OUT = {
    *("toc", "fenced_code", "codehilite", "pymdownx.superfences", "pymdownx.highlight"),
    *("pymdownx.inlinehilite", "pymdownx.snippets", "pymdownx.b64", "pymdownx.pathconverter"),
    "material.extensions.preview",
}


class SiteMarkdown:
    has_markers, expression, gap = True, None, "<hr>"

    def __init__(self, extensions: Mapping[str, Mapping[str, Any]]) -> None:
        self.extensions = extensions

    @cached_property
    def _markdown(self) -> Markdown:
        configs = {
            name: dict(config)
            for name, config in self.extensions.items()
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
        if self.extensions.get("pymdownx.superfences", {}).get("disable_indented_code_blocks"):
            md.parser.blockprocessors.deregister("code")
        Slots(md, fence_tag)
        LongText(md)
        return md

    @property
    def has_formulas(self) -> bool:
        return "pymdownx.arithmatex" in self.extensions

    def fences(self, source: Source, rows: range) -> Iterator[Fence]:
        return find_fences(source, rows, self.extensions.get("pymdownx.superfences", {}))

    def slot(self, prefix: str, index: int) -> str:
        return slot(prefix, index)

    def html(self, text: str) -> str:
        try:
            return self._markdown.reset().convert(text)
        except Exception:
            self.__dict__.pop("_markdown", None)  # It stopped halfway, and keeps state.
            raise
