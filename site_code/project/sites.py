"""Find the site that a path belongs to, without loading a generator unless there is one."""

import os
from collections.abc import Iterable
from pathlib import Path

from site_code.project.plugin_list import PLUGIN

CONFIG_NAMES = ("mkdocs.yml", "mkdocs.yaml", "properdocs.yml", "properdocs.yaml")


def config_in(folder: Path) -> Path | None:
    """The site's settings file in `folder`, if there is one."""
    return next((folder / name for name in CONFIG_NAMES if os.path.exists(folder / name)), None)


def may_list_the_plugin(config_file: Path) -> bool:
    """False for a site that does not use the engine, whose pages are therefore lone."""
    try:
        data = config_file.read_bytes()
    except OSError:
        return True  # Loading it will say what is wrong.
    return PLUGIN.encode() in data or b"INHERIT" in data


def nearest_site(folders: Iterable[Path]) -> Path | None:
    """The settings file of the first of `folders` that has a site with the engine."""
    found = filter(None, map(config_in, folders))
    return next(filter(may_list_the_plugin, found), None)
