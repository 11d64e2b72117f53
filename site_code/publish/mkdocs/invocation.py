"""Which of MkDocs' commands is running, where its events do not say.

`serve --clean` announces itself as a build, and Material's `group` plugin announces a start-up that
may have no shutdown. The calls that are under way tell these apart.
"""

import traceback

_GENERATORS = ("mkdocs", "properdocs")


def is_previewing() -> bool:
    return _is_called_from("commands.serve")


def shutdown_will_follow() -> bool:
    """False if a program has called MkDocs' `build` by itself. Ask it in `on_startup`."""
    return _is_called_from("__main__") or not _is_called_from("commands.build")


def _is_called_from(module: str) -> bool:
    names = {f"{generator}.{module}" for generator in _GENERATORS}
    specs = (frame.f_globals.get("__spec__") for frame, _ in traceback.walk_stack(None))
    return any(spec and spec.name in names for spec in specs)
