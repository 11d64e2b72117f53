"""Adapt a library when it is imported, so that a page that never uses it pays nothing."""

import sys
from collections.abc import Callable, Sequence
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any

Adapter = Callable[[Any], None]


def when_imported(name: str, adapt: Adapter) -> None:
    """Call `adapt` with the module before its importer gets it, or now if it is loaded already."""
    if name in sys.modules:
        adapt(sys.modules[name])
    else:
        sys.meta_path.insert(0, _Finder(name, adapt))


class _Finder:
    def __init__(self, name: str, adapt: Adapter) -> None:
        self.name, self.adapt = name, adapt

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        if name != self.name:
            return None
        later = sys.meta_path[sys.meta_path.index(self) + 1 :]
        specs = (each.find_spec(name, path, target) for each in later if hasattr(each, "find_spec"))
        spec = next(filter(None, specs), None)
        if spec and spec.loader:
            spec.loader = _Loader(spec, self.adapt)  # type: ignore[assignment]
        return spec


class _Loader:
    """Stands in for the real loader until the module runs."""

    def __init__(self, spec: ModuleSpec, adapt: Adapter) -> None:
        self.spec, self.adapt = spec, adapt
        self.real: Any = spec.loader

    def __getattr__(self, name: str) -> Any:
        return getattr(self.real, name)

    def exec_module(self, module: ModuleType) -> None:
        self.spec.loader = module.__loader__ = self.real
        self.real.exec_module(module)
        self.adapt(module)
