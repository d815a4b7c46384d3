"""Figures from tables. Each function takes a DataFrame and an optional Axes, draws into that Axes and returns it."""

from importlib import import_module
from typing import Any

_MODULES = {
    "algorithm_table": "tables",
    "graph_table": "tables",
    "worked_example": "example",
    "robustness": "scores",
    "mean_robustness": "averages",
    "robustness_variation": "averages",
    "sensitivity": "readings",
    "scorecard": "qualities",
    "perturbation": "qualities",
    "agreement": "runs",
    "candidates": "modules",
    "module_heat_map": "modules",
    "module_profile": "modules",
    "evidence": "groups",
    "consensus": "groups",
    "cluster_tree": "groups",
}
__all__ = list(_MODULES)


def __getattr__(name: str) -> Any:
    # Imported on first use, so that the report page can share the wording without loading matplotlib.
    if name in _MODULES:
        return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
