"""The headings that Material's plugins write, whose digits are names and not results.

They are an archive's date, a category's or an author's name, and the placeholder of a list of tags.
Only those lines are exempt: whatever else reaches such a page is checked.
"""

import re
from dataclasses import replace

from mkdocs.structure.pages import Page as MkDocsPage

from site_code.parse.lesson import Lesson
from site_code.publish.mkdocs.blog import first_of_series, is_made_by_blog
from site_code.publish.mkdocs.internals import rendered_title


def without_labels(lesson: Lesson, page: MkDocsPage) -> tuple[Lesson, bool]:
    """`lesson` without the numbers in its labels, and whether it holds nothing but labels."""
    if lesson.source is None:
        return lesson, False
    pattern = re.compile("(?m)^[> \t]*(?:" + "|".join(_patterns(page)) + ")[ \t]*$")
    spans = [found.span() for found in pattern.finditer(lesson.source_text)]
    unmarked = [
        number
        for number in lesson.unmarked
        if not any(start <= number.span.start < end for start, end in spans)
    ]
    return replace(lesson, unmarked=unmarked), not pattern.sub("", lesson.source_text).strip()


def _patterns(page: MkDocsPage) -> list[str]:
    # For example `###### tags.md:8-30/name { #tags.md:8-30/slug }`.
    listing = re.escape(page.file.src_uri.replace(" ", "-")) + r":\d+-\d+"
    patterns = [rf"#+ {listing}/name \{{ #{listing}/slug \}}"]
    if is_made_by_blog(page.file):
        first = first_of_series(page)
        names = [getattr(first, "name", None)]
        if first is not page:  # It repeats the heading that was checked there.
            names.append(rendered_title(first) or first.title)
        patterns += [re.escape(f"# {name}".strip()) for name in names if name]
    return patterns
