"""k-means against R's kmeans from the same starts."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np
from sklearn.metrics import adjusted_rand_score

from clustrobust._utils.arrays import Floats, Ints
from clustrobust.algorithms.kmeans import METHOD
from clustrobust.algorithms.kmeans.sweep import distinct_rows, starting_rows
from clustrobust.data.missing import fill_missing
from validation.harness import Check, run_r
from validation.sweeps import (
    demo_matrix,
    identical_runs,
    label_table,
    random_matrices,
    robustness_of,
    run_sweep,
    store_reference,
    subset,
)

R_PACKAGES = ["stats"]
R_DEFAULT_ITERATIONS = 10
STORED_CLUSTERS = (5, 50, 200, 300)


def compare(datasets: Mapping[str, Floats]) -> Iterator[Check]:
    for name, whole in datasets.items():
        case, matrix = subset(name, whole, 3000)
        computed = label_table(run_sweep("kmeans", matrix))
        yield _against_lloyd(case, matrix, METHOD.values, computed)
        yield _against_hartigan_wong(case, matrix, computed)
    clusters = range(2, 200, 9)
    for case, matrix in random_matrices(3, 500):
        yield _against_lloyd(case, matrix, clusters, label_table(run_sweep("kmeans", matrix, clusters)))
    tied = np.random.default_rng(0).integers(8, size=(500, 3)).astype(float)
    case = "random 500 x 3 integers, with ties and duplicate rows"
    yield _against_lloyd(case, tied, clusters, label_table(run_sweep("kmeans", tied, clusters)))


def store() -> None:
    for name in ("cho", "spellman"):
        matrix = fill_missing(demo_matrix(name))
        starts = default_starts(matrix, STORED_CLUSTERS)
        # The starts are stored too, as numpy does not promise the same random stream in every version.
        store_reference("kmeans", f"{name}-starts", starts[-1:])
        store_reference("kmeans", name, r_labels(matrix, STORED_CLUSTERS))


def default_starts(matrix: Floats, clusters: Sequence[int]) -> Floats:
    """The default sweep's starting rows as R takes them: a row for each k, counted from 1 and padded with NaN."""
    starts = np.full((len(clusters), max(clusters)), np.nan)
    candidates = distinct_rows(matrix)
    for run, k in enumerate(clusters):
        starts[run, :k] = starting_rows(candidates, k, seed=0, shared=True) + 1
    return starts


def r_labels(
    matrix: Floats,
    clusters: Sequence[int],
    algorithm: str = "Lloyd",
    iterations: int = METHOD.options["max_iterations"]["default"],
) -> Ints:
    matrix = fill_missing(matrix)
    inputs = {"matrix": matrix, "starts": default_starts(matrix, clusters)}
    return run_r("kmeans", "stats", inputs, [algorithm, iterations])["labels"].astype(int)


def _against_lloyd(case: str, matrix: Floats, clusters: Sequence[int], computed: Ints) -> Check:
    same = identical_runs(computed, r_labels(matrix, clusters))
    return Check("kmeans", case, "identical to R's Lloyd", f"{same} of {len(clusters)}", same == len(clusters))


def _against_hartigan_wong(case: str, matrix: Floats, computed: Ints) -> Check:
    reference = r_labels(matrix, METHOD.values, "Hartigan-Wong", R_DEFAULT_ITERATIONS)
    pairs, filled = list(zip(computed.T, reference.T, strict=True)), fill_missing(matrix)
    rand = np.mean([adjusted_rand_score(a, b) for a, b in pairs])
    excess = np.mean([_sum_of_squares(filled, a) / _sum_of_squares(filled, b) - 1 for a, b in pairs])
    score, reference_score = robustness_of(computed), robustness_of(reference)
    measured = (
        f"robustness {score:.3f} against {reference_score:.3f}; sum of squares {excess:+.1%}; adjusted Rand {rand:.2f}"
    )
    return Check("kmeans", case, "difference from R's default, Hartigan-Wong", measured, None)


def _sum_of_squares(matrix: Floats, labels: Ints) -> float:
    clusters = (matrix[labels == label] for label in np.unique(labels))
    return sum(float(len(rows) * rows.var(axis=0).sum()) for rows in clusters)
