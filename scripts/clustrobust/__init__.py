"""How much a clustering algorithm's output changes as its settings change."""

from importlib import import_module
from typing import Any

__version__ = "0.1.0"
__all__ = ["robustness"]


def __getattr__(name: str) -> Any:
    # Imported on first use, so that no job depends on the metric by importing the package.
    if name == "robustness":
        return import_module("clustrobust.metrics.labels").robustness
    raise AttributeError(f"module 'clustrobust' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
