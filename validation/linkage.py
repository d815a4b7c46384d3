"""The four linkages against R's dist, hclust and cutree."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from clustrobust._utils.arrays import Floats, Ints
from clustrobust.algorithms.hierarchical import AVERAGE
from validation.harness import Check, run_r
from validation.sweeps import (
    demo_matrix,
    identical_runs,
    label_table,
    random_matrices,
    run_sweep,
    store_reference,
    subset,
)

R_PACKAGES = ["stats"]
R_METHODS = ("average", "complete", "mcquitty", "ward.D2", "ward.D")
OTHER_VARIANTS = (("euclidean", "fill"), ("euclidean", "drop"), ("correlation", "skip"))
STORED_VARIANTS = (("euclidean", "skip"), *OTHER_VARIANTS)
STORED_CLUSTERS = (20, 250)


def compare(datasets: Mapping[str, Floats]) -> Iterator[Check]:
    default_clusters = AVERAGE.values
    for name, matrix in datasets.items():
        # The study's own dataset is compared whole.
        yield _check(*subset(name, matrix, len(matrix) if name == "GDS2267" else 3000), default_clusters)
    for name, matrix in datasets.items():
        case, rows = subset(name, matrix, 1000)
        for distance, gaps in OTHER_VARIANTS:
            if distance == "correlation" or np.isnan(rows).any():
                yield _check(f"{case}, {distance}, gaps: {gaps}", rows, range(2, 51, 4), distance, gaps)
    for case, matrix in random_matrices(3, 300):
        yield _check(case, matrix, range(1, 301))


def store() -> None:
    for distance, gaps in STORED_VARIANTS:
        reference = r_labels(demo_matrix("cho"), STORED_CLUSTERS, distance, gaps)
        store_reference("linkage", f"cho-{distance}-{gaps}", reference)


def our_labels(matrix: Floats, clusters: Sequence[int], distance: str, gaps: str) -> Ints:
    """One column for each of R_METHODS and, within it, each number of clusters."""
    tables = []
    for method in R_METHODS:
        options = {"distance": distance, "gaps": gaps} | ({"variant": method} if "ward" in method else {})
        tables.append(label_table(run_sweep(method.split(".")[0], matrix, clusters, options)))
    return np.hstack(tables)


def r_labels(matrix: Floats, clusters: Sequence[int], distance: str, gaps: str) -> Floats:
    inputs = {"matrix": matrix, "clusters": np.array([clusters], float)}
    results = run_r("linkage", "stats", inputs, [distance, gaps, *R_METHODS])
    return np.hstack([results[method] for method in R_METHODS])


def _check(
    case: str, matrix: Floats, clusters: Sequence[int], distance: str = "euclidean", gaps: str = "skip"
) -> Check:
    computed = our_labels(matrix, clusters, distance, gaps)
    same, cuts = identical_runs(computed, r_labels(matrix, clusters, distance, gaps)), computed.shape[1]
    return Check("linkage", case, "identical partitions, four linkages and ward.D", f"{same} of {cuts}", same == cuts)
