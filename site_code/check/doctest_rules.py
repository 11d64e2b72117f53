"""Whether a written output agrees with the live one, by doctest's rules and pytest's additions."""

import configparser
import doctest
import re
import tomllib
from collections.abc import Callable, Mapping
from decimal import Decimal
from pathlib import Path
from typing import Any

# Where pytest looks for its settings, in its order, and under which headings.
_PYTEST_SETTINGS = {
    **dict.fromkeys(("pytest.toml", ".pytest.toml", "pytest.ini", ".pytest.ini"), "pytest"),
    "pyproject.toml": "tool.pytest",
    "tox.ini": "pytest",
    "setup.cfg": "tool:pytest",
}
_FLOAT = re.compile(r"[+-]?(?:(?:\d*\.\d+|\d+\.)(?:[eE][+-]?\d{1,4})?|\d+[eE][+-]?\d{1,4})")  # 3.14
_ANY_ADDRESS = re.compile(r" at (?:0x)?\.\.\.(?=>)")  # <Bird object at 0x...>
_PREFIXES = {"ALLOW_UNICODE": "[uU]", "ALLOW_BYTES": "[bB]"}


def project_flags(page: Path) -> dict[str, bool]:
    """ELLIPSIS, and the `doctest_optionflags` that pytest would use for the file at `page`."""
    for folder in page.parents:
        for name, heading in _PYTEST_SETTINGS.items():
            if (settings := _settings(folder / name, heading)) is not None:
                given = settings.get("doctest_optionflags", "")
                names = given if isinstance(given, list) else str(given).split()
                return dict.fromkeys(["ELLIPSIS", *map(str, names)], True)
    return {"ELLIPSIS": True}


def _settings(file: Path, heading: str) -> Mapping[str, Any] | None:
    """None if pytest would look further, or could not read the file either."""
    try:
        text = file.read_text(encoding="utf-8-sig")
        if file.suffix == ".toml":
            table = tomllib.loads(text)
            for key in heading.split("."):
                table = table[key]
            return dict(table.get("ini_options", table))
        parser = configparser.ConfigParser(interpolation=None, strict=False)
        parser.read_string(text)
        return dict(parser[heading])
    except (OSError, ValueError, KeyError, TypeError, AttributeError, configparser.Error):
        return None


def output_agrees(written: str, live: str, flags: Mapping[str, bool]) -> bool:
    """Spaces at the end of a line do not count, and neither do tabs against spaces."""
    if flags.get("IGNORE_OUTPUT"):
        return True
    written, live = _plain(written), _plain(live)
    if " at " not in live:  # The run takes addresses out of what it displays.
        written = _ANY_ADDRESS.sub("", written)
    for flag, letter in _PREFIXES.items():
        if flags.get(flag):
            prefix = re.compile(rf"(?<!\w){letter}(?=[rR]?['\"])")  # The b of b'text'.
            written, live = prefix.sub("", written), prefix.sub("", live)
    bits = sum(doctest.OPTIONFLAGS_BY_NAME.get(name, 0) for name, is_on in flags.items() if is_on)
    near = [_respelt(written, live, rule) for name, rule in _NEAR.items() if flags.get(name)]
    return any(doctest.OutputChecker().check_output(written, each, bits) for each in [live, *near])


def _plain(text: str) -> str:
    lines = text.removesuffix("\n").split("\n") if text else []
    return "".join(f"{line.rstrip().expandtabs()}\n" for line in lines)


def _within_last_digit(written: Decimal, live: Decimal) -> bool:
    return abs(written - live) <= Decimal(1).scaleb(int(written.as_tuple().exponent))


def _is_close(written: Decimal, live: Decimal) -> bool:
    return abs(written - live) <= Decimal("1e-8") + Decimal("1e-5") * abs(live)


_NEAR = {"NUMBER": _within_last_digit, "FLOAT_CMP": _is_close}  # pytest's, and doctestplus's.


def _respelt(written: str, live: str, is_near: Callable[[Decimal, Decimal], bool]) -> str:
    """`live`, with each float spelt as the one in `written` if it is near enough to that."""
    wanted = _FLOAT.findall(written)
    if len(wanted) != len(_FLOAT.findall(live)):
        return live
    spellings = iter(wanted)

    def respelt(match: re.Match[str]) -> str:
        spelling: str = next(spellings)
        return spelling if is_near(Decimal(spelling), Decimal(match[0])) else match[0]

    return _FLOAT.sub(respelt, live)


def exception_agrees(written: str, live: str, flags: Mapping[str, bool]) -> bool:
    is_enough = flags.get("IGNORE_EXCEPTION_DETAIL") and same_exception(written, live)
    return is_enough or output_agrees(written, live, flags)


def same_exception(written: str, live: str) -> bool:
    """Whether both name one class, whatever its module and its message."""
    names = {re.split(r"[:\n]", each)[0].rpartition(".")[2] for each in (written, live)}
    return len(names) == 1
