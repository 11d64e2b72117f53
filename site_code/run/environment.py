"""The surroundings that a page runs in."""

import hashlib
import os
import platform
import sys
from collections.abc import Mapping
from pathlib import Path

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


def page_environment(changes: Mapping[str, str] | None = None) -> dict[str, str]:
    return {**os.environ, **FIXED, **(changes or {})}


def installed_packages() -> list[str]:
    """Each package as `name-version`, read from folder names: far quicker than its metadata."""
    folders = [*sys.path[1:], *os.environ.get("PYTHONPATH", "").split(os.pathsep)]
    return sorted(
        {
            name.rpartition(".")[0]
            for folder in folders
            if os.path.isdir(folder)
            for name in os.listdir(folder)
            if name.endswith((".dist-info", ".egg-info"))
        }
    )


def describe_setup() -> dict[str, str]:
    """All that a run depends on beside its steps and what it reads, by a name to report."""
    engine = hashlib.sha256()
    for file in sorted(Path(__file__).parent.glob("*.py")):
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
