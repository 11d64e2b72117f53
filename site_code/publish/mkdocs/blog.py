"""Tell Material's blog posts, and the pages that it makes to list them, from other pages."""

from mkdocs.structure.files import File
from mkdocs.structure.pages import Page as MkDocsPage


def is_made_by_blog(file: File) -> bool:
    """Whether it is a list of posts that has no file among the author's."""
    return file.generated_by == "material/blog"


def is_of_blog(file: File) -> bool:
    """Whether it is a post, or a list of posts."""
    return hasattr(file.page, "excerpt") or hasattr(file.page, "posts")


def first_of_series(page: MkDocsPage) -> MkDocsPage:
    """The page that a list of posts began on, if `page` continues one. Otherwise `page`."""
    series: list[MkDocsPage] = getattr(page, "pages", []) if is_made_by_blog(page.file) else []
    return series[0] if series else page
