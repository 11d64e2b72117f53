"""The Markdown, or other markup, that prose is written in: where its fences are, and its HTML."""
