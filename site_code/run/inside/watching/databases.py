"""See which files SQLite opens, which it does from native code."""

import functools
import os
import sys
from collections.abc import Callable, Iterator
from typing import Any
from urllib.parse import unquote_to_bytes, urlsplit


def database_files(name: str) -> Iterator[str]:
    """The files that a connection to `name` may read. It is a path, or a `file:` URI."""
    if _is_temporary(name):
        return
    paths = [name]  # Whether it is taken as a URI depends on an option that is not audited.
    if name.startswith("file:"):
        paths.append(os.fsdecode(unquote_to_bytes(os.fsencode(urlsplit(name).path))))
    for path in filter(None, paths):
        yield from (path, path + "-wal", os.path.realpath(path) + "-wal")


def _is_temporary(name: str) -> bool:
    return name in ("", ":memory:")


class Connections:
    """Asks SQLite itself about `ATTACH`, since the statement may come from anywhere."""

    def __init__(self) -> None:
        self.attaches = False
        self._unwatched: set[int] = set()

    @property
    def unseen(self) -> str:
        """Why the files that were connected to may not be all that SQLite read, or nothing."""
        if self.attaches:
            return "it uses SQLite's ATTACH"
        return "it uses sqlite3.Connection without `connect`" if self._unwatched else ""

    def opened(self, connection: object) -> None:
        """Note a new connection. Its audit event comes before it will take an authorizer."""
        # One that `connect` never saw may have died and left its address to this one.
        self._unwatched.add(0 if id(connection) in self._unwatched else id(connection))

    def watching(self, original: Callable[..., Any]) -> Callable[..., Any]:
        """A stand-in for `sqlite3.connect`, whose connections tell of each `ATTACH`."""
        module = sys.modules["sqlite3.dbapi2"]

        def authorize(action: int, name: str | None, *_: object) -> Any:
            # The name is None when it is a parameter or an expression.
            if action == module.SQLITE_ATTACH and (name is None or not _is_temporary(name)):
                self.attaches = True
            return module.SQLITE_OK

        @functools.wraps(original)
        def connect(*arguments: Any, **options: Any) -> Any:
            connection = original(*arguments, **options)
            if isinstance(connection, module.Connection):
                module.Connection.set_authorizer(connection, authorize)
                self._unwatched.discard(id(connection))
            return connection

        return connect
