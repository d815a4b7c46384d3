import numpy as np
import pytest

from clustrobust.runs import largest_first
from clustrobust.selection.resampling import ABSENT, cluster_stability, draws_of


def members(labels, cluster, among):
    return {item for item in among if labels[item] == cluster}


@pytest.mark.parametrize("seed", range(10))
def test_stability_and_confidence_are_those_of_plain_sets(seed):
    rng = np.random.default_rng(seed)
    labels = largest_first(rng.integers(-1, 4, 30))
    reruns = np.where(rng.random((6, 30)) < 0.6, labels, rng.integers(-1, 5, (6, 30)))
    reruns[rng.random(reruns.shape) < 0.2] = ABSENT
    indices, stays = [[] for _ in range(labels.max() + 1)], [[] for _ in labels]
    for rerun in reruns:
        drawn = np.flatnonzero(rerun != ABSENT)
        new_clusters = [members(rerun, other, drawn) for other in range(5)]
        for cluster, found in enumerate(indices):
            if old_cluster := members(labels, cluster, drawn):
                jaccard = [len(old_cluster & other) / len(old_cluster | other) for other in new_clusters]
                found.append(max(jaccard))
                for item in old_cluster:
                    stays[item].append(item in new_clusters[np.argmax(jaccard)])
    stability, confidence = cluster_stability(labels, reruns)
    assert stability == pytest.approx(list(map(np.mean, indices)))
    assert confidence == pytest.approx([np.mean(times) if times else np.nan for times in stays], nan_ok=True)


def test_a_draw_has_four_fifths_of_the_items_and_none_twice():
    draws = draws_of(38, 100, 1)
    assert {len(set(drawn)) for drawn in draws} == {30}
    assert len(np.unique(draws, axis=0)) == 100


def test_clusters_are_numbered_by_size_and_then_by_their_first_item():
    assert largest_first(np.array([9, 4, 7, 7, -1, 4, 2])).tolist() == [2, 0, 1, 1, -1, 0, 3]
