"""Helpers that tests in several folders share."""

from pathlib import Path

import numpy as np
import pytest

from clustrobust.data.expression import Expression
from clustrobust.selection.points import Points
from validation.sweeps import run_sweep

ROOT = Path(__file__).resolve().parents[1]
CASES = ROOT / "tests" / "cases"


def shared_file(name):
    """A third party's data file, which the project may not ship; the test skips without it."""
    path = ROOT.parent / "shared" / "data" / name
    if not path.exists():
        pytest.skip(f"{name} is third-party data that the project does not ship (looked in ../shared/data)")
    return path


def sweep(*arguments, **fields):
    return list(run_sweep(*arguments, **fields))


def cluster_sets(run):
    """A run's clusters, whatever their numbers."""
    return {frozenset(run.items[run.clusters == number].tolist()) for number in range(len(run.sizes))}


def planted(seed, groups=5, size=40, samples=30, noise=0.5, loose=0, missing=0.0):
    """Noisy copies of orthogonal unit-variance patterns, then `loose` rows of noise; and the true labels."""
    rng = np.random.default_rng(seed)
    basis = np.linalg.qr(np.column_stack([np.ones(samples), rng.normal(size=(samples, groups))]))[0]
    labels = np.repeat(np.arange(groups), size)
    grouped = np.sqrt(samples) * basis[:, 1:].T[labels] + noise * rng.normal(size=(len(labels), samples))
    matrix = np.vstack([grouped, rng.normal(size=(loose, samples))])
    matrix[rng.random(matrix.shape) < missing] = np.nan
    return matrix, np.concatenate([labels, np.full(loose, -1)])


def points_of(items, matrix):
    """Samples or cells with these coordinates."""
    return Points(items, Expression([""] * len(matrix), [], [], np.arange(len(matrix)), matrix, 3), "")
