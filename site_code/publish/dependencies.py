"""Have a preview rebuilt when something that a lesson used changes."""

import os
import threading
from collections.abc import Callable, Iterable
from pathlib import Path

from site_code.check.verdict import Attempt
from site_code.publish.output.scratch import Scratch
from site_code.run.environment import page_environment
from site_code.run.fingerprints import Fingerprints, files_matching, signature

POLL_SECONDS = 0.4


class Dependencies:
    """Watches exactly what the runs read, files that do not exist yet included.

    The server only watches whole folders, or files that exist, so it is given one file that we
    touch. That also keeps a lesson's own writes from starting a rebuild.
    """

    def __init__(self) -> None:
        self._folder = Scratch()
        self._trigger = self._folder.path / "a lesson's helper or data"
        self._trigger.touch()
        self._runs: dict[str, tuple[dict[str, str], list[str]]] = {}
        self._snippets: list[str] = []
        self._root = ""
        self._seen: dict[str, object] = {}
        self._lock = threading.Lock()
        self._stopped = threading.Event()

    def follow(self, root: Path, runs: Iterable[Attempt], snippets: Iterable[str]) -> None:
        with self._lock:
            self._root, self._snippets = os.path.realpath(root), list(snippets)
            for attempt in runs:
                # A crash reports no reads, so the last ones stand.
                if attempt.run and attempt.run.reads:
                    self._runs[attempt.lesson.path] = attempt.run.reads, attempt.run.imports
            self._seen = {**self._look(), **self._seen}

    def start(self, watch: Callable[[str], object]) -> None:
        """Begin to poll. `watch` makes the server rebuild when the file at a path changes."""
        watch(str(self._trigger))
        threading.Thread(target=self._poll, daemon=True).start()

    def stop(self) -> None:
        self._stopped.set()
        with self._lock:
            self._folder.close()

    def _poll(self) -> None:
        while not self._stopped.wait(POLL_SECONDS):
            with self._lock:
                before, self._seen = self._seen, self._look()
                changed = any(before.get(key, now) != now for key, now in self._seen.items())
                if changed and not self._stopped.is_set():
                    self._trigger.touch()

    def _look(self) -> dict[str, object]:
        now = Fingerprints(self._root, page_environment())
        seen: dict[str, object] = {path: signature(path) for path in self._snippets}
        made = {key[5:] for reads, _ in self._runs.values() for key in reads if key[:5] == "made:"}
        for reads, imports in self._runs.values():
            names = frozenset(imports)
            for key in reads:
                kind, _, name = key.partition(":")
                if kind in ("file", "depends") and name not in made:
                    files = files_matching(self._root, name) if kind == "depends" else [name]
                    seen[key] = [signature(os.path.join(self._root, file)) for file in files]
                elif kind in ("stat", "link", "list", "sizes", "modules") and name not in made:
                    seen[f"{key} {hash(names)}"] = now.of(key, names)
        return seen
