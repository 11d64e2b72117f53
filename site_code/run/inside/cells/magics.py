"""The magics that behave otherwise on a page than in Jupyter."""

# mypy: allow-untyped-calls

import inspect
import io
import sys
import traceback
from typing import Any

from IPython.core.error import UsageError
from IPython.utils.text import LSString, SList

from .. import internals
from ..display.bundles import TIMING
from ..display.outlet import Display
from ..import_hooks import when_imported
from .commands import Command

_INSTALLING = ("pip", "conda", "mamba", "micromamba", "uv")
_BACKENDS = (  # How their names start.
    *("inline", "widget", "ipympl", "notebook", "nbagg", "auto", "agg", "svg", "pdf", "ps"),
    *("qt", "tk", "gtk", "wx", "osx", "macosx", "webagg", "cairo", "module://"),
)


def adapt_magics(shell: Any, display: Display) -> None:
    """Keep magics from installing, from opening windows, and from failing in silence."""

    def print_timing(*values: object, **options: Any) -> None:
        print(*values, **{**options, "file": (text := io.StringIO())})
        if isinstance(sys.stdout, io.StringIO):  # It is being captured.
            sys.stdout.write(text.getvalue())
        elif text.getvalue().strip():
            display.publish({TIMING: text.getvalue()}, {})

    def page(_: object, data: Any, **__: object) -> None:
        text = data.get("text/plain", "") if isinstance(data, dict) else data
        callers = traceback.walk_stack(inspect.currentframe())
        if any(each.f_globals.get("__name__") == internals.TIMING_MAGICS for each, _ in callers):
            print_timing(text)  # A profile.
        else:  # Help, without the place of its file on this machine.
            print("\n".join(line for line in text.splitlines() if not line.startswith("File:")))

    def system(cmd: str) -> None:
        command = Command(shell.var_expand(cmd, depth=1))
        sys.stdout.writelines(command)
        shell.user_ns["_exit_code"] = command.status

    def getoutput(cmd: str, split: bool = True, depth: int = 0) -> object:
        text = "".join(Command(shell.var_expand(cmd, depth=depth + 1)))
        return SList(text.splitlines()) if split else LSString(text)

    shell.system, shell.getoutput, shell.enable_matplotlib = system, getoutput, _keep_backend
    shell.set_hook("show_in_pager", page)
    shell.colors = "nocolor"
    for name in _INSTALLING:
        shell.register_magic_function(lambda line: None, "line", name)
    # These modules have no hook for what they report, so their own `print` is replaced.
    when_imported(
        internals.TIMING_MAGICS, lambda module: module.__dict__.update(print=print_timing)
    )
    for name in internals.COMPLAINING_MAGICS:
        when_imported(
            name, lambda module: module.__dict__.update(print=_print_or_fail, error=_fail)
        )


def _keep_backend(gui: str | None = None) -> tuple[None, str]:
    """For `%matplotlib`. Figures go on the page, whichever backend it names."""
    if gui and not gui.lower().startswith(_BACKENDS):
        raise UsageError(f"`{gui}` is not one of Matplotlib's backends")
    return None, "inline"


def _print_or_fail(*values: object, **options: Any) -> None:
    """A magic that prints while it handles an `OSError` has failed, as `%cd` does."""
    error = sys.exc_info()[1]
    caught_by = error and error.__traceback__ and error.__traceback__.tb_frame
    if isinstance(error, OSError) and caught_by is internals.frame_above(1):
        raise error
    print(*values, **options)


def _fail(complaint: object) -> None:
    raise UsageError(str(complaint))
