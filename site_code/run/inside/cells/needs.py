"""Tell which cells cannot run where IPython is not installed."""

import re

from ...records import Step
from .commands import only_installs

# Magics that change nothing here, as `%matplotlib inline`.
_IDLE = re.compile(r"%(?:matplotlib|pip|conda|config +InlineBackend)\b")
# What only IPython defines, as `Out`, `__` or `_3`.
_ITS_NAME = re.compile(r"get_ipython|In|Out|_{2,3}|_i?\d+")


class NeedsIPython(Exception):
    def __init__(self, subject: str) -> None:
        super().__init__(f"`{subject}` needs IPython, which is not installed")


def refuse_magics(step: Step) -> None:
    """Raise for the first magic of the cell that cannot be passed over."""
    is_continued = False
    for written, plain in zip(step.code.split("\n"), step.python.split("\n"), strict=True):
        line = written.strip()
        is_idle = _IDLE.match(line) or (line.startswith("!") and only_installs(line[1:]))
        if line != plain.strip() and not (is_idle or is_continued):
            raise NeedsIPython(line)
        is_continued = line.endswith("\\")


def refuse_name(error: NameError) -> None:
    """Raise in the place of `error`, if IPython would have defined its name."""
    if _ITS_NAME.fullmatch(error.name or ""):
        raise NeedsIPython(error.name or "").with_traceback(error.__traceback__) from None
