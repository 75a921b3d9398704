"""Imports go one way, from the command down to the inputs."""

import ast
from pathlib import Path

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
ROOT = Path(clustergrade.__file__).parent


def imported(path):
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            assert not node.level, f"{path} has a relative import"
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


def test_no_layer_imports_one_above_it():
    upward = []
    for path in set(ROOT.rglob("*.py")) - {ROOT / "__init__.py"}:
        layer = LAYERS.index(path.relative_to(ROOT).parts[0].removesuffix(".py"))
        for name in imported(path):
            package, part, *_ = [*name.split("."), "__version__"]
            # The package's own names are those of the api layer.
            part = part if part in LAYERS else "config" if part == "__version__" else "api"
            if package == "clustergrade" and LAYERS.index(part) < layer:
                upward.append(f"{path.relative_to(ROOT)} imports {name}")
    assert not upward
