"""Read the `plugins` of a mkdocs.yml as MkDocs and Material's `group` would, but load none."""

from collections.abc import Iterable, Iterator
from typing import Any

from site_code.parse.finding import CannotCheck

PLUGIN = "checked-lessons"
LISTED_TWICE = f"`{PLUGIN}` is enabled more than once among the plugins; keep one entry"

Entry = tuple[str, dict[str, Any]]  # A name, and its options.


class NotListed(CannotCheck):
    """The site does not use the engine."""


def entries(listed: Any) -> Iterator[Entry]:
    """MkDocs takes plugins and extensions as a mapping, or as a list of names and mappings."""
    items: Iterable[Any] = [listed] if isinstance(listed, dict) else listed or []
    for item in items:
        for name, options in item.items() if isinstance(item, dict) else [(item, None)]:
            yield name, options or {}


def enabled_plugins(listed: Any) -> Iterator[Entry]:
    """Each group gives way to its members, and Material's plugins go by their short names."""
    for name, options in entries(listed):
        short = name.removeprefix("/").removeprefix("material/")
        enabled = options.get("enabled")
        if not isinstance(enabled, bool | None):
            if short in ("group", PLUGIN):
                raise ValueError(f"`enabled` of `{name}` must be true or false, not {enabled!r}")
        elif short == "group":
            yield from enabled_plugins(options.get("plugins") if enabled else None)
        elif enabled is not False:
            yield short, options


def own_options(plugins: Iterable[Entry]) -> dict[str, Any]:
    """Raises ValueError or NotListed unless a build would load this plugin exactly once."""
    found = [options for name, options in plugins if name == PLUGIN]
    if len(found) > 1:
        raise ValueError(LISTED_TWICE)
    if not found:
        advice = "list it, and if it is in a group, give the group `enabled: true`"
        raise NotListed(f"`{PLUGIN}` is not among its plugins, so a build checks nothing; {advice}")
    return found[0]
