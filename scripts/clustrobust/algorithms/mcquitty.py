"""McQuitty's linkage (WPGMA): a merged cluster's distance is the plain mean of its two parts' distances."""

from collections.abc import Iterator

from clustrobust.algorithms.hierarchical.cuts import sweep_cuts
from clustrobust.algorithms.method import Method
from clustrobust.algorithms.task import Task
from clustrobust.runs import Run

METHOD = Method(
    label="McQuitty",
    family="Hierarchical",
    setting="k",
    setting_label="Number of clusters",
    values=list(range(200, 301, 10)),
    value_schema={"type": "integer", "minimum": 1},
    implementation="clustrobust (as R's dist, hclust and cutree)",
    citation="McQuitty 1966, Educational and Psychological Measurement 26:825-831",
    memory_mb=lambda shape: shape.items * (4 * shape.items + 40 * shape.samples) / 1e6,
    cpu_seconds=lambda shape: 1 + shape.items**2 * (100 + shape.samples) / 1e10,
    options={
        "distance": {"enum": ["euclidean", "correlation"], "default": "euclidean", "description": "Euclidean or 1 - r"},
        "gaps": {"enum": ["skip", "fill", "drop"], "default": "skip", "description": "Skip, use row mean, or drop row"},
    },
    nested=True,
    counts_clusters=True,
    complexity=2,
)


def sweep(task: Task) -> Iterator[Run]:
    return sweep_cuts(task, "mcquitty")
