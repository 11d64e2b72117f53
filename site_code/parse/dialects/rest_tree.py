"""Parse reST with docutils, whatever directives and roles it has. No other file is read."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from docutils import frontend, nodes, utils
from docutils.parsers import rst
from docutils.parsers.rst import directives as directive_registry
from docutils.parsers.rst import roles
from docutils.statemachine import StringList

from site_code.parse.dialects import directives

_VERSIONS = ("versionadded", "versionchanged", "versionremoved", "deprecated")
_NO_LINE_END = re.compile("[\x1c-\x1e\x85\u2028\u2029]")  # docutils would start a line at these.


class Html(nodes.Inline, nodes.TextElement):
    """A role or a formula, with what a reader sees of it as `html`."""


class Directive(nodes.Element):
    """It has a `name`, an `argument` and the `row` of its first line. Its prose is inside it."""


class _AnyDirective(rst.Directive):
    has_content = True  # With no arguments declared, they and the options are part of the content.

    def run(self) -> list[nodes.Node]:
        name = self.name.lower()
        first, second, *_ = *self.block_text.split("\n"), ""
        argument = first.partition("::")[2].strip()
        node = Directive(name=name, argument=argument, row=self.lineno - 1)
        if name in directives.NOT_PROSE or "|" in first.partition("::")[0]:
            return [node]
        lines = list(self.content)
        # An argument goes on to the first option or blank line, unless it is the text's start.
        head = 0
        while argument and lines[head:] and lines[head].strip():
            if head and (name in _VERSIONS or directives.leading_options([lines[head]])[1]):
                break
            head += 1
        options = directives.leading_options(lines[head:])[1] if second.strip() else 0
        kept = lines[:head] if name in (*directives.TITLED, "math") else [""] * head
        body = lines[head + options :]
        if name == "math":
            tex = "\n".join([*kept, *body])
            return [Html(html=directives.formula_html(tex, is_display=True))]
        if name == "csv-table":
            body = [directives.fields_apart(line.strip()) for line in body]
        content = StringList([*kept, *[""] * options, *body], items=self.content.items)
        self.state.nested_parse(content, self.content_offset, node)
        return [node]


def _any_role(name: str, raw: str, text: str, *_: Any) -> tuple[list[nodes.Node], list[Any]]:
    # Sphinx projects set the default role to code or to a reference more often than not.
    text = utils.unescape(text, restore_backslashes=name == "math")
    return [Html(html=directives.role_html(name.lower() or "code", text))], []


@contextmanager
def _everything_known() -> Iterator[None]:
    """docutils has one registry for a process, so Sphinx too replaces these functions."""
    registry: Any = directive_registry
    role_registry: Any = roles
    saved = registry.directive, role_registry.role
    registry.directive = lambda *_: (_AnyDirective, [])
    role_registry.role = lambda *_: (_any_role, [])
    try:
        yield
    finally:
        registry.directive, role_registry.role = saved


def parse(text: str) -> nodes.document:
    """Mistakes in the markup are `system_message` nodes of the tree, and are not printed."""
    settings = frontend.get_default_settings(rst.Parser)
    settings.report_level = settings.halt_level = 5
    settings.file_insertion_enabled = settings.raw_enabled = False
    settings.line_length_limit = len(text) + 8 * text.count("\t")
    document = utils.new_document("page", settings)
    with _everything_known():
        rst.Parser().parse(_NO_LINE_END.sub(" ", text), document)
    return document
