import numpy as np
import pytest

from clustrobust.graph.correlation import Correlations
from support import planted
from validation.correlation import MIN_SAMPLES, STORED, STORED_ROWS, TOLERANCE, hardest_rows, stored_path
from validation.sweeps import demo_matrix

ALL = slice(None)


def pair_by_pair(matrix, min_samples):
    result = np.full((len(matrix), len(matrix)), np.nan)
    for a, b in zip(*np.triu_indices(len(matrix)), strict=True):
        pair = matrix[[a, b]].astype(np.longdouble)
        pair = pair[:, ~np.isnan(pair).any(axis=0)]
        if pair.shape[1] >= min_samples and np.ptp(pair, axis=1).all():
            x, y = pair - pair.mean(axis=1, keepdims=True)
            result[a, b] = result[b, a] = x @ y / np.sqrt((x @ x) * (y @ y))
    return result


@pytest.mark.parametrize(("samples", "missing"), [(3, 0), (17, 0), (6, 0.3), (30, 0.02), (13, 0.6)])
def test_matches_the_definition(samples, missing):
    rng = np.random.default_rng(samples)
    matrix = rng.normal(size=(50, samples))
    matrix[:10] = rng.integers(2, size=(10, samples)) * 0.1 + 0.7  # often constant over what a pair shares
    matrix[10:20, 0] += 1e6  # nearly all the variance is in a sample that the other row may lack
    matrix[20:25] += 1e5
    matrix[25], matrix[26], matrix[27] = 0.1, np.nan, -3 * matrix[28]
    matrix[rng.random(matrix.shape) < missing] = np.nan
    r = Correlations(matrix, 3).block(ALL, ALL)
    np.testing.assert_allclose(r, pair_by_pair(matrix, 3), rtol=0, atol=1e-12)
    assert np.nanmax(np.abs(r)) <= 1


def test_a_pair_needs_min_samples():
    matrix = np.array([[1, 2, 4, 3, np.nan], [np.nan, 1, 5, 2, 7]])
    assert np.isfinite(Correlations(matrix, 3).block(ALL, ALL)).all()
    assert np.isnan(Correlations(matrix, 4).block(ALL, ALL)).tolist() == [[False, True], [True, False]]


@pytest.mark.parametrize("missing", [0, 0.01, 0.4])
def test_bitwise_symmetric_however_blocks_are_cut(missing):
    correlations = Correlations(planted(1, loose=101, samples=19, missing=missing)[0], 3)
    whole = correlations.block(ALL, ALL)
    np.testing.assert_array_equal(whole, whole.T)
    rng = np.random.default_rng(0)
    for height, width in [(1, 1), (1, 301), (7, 130), (200, 3), (0, 5), (5, 0)]:
        rows, columns = rng.integers(301, size=height), rng.integers(301, size=width)
        np.testing.assert_array_equal(correlations.block(rows, columns), whole[np.ix_(rows, columns)])
    np.testing.assert_array_equal(correlations.block(slice(5, 90, 2), slice(250, 999)), whole[5:90:2, 250:])


@pytest.mark.parametrize("name", STORED)
def test_matches_r(name):
    computed = Correlations(hardest_rows(demo_matrix(name), STORED_ROWS), MIN_SAMPLES).block(ALL, ALL)
    with np.load(stored_path(name)) as stored:
        np.testing.assert_allclose(computed, stored["r"], rtol=0, atol=TOLERANCE)
