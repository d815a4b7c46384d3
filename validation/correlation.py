"""Pairwise-complete correlation against R's `cor`."""

from collections.abc import Iterator, Mapping
from pathlib import Path

import numpy as np

from clustrobust._utils.arrays import Floats
from clustrobust.graph.correlation import Correlations
from validation.harness import ROOT, Check, run_r
from validation.sweeps import demo_matrix, random_matrices

R_PACKAGES = ["stats"]

TOLERANCE = 1e-12
MIN_SAMPLES = 3
LIVE_ROWS, STORED_ROWS = 2000, 60
STORED = ("golub", "spellman")


def compare(datasets: Mapping[str, Floats]) -> Iterator[Check]:
    for name, matrix in [*datasets.items(), *random_matrices(3, 300)]:
        rows = hardest_rows(matrix, LIVE_ROWS)
        computed, reference = Correlations(rows, MIN_SAMPLES).block(slice(None), slice(None)), r_correlations(rows)
        both = ~np.isnan(computed) & ~np.isnan(reference)
        difference = np.abs(computed[both] - reference[both]).max()
        one_sided = np.count_nonzero(np.isnan(computed) != np.isnan(reference))
        yield Check(
            "correlation",
            name if len(rows) == len(matrix) else f"{name}, {len(rows):,} rows, including the least complete",
            f"within {TOLERANCE:g} of R's cor, and undefined for the same pairs",
            f"largest difference {difference:.1e}; {one_sided} undefined in only one",
            bool(difference <= TOLERANCE and one_sided == 0),
        )


def store() -> None:
    """In full precision, which the tolerance needs."""
    for name in STORED:
        stored_path(name).parent.mkdir(parents=True, exist_ok=True)
        np.savez_compressed(stored_path(name), r=r_correlations(hardest_rows(demo_matrix(name), STORED_ROWS)))


def stored_path(name: str) -> Path:
    return ROOT / "tests" / "reference" / "correlation" / f"{name}.npz"


def hardest_rows(matrix: Floats, count: int) -> Floats:
    """`count` rows: half are those with the most missing values, and half are evenly spaced among the rest."""
    if len(matrix) <= count:
        return matrix
    hardest, rest = np.split(np.argsort(-np.isnan(matrix).sum(axis=1), kind="stable"), [count // 2])
    return matrix[np.concatenate([hardest, rest[np.linspace(0, len(rest) - 1, count - count // 2, dtype=int)]])]


def r_correlations(matrix: Floats) -> Floats:
    return run_r("correlation", "stats", {"matrix": matrix}, [MIN_SAMPLES])["r"]
