"""Every use that the adapter makes of MkDocs' private names.

`tests/publish/test_internals.py` fails when one of them changes.
"""

from mkdocs.structure.pages import Page as MkDocsPage


def rendered_title(page: MkDocsPage) -> str | None:
    """The text of a rendered page's own heading, whatever its front matter or the `nav` says."""
    return page._title_from_render
