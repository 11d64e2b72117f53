"""Which pages there are, and their settings: from mkdocs.yml, pyproject.toml or paths."""
