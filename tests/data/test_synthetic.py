import numpy as np
import pytest
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.spatial.distance import cdist
from sklearn.metrics import adjusted_rand_score

from clustrobust.data.synthetic import generate


@pytest.mark.parametrize("seed", range(5))
def test_clusters_are_separated_by_distance_and_by_correlation(seed):
    _, _, matrix, labels = generate(seed)
    same = labels[:, None] == labels
    apart, r = cdist(matrix, matrix), np.corrcoef(matrix)
    assert apart[same].max() <= 4 < 10 <= apart[~same].min()
    assert np.abs(r[~same]).max() < 0.4 < 0.92 <= r[same].min()
    for metric in "euclidean", "correlation":
        assert adjusted_rand_score(labels, fcluster(linkage(matrix, "average", metric), 8, "maxclust")) == 1


def test_clusters_differ_in_size_shape_and_density():
    items, _, matrix, labels = generate(0)
    shapes = np.array([item.split("_")[0] for item in items])
    assert adjusted_rand_score(labels, shapes) == 1
    assert sorted(np.bincount(labels)) == [40, 60, 80, 100, 120, 150, 200, 250]
    dimensions, spacing, hollow = {}, {}, set()
    for shape in set(shapes):
        points = matrix[shapes == shape] - matrix[shapes == shape].mean(axis=0)
        spreads, radii = np.linalg.svd(points, compute_uv=False), np.linalg.norm(points, axis=1)
        dimensions[shape] = np.count_nonzero(spreads > 0.2 * spreads[0])
        spacing[shape] = np.median(np.sort(cdist(points, points))[:, 1])
        if dimensions[shape] <= 3 and radii.min() > 0.2 * radii.max():
            hollow.add(shape)
    assert dimensions == {"rod": 1, "disc": 2, "ring": 2, "arc": 2, "shell": 3, "ball": 12, "knot": 12, "cloud": 12}
    assert hollow == {"ring", "arc", "shell"}
    assert spacing["cloud"] > 4 * spacing["knot"]


def test_the_table_is_named_shuffled_and_seeded():
    items, samples, matrix, labels = generate(3)
    assert matrix.shape == (len(set(items)), len(set(samples))) == (1000, 12)
    assert len(set(labels[:100])) > 5
    np.testing.assert_array_equal(matrix, generate(3)[2])
    assert not np.array_equal(matrix, generate(4)[2])
