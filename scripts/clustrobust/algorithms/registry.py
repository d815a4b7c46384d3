"""The list of built-in algorithms."""

import pkgutil
from dataclasses import replace

from clustrobust.algorithms.method import Method
from clustrobust.errors import InputError

# Each name, and the module that declares it as METHOD. A module that declares several says which after a colon.
MODULES = {
    "average": "clustrobust.algorithms.hierarchical:AVERAGE",
    "complete": "clustrobust.algorithms.hierarchical:COMPLETE",
    "mcquitty": "clustrobust.algorithms.hierarchical:MCQUITTY",
    "ward": "clustrobust.algorithms.hierarchical:WARD",
    "kmeans": "clustrobust.algorithms.kmeans",
    "som": "clustrobust.algorithms.som",
    "qt": "clustrobust.algorithms.qt",
    "wgcna": "clustrobust.algorithms.wgcna",
    "paraclique": "clustrobust.algorithms.paraclique",
    "nnn": "clustrobust.algorithms.nnn",
    "click": "clustrobust.algorithms.click",
}
# Candidates of `choose`, which a study runs only if it names them. A user's own algorithm may take such a name.
EXTRAS = {
    "signed_wgcna": "clustrobust.algorithms.wgcna:SIGNED",
    "ica": "clustrobust.algorithms.ica",
    "leiden": "clustrobust.algorithms.leiden",
}
FOR_CELLS = "leiden"  # what a study of single cells runs, unless it names others


def built_ins() -> dict[str, str]:
    return MODULES | EXTRAS


def declaration(name: str) -> Method:
    """A built-in algorithm's Method, with its `sweep` and `default_value` filled in."""
    module, _, attribute = built_ins()[name].partition(":")
    try:
        method: Method = pkgutil.resolve_name(f"{module}:{attribute or 'METHOD'}")
    except Exception as error:  # any mistake in a newly added module
        raise InputError(f"{module} cannot be imported: {error!r}. See docs/architecture.md.") from error
    default = method.values[len(method.values) // 2] if method.default_value is None else method.default_value
    return replace(method, sweep=method.sweep or f"{module}:sweep", default_value=default)
