"""The surroundings that a page runs in."""

import hashlib
import os
import platform
import sys
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from site_code.run.fingerprints import digest

FIXED = {
    "PYTHONHASHSEED": "0",
    "PYTHONUTF8": "1",
    "PYTHONIOENCODING": "utf-8",
    "PYTHONUNBUFFERED": "1",  # Keeps Python's, C's and children's output in order.
    "PYTHONOPTIMIZE": "",  # A lesson's `assert` must run.
    "PYTHONBREAKPOINT": "0",
    "COLUMNS": "80",
    "LINES": "24",
    "MPLBACKEND": "module://site_code.run.figures",
    **dict.fromkeys(
        [f"{library}_NUM_THREADS" for library in ("OMP", "MKL", "OPENBLAS", "NUMEXPR", "NUMBA")]
        + ["VECLIB_MAXIMUM_THREADS", "POLARS_MAX_THREADS"],
        "1",
    ),
}

# NumPy has renamed its kernels over time, and passes over the names that it does not know.
_NUMPY_KERNELS = (
    "X86_V3 X86_V4 AVX F16C FMA3 AVX2 AVX512F AVX512CD AVX512_KNL AVX512_KNM AVX512_SKX "
    "AVX512_CLX AVX512_CNL AVX512_ICL AVX512_SPR"
)
_IS_X86 = platform.machine() in ("x86_64", "AMD64")
PLAINEST_MACHINE = {
    "PYTHONHASHSEED": "1",
    "ATEN_CPU_CAPABILITY": "default",
    "MKL_CBWR": "COMPATIBLE",
    "ONEDNN_MAX_CPU_ISA": "SSE41",
    "NPY_DISABLE_CPU_FEATURES": _NUMPY_KERNELS if _IS_X86 else "SVE",
    "OPENBLAS_CORETYPE": "Nehalem" if _IS_X86 else "ARMV8",
}

# Python runs these, or what they redirect to, before anything can watch.
_STARTUP_MODULES = ("__editable__", "_editable_impl_", "sitecustomize.", "usercustomize.")


def page_environment(changes: Mapping[str, str] | None = None) -> dict[str, str]:
    return {**os.environ, **FIXED, **(changes or {})}


def _package_folders() -> dict[str, list[str]]:
    """The names in each folder from which packages are imported."""
    folders = [*sys.path[1:], *os.environ.get("PYTHONPATH", "").split(os.pathsep)]
    return {folder: os.listdir(folder) for folder in folders if os.path.isdir(folder)}


def installed_packages() -> list[str]:
    """Each package as `name-version`, read from folder names: far quicker than its metadata."""
    return sorted(
        {
            name.rpartition(".")[0]
            for names in _package_folders().values()
            for name in names
            if name.endswith((".dist-info", ".egg-info"))
        }
    )


def describe_installs(root: str) -> dict[str, str]:
    """Where packages come from when their version does not say, by a name to report.

    That is so for an editable install, a link, and a package built from a folder or a repository.
    """
    found: dict[str, str] = {}
    for folder, names in sorted(_package_folders().items()):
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


def describe_setup() -> dict[str, str]:
    """All that a run depends on beside its steps and what it reads, by a name to report."""
    engine = hashlib.sha256()
    here = Path(__file__).parent
    for file in (*sorted(here.glob("*.py")), here.parent / "parse" / "prose" / "formulas.py"):
        engine.update(file.read_bytes())
    environment = page_environment()
    return {
        "Python": f"{platform.python_version()} {sys.platform} {platform.machine()}",
        "the engine": engine.hexdigest(),
        **{name: environment.get(name, "") for name in (*PLAINEST_MACHINE, "PYTHONPATH", "TZ")},
        **{f"the package {each.partition('-')[0]}": each for each in installed_packages()},
    }


def first_difference(ours: Mapping[str, str], theirs: Mapping[str, str]) -> str:
    return next((name for name in {**ours, **theirs} if ours.get(name) != theirs.get(name)), "")
