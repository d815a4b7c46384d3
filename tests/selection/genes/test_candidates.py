import numpy as np
import pytest

from clustrobust.runs import Run
from clustrobust.selection.genes.candidates import Prediction
from clustrobust.selection.genes.modules import modules_of, patterns_of
from support import planted


def plain_score(matrix, modules, train, test):
    """The score by its definition, one gene at a time."""
    centred = matrix - np.nanmean(matrix[:, train], axis=1, keepdims=True)
    filled, predicted, least = np.nan_to_num(centred), np.zeros(matrix.shape), {}
    for genes in modules:
        signs = dict(zip(genes, np.sign(np.linalg.svd(filled[np.ix_(genes, train)])[0][:, 0]), strict=True))
        for gene in genes:
            others = sum(signs[other] * filled[other] for other in genes if other != gene)
            measured = [sample for sample in train if not np.isnan(matrix[gene, sample])]
            (slope,), (error,), *_ = np.linalg.lstsq(others[measured, None], centred[gene, measured])
            if error < least.get(gene, np.inf):
                least[gene], predicted[gene] = error, slope * others
    return 1 - np.nansum((centred - predicted)[:, test] ** 2) / np.nansum(centred[:, test] ** 2)


@pytest.mark.parametrize("seed", range(8))
def test_the_score_is_as_defined_with_missing_values_overlaps_and_opposite_genes(seed):
    rng = np.random.default_rng(seed)
    matrix, _ = planted(seed, groups=3, size=12, samples=15, loose=10, missing=0.04 * (seed % 2))
    matrix *= rng.choice([-1, 1], (len(matrix), 1))
    modules = [np.arange(12), np.arange(12, 19), *(np.sort(rng.choice(40, size, replace=False)) for size in (5, 20))]
    train, test = np.split(rng.permutation(15), [10])
    sizes, gains, _ = Prediction(matrix, train, test).gains(Run.from_clusters("", len(matrix), modules))
    assert sizes.tolist() == [12, 7, 5, 20]
    assert gains.sum() == pytest.approx(plain_score(matrix, modules, train, test))


def test_the_score_falls_if_modules_are_merged_split_or_left_out():
    matrix, truth = planted(0, groups=4, size=20, samples=60, noise=1)
    prediction = Prediction(matrix, np.arange(40), np.arange(40, 60))
    options = [truth, truth // 2, np.arange(80) // 5, np.where(truth > 0, truth, -1)]
    right, *wrong = (prediction.gains(Run.from_labels("", labels))[1].sum() for labels in options)
    assert right > max(wrong) + 0.03


def test_modules_have_five_genes_and_come_largest_first():
    modules = modules_of(Run.from_labels("", np.repeat([0, 1, 2, 3], [5, 4, 9, 30])), max_size=20)
    assert modules.sizes.tolist() == [9, 5]
    assert modules.items[modules.clusters == 0].tolist() == list(range(9, 18))


@pytest.mark.parametrize("size", [6, 40])
def test_an_eigengene_is_the_first_component_and_most_genes_rise_with_it(size):
    matrix, _ = planted(1, groups=1, size=size, samples=12)
    matrix[:2] *= -3
    patterns = patterns_of(Run.from_labels("", np.zeros(size, int)), matrix)
    scaled = (matrix - matrix.mean(axis=1, keepdims=True)) / matrix.std(axis=1, keepdims=True)
    assert abs(np.corrcoef(patterns.eigengenes[0], np.linalg.svd(scaled)[2][0])[0, 1]) == pytest.approx(1)
    assert patterns.correlations == pytest.approx(np.corrcoef(patterns.eigengenes, matrix)[0, 1:])
    assert patterns.signs.tolist() == [-1, -1] + [1] * (size - 2)
