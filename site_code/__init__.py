"""Check that the numbers in a page's prose agree with its code.

These names are the whole API. They load on first use, because a page's process and the course's
helpers import this package too.
"""

TYPE_CHECKING = False  # Importing `typing` for this would slow each page's start.
if TYPE_CHECKING:
    from site_code.api import CannotCheck, Finding, Format, Report, check

__all__ = ["CannotCheck", "Finding", "Format", "Report", "check"]


def __getattr__(name: str) -> object:
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from importlib import import_module

    # `check` is the package of that name, which can be called.
    return (
        import_module("site_code.check")
        if name == "check"
        else getattr(import_module("site_code.api"), name)
    )


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
