"""Tell installed libraries from the project's own code."""

import os
import site
import sysconfig
from collections.abc import Iterable


def _folders(paths: Iterable[str]) -> tuple[str, ...]:
    return tuple({resolve(path) + os.sep for path in paths for resolve in (str, os.path.realpath)})


SITE_PACKAGES = _folders([*site.getsitepackages(), site.getusersitepackages()])
_LIBRARIES = (*SITE_PACKAGES, *_folders([sysconfig.get_path("stdlib")]))
_ENGINE = os.path.dirname(os.path.dirname(os.path.dirname(__file__))) + os.sep

archived: set[str] = set()  # The author's modules from zip files, whose names may be relative.


def is_library(path: str) -> bool:
    return (path + os.sep).startswith(_LIBRARIES)


def is_installed(path: str) -> bool:
    return (path + os.sep).startswith(SITE_PACKAGES)


def is_engine(path: str) -> bool:
    return (path + os.sep).startswith(_ENGINE)


def is_authors(filename: str) -> bool:
    """Whether code with this file name belongs to the lesson or its helpers."""
    if not os.path.isabs(filename):
        return filename in archived
    return not is_library(filename) and not is_engine(filename)
