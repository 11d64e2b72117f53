"""MkDocs as the host that rendering asks for."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from mkdocs.structure.files import File, Files

from site_code.render.host import Address


def address_of(file: File) -> Address:
    return Address(file.url, file.dest_uri)


class MkDocsHost:
    """Reads `config` at each use, because other plugins go on changing it."""

    def __init__(self, config: Any) -> None:
        self._config, self._files = config, Files([])

    def use_files(self, files: Files) -> None:
        """Look addresses up in `files`, which MkDocs has only after it is configured."""
        self._files = files

    @property
    def output(self) -> Path:
        return Path(self._config.site_dir)

    @property
    def site_url(self) -> str:
        return self._config.site_url or ""

    @property
    def extensions(self) -> Sequence[Any]:
        return list(self._config.markdown_extensions)

    @property
    def extension_configs(self) -> Mapping[str, Any]:
        return dict(self._config.mdx_configs)

    def address(self, name: str) -> Address | None:
        file = self._files.src_uris.get(name)
        return address_of(file) if file else None
