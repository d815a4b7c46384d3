"""Quality threshold (QT) clustering, exact."""

from collections.abc import Iterator

from clustrobust.algorithms.method import Method
from clustrobust.algorithms.qt_distances import Distances
from clustrobust.algorithms.qt_search import cluster
from clustrobust.algorithms.task import Task
from clustrobust.parallel import ordered_map
from clustrobust.runs import Run

METHOD = Method(
    label="QT",
    family="Partitioning",
    setting="diameter",
    setting_label="Maximum cluster diameter",
    values=[0.05, 0.1, 0.15, 0.2, 0.25, 0.3, 0.35, 0.4, 0.45, 0.5],
    value_schema={"type": "number", "exclusiveMinimum": 0, "maximum": 2},
    implementation="clustrobust (exact: a candidate from every remaining item)",
    citation="Heyer, Kruglyak & Yooseph 1999, Genome Research 9:1106",
    # The shared levels, and each thread's candidates, which are longer the fewer the samples.
    memory_mb=lambda shape: 1e-6 * shape.items**2 * (2.1 + shape.threads * (0.15 + 12 / shape.samples**2)),
    cpu_seconds=lambda shape: 1 + 5 * (shape.items / 10_000) ** 2 * (1 + 130 / shape.samples**2),
    options={
        "distance": {
            "enum": ["correlation", "absolute"],
            "default": "correlation",
            "description": "correlation is 1 - r; absolute is 1 - |r|, which also joins opposite profiles.",
        },
    },
    max_threads=4,
    complexity=3,
)


def sweep(task: Task) -> Iterator[Run]:
    """QT clustering (Heyer et al. 1999) at each diameter.

    From each remaining item a candidate grows by the item whose largest distance to the members is smallest, while
    that is at most the diameter. The largest candidate becomes a cluster, until it has one item. Ties go to the
    lowest row. Memory is two bytes for every ordered pair; time is about cubic in the size of the densest region.
    """
    absolute = task.options["distance"] == "absolute"
    distances = Distances(task.matrix, task.min_samples, absolute, task.values, task.threads)

    def run(diameter: float) -> Run:
        return Run.from_labels(f"{METHOD.setting}={diameter}", cluster(distances, diameter))

    yield from ordered_map(run, task.values, task.threads)
