"""Material's blog: which posts it publishes and where, and the pages that it makes to list them."""

from contextlib import ExitStack
from pathlib import Path
from typing import Any

from mkdocs.structure.files import File, Files, InclusionLevel
from mkdocs.structure.pages import Page

from site_code.project.plugin_list import Entry
from site_code.publish.internals import resolve_posts


def place_posts(files: Files, config: Any, plugins: list[Entry]) -> None:
    """Give the posts among `files` their addresses, and exclude the drafts, as a build would.

    The blog plugin decides, but its hooks are not run: they write into the docs folder. Raises
    ValueError, or MkDocs' PluginError, where the build would stop too.
    """
    blogs = [options for name, options in plugins if name == "blog"]
    if not blogs:
        return
    from material.plugins.blog.plugin import BlogPlugin  # type: ignore[import-untyped]
    from material.plugins.meta.plugin import MetaPlugin  # type: ignore[import-untyped]

    config = type(config)(config)
    theme = config.theme if isinstance(config.theme, dict) else {}
    config.update(theme={"language": "en", **theme}, plugins={})
    for options in [options for name, options in plugins if name == "meta"][:1]:
        meta = config.plugins["material/meta"] = _configured(MetaPlugin(), "meta", options)
        meta.on_files(files, config=config)  # A `.meta.yml` can make a folder of drafts.
    published = []
    with ExitStack() as stack:
        for options in blogs:
            blog = BlogPlugin()
            stack.callback(blog.on_shutdown)
            settings = _configured(blog, "blog", options).config
            if Path(config.docs_dir, settings.post_dir.format(blog=settings.blog_dir)).is_dir():
                published += resolve_posts(blog, files, config)
    for post in published:
        post.file.inclusion = InclusionLevel.NOT_IN_NAV


def _configured(plugin: Any, name: str, options: dict[str, Any]) -> Any:
    errors, _ = plugin.load_config(options)
    for option, error in errors:
        raise ValueError(f"`{option}` of the plugin `{name}`: {error}")
    return plugin


def is_made_by_blog(file: File) -> bool:
    """Whether it is a list of posts that has no file among the author's."""
    return file.generated_by == "material/blog"


def is_of_blog(file: File) -> bool:
    """Whether it is a post, or a list of posts."""
    return hasattr(file.page, "excerpt") or hasattr(file.page, "posts")


def first_of_series(page: Page) -> Page:
    """The page that a list of posts began on, if `page` continues one. Otherwise `page`."""
    series: list[Page] = getattr(page, "pages", []) if is_made_by_blog(page.file) else []
    return series[0] if series else page
