"""The files that lessons need beside their HTML: styles, scripts, pictures and downloads."""

import hashlib
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from mkdocs.utils import get_relative_url, write_file

from site_code.publish.notebook_writer import NotebookWriter
from site_code.run.cache import FOLDER, write_atomically
from site_code.run.environment import installed_packages
from site_code.run.fingerprints import digest

HOME = "assets/lessons"
STATIC = Path(__file__).with_name("static")
STYLE, SCRIPT = f"{HOME}/lessons.css", f"{HOME}/provenance.js"


class Assets:
    def __init__(self, root: Path, site: str) -> None:
        self.root = root
        self.site = Path(site)
        self._written: set[str] = set()
        self._writer = NotebookWriter()

    def put(self, path: str, data: bytes) -> None:
        if path not in self._written:
            write_file(data, str(self.site / path))
            self._written.add(path)

    def notebook(self, path: str, cells: list[tuple[str, str]]) -> None:
        self._writer.notebooks[str(self.site / path)] = cells

    def finish(self) -> None:
        self._writer.finish()

    def static(self, path: str) -> None:
        self.put(path, (STATIC / Path(path).name).read_bytes())

    def picture(self, data: bytes, suffix: str, page_url: str) -> str:
        path = f"{HOME}/{hashlib.sha256(data).hexdigest()[:16]}.{suffix}"
        self.put(path, data)
        return get_relative_url(path, page_url)

    def chart_script(self, page_url: str) -> str:
        """The tag that makes a page's charts interactive."""
        script, vega = f"{HOME}/charts.js", f"{HOME}/vega.js"
        if vega not in self._written:
            self.static(script)
            self.put(vega, self.kept(vega, None, _bundle_vega))
        return f'<script defer src="{get_relative_url(script, page_url)}"></script>'

    def kept(self, name: str, inputs: object, make: Callable[[], bytes]) -> bytes:
        """What `make` gives, kept on disk for as long as `inputs` and the packages stay the same."""
        file = self.root / FOLDER / "rendered" / digest(name)

        def seal(data: bytes) -> bytes:
            return digest((inputs, installed_packages(), hashlib.sha256(data).digest())).encode()

        with suppress(OSError):
            stamp, _, data = file.read_bytes().partition(b"\n")
            if stamp == seal(data):
                return data
        data = make()
        with suppress(OSError):
            file.parent.mkdir(parents=True, exist_ok=True)
            write_atomically(file, seal(data) + b"\n" + data)
        return data


def _bundle_vega() -> bytes:
    import vl_convert  # A run with a chart has shown that it is installed.

    return vl_convert.javascript_bundle().encode()  # type: ignore[call-arg]
