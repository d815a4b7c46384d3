"""The self-organising map against R's som package."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from clustrobust._utils.arrays import Floats, Ints
from clustrobust.algorithms.som import METHOD
from clustrobust.algorithms.som.sweep import Grid, principal_axes, train
from clustrobust.data.missing import fill_missing
from validation.harness import Check, run_r
from validation.sweeps import demo_matrix, identical_runs, random_matrices, robustness_of, store_reference, subset

R_PACKAGES = ["som"]
ERROR_TOLERANCE = 0.02
ROBUSTNESS_TOLERANCE = 0.03


def compare(datasets: Mapping[str, Floats]) -> Iterator[Check]:
    for name, matrix in datasets.items():
        yield from _checks(*subset(name, matrix, 2000), METHOD.values)
    for case, matrix in random_matrices(3, 300):
        yield from _checks(case, matrix, ["7x4-rect", "7x4-hex", "5x5-hex", "2x9-hex", "1x6-rect", "6x1-hex"])


def store() -> None:
    labels, errors = r_maps(demo_matrix("spellman"), METHOD.values)
    store_reference("som", "spellman-labels", labels)
    store_reference("som", "spellman-errors", errors[:, None])


def our_maps(matrix: Floats, grids: Sequence[str]) -> tuple[Ints, Floats]:
    """Labels (items x grids), and each grid's quantisation error: the mean distance from a row to its unit."""
    matrix = fill_missing(matrix)
    maps = [train(matrix, Grid.parse(grid), principal_axes(matrix)) for grid in grids]
    errors = [np.linalg.norm(matrix - units[labels], axis=1).mean() for units, labels in maps]
    return np.column_stack([labels for _, labels in maps]), np.array(errors)


def r_maps(matrix: Floats, grids: Sequence[str]) -> tuple[Floats, Floats]:
    inputs = {"matrix": fill_missing(matrix), "grids": np.array([Grid.parse(grid) for grid in grids], float)}
    results = run_r("som", "som", inputs)
    return results["labels"], results["errors"].ravel()


def _checks(case: str, matrix: Floats, grids: Sequence[str]) -> Iterator[Check]:
    (computed, computed_errors), (reference, reference_errors) = our_maps(matrix, grids), r_maps(matrix, grids)
    worst = float(np.abs(computed_errors / reference_errors - 1).max())
    requirement = f"quantisation error within {ERROR_TOLERANCE:.0%}"
    yield Check("som", case, requirement, f"largest relative difference {worst:.1e}", worst <= ERROR_TOLERANCE)
    score, reference_score = robustness_of(computed), robustness_of(reference)
    same = identical_runs(computed, reference)
    measured = f"{score:.3f} against {reference_score:.3f}; {same} of {len(grids)} partitions identical"
    passed = abs(score - reference_score) <= ROBUSTNESS_TOLERANCE
    yield Check("som", case, f"robustness within {ROBUSTNESS_TOLERANCE}", measured, passed)
