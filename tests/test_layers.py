"""Imports go one way, from the command down to the inputs, and every folder stays small."""

import ast
from collections import defaultdict
from functools import cache
from graphlib import TopologicalSorter
from pathlib import Path

import pytest

import clustergrade

LAYERS = [
    "__main__",
    "cli",
    "api",
    "report",
    "analysis",
    "indices",
    "distances",
    "inputs",
    "parallel",
    "utils",
    "config",
    "process",
]
MOST_MODULES = 12
ROOT = Path(clustergrade.__file__).parent
# A module goes by the parts of its name, such as ("api", "grade").
MODULES = {
    path.relative_to(ROOT).with_suffix("").parts: path
    for path in sorted(ROOT.rglob("*.py"))
    if path.name != "__init__.py"
}
FOLDERS = sorted({module[:depth] for module in MODULES for depth in range(len(module))})
every_folder = pytest.mark.parametrize("folder", FOLDERS, ids=lambda parts: "/".join(parts) or ".")


def imported_names(path):
    """Also those inside functions and for type checking, which hide a circle but do not cut it."""
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            assert not node.level, f"{path} has a relative import"
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


@cache
def imports():
    """Pairs of a module and one that it imports."""
    pairs = []
    for module, path in MODULES.items():
        for name in imported_names(path):
            package, *parts = name.split(".")
            if package == "clustergrade" and parts != ["__version__"]:
                found = {tuple(parts), tuple(parts[:-1])} & MODULES.keys()
                # The package's own names are those of the api layer.
                assert found or len(parts) < 2, f"{path} imports {name}, which is in no module"
                pairs.append((module, found.pop() if found else ("api", "__init__")))
    return pairs


def test_no_layer_imports_one_above_it():
    assert [(a, b) for a, b in imports() if LAYERS.index(b[0]) < LAYERS.index(a[0])] == []


@every_folder
def test_the_modules_and_subfolders_of_a_folder_form_no_circle(folder):
    """A circle of modules anywhere shows as one here, in the deepest folder that holds it."""
    depth, needs = len(folder), defaultdict(set)
    for a, b in imports():
        if a[:depth] == b[:depth] == folder and a[depth] != b[depth]:
            needs[a[depth]].add(b[depth])
    TopologicalSorter(needs).prepare()


@every_folder
def test_a_folder_has_few_modules_and_says_what_they_are_for(folder):
    assert sum(module[:-1] == folder for module in MODULES) <= MOST_MODULES
    source = ROOT.joinpath(*folder, "__init__.py").read_text(encoding="utf-8")
    assert ast.get_docstring(ast.parse(source))
