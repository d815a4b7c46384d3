"""The algorithms with no R original: QT and NNN against brute force, and CLICK on planted clusters."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import product
from typing import Any

import numpy as np

from clustrobust._utils.arrays import Floats
from clustrobust.data.missing import usable_rows
from validation import brute_force
from validation.harness import Check
from validation.sweeps import clusters_of, run_sweep

R_PACKAGES: list[str] = []
SUBSET = 300
RANDOM_CASES = 12
DISTANCES = ("correlation", "absolute")


def compare(datasets: Mapping[str, Floats]) -> Iterator[Check]:
    cases = {}
    for name, matrix in datasets.items():
        rows = _subset(matrix)
        cases[f"{name}, {len(rows)} rows, {np.isnan(rows).any(axis=1).sum()} with missing values"] = [rows]
    awkward = [awkward_matrix(seed) for seed in range(RANDOM_CASES)]
    cases[f"{RANDOM_CASES} random matrices with missing values and ties"] = awkward
    for case, matrices in cases.items():
        for part, agreement in (("QT", _qt_agreement), ("NNN", _nnn_agreement)):
            same = [agrees for matrix in matrices for agrees in agreement(matrix)]
            yield Check(part, case, "identical to brute force", f"{sum(same)} of {len(same)} runs identical", all(same))
    for seed in range(3):
        yield _click_recovery(seed)


def awkward_matrix(seed: int, items: int = 90) -> Floats:
    """Few samples and repeated rows; by turns also whole numbers (equal distances) and missing values."""
    random = np.random.default_rng(seed)
    samples = random.integers(3, 9)
    matrix = random.normal(size=(4, samples))[random.integers(4, size=items)] + random.normal(size=(items, samples))
    if seed % 2:
        matrix = matrix.round()
    if seed % 3:
        matrix[random.random(matrix.shape) < 0.15] = np.nan
    matrix[random.integers(items, size=items // 6)] = matrix[random.integers(items, size=items // 6)]
    return matrix[usable_rows(matrix, 3)]


def clusters_by_run(algorithm: str, matrix: Floats, values: Sequence[Any], **options: Any) -> list[list[set[int]]]:
    """Each run's clusters, in the order of their numbers."""
    return [list(map(set, clusters_of(run))) for run in run_sweep(algorithm, matrix, values, options)]


def _subset(matrix: Floats) -> Floats:
    """A seeded sample of rows that includes those with the most missing values, up to a third of it."""
    shuffled = np.random.default_rng(0).permutation(len(matrix))
    sparsest = shuffled[np.argsort(-np.isnan(matrix[shuffled]).sum(axis=1), kind="stable")[: SUBSET // 3]]
    others = shuffled[~np.isin(shuffled, sparsest)][: SUBSET - len(sparsest)]
    return matrix[np.union1d(sparsest, others)]


def _qt_agreement(matrix: Floats) -> Iterator[bool]:
    diameters = [0.05, 0.2, 0.35, 0.5]
    for distance in DISTANCES:
        distances = brute_force.distance_matrix(matrix, distance)
        runs = clusters_by_run("qt", matrix, diameters, distance=distance)
        for diameter, computed in zip(diameters, runs, strict=True):
            yield computed == brute_force.qt(distances, diameter)


def _nnn_agreement(matrix: Floats) -> Iterator[bool]:
    for distance, variant in product(DISTANCES, ("induced", "clique-edges")):
        distances = brute_force.distance_matrix(matrix, distance)
        for clique_size, sizes in ((3, [4, 6]), (5, [10, 16])):
            runs = clusters_by_run("nnn", matrix, sizes, distance=distance, reading=variant, clique_size=clique_size)
            for size, computed in zip(sizes, runs, strict=True):
                yield computed == brute_force.nnn(distances, size, clique_size, variant)


def _click_recovery(seed: int) -> Check:
    random = np.random.default_rng(seed)
    groups, size, loose, samples = 5, 40, 50, 30
    basis = np.linalg.qr(np.column_stack([np.ones(samples), random.normal(size=(samples, groups))]))[0]
    patterns = np.repeat(np.sqrt(samples) * basis.T[1:], size, axis=0)
    grouped = patterns + 0.5 * random.normal(size=(groups * size, samples))
    found = clusters_by_run("click", np.vstack([grouped, random.normal(size=(loose, samples))]), [0.6])[0]
    recovered = sum(set(range(size * group, size * (group + 1))) in found for group in range(groups))
    case = f"{groups} planted groups of {size} and {loose} rows of noise, seed {seed}"
    measured = f"{recovered} recovered exactly, of {len(found)} clusters"
    return Check("CLICK", case, "groups recovered at homogeneity 0.6", measured, recovered == len(found) == groups)
