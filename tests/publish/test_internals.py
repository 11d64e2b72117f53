"""Each of these fails when a dependency changes a private name that publishing uses."""

from material.plugins.blog.plugin import BlogPlugin
from mkdocs.config import load_config
from mkdocs.structure.files import get_files
from mkdocs.structure.pages import Page

from site_code.project.mkdocs_blog import resolve_posts
from site_code.publish.mkdocs import internals


def test_a_rendered_title_is_the_heading_and_not_the_front_matter(course):
    course.add("---\ntitle: Other\n---\n# The *heading*")
    config = load_config(str(course.root / "mkdocs.yml"))
    files = get_files(config)
    page = Page(None, files.src_uris["index.md"], config)
    page.read_source(config)
    page.render(config, files)
    assert internals.rendered_title(page) == "The heading"


def test_the_blog_gives_its_published_posts_their_addresses(course):
    course.add("---\ndate: 2024-03-01\n---\n# A title", "blog/posts/a.md")
    course.add("---\ndate: 2024-03-01\ndraft: true\n---\n# Draft", "blog/posts/b.md")
    config = load_config(str(course.root / "mkdocs.yml"))
    files, blog = get_files(config), BlogPlugin()
    blog.load_config({})
    posts = resolve_posts(blog, files, config)
    blog.on_shutdown()
    assert [post.file.dest_uri for post in posts] == ["blog/2024/03/01/a-title/index.html"]
    assert files.src_uris["blog/posts/b.md"].inclusion.is_excluded()
