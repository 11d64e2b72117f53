import ast
import subprocess
import sys

import pytest

from tests.support import ROOT

LAYERS = ["parse", "run", "check", "pipeline", "publish", "commands"]


def imports_of(layer):
    folder = ROOT / "site_code" / layer
    files = list(folder.rglob("*.py")) or [folder.with_suffix(".py")]
    for file in files:
        for node in ast.walk(ast.parse(file.read_text(encoding="utf-8"))):
            if isinstance(node, ast.Import):
                yield from (alias.name for alias in node.names)
            elif isinstance(node, ast.ImportFrom):
                assert node.level == 0, f"{file} has a relative import"
                yield from (f"{node.module}.{alias.name}" for alias in node.names)


def own_layers(layer):
    return {name.split(".")[1] for name in imports_of(layer) if name.startswith("site_code.")}


@pytest.mark.parametrize("layer", LAYERS)
def test_imports_flow_one_way(layer):
    assert own_layers(layer) <= set(LAYERS[: LAYERS.index(layer) + 1])


def test_teaching_code_knows_nothing_of_the_engine():
    assert own_layers("course") <= {"course"}


@pytest.mark.parametrize("layer", LAYERS[:4])
def test_the_core_names_no_site_generator(layer):
    generators = ("mkdocs", "material", "properdocs", "markdown_exec")
    assert not [name for name in imports_of(layer) if name.startswith(generators)]


def test_the_core_does_not_load_mkdocs_by_way_of_a_library():
    code = "import site_code.pipeline, sys; print('mkdocs' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "False\n"
