"""A MkDocs hook for the course: the terms of `glossary.md` become tooltips in the lessons."""

import re
from pathlib import Path
from typing import Any

GLOSSARY = "glossary.md"
WITHOUT_TOOLTIPS = (GLOSSARY, "authoring/")

# A term marked `{ .everyday }` is too often just a word, and does not match.
_ENTRY = re.compile(r"(?m)^([\w -]+)\n: +([^\[]+)")
_TOOLTIP = re.compile(r'<abbr title="([^"]*)">([^<]*)</abbr>')
_PARTS = re.compile(rf"(?s)<(h[1-6]|a|strong|summary)\b.*?</\1>|{_TOOLTIP.pattern}")


def on_config(config: Any) -> None:
    text = Path(config.docs_dir, GLOSSARY).read_text(encoding="utf-8-sig")
    config.mdx_configs.setdefault("abbr", {})["glossary"] = {
        form + plural: " ".join(definition.split())
        for term, definition in _ENTRY.findall(text)
        for form in (term, term[0].upper() + term[1:])
        for plural in ("", "s")
    }


def on_page_content(html: str, page: Any, **_: Any) -> str:
    """Keep a term's first tooltip in each section, and none in headings, links or definitions."""
    if page.file.src_uri.startswith(WITHOUT_TOOLTIPS):
        return _TOOLTIP.sub(r"\2", html)
    seen: set[str] = set()

    def thinned(part: re.Match[str]) -> str:
        if part[1] == "h2":
            seen.clear()
        if part[1]:
            return _TOOLTIP.sub(r"\2", part[0])
        is_new = part[2] not in seen
        seen.add(part[2])
        return part[0] if is_new else part[3]

    return _PARTS.sub(thinned, html)
