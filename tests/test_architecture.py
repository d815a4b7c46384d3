"""What docs/architecture.md says of the imports."""

import ast

from support import ROOT

PACKAGE = ROOT / "scripts" / "clustrobust"
FLOW = ["_numba", "store", "io", "data", "graph", "algorithms", "metrics", "scorecard", "selection", "tables", "plot"]
FLOW += ["report", "api", "estimators", "jobs", "study", "cli"]


def imports(file):
    for node in ast.walk(ast.parse(file.read_text())):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


def layer(name):
    """The package's single modules and `_utils` lie below all else."""
    return FLOW.index(name) if name in FLOW else -1


def test_no_import_runs_against_the_flow_of_data():
    assert {file.parent.name for file in PACKAGE.glob("*/__init__.py")} <= {"_utils", *FLOW}
    against = [
        f"{file.relative_to(PACKAGE)} imports {name}"
        for file in PACKAGE.rglob("*.py")
        for name in imports(file)
        if name.startswith("clustrobust.")
        and layer(name.split(".")[1]) > layer(file.relative_to(PACKAGE).parts[0].removesuffix(".py"))
    ]
    assert against == []


def test_the_library_knows_nothing_of_snakemake():
    assert not [file for file in PACKAGE.rglob("*.py") for name in imports(file) if name.startswith("snakemake")]
