import numpy as np
import pytest

from clustrobust.data.batch import BatchModel, cluster_association
from validation.harness import rscript_with, run_r


def design(seed, conditions, kinds):
    """Unbalanced, with a row for each sample: its condition, then its batches."""
    rng = np.random.default_rng(seed)
    samples = np.column_stack([rng.integers(count, size=30) for count in (conditions, 3, 2)[: 1 + kinds]])
    matrix = rng.normal(size=(40, 30)) + rng.normal(size=(40, 3))[:, samples[:, 1]]
    matrix[rng.random(matrix.shape) < 0.03] = np.nan
    condition, *batches = samples.T.astype(str).tolist()
    return matrix, samples, BatchModel(condition, batches)


@pytest.mark.parametrize(("conditions", "kinds"), [(1, 1), (4, 1), (3, 2)])
def test_the_adjusted_values_are_limmas(conditions, kinds):
    if rscript_with("limma") is None:
        pytest.skip("limma is not installed")
    matrix, samples, model = design(0, conditions, kinds)
    expected = run_r("batch", "limma", {"matrix": matrix, "samples": samples})["adjusted"]
    assert model.without_batches(matrix) == pytest.approx(expected, abs=1e-9, nan_ok=True)


@pytest.mark.parametrize("seed", range(5))
def test_each_gene_loses_the_batch_terms_of_its_own_regression(seed):
    matrix, samples, model = design(seed, 3, 1)
    conditions, batches = np.eye(3)[samples[:, 0]], np.array([[1, 0], [0, 1], [-1, -1]])[samples[:, 1]]
    for gene, adjusted in zip(matrix, model.without_batches(matrix), strict=True):
        known = ~np.isnan(gene)
        effects = np.linalg.lstsq(np.hstack([conditions, batches])[known], gene[known])[0][3:]
        assert adjusted == pytest.approx(gene - batches @ effects, nan_ok=True)


def test_a_gene_that_is_measured_in_one_batch_only_is_left_alone():
    gene = np.array([[1, 2, 4, np.nan, np.nan, np.nan]])
    assert BatchModel(list("ababab"), [list("111222")]).without_batches(gene) == pytest.approx(gene, nan_ok=True)


@pytest.mark.parametrize(
    ("conditions", "batches", "confounded"),
    [("aabbcc", "121212", False), ("aabbcc", "122334", False), ("aaabbb", "111222", True), ("aabbcc", "121233", True)],
)
def test_batches_are_confounded_unless_conditions_link_them_all(conditions, batches, confounded):
    assert BatchModel(list(conditions), [list(batches)]).is_confounded == confounded


def test_the_association_is_one_for_a_batchs_own_profile_and_near_zero_by_chance():
    batches = np.arange(60) % 4
    model = BatchModel([""] * 60, [batches.astype(str).tolist()])
    assert model.association(np.array([batches**2.0])) == pytest.approx([1])
    assert model.association(np.random.default_rng(0).normal(size=(200, 60))).mean() < 0.03
    assert np.isnan(BatchModel([""] * 60, []).association(np.array([batches**2.0]))).all()


def test_a_clusters_association_is_1_for_a_single_batch_however_small_it_is_and_near_0_by_chance():
    rng = np.random.default_rng(0)
    clusters, levels = np.repeat([0, 1, 2, -1], [900, 30, 12, 5]), rng.choice(list("abcd"), 947)
    levels[clusters == 2] = "a"
    mixed, small, pure = cluster_association(clusters, levels)
    assert (mixed < 0.01, small < 0.1, pure) == (True, True, 1)
    assert np.isnan(cluster_association(clusters, ["a"] * 947)).all()
