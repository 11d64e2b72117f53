"""Each of these fails when a dependency changes a private name that rendering uses."""

import markdown_exec
import pytest
from markdown import Markdown

from site_code.render import internals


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
