"""See what a page reads while it runs, and notice when some of it cannot be seen."""

import _posixsubprocess
import functools
import os
import sys
from collections.abc import Callable, Sequence
from contextlib import suppress
from importlib.machinery import SourceFileLoader, SourcelessFileLoader
from types import CodeType, FrameType
from typing import Any
from zipimport import zipimporter

from site_code.run import fingerprints, libraries
from site_code.run.blind_spots import blind_spot
from site_code.run.databases import Connections, database_files
from site_code.run.inputs import Inputs, is_importing

_SYSTEM_PROBES = ("ldconfig", "uname", "lscpu", "sysctl", "fc-list", "system_profiler")
_LAUNCHES = ("os.system", "os.exec", "os.posix_spawn", "os.spawn", "os.fork", "os.forkpty")


def _called_by_author(depth: int) -> bool:
    """Whether the lesson's own code, and no library, called the function `depth` frames up."""
    frame: FrameType | None = sys._getframe(depth + 1)
    while frame and frame.f_code.co_filename.startswith("<frozen"):
        frame = frame.f_back
    return frame is not None and libraries.is_authors(frame.f_code.co_filename)


class Watcher:
    def __init__(self, root: str, scratch: str) -> None:
        self.root = root
        self.inputs = Inputs(root, scratch)
        self.connections = Connections()
        self.sources: list[str] = []
        self.unseen = ""

    def install(self) -> None:
        sys.addaudithook(self._audit)
        sys.meta_path.insert(0, self)
        self._wrap_lookup("stat", "stat")
        self._wrap_lookup("access", "stat")
        self._wrap_lookup("lstat", "stat", "link")
        self._wrap_lookup("readlink", "link")
        self._wrap_environment()
        self._wrap_spawn()
        self._wrap_loaders()
        self.connections.install()

    def report(self, blocks: Sequence[str]) -> dict[str, Any]:
        """The fields of a `Run` that say what it read."""
        with self.inputs.paused():
            sources = [*blocks, *self.sources]
            named = libraries.imported_by(sources)
            return {
                "reads": self.inputs.finish(),
                "imports": sorted(self.inputs.imports),
                "unseen": self.unseen or self.connections.unseen or blind_spot(sources, named),
                "versions": libraries.versions(named),
            }

    def find_spec(self, name: str, path: Sequence[str] | None, target: object = None) -> None:
        """Finds nothing, but sees each import."""
        self.inputs.note_import(name.rpartition(".")[2], path or sys.path)

    def _audit(self, event: str, arguments: tuple[Any, ...]) -> None:
        if self.inputs.is_paused:
            return
        if event == "open":
            path, _, flags = arguments
            kind = "extended" if flags & os.O_WRONLY else "file"
            self.inputs.note("made" if flags & (os.O_TRUNC | os.O_EXCL) else kind, path)
        elif event in ("os.listdir", "os.scandir"):
            # An entry's own `stat` goes past the hooks, so take the sizes of them all.
            kind = "sizes" if event == "os.scandir" and _called_by_author(1) else "list"
            self.inputs.note(kind, "." if arguments[0] is None else arguments[0])
        elif event == "os.mkdir":
            self.inputs.note("stat", arguments[0])
            self.inputs.note("made", arguments[0])
        elif event == "os.chdir":  # Relative paths start from where it really led.
            self.inputs.note("stat", arguments[0])
            self.inputs.note("link", arguments[0])
        elif event == "os.rename":
            self.inputs.note("file", arguments[0])
            self.inputs.note("made", arguments[1])
        elif event == "import":
            self.inputs.note(
                "file", arguments[1], always=True
            )  # An extension module's file, if any.
        elif event == "sqlite3.connect":
            files: list[str] = []
            with self.inputs.paused(), suppress(ValueError, TypeError):  # SQLite will object.
                files += database_files(os.fsdecode(arguments[0]))
            for file in files:
                self.inputs.note("file", file)
        elif event == "sqlite3.connect/handle":
            self.connections.opened(arguments[0])
        elif event == "sqlite3.load_extension":
            self.unseen = "it uses an extension of SQLite"
        elif event == "subprocess.Popen" or event in _LAUNCHES:
            program = os.path.basename(str(arguments[0])) if arguments else ""
            if program not in _SYSTEM_PROBES and not is_importing():
                self.unseen = "it starts another process"
        elif event in ("socket.connect", "socket.sendto") and not is_importing():
            self.unseen = "it uses the network"

    def _wrap_lookup(self, name: str, *kinds: str) -> None:
        """`exists` and its kin raise no audit event."""
        original: Callable[..., Any] = getattr(os, name)

        @functools.wraps(original)
        def lookup(path: Any, *arguments: Any, **options: Any) -> Any:
            if options.get("dir_fd") is None:
                for kind in kinds:
                    self.inputs.note(kind, path)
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
                self.inputs.reads[f"env:{name}"] = start.of(f"env:{name}")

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

    def _wrap_loaders(self) -> None:
        from_source, from_archive = SourceFileLoader.get_code, zipimporter.get_code
        from_bytecode = SourcelessFileLoader.get_code

        def source_code(loader: SourceFileLoader, name: str) -> CodeType | None:
            if libraries.is_library(loader.path) or libraries.is_engine(loader.path):
                return from_source(loader, name)
            # Not from a `.pyc`, which hides an edit of the same size made within a second.
            self.inputs.note("file", loader.path, always=True)
            data = loader.get_data(loader.path)
            self.sources.append(data.decode(errors="replace"))
            return compile(data, loader.path, "exec", dont_inherit=True)

        def archived_code(loader: zipimporter, name: str) -> CodeType:
            if libraries.is_library(loader.archive):
                return from_archive(loader, name)
            self.inputs.note("file", loader.archive, always=True)
            with suppress(UnicodeDecodeError):
                self.sources.append(loader.get_source(name) or "")
            code = from_archive(loader, name)
            libraries.archived.add(code.co_filename)
            return code

        def bytecode(loader: SourcelessFileLoader, name: str) -> CodeType | None:
            self.inputs.note("file", loader.path, always=True)
            return from_bytecode(loader, name)

        SourceFileLoader.get_code = source_code  # type: ignore[method-assign,assignment]
        zipimporter.get_code = archived_code  # type: ignore[method-assign,assignment]
        SourcelessFileLoader.get_code = bytecode  # type: ignore[method-assign,assignment]
