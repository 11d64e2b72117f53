"""What every run depends on, whatever it reads: the interpreter, its packages and the engine."""

import hashlib
import os
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from site_code.run.inside.watching.fingerprints import digest
from site_code.run.inside.watching.packages import installed_packages, package_folders
from site_code.run.processes.environment import PLAINEST_MACHINE, page_environment
from site_code.run.processes.interpreter import Interpreter

# Python runs these, or what they redirect to, before anything can watch.
_STARTUP_MODULES = ("__editable__", "_editable_impl_", "sitecustomize.", "usercustomize.")


def describe_installs(root: str, interpreter: Interpreter) -> dict[str, str]:
    """Where packages come from when their version does not say, by a name to report.

    That is so for an editable install, a link, and a package built from a folder or a repository.
    """
    found: dict[str, str] = {}
    for folder, names in sorted(package_folders(interpreter.path).items()):
        has_packages = any(name.endswith(".dist-info") for name in names)
        for name in sorted(names):
            with suppress(OSError):
                if said := _origin(os.path.join(folder, name), among_packages=has_packages):
                    # What a run read inside the project is checked there, wherever that is.
                    key, said = f"the install {name}", said.replace(os.fsencode(root), b".")
                    found[key] = digest((found.get(key), hashlib.sha256(said).digest()))
    return found


def _origin(path: str, *, among_packages: bool) -> bytes:
    """What an entry in a folder of packages says about where code comes from, if anything."""
    name = os.path.basename(path)
    if name.endswith(".dist-info"):
        if not os.path.exists(address := os.path.join(path, "direct_url.json")):
            return b""
        record = Path(path, "RECORD")
        return Path(address).read_bytes() + (record.read_bytes() if record.exists() else b"")
    if name.endswith((".pth", ".egg-link")) or name.startswith(_STARTUP_MODULES):
        with open(path, "rb") as file:
            start = file.read(4096)
            return b"" if b"\0" in start else start + file.read()  # torch's weights are .pth too.
    return os.fsencode(os.path.realpath(path)) if among_packages and os.path.islink(path) else b""


def describe_setup(interpreter: Interpreter) -> dict[str, str]:
    """All that a run depends on beside its steps and what it reads, by a name to report."""
    engine = hashlib.sha256()
    here = Path(__file__).parents[1]
    for file in (*sorted(here.rglob("*.py")), here.parent / "parse" / "prose" / "formulas.py"):
        engine.update(file.read_bytes())
    environment, packages = page_environment(), installed_packages(interpreter.path)
    return {
        "Python": interpreter.version,
        "the engine": engine.hexdigest(),
        **{name: environment.get(name, "") for name in (*PLAINEST_MACHINE, "PYTHONPATH", "TZ")},
        **{f"the package {each.partition('-')[0]}": each for each in packages},
    }


def first_difference(ours: Mapping[str, str], theirs: Mapping[str, str]) -> str:
    return next((name for name in {**ours, **theirs} if ours.get(name) != theirs.get(name)), "")
