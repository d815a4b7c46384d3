"""One table of distances, clustered at each diameter."""

from collections.abc import Iterator

from clustrobust.algorithms.qt import METHOD
from clustrobust.algorithms.qt.distances import Distances
from clustrobust.algorithms.qt.search import cluster
from clustrobust.algorithms.task import Task
from clustrobust.parallel import ordered_map
from clustrobust.runs import Run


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
