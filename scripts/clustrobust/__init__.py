"""How much a clustering algorithm's output changes as its settings change.

    data = clustrobust.read("my.tsv")         the prepared matrix, as a DataFrame
    clustrobust.choose(data)                  clusters of genes, samples or cells, chosen by evidence
    clustrobust.grade(data, clusters)         which of the clusters that you already have are stable
    clustrobust.sweep(data, "qt")             one algorithm at each of its settings, scored
    clustrobust.robustness(labels)            the score of runs that were made elsewhere
    clustrobust.load("results/demo")          the results of a finished study, or of choose

`clustrobust.estimators` has the algorithms as scikit-learn estimators, and `clustrobust.plot` the figures.
"""

import pkgutil
from typing import Any

__version__ = "0.1.0"
__all__ = ["InputError", "choose", "grade", "load", "read", "robustness", "sweep"]

# Imported on first use, so that no job depends on them by importing the package. `__init__.pyi` gives their types.
_LAZY = {
    "InputError": "clustrobust.errors:InputError",
    "choose": "clustrobust.api.choose:choose",
    "estimators": "clustrobust.estimators:",
    "grade": "clustrobust.api.choose:grade",
    "load": "clustrobust.api.load:load",
    "plot": "clustrobust.plot:",
    "read": "clustrobust.api.read:read",
    "robustness": "clustrobust.api.robustness:robustness",
    "sweep": "clustrobust.api.sweep:sweep",
}


def __getattr__(name: str) -> Any:
    if name in _LAZY:
        return pkgutil.resolve_name(_LAZY[name])
    raise AttributeError(f"module 'clustrobust' has no attribute {name!r}")


def __dir__() -> list[str]:
    return list(_LAZY)
