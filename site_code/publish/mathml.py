"""Formulas as MathML, so that a reader's browser needs no script for them."""

import re
from html import unescape
from xml.etree.ElementTree import tostring

_FORMULA = re.compile(r'(?s)<(span|div) class="arithmatex">\\[(\[](.*?)\\[)\]]</\1>')


def with_mathml(html: str) -> str:
    """Raises ValueError, naming a formula that cannot be set."""
    return _FORMULA.sub(_converted, html)


def _converted(match: re.Match[str]) -> str:
    from latex2mathml.converter import convert_to_element

    tag, tex = match[1], unescape(match[2]).strip()
    try:
        math = convert_to_element(tex, display="block" if tag == "div" else "inline")
    except Exception as error:
        raise ValueError(f"the formula `{tex}` cannot be set: {type(error).__name__}") from None
    for element in math.iter():
        if re.fullmatch(r"\\[a-zA-Z]+", element.text or ""):
            raise ValueError(f"the formula `{tex}` has the unknown command {element.text}")
        element.text = element.text and unescape(element.text)
    scrolls = ' tabindex="0"' * (tag == "div")  # A wide formula scrolls, also by keyboard.
    return f'<{tag} class="lesson-math"{scrolls}>{tostring(math, encoding="unicode")}</{tag}>'
