import numpy as np
import pytest
from scipy import stats
from sklearn.metrics import adjusted_rand_score

from clustrobust.data.missing import unit_rows
from clustrobust.runs import Run
from clustrobust.selection.genes.consensus import (
    FALSE_DISCOVERY_RATE,
    INCONSISTENT,
    LEAST_CORRELATION,
    LIKE_NOISE,
    Ensemble,
    NoiseTest,
    _merged,
    consensus_modules,
)
from clustrobust.selection.genes.modules import members_of
from support import planted


def consensus(runs, matrix):
    noise = NoiseTest.of(matrix, range(matrix.shape[1]), 0)
    return consensus_modules(Ensemble([Run.from_labels("", labels) for labels in runs], matrix), noise)


@pytest.mark.parametrize("seed", range(5))
def test_modules_that_every_run_cuts_differently_are_whole_in_the_consensus(seed):
    matrix, truth = planted(seed, groups=4, size=60, loose=60)
    rng = np.random.default_rng(seed)
    runs = [3 * (truth + 1) + rng.integers(3, size=300) for _ in range(20)]
    labels = consensus(runs, matrix)["chosen"].modules.labels
    assert adjusted_rand_score(truth, labels) == 1
    assert (labels[truth < 0] < 0).all()


def test_genes_that_rise_and_genes_that_fall_are_parted_although_every_run_joins_them():
    matrix, truth = planted(0, groups=2)
    matrix[:15] *= -1
    levels = consensus([truth] * 10, matrix)
    assert [found.modules.sizes.tolist() for found in levels.values()] == [[40, 25, 15]] * 3


def test_a_gene_that_wavers_or_is_noise_is_left_out_with_its_reason():
    matrix, truth = planted(0, groups=2, loose=1)
    matrix[80] += 0.1 * matrix[79] - matrix[80] @ matrix[79] / (matrix[79] @ matrix[79]) * matrix[79]
    runs = [np.r_[number % 2, truth[1:-1], 1] for number in range(10)]
    modules, reasons = consensus(runs, matrix)["chosen"]
    assert np.flatnonzero(modules.labels < 0).tolist() == [0, 80]
    assert (reasons[0], reasons[80]) == (INCONSISTENT, LIKE_NOISE)


@pytest.mark.parametrize(("correlation", "counts"), [(0.97, [2, 2, 2]), (0.85, [2, 2, 3]), (0.65, [3, 2, 3])])
def test_modules_are_merged_at_the_levels_at_which_their_profiles_are_the_same(correlation, counts):
    matrix, truth = planted(0, groups=3, noise=0.1)
    matrix[:40] = correlation * matrix[40:80] + np.sqrt(1 - correlation**2) * matrix[:40]
    levels = consensus([truth] * 10, matrix)
    assert [len(levels[name].modules.sizes) for name in ("chosen", "coarser", "finer")] == counts


@pytest.mark.parametrize("runs", [[np.full(200, -1)] * 4, [np.zeros(200, int)], [np.arange(200) % 9] * 4])
def test_runs_without_clusters_or_of_noise_give_no_module(runs):
    assert not consensus(runs, np.random.default_rng(0).normal(size=(200, 30)))["chosen"].modules.sizes.size


def test_votes_by_their_definition_with_clusters_that_overlap():
    matrix, truth = planted(0, groups=3, size=20, loose=20)
    rng = np.random.default_rng(0)
    starts = rng.integers(70, size=(6, 8))
    ensemble = Ensemble([Run.from_clusters("", 80, [range(at, at + 10) for at in run]) for run in starts], matrix)
    standard = stats.zscore(matrix, axis=1)
    profiles, expected = [standard[truth == module].mean(axis=0) for module in range(3)], np.zeros((6, 80, 3))
    for number, run in enumerate(ensemble.runs):
        for genes in members_of(run):
            correlations = np.corrcoef(standard[genes].mean(axis=0), profiles)[0, 1:]
            if correlations.max() >= LEAST_CORRELATION:
                expected[number, genes, correlations.argmax()] = 1
    assert ensemble.votes(truth) == pytest.approx(expected.mean(axis=0))


def test_the_test_against_noise_is_pearsons_corrected_for_all_genes():
    matrix, _ = planted(0, groups=1, size=60, samples=15, noise=1.3, loose=240)
    standard = stats.zscore(matrix[:80], axis=1)
    p = [stats.pearsonr(gene, standard.sum(axis=0) - gene, alternative="greater").pvalue for gene in standard]
    expected = stats.false_discovery_control(np.r_[p, np.ones(220)]) <= FALSE_DISCOVERY_RATE
    assert 10 < expected.sum() < 60
    assert (NoiseTest.of(matrix, range(15), 0).passed(np.where(np.arange(300) < 80, 0, -1)) == expected).all()


def test_replicates_of_noise_do_not_pass_and_a_module_within_the_conditions_does():
    rng, units = np.random.default_rng(0), np.arange(48) // 4
    matrix = rng.normal(size=(1000, 12))[:, units] + rng.normal(0, 0.1, (1000, 48))
    luckiest = np.isin(np.arange(1000), np.argsort(np.corrcoef(matrix)[0])[-20:]) - 1
    assert NoiseTest.of(matrix, range(48), 0).passed(luckiest).sum() == 20
    assert NoiseTest.of(matrix, units, 0).passed(luckiest).sum() < 5
    matrix[luckiest == 0] += np.arange(48) % 2
    assert NoiseTest.of(matrix, units, 0).passed(luckiest).sum() == 20


@pytest.mark.parametrize("seed", range(10))
def test_merging_always_takes_the_most_similar_pair_of_what_is_left(seed):
    rows = unit_rows(np.random.default_rng(seed).normal(size=(60, 5)))
    labels = np.arange(60)
    while True:
        names = np.unique(labels)
        correlations = np.triu(np.corrcoef([rows[labels == name].mean(axis=0) for name in names]), 1)
        if correlations.max() <= 0.6:
            break
        first, second = names[list(np.unravel_index(correlations.argmax(), correlations.shape))]
        labels[labels == second] = first
    assert (_merged(np.arange(60), rows, 0.6) == np.searchsorted(names, labels)).all()
