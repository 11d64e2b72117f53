"""Tell installed libraries from the project's own code, and find their versions."""

import os
import platform
import re
import site
import sys
import sysconfig
from collections.abc import Iterable

from site_code.run.environment import installed_packages


def _folders(paths: Iterable[str]) -> tuple[str, ...]:
    return tuple({resolve(path) + os.sep for path in paths for resolve in (str, os.path.realpath)})


_SITE_PACKAGES = _folders([*site.getsitepackages(), site.getusersitepackages()])
_LIBRARIES = (*_SITE_PACKAGES, *_folders([sysconfig.get_path("stdlib")]))
_ENGINE = os.path.dirname(__file__) + os.sep
_IMPORT = re.compile(r"(?:^|;)[ \t]*(?:from[ \t]+(\w+)|import[ \t]+([\w., \t]+))", re.MULTILINE)

archived: set[str] = set()  # The author's modules from zip files, whose names may be relative.


def is_library(path: str) -> bool:
    return (path + os.sep).startswith(_LIBRARIES)


def is_engine(path: str) -> bool:
    return (path + os.sep).startswith(_ENGINE)


def is_authors(filename: str) -> bool:
    """Whether code with this file name belongs to the lesson or its helpers."""
    if not os.path.isabs(filename):
        return filename in archived
    return not is_library(filename) and not is_engine(filename)


def imported_by(sources: Iterable[str]) -> set[str]:
    """The loaded top-level modules that these sources import by name."""
    return {
        name
        for source in sources
        for single, several in _IMPORT.findall(source)
        for name in re.findall(r"(?:^|,)\s*(\w+)", single or several)
        if name in sys.modules
    }


def versions(modules: Iterable[str]) -> dict[str, str]:
    installed = {
        name.lower(): version
        for name, _, version in (package.partition("-") for package in installed_packages())
    }
    found = {}
    for module in modules:
        file = getattr(sys.modules[module], "__file__", None) or ""
        if not file.startswith(_SITE_PACKAGES):
            continue
        name = module.lower()
        if name not in installed:  # As sklearn comes from scikit-learn. This look-up is slow.
            from importlib.metadata import packages_distributions

            name = packages_distributions().get(module, [module])[0].lower().replace("-", "_")
        if name in installed:
            found[name.replace("_", "-")] = installed[name]
    return {"Python": platform.python_version(), **dict(sorted(found.items()))}
