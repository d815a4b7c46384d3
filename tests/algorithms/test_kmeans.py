import numpy as np
import pytest

from clustrobust.algorithms.kmeans import sweep as kmeans
from clustrobust.data.missing import fill_missing
from support import planted, sweep
from validation.kmeans import STORED_CLUSTERS
from validation.sweeps import demo_matrix, label_table, make_task, stored_reference


def plain_lloyd(matrix, centres, iterations=1000):
    labels = None
    for _ in range(iterations):
        squares = sum((matrix[:, None, sample] - centres[:, sample]) ** 2 for sample in range(matrix.shape[1]))
        previous, labels = labels, squares.argmin(axis=1)
        if np.array_equal(previous, labels):
            break
        members = [matrix[labels == centre] for centre in range(len(centres))]
        centres = np.array([sum(rows) / len(rows) if len(rows) else matrix[0] + np.inf for rows in members])
    return labels


@pytest.mark.parametrize("name", ["cho", "spellman"])
def test_labels_are_those_of_r(name):
    matrix = fill_missing(demo_matrix(name))
    starts = stored_reference("kmeans", f"{name}-starts")[0].astype(int) - 1
    for k, reference in zip(STORED_CLUSTERS, stored_reference("kmeans", name).T, strict=True):
        labels, converged = kmeans.lloyd(matrix, matrix[starts[:k]], 1000)
        assert converged
        assert np.array_equal(labels + 1, reference)


@pytest.mark.parametrize("seed", range(8))
@pytest.mark.parametrize(("scale", "offset"), [(1, 0), (0.1, 1e7), (1e60, 0), (1e-60, 0)])
def test_bounds_change_nothing_even_among_ties(seed, scale, offset):
    rng = np.random.default_rng(seed)
    matrix = rng.integers(7, size=(200, 3)) * float(scale) + offset
    starts = matrix[: rng.integers(1, 40)]
    for iterations in (1, 2, 1000):
        assert np.array_equal(kmeans.lloyd(matrix, starts, iterations)[0], plain_lloyd(matrix, starts, iterations))


def test_an_emptied_cluster_stays_empty():
    matrix = np.array([[-1.9], [-1], [-1], [-1], [0], [4], [4.1], [4.2], [4.3], [8.1]])
    labels, _ = kmeans.lloyd(matrix, matrix[[0, 4, 9]], 1000)
    assert labels.tolist() == [0] * 5 + [2] * 5


def test_shared_starts_are_nested_and_independent_ones_are_not():
    rows = np.arange(500)
    for shared in (True, False):
        few, many = (kmeans.starting_rows(rows, k, 0, shared) for k in (20, 30))
        assert np.array_equal(few, many[:20]) == shared


def test_the_seed_and_the_starts_matter_but_threads_do_not():
    matrix, _ = planted(0, missing=0.05)
    runs = sweep("kmeans", matrix, [10, 20, 30])
    assert [run.name for run in runs] == ["k=10", "k=20", "k=30"]
    for changes, same in [
        ({"threads": 3}, True),
        ({"seed": 1}, False),
        ({"options": {"starts": "independent"}}, False),
    ]:
        assert np.array_equal(label_table(runs), label_table(sweep("kmeans", matrix, [10, 20, 30], **changes))) == same


def test_too_few_distinct_rows_are_noted():
    task = make_task("kmeans", [[1, 2, 3], [3, 2, 1]] * 3, [2, 4])
    assert [run.sizes.tolist() for run in kmeans.sweep(task)] == [[3, 3], [3, 3]]
    assert task.notes == ["k=4 has 2 clusters: there are no more distinct rows."]


def test_stopping_early_is_noted():
    task = make_task("kmeans", planted(0)[0], [20], {"max_iterations": 1})
    list(kmeans.sweep(task))
    assert task.notes == ["k=20 stopped at max_iterations (1) before it converged."]
