"""Which parts of Sphinx's directives and roles a reader sees as prose, in MyST and reST alike.

A directive that is not named here has prose for its body, and a name or a path for its argument.
"""

import re
from collections.abc import Sequence
from html import escape

TESTS = frozenset("doctest testsetup testcleanup testcode testoutput".split())
CODE = frozenset("code code-block sourcecode parsed-literal".split())
NOT_PROSE = (TESTS | CODE).union(
    (
        "code-cell raw-cell raw eval-rst literalinclude include toctree tableofcontents contents "
        "image image-sg index meta highlight role default-role bibliography footbibliography "
        "autosummary graphviz digraph graph mermaid uml tikz plot ipython jupyter-execute "
        "jupyter-input jupyter-output productionlist minigallery nbgallery postlist youtube "
        "video glue glue:any glue:math sectionauthor moduleauthor codeauthor"
    ).split()
)
# Their argument is a title, or the first words of their text.
TITLED = frozenset(
    (
        "admonition attention caution danger error hint important note seealso tip todo warning "
        "topic sidebar margin aside rubric centered epigraph highlights pull-quote table "
        "list-table csv-table dropdown toggle card grid-item-card tab tab-item exercise"
    ).split()
)
_TEXT_ROLES = "emphasis strong title-reference title t dfn abbr u underline del strike sc".split()
_ELEMENTS = {"sub": "sub", "subscript": "sub", "sup": "sup", "superscript": "sup"}
_ELEMENTS |= {"code": "code", "literal": "code"} | dict.fromkeys(_TEXT_ROLES, "span")
_TITLE = re.compile(r"(.*\S)\s*<[^<>]*>", re.DOTALL)  # the 3 rules <sec-12>
_OPTION = re.compile(r"\s*:([^\s:`][^:`]*):([\s\[].*)?")  # :width: 300px
_FIELD_END = re.compile(r'("[^"]*")|,')  # The first comma of 1,"2,000"

# Stands for words that another tool fills in, so that those around it are not read as neighbours.
FILLED_IN = "<span>…</span>"


def formula_html(tex: str, *, is_display: bool = False) -> str:
    tag, start, end = ("div", "[", "]") if is_display else ("span", "(", ")")
    return f'<{tag} class="arithmatex">\\{start}{escape(tex)}\\{end}</{tag}>'


def role_html(name: str, text: str) -> str:
    """What a reader sees of a role. Of a reference, that is only a title that the author gave."""
    if name in ("math", "m"):
        return formula_html(text)
    if name in _ELEMENTS:
        return f"<{_ELEMENTS[name]}>{escape(text)}</{_ELEMENTS[name]}>"
    title = _TITLE.fullmatch(text)
    return escape(title[1]) if title else FILLED_IN


def leading_options(lines: Sequence[str]) -> tuple[dict[str, str], int]:
    """The `:name: value` options that `lines` open with, and how many lines they take."""
    options: dict[str, str] = {}
    name, indent = "", 0
    for count, line in enumerate(lines):
        depth = len(line) - len(line.lstrip())
        if match := _OPTION.fullmatch(line):
            name, indent = match[1], depth
            options[name] = (match[2] or "").strip()
        elif name and line.strip() and depth > indent:
            options[name] += f"\n{line[indent:]}"
        else:
            return options, count
    return options, len(lines)


def fields_apart(row: str) -> str:
    """A row of a `csv-table`, in which no comma between fields can be read as part of a number."""
    return _FIELD_END.sub(lambda match: match[1] or " ; ", row)
