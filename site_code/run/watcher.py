"""See what a page reads while it runs, and notice when some of it cannot be seen."""

import _posixsubprocess
import functools
import os
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from importlib.machinery import SourceFileLoader
from types import CodeType, FrameType
from typing import Any

from site_code.run import fingerprints, libraries
from site_code.run.blind_spots import blind_spot

_SYSTEM_PROBES = ("ldconfig", "uname", "lscpu", "sysctl", "fc-list", "system_profiler")
_LAUNCHES = ("os.system", "os.exec", "os.posix_spawn", "os.spawn", "os.fork", "os.forkpty")


def _is_importing() -> bool:
    """Whether an import is nearer on the stack than the lesson's own code."""
    frame: FrameType | None = sys._getframe(1)
    while frame:
        name = frame.f_code.co_filename
        if name.startswith("<frozen importlib") or "importlib/metadata" in name:
            return True
        if libraries.is_authors(name):
            break
        frame = frame.f_back
    return False


def _called_by_author(depth: int) -> bool:
    """Whether the lesson's own code, and no library, called the function `depth` frames up."""
    frame: FrameType | None = sys._getframe(depth + 1)
    while frame and frame.f_code.co_filename.startswith("<frozen"):
        frame = frame.f_back
    return frame is not None and libraries.is_authors(frame.f_code.co_filename)


class Watcher:
    def __init__(self, root: str, scratch: str) -> None:
        self.root = root
        self.ignored = (scratch + os.sep, "/proc/", "/sys/", "/dev/")
        self.reads: dict[str, str] = {}
        self.signatures: dict[str, object] = {}
        self.extended: dict[str, object] = {}
        self.made: set[str] = set()
        self.imports: set[str] = set()
        self.import_folders: dict[str, list[str] | None] = {}
        self.sources: list[str] = []
        self.unseen = ""
        self.is_paused = False  # For every thread; `paused` is for one.
        self._local = threading.local()

    def install(self) -> None:
        sys.addaudithook(self._audit)
        sys.meta_path.insert(0, self)
        for name in ("stat", "lstat", "access"):
            self._wrap_lookup(name)
        self._wrap_environment()
        self._wrap_spawn()
        self._load_from_source()

    @contextmanager
    def paused(self) -> Iterator[bool]:
        """Yields whether the watcher was paused already."""
        before = getattr(self._local, "paused", False)
        self._local.paused = True
        try:
            yield before
        finally:
            self._local.paused = before

    def report(self, blocks: Sequence[str]) -> dict[str, Any]:
        with self.paused():
            for folder, entries in self.import_folders.items():
                key = f"modules:{self._name(folder)}"
                self.reads[key] = fingerprints.modules_digest(entries, self.imports)
            for path in self.made:
                if path.startswith(self.root + os.sep) and os.path.isfile(path):
                    self.reads[f"made:{self._name(path)}"] = fingerprints.file_digest(path)
            for path, before in self.signatures.items():
                if fingerprints.signature(path) != before:  # Even if it was changed back.
                    self.reads[f"file:{self._name(path)}"] = "edited during the run"
            named = libraries.imported_by([*blocks, *self.sources])
            self.unseen = self.unseen or blind_spot([*blocks, *self.sources], named)
            return {
                "reads": self.reads,
                "imports": sorted(self.imports),
                "unseen": self.unseen,
                "versions": libraries.versions(named),
            }

    def find_spec(self, name: str, path: Sequence[str] | None, target: object = None) -> None:
        """Finds nothing, but notes where a new file could change what this import gives."""
        name = name.rpartition(".")[2]
        for folder in map(os.path.abspath, path or sys.path):
            if libraries.is_library(folder) or folder.endswith(".zip"):
                continue
            self.imports.add(name)
            if folder not in self.import_folders:
                with self.paused():
                    self.import_folders[folder] = fingerprints.listing(folder)
            if f"{name}/" in (self.import_folders[folder] or ()):
                self._note("stat", os.path.join(folder, name, "__init__.py"), always=True)

    def _name(self, path: str) -> str:
        return "." if path == self.root else path.removeprefix(self.root + os.sep)

    def _audit(self, event: str, arguments: tuple[Any, ...]) -> None:
        if self.is_paused:
            return
        if event == "open":
            path, _, flags = arguments
            kind = "extended" if flags & os.O_WRONLY else "file"
            self._note("made" if flags & (os.O_TRUNC | os.O_EXCL) else kind, path)
        elif event in ("os.listdir", "os.scandir"):
            # An entry's own `stat` goes past the hooks, so take the sizes of them all.
            kind = "sizes" if event == "os.scandir" and _called_by_author(1) else "list"
            self._note(kind, "." if arguments[0] is None else arguments[0])
        elif event in ("os.mkdir", "os.chdir"):
            self._note("stat", arguments[0])
            self._note("made", arguments[0])
        elif event == "os.rename":
            self._note("file", arguments[0])
            self._note("made", arguments[1])
        elif event == "import":
            self._note("file", arguments[1], always=True)  # An extension module's file, if any.
        elif event == "sqlite3.connect":
            path = os.fsdecode(arguments[0]).removeprefix("file:").partition("?")[0]
            self._note("file", path)
            self._note("file", path + "-wal")
        elif event == "subprocess.Popen" or event in _LAUNCHES:
            program = os.path.basename(str(arguments[0])) if arguments else ""
            if program not in _SYSTEM_PROBES and not _is_importing():
                self.unseen = "it starts another process"
        elif event in ("socket.connect", "socket.sendto") and not _is_importing():
            self.unseen = "it uses the network"

    def _note(self, kind: str, target: object, *, always: bool = False) -> None:
        if self.is_paused or not isinstance(target, str | bytes | os.PathLike):
            return
        with self.paused() as busy, suppress(ValueError, OSError):
            if busy:
                return
            path = os.fsdecode(target)
            # With `..` in it, only the file system knows where a path through a link leads.
            path = os.path.realpath(path) if ".." in path else os.path.abspath(path)
            key = f"{kind}:{self._name(path)}"
            if key in self.reads or path.startswith(self.ignored) or libraries.is_library(path):
                return
            inside = path.startswith(self.root + os.sep)
            # A library that is being imported looks after its own caches and settings.
            if not always and (kind in ("list", "sizes") or not inside) and _is_importing():
                return
            if "__pycache__" in path or path in self.made:
                return
            if kind == "made":
                if not os.path.isdir(path):
                    self.made.add(path)
                return
            if kind == "extended":  # A log is no input, unless the page goes on to look at it.
                self.extended.setdefault(path, fingerprints.signature(path))
                key = f"stat:{self._name(os.path.dirname(path))}"
            elif path in self.extended:
                self.signatures[path] = self.extended[path]
            elif kind == "file" and os.path.isfile(path):
                self.signatures[path] = fingerprints.signature(path)
            self.reads[key] = fingerprints.Fingerprints(self.root, {}).of(key)

    def _wrap_lookup(self, name: str) -> None:
        """`exists` and its kin raise no audit event."""
        original: Callable[..., Any] = getattr(os, name)

        @functools.wraps(original)
        def lookup(path: Any, *arguments: Any, **options: Any) -> Any:
            if options.get("dir_fd") is None:
                self._note("stat", path)
            return original(path, *arguments, **options)

        setattr(os, name, lookup)
        abilities = (os.supports_dir_fd, os.supports_fd, os.supports_follow_symlinks)
        for functions in (*abilities, os.supports_effective_ids):
            if original in functions:
                functions.add(lookup)

    def _wrap_environment(self) -> None:
        """Libraries read a great many variables, so only the author's own reads count."""
        environ: Any = type(os.environ)
        get, iterate = environ.__getitem__, environ.__iter__
        start = fingerprints.Fingerprints(self.root, dict(os.environ))

        def note(name: str) -> None:
            if _called_by_author(2):
                self.reads[f"env:{name}"] = start.of(f"env:{name}")

        def noting_get(variables: object, name: str | bytes) -> object:
            note(os.fsdecode(name))
            return get(variables, name)

        def noting_iterate(variables: object) -> object:
            note(fingerprints.ALL_VARIABLES)
            return iterate(variables)

        environ.__getitem__, environ.__iter__ = noting_get, noting_iterate

    def _wrap_spawn(self) -> None:
        """multiprocessing starts a new interpreter without an audit event."""
        original: Callable[..., int] = _posixsubprocess.fork_exec

        def fork_exec(command: Sequence[str | bytes], *arguments: Any) -> int:
            self._audit("subprocess.Popen", (os.fsdecode(command[0]),))
            return original(command, *arguments)

        _posixsubprocess.fork_exec = fork_exec  # type: ignore[assignment]

    def _load_from_source(self) -> None:
        """A `.pyc` hides an edit of the same size made within a second."""
        original = SourceFileLoader.get_code

        def get_code(loader: SourceFileLoader, name: str) -> CodeType | None:
            if libraries.is_library(loader.path):
                return original(loader, name)
            self._note("file", loader.path, always=True)
            data = loader.get_data(loader.path)
            self.sources.append(data.decode(errors="replace"))
            return compile(data, loader.path, "exec", dont_inherit=True)

        SourceFileLoader.get_code = get_code  # type: ignore[method-assign,assignment]
