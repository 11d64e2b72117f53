"""Each of these fails when a dependency changes a private name that publishing uses."""

import markdown_exec
import pytest
from markdown import Markdown
from material.plugins.blog.plugin import BlogPlugin
from mkdocs.config import load_config
from mkdocs.structure.files import get_files
from mkdocs.structure.pages import Page

from site_code.publish import internals


@pytest.mark.parametrize(
    ("options", "header"),
    [
        ({}, ""),
        ({"hl_lines": "2-9"}, 'hl_lines="2-9"'),  # The range is cut to the count of lines.
        ({"linenums": "5", "title": "a.py"}, 'linenums="5" title="a.py"'),
    ],
)
def test_code_is_highlighted_as_its_fence_would_be(options, header):
    def renderer():
        return Markdown(extensions=["pymdownx.superfences"])

    code = "a = 1\nb = 2\nc = 3"
    fence = renderer().convert(f"```python {header}\n{code}\n```")
    assert internals.superfences_html(renderer(), code, "python", options).strip() == fence


def test_snippets_can_be_skipped(tmp_path):
    (tmp_path / "part.md").write_text("Included.")
    configs = {"pymdownx.snippets": {"base_path": [str(tmp_path)]}}
    md = Markdown(extensions=list(configs), extension_configs=configs)
    assert "Included." in md.convert('--8<-- "part.md"')
    internals.skip_snippets(md)
    assert "part.md" in md.reset().convert('--8<-- "part.md"')


def test_a_wrapped_outputs_headings_stay_in_the_table_of_contents():
    md = Markdown(extensions=["toc"])
    part = markdown_exec.base_format(
        language="python", run=lambda *_, **__: "## Printed", code="", md=md
    )
    whole = f"<div>{part}</div>"
    internals.refile_headings(md, [part], whole)
    md.preprocessors.deregister("normalize_whitespace")  # It would spoil the placeholder.
    md.convert(md.htmlStash.store(whole))
    assert [token["name"] for token in md.toc_tokens] == ["Printed"]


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
    posts = internals.resolve_posts(blog, files, config)
    blog.on_shutdown()
    assert [post.file.dest_uri for post in posts] == ["blog/2024/03/01/a-title/index.html"]
    assert files.src_uris["blog/posts/b.md"].inclusion.is_excluded()
