import numpy as np
import pytest
from scipy.cluster.hierarchy import cut_tree, linkage
from scipy.spatial.distance import pdist, squareform

from clustrobust.algorithms.hierarchical.sweep import average, correlation_distances, euclidean_distances
from clustrobust.errors import NotApplicableError
from support import cluster_sets, planted, sweep
from validation.linkage import STORED_CLUSTERS, STORED_VARIANTS, our_labels
from validation.sweeps import demo_matrix, identical_runs, label_table, make_task, stored_reference

SCIPY_NAMES = {"average": "average", "complete": "complete", "mcquitty": "weighted", "ward": "ward"}
NAN = np.nan


@pytest.mark.parametrize(("distance", "gaps"), STORED_VARIANTS)
def test_partitions_are_those_of_r(distance, gaps):
    computed = our_labels(demo_matrix("cho"), STORED_CLUSTERS, distance, gaps)
    assert identical_runs(computed, stored_reference("linkage", f"cho-{distance}-{gaps}")) == 10


@pytest.mark.parametrize("name", SCIPY_NAMES)
@pytest.mark.parametrize("count", [2, 3, 16, 17, 90])
def test_every_cut_is_scipys(name, count):
    matrix = np.random.default_rng(count).normal(size=(count, 5))
    computed = label_table(sweep(name, matrix, range(count, 0, -1)))
    assert identical_runs(computed, cut_tree(linkage(matrix, SCIPY_NAMES[name]))) == count


@pytest.mark.parametrize("name", SCIPY_NAMES)
def test_ties_and_duplicates_still_give_exactly_k_nested_clusters(name):
    matrix = np.random.default_rng(1).integers(3, size=(80, 3))
    runs = sweep(name, matrix, range(1, 81))
    assert [(run.name, len(run.sizes)) for run in runs] == [(f"k={k}", k) for k in range(1, 81)]
    assert all(len(cluster_sets(runs[k]) - cluster_sets(runs[k + 1])) == 1 for k in range(79))
    distinct, labels = np.unique(matrix, axis=0, return_inverse=True)
    assert identical_runs(runs[len(distinct) - 1].labels[:, None], labels[:, None]) == 1


def test_a_tie_goes_to_the_lowest_rows():
    (run,) = sweep("complete", [[0, 9], [1, 9], [2, 9], [3, 9]], [3])
    assert run.labels.tolist() == [0, 0, 1, 2]


@pytest.mark.parametrize("samples", [3, 4, 9])
def test_euclidean_distances_skip_missing_values_and_scale_up(samples):
    matrix, _ = planted(0, groups=2, size=270, samples=samples)  # more rows than one tile
    matrix[:, 1:][np.random.default_rng(0).random((540, samples - 1)) < 0.2] = NAN
    expected = np.sqrt(samples * np.nanmean((matrix[:, None] - matrix) ** 2, axis=2))
    np.testing.assert_allclose(euclidean_distances(matrix), squareform(expected), rtol=1e-14)


def test_a_pair_without_a_shared_sample_takes_the_largest_distance():
    matrix = np.array([[1, 2, NAN, NAN], [NAN, NAN, 3, 5], [1, 1, 1, 2]])
    np.testing.assert_allclose(euclidean_distances(matrix), np.sqrt([26, 2, 26]))


def test_correlation_distances():
    matrix, _ = planted(0, groups=3, size=50)
    np.testing.assert_allclose(correlation_distances(matrix, 3), pdist(matrix, "correlation"), atol=1e-12)
    sparse = np.array([[1, 2, 3, NAN], [NAN, 3, 2, 1], [1, 2, 3, 4]])
    np.testing.assert_allclose(correlation_distances(sparse, 3), [2, 0, 2], atol=1e-12)


def test_dropped_rows_are_unclustered_and_noted():
    matrix, _ = planted(0, missing=0.01)
    task = make_task("average", matrix, [5], {"gaps": "drop"})
    (run,) = average(task)
    incomplete = np.isnan(matrix).any(axis=1)
    assert np.array_equal(run.labels < 0, incomplete)
    assert task.notes == [f"Genes left unclustered because they have missing values: {incomplete.sum()}."]


def test_one_item_is_one_cluster():
    assert sweep("ward", [[1, 2, 3]], [1])[0].labels.tolist() == [0]


@pytest.mark.parametrize(
    ("matrix", "options", "reason"),
    [
        ([[1, 2, 3]], {}, "cannot form 2 clusters"),
        ([[1, 2, NAN], [1, 2, 3]], {"gaps": "drop"}, "set `gaps` to skip"),
        ([[1, 2, NAN, NAN], [NAN, NAN, 1, 2]], {}, "No two genes"),
        ([[1e200, 2, 3], [1, 2, 3]], {}, "rescale"),
    ],
)
def test_refusals_give_the_reason(matrix, options, reason):
    with pytest.raises(NotApplicableError, match=reason):
        sweep("average", matrix, [2], options)
