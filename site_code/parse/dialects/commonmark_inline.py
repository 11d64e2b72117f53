"""What other tools add to CommonMark's inline syntax: formulas, roles, attributes, citations."""

import re
from collections.abc import Callable

from markdown_it.rules_inline import StateInline

from site_code.parse.dialects.directives import FILLED_IN, formula_html, role_html

_VALUE = r"""(?:"[^"]*+"|'[^']*+'|[^\s{}"']++)"""
_ATTRIBUTE = rf"(?:[#.](?!\d)[^\s{{}}]++|[^\W\d][\w-]*+={_VALUE})"
_KEY = r"@[^\W\d](?:\w|[:./-](?=\w))*+"
_LOCATOR = r"(?:pp?|chap|ch|sec|eq|fig)\.[^\[\]]*+"


def _inline(match: re.Match[str]) -> str:
    return formula_html(match["tex"])


def _display(match: re.Match[str]) -> str:
    return formula_html(match["tex"], is_display=True)


# Each form, by its first character, with its HTML.
_SYNTAX: dict[str, list[tuple[str, Callable[[re.Match[str]], str]]]] = {
    "$": [
        (r"\$\$(?P<tex>(?:(?!\$\$).)++)\$\$(?:[ ]*\([^\s()]++\)$)?", _display),  # $$x$$
        (r"\$`(?P<tex>[^`]++)`\$", _inline),  # $`x`$
        (r"\$(?P<tex>(?:\\.|[^$\\`])++)\$(?!\d)", _inline),  # $x$, but not $5 or $6
    ],
    "\\": [
        (r"(?P<tex>\\begin\{(?P<name>\w++\*?)\}.*?\\end\{(?P=name)\})", _display),  # \begin{align}
        (r"\\\[(?P<tex>(?=\s|[^\]]*?[=^]).*?)\\\]", _display),  # \[ x \], but not \[1\]
        (r"\\\((?P<tex>.*?)\\\)", _inline),  # \(x\)
        (r"\\(?:cite\w*|ref|eqref|label)\{[^{}]*+\}", lambda _: FILLED_IN),  # \ref{eq-1}
    ],
    "{": [
        (  # {ref}`sec-12`
            r"\{(?P<name>[\w:+-]++)\}(?P<ticks>`++)(?P<text>.+?)(?P=ticks)",
            lambda match: role_html(match["name"], match["text"]),
        ),
        (r"\{\{[^{}]*+\}\}|\{%[^{}]*%\}", lambda _: FILLED_IN),  # {{< video 12.mp4 >}}
        (rf"\{{:?\s*+(?:{_ATTRIBUTE}[\s,]*+)++\}}", lambda _: ""),  # {#fig-1 width=50%}
    ],
    "[": [(rf"\[(?:[^\[\]@]*[\s;])?-?{_KEY}[^\[\]]*+\](?![(\[])", lambda _: FILLED_IN)],  # [@a, 3]
    "@": [(rf"(?<!\w){_KEY}(?: \[{_LOCATOR}\])?", lambda _: FILLED_IN)],  # @fig-1, @key [p. 3]
}
_FORMS = {
    first: [(re.compile(pattern, re.DOTALL), html) for pattern, html in forms]
    for first, forms in _SYNTAX.items()
}


def additions(state: StateInline, silent: bool) -> bool:
    """An inline rule for markdown-it."""
    for pattern, html in _FORMS.get(state.src[state.pos], ()):
        if match := pattern.match(state.src, state.pos, state.posMax):
            if not silent:
                state.push("html_inline", "", 0).content = html(match)
            state.pos = match.end()
            return True
    return False
