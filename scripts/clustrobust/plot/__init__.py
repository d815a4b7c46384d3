"""Figures from tables. Each function takes a DataFrame and an optional Axes, draws into that Axes and returns it."""

from importlib import import_module
from typing import Any

_MODULES = {
    "algorithm_table": "tables",
    "graph_table": "tables",
    "worked_example": "tables",
    "robustness": "scores",
    "mean_robustness": "scores",
    "robustness_variation": "scores",
    "sensitivity": "scores",
    "scorecard": "qualities",
    "perturbation": "qualities",
    "agreement": "scores",
    "candidates": "modules",
    "module_heat_map": "modules",
    "module_profile": "modules",
    "eigengenes": "all_modules",
    "module_conditions": "all_modules",
    "module_traits": "all_modules",
    "evidence": "candidate_clusters",
    "silhouettes": "candidate_clusters",
    "cluster_tree": "candidate_clusters",
    "consensus": "clusters",
    "embedding": "clusters",
    "markers": "clusters",
    "survival": "clusters",
}
__all__ = list(_MODULES)


def __getattr__(name: str) -> Any:
    # Imported on first use, so that the report page can import `text` and `colours` without loading matplotlib.
    if name in _MODULES:
        return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
