import numpy as np
import pytest
from scipy.spatial.distance import squareform

from clustrobust.algorithms.wgcna.eigengenes import impute, merge_close, screen, trim_and_reassign
from clustrobust.algorithms.wgcna.network import Network, detect_modules
from clustrobust.algorithms.wgcna.sweep import divide, projective_kmeans
from clustrobust.data.missing import unit_rows
from support import planted


def plain_overlap(correlations, power):
    links = np.nan_to_num(np.sign(correlations) * np.abs(correlations) ** power)
    np.fill_diagonal(links, 0)
    degrees = np.abs(links).sum(axis=1)
    overlap = np.abs(links + links @ links) / (np.minimum.outer(degrees, degrees) + 1 - np.abs(links))
    np.fill_diagonal(overlap, 0)
    return overlap


@pytest.mark.parametrize("power", [1, 2, 7, 30])
def test_overlap_follows_its_formula(power):
    correlations = np.corrcoef(planted(power, samples=8, loose=300)[0])
    correlations[3, 7] = correlations[7, 3] = np.nan
    expected, network = plain_overlap(correlations, power), Network(correlations, power)
    for genes in (np.arange(500), np.arange(1, 500, 3)):
        found = squareform(1 - network.distances(genes))
        np.testing.assert_allclose(found, expected[np.ix_(genes, genes)], rtol=1e-5, atol=1e-6 * expected.max())


@pytest.mark.parametrize("seed", range(5))
def test_the_bound_keeps_every_gene_that_overlaps(seed):
    correlations = np.corrcoef(planted(seed, samples=14, noise=0.7, loose=200)[0])
    kept = Network(correlations, 24).may_overlap(0.005)
    assert set(np.flatnonzero(plain_overlap(correlations, 24).max(axis=1) >= 0.005)) <= set(kept)
    assert len(kept) < 350


@pytest.mark.parametrize(("size", "loose"), [(40, 200), (12, 700)])  # the base height below the cut, and above it
def test_leaving_out_distant_genes_changes_nothing(size, loose, monkeypatch):
    correlations = np.corrcoef(planted(0, groups=2, size=size, noise=0.4, loose=loose)[0])
    pruned = detect_modules(correlations, 20, 0.995, 8, 2)
    monkeypatch.setattr(Network, "may_overlap", lambda *_: np.arange(len(correlations)))
    assert pruned.max() >= 1
    assert np.array_equal(pruned, detect_modules(correlations, 20, 0.995, 8, 2))


def test_screening_needs_over_half_of_the_values_and_repeats():
    matrix = np.random.default_rng(0).normal(size=(20, 12))
    matrix[0, :5] = matrix[1, :6] = np.nan
    assert screen(matrix)[0].tolist() == [0, *range(2, 20)]
    matrix[5:15, 11] = np.nan  # losing this sample leaves row 2 constant
    matrix[2, :11] = 1
    rows, columns = screen(matrix)
    assert (rows.tolist(), columns.tolist()) == ([0, *range(3, 20)], list(range(11)))


@pytest.mark.parametrize("rows", [6, 200])
def test_imputation_averages_the_nearest_rows(rows):
    matrix = 1000 + planted(0, groups=2, size=rows // 2, samples=12, missing=0.1)[0]
    expected = matrix.copy()
    for row, column in np.argwhere(np.isnan(matrix)):
        others = np.delete(matrix, row, axis=0)
        nearest = np.argsort(np.nanmean((others - matrix[row]) ** 2, axis=1))[:10]
        expected[row, column] = np.nanmean(others[nearest, column])
    np.testing.assert_allclose(impute(matrix), expected, rtol=1e-12)


def test_projective_kmeans_ends_with_each_row_at_its_nearest_component():
    rows = unit_rows(planted(0, noise=1.5)[0])
    labels = projective_kmeans(rows, np.arange(200) % 7)
    used = np.unique(labels)
    centres = np.array([np.linalg.svd(rows[labels == label])[2][0] for label in used])
    assert np.array_equal(used[np.abs(rows @ centres.T).argmax(axis=1)], labels)


@pytest.mark.parametrize("noise", [0, 0.5, 3])
@pytest.mark.parametrize("groups", [1, 6])
def test_blocks_fit_cover_every_row_and_cannot_be_joined(groups, noise):
    matrix, _ = planted(0, groups=groups, size=420 // groups, noise=noise)
    blocks = divide(matrix, 150, np.random.default_rng(0))
    assert sorted(np.concatenate(blocks)) == list(range(420))
    assert len(blocks[0]) <= 150 < len(blocks[-1]) + len(blocks[-2])


def test_trimming_and_reassignment():
    matrix, truth = planted(0, groups=3, samples=100, noise=0.3, loose=45)
    labels = truth.copy()
    labels[0] = 1  # belongs to module 0, and has too little in common with module 1 to be moved from it
    matrix[1] += 0.5 * matrix[40]
    labels[1] = 1  # has enough, but fits module 0 far better
    labels[120:125] = 2  # noise in a real module
    labels[125:] = 3  # a module of noise
    expected = truth.copy()
    expected[0] = -1
    assert np.array_equal(trim_and_reassign(matrix, labels, 20), expected)


def test_a_module_that_too_many_leave_is_disbanded():
    matrix, labels = planted(0, groups=2, size=20, samples=100, noise=0.3)
    matrix[0] = matrix[20] + 0.5 * matrix[1]
    assert trim_and_reassign(matrix, labels, 19).tolist() == [1] + [0] * 19 + [1] * 20
    assert trim_and_reassign(matrix, labels, 20).tolist() == [1] + [-1] * 19 + [1] * 20


def test_merging_joins_like_modules_but_not_opposite_ones():
    matrix, _ = planted(0, groups=2, size=60, noise=0.3)
    matrix[90:] *= -1
    merged = merge_close(matrix, np.repeat(np.arange(4), 30), 0.15)
    assert merged[::30].tolist() == [0, 0, 2, 3]
