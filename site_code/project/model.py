"""A project: pages that are checked together, whatever publishes them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from site_code.parse.lesson import Page
from site_code.parse.settings import Settings, Site, relative_name


@dataclass(frozen=True)
class Project:
    root: Path  # Reports name files relative to it, and the cache and the pins lie in it.
    settings: Settings
    pages: Sequence[Page]
    # The site's Markdown extensions, with their options. None if the pages are lone.
    extensions: Mapping[str, Mapping[str, Any]] | None = None
    config_file: Path | None = None
    output: Path | None = None  # Where the site is built.
    python: str | None = None  # The interpreter for the pages, if it is not the engine's.
    warnings: Sequence[str] = ()  # About files that are published unchecked.

    @classmethod
    def of_site(cls, site: Site, pages: Sequence[Page]) -> "Project":
        where = site.config_file, site.output
        return cls(site.root, site.settings, pages, site.extensions, *where, warnings=site.warnings)

    @property
    def is_lone(self) -> bool:
        return self.extensions is None

    def relative(self, path: Path | str) -> str:
        return relative_name(path, self.root)
