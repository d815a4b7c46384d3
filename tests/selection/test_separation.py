import numpy as np
import pytest

from clustrobust.runs import largest_first
from clustrobust.selection.separation import merged, separations


@pytest.mark.parametrize("sizes", [(1000, 1000), (30, 30), (20, 400)])
def test_separation_is_a_standard_error_under_the_true_distance_however_the_axes_are_mixed(sizes):
    rng, labels = np.random.default_rng(0), np.repeat([0, 1], sizes)
    clouds = (rng.normal(size=(len(labels), 12)) + np.outer(labels, np.r_[4, np.zeros(11)]) for _ in range(200))
    found = [separations(cloud @ rng.normal(size=(12, 12)), labels)[0][0] for cloud in clouds]
    assert (4 - np.mean(found)) / np.std(found) == pytest.approx(1, abs=0.4)


def test_the_halves_of_a_gaussian_are_as_far_apart_as_theory_says():
    points = np.random.default_rng(0).normal(size=(20_000, 5)) * [9, 1, 1, 1, 0]
    expected = 2 * np.sqrt(2 / np.pi) / np.sqrt(1 - 2 / np.pi)
    assert separations(points, 1 * (points[:, 0] > 0))[0] == pytest.approx([expected] * 2, rel=0.02)


def test_many_dimensions_neither_separate_few_cells_nor_hide_a_gap():
    rng, labels = np.random.default_rng(0), np.arange(60) % 3
    points = rng.normal(size=(60, 200)) + 3.0 * (labels == 2)[:, None]
    distances, closest = separations(points, labels)
    assert distances[0] < 2 < 10 < distances[2]
    assert closest[:2].tolist() == [1, 0]


@pytest.mark.parametrize("seed", range(5))
def test_merging_is_that_of_measuring_all_pairs_again_each_time(seed):
    rng = np.random.default_rng(seed)
    labels = rng.integers(-1, 9, 400)
    points, thresholds = rng.normal(size=(400, 3)) + rng.normal(0, 3, (10, 3))[labels], [2, 3, 4, 6]
    expected = labels
    for threshold, found in zip(thresholds, merged(points, labels, thresholds), strict=True):
        while expected.max() > 0 and (apart := separations(points, expected))[0].min() < threshold:
            cluster = apart[0].argmin()
            expected = largest_first(np.where(expected == cluster, apart[1][cluster], expected))
        assert found.tolist() == largest_first(expected).tolist()
