"""The hash of all the code that a job runs, a user's plug-in included."""

import sys
from importlib.machinery import PathFinder
from pathlib import Path

from clustrobust._utils.hashing import code_hash, digest, module_files
from clustrobust.algorithms.plan import Plan
from clustrobust.files import checksum
from clustrobust.installation import PACKAGE, SCRIPTS


def job_hash(script: str, plan: Plan | None, plugin_folder: Path) -> str:
    """Snakemake does not notice an edit to an imported module. `plan` is for a script that runs an algorithm."""
    if plan is None:
        return code_hash(SCRIPTS / script)
    parts = [code_hash(SCRIPTS / script, *module_files(plan.sweep.partition(":")[0], PACKAGE.parent))]
    if plan.plugin and "command" in plan.options:
        parts += (checksum(plugin_folder / word) or "" for word in plan.options["command"])
    elif plan.plugin:
        steps = plan.options["estimator"]
        parts += (_estimator_hash(step, plugin_folder) for step in (steps if isinstance(steps, list) else [steps]))
    return digest(parts)


def _estimator_hash(import_path: str, folder: Path) -> str:
    name = import_path.replace(":", ".")
    package = name.partition(".")[0]
    if files := module_files(name, folder):
        return code_hash(*files, root=folder, package="")
    if package == PACKAGE.name:
        return code_hash(*PACKAGE.rglob("*.py"))  # our own estimators import their algorithms by name
    spec = PathFinder.find_spec(package, sys.path)
    if spec is None or spec.origin is None:
        return ""
    origin = Path(spec.origin)
    if "site-packages" in origin.parts:
        return digest(checksum(origin))  # where a released package keeps its version
    root = origin.parents[1 if spec.submodule_search_locations else 0]
    return code_hash(*module_files(name, root), root=root, package=package)
