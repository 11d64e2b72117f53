"""Short digests of what a run read, to tell later whether any of it has changed.

A key is `kind:name`. The kinds are `file` (its content), `made` (a file that the run wrote),
`stat` (looked for), `link` (where a path leads), `list` (a folder), `sizes` (of its entries too),
`modules` (which of the imported names a folder could supply), `depends` (a pattern from the front
matter) and `env`. Paths inside the project are relative to it.
"""

import glob
import hashlib
import os
import re
import stat
from collections.abc import Collection, Iterable, Mapping

MISSING = "missing"
ALL_VARIABLES = "="  # No variable can have this name.
_OWN_FOLDERS = re.compile(
    r"(?:__pycache__|\.cache|\.checked-lessons-[0-9a-f]{32})/"
)  # A build makes these.


def digest(text: object) -> str:
    return hashlib.sha256(ascii(text).encode()).hexdigest()[:32]


def file_digest(path: str) -> str:
    if not os.path.isfile(path):  # Never read from a pipe or a device.
        return stat_digest(path)
    try:
        with open(path, "rb") as stream:
            return hashlib.file_digest(stream, "sha256").hexdigest()[:32]
    except OSError:
        return "unreadable"


def stat_digest(path: str) -> str:
    try:
        status = os.stat(path)
    except OSError:
        return MISSING
    return "folder" if stat.S_ISDIR(status.st_mode) else f"{status.st_size} bytes"


def link_digest(path: str, root: str) -> str:
    """Of where `path` leads and, if it is a link, of how that is written."""
    try:
        written = os.readlink(path)
    except OSError:
        written = ""
    ends = (written, os.path.realpath(path))
    return digest([(end + os.sep).removeprefix(root + os.sep) for end in ends])


def signature(path: str) -> tuple[int, int, int] | None:
    """Changes with every write, even one that is undone."""
    try:
        status = os.stat(path)
    except OSError:
        return None
    return status.st_mtime_ns, status.st_ctime_ns, status.st_size


def listing(path: str) -> list[str] | None:
    try:
        with os.scandir(path) as entries:
            names = [entry.name + "/" * entry.is_dir() for entry in entries]
    except OSError:
        return None
    return sorted(name for name in names if not _OWN_FOLDERS.fullmatch(name))


def modules_digest(entries: Iterable[str] | None, names: Collection[str]) -> str:
    importable = (entry for entry in entries or () if entry.endswith(("/", ".py", ".so", ".pyc")))
    return digest([entry for entry in importable if entry.rstrip("/").split(".")[0] in names])


def files_matching(root: str, pattern: str) -> list[str]:
    names = {pattern, *glob.glob(pattern, root_dir=root, recursive=True)}
    for name in list(names):
        inside = os.path.join(glob.escape(name), "**")
        names.update(glob.glob(inside, root_dir=root, recursive=True, include_hidden=True))
    return sorted(name for name in names if "__pycache__" not in name)


class Fingerprints:
    """The project as it is now. Each thing is looked at once, so keep one only briefly."""

    def __init__(self, root: str, environment: Mapping[str, str]) -> None:
        self.root = root
        self.environment = environment
        self._digests: dict[str, str] = {}
        self._listings: dict[str, list[str] | None] = {}

    def of(self, key: str, imports: Collection[str] = ()) -> str:
        kind, _, name = key.partition(":")
        path = os.path.join(self.root, name)
        if kind == "modules":
            if path not in self._listings:
                self._listings[path] = listing(path)
            return modules_digest(self._listings[path], imports)
        if key not in self._digests:
            self._digests[key] = self._take(kind, name, path)
        return self._digests[key]

    def _take(self, kind: str, name: str, path: str) -> str:
        match kind:
            case "env" if name == ALL_VARIABLES:
                return digest(sorted(self.environment))
            case "env":
                return digest(self.environment.get(name))
            case "stat":
                return stat_digest(path)
            case "link":
                return link_digest(path, self.root)
            case "list":
                return digest(listing(path))
            case "sizes":
                names = listing(path) or []
                return digest([(each, stat_digest(os.path.join(path, each))) for each in names])
            case "depends":
                files = files_matching(self.root, name)
                return digest([(file, self.of(f"file:{file}")) for file in files])
        return file_digest(path)

    def first_change(self, reads: Mapping[str, str], imports: Iterable[str]) -> str:
        """In words, or nothing if all is as it was."""
        names = set(imports)
        for key, before in reads.items():
            if self.of(key, names) != before:
                kind, _, name = key.partition(":")
                subject = {
                    "env": "the environment" if name == ALL_VARIABLES else f"${name}",
                    "link": f"where {name} leads",
                    "modules": f"the modules in {name}/",
                }.get(kind, name)
                return f"{subject} {'appeared' if before == MISSING else 'changed'}"
        return ""
