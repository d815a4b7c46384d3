import numpy as np

from support import cluster_sets, sweep


def test_overlapping_modules_are_recovered_and_noise_is_left_out():
    rng = np.random.default_rng(0)
    modules = [range(30), range(20, 60), range(100, 125)]
    matrix = rng.normal(size=(600, 40))
    for genes in modules:
        matrix[genes] += rng.choice([-2, 2], (len(genes), 1)) * rng.normal(size=40)
    (run,) = sweep("ica", matrix, [3])
    assert cluster_sets(run) == set(map(frozenset, modules))


def test_more_components_than_dimensions_are_skipped():
    runs = sweep("ica", np.random.default_rng(0).laplace(size=(200, 6)), [2, 6, 7])
    assert [run.name for run in runs] == ["components=2", "components=6"]
