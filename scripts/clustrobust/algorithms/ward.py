"""Ward's linkage: each merge adds least to the within-cluster sum of squares."""

from collections.abc import Iterator

from clustrobust.algorithms.hierarchical.cuts import sweep_cuts
from clustrobust.algorithms.method import Method
from clustrobust.algorithms.task import Task
from clustrobust.runs import Run

METHOD = Method(
    label="Ward",
    family="Hierarchical",
    setting="k",
    setting_label="Number of clusters",
    values=list(range(200, 301, 10)),
    value_schema={"type": "integer", "minimum": 1},
    implementation="clustrobust (as R's dist, hclust and cutree)",
    citation="Ward 1963, Journal of the American Statistical Association 58:236-244",
    memory_mb=lambda shape: shape.items * (4 * shape.items + 40 * shape.samples) / 1e6,
    cpu_seconds=lambda shape: 1 + shape.items**2 * (100 + shape.samples) / 1e10,
    options={
        "distance": {"enum": ["euclidean", "correlation"], "default": "euclidean", "description": "Euclidean or 1 - r"},
        "gaps": {"enum": ["skip", "fill", "drop"], "default": "skip", "description": "Skip, use row mean, or drop row"},
        "variant": {"enum": ["ward.D2", "ward.D"], "default": "ward.D2", "description": "ward.D2 squares distances"},
    },
    nested=True,
    counts_clusters=True,
    complexity=2,
)


def sweep(task: Task) -> Iterator[Run]:
    return sweep_cuts(task, "ward", squared=task.options["variant"] == "ward.D2")
