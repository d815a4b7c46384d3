"""Content hashes of the code that a job runs. Snakemake does not notice an edit to an imported module."""

import ast
import functools
import hashlib
import json
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from clustrobust.files import checksum
from clustrobust.installation import PACKAGE

PAGE_ASSETS = (".html", ".css", ".js", ".j2", ".jinja", ".svg")
# The worker only hands a script its arguments and reports how it ended, so no result depends on it or on its imports.
WORKER = PACKAGE / "study" / "worker.py"


def digest(content: Any) -> str:
    return hashlib.sha256(json.dumps(content, sort_keys=True, default=str).encode()).hexdigest()[:20]


@functools.cache
def code_hash(*entries: Path, root: Path = PACKAGE.parent, package: str = "clustrobust") -> str:
    """Hash of `entries` and of all under `root` that they import, directly or not, whose name begins with `package`."""
    return digest(sorted(checksum(file) or "" for file in source_files(entries, root, package)))


def source_files(entries: Iterable[Path], root: Path, package: str) -> set[Path]:
    found: set[Path] = set()
    waiting = list(entries)
    while waiting:
        file = waiting.pop()
        if file not in found and file != WORKER:
            found.add(file)
            waiting += _imported_files(file, root, package)
    folders = {file.parent for file in found if file.is_relative_to(PACKAGE)}
    return found.union(*(_assets(folder) for folder in folders))


@functools.cache
def module_files(module: str, root: Path) -> list[Path]:
    """The files under `root` that a dotted name depends on, outermost first."""
    stem, package = root.joinpath(*module.split(".")), module.rpartition(".")[0]
    found = [file for file in (stem / "__init__.py", stem.with_name(f"{stem.name}.py")) if file.is_file()]
    outer = module_files(package, root) if package else []
    # Our own __init__.py holds only the version and the public names, so it counts only for code that imports those.
    return found if found and outer == [PACKAGE / "__init__.py"] else outer + found


@functools.cache
def _imported_files(file: Path, root: Path, package: str) -> list[Path]:
    try:
        tree = ast.parse(file.read_bytes())
    except SyntaxError:
        return []  # the job that imports it fails, and says why
    names: list[str] = []
    for node in _statements(tree):
        if isinstance(node, ast.Import):
            names += (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            base = file.relative_to(root).parts[: -node.level] if node.level else ()
            names += (".".join(filter(None, [*base, node.module, alias.name])) for alias in node.names)
    return [imported for name in names if name.startswith(package) for imported in module_files(name, root)]


def _statements(node: ast.AST) -> Iterator[ast.AST]:
    """As `ast.walk`, but for the expressions, which are most of a file and hold no import."""
    for block in ("body", "orelse", "finalbody", "handlers", "cases"):
        for statement in getattr(node, block, ()):
            yield statement
            yield from _statements(statement)


@functools.cache
def _assets(folder: Path) -> set[Path]:
    """Templates and the like, in a package's folder or in plain folders below it."""
    assets = {file for file in folder.iterdir() if file.suffix in PAGE_ASSETS}
    plain = [inner for inner in folder.iterdir() if inner.is_dir() and not (inner / "__init__.py").exists()]
    return assets.union(*(_assets(inner) for inner in plain))
