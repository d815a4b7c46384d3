import numpy as np
import pytest
from sklearn.metrics import adjusted_rand_score

from clustrobust.algorithms.wgcna import sweep as wgcna
from clustrobust.errors import NotApplicableError
from support import cluster_sets, planted, sweep
from validation.sweeps import demo_matrix, identical_runs, label_table, make_task, stored_reference
from validation.wgcna import STORED, our_modules_in


@pytest.mark.parametrize("name", STORED)
def test_modules_are_those_of_r(name):
    dataset, powers, options = STORED[name]
    stored = stored_reference("wgcna", name)
    blocks, reference = stored[:, 0], stored[:, 1:]
    if "max_block_size" in options:
        computed = our_modules_in(blocks, demo_matrix(dataset), powers, options)
    else:
        algorithm = "signed_wgcna" if "network" in options else "wgcna"
        computed = label_table(sweep(algorithm, demo_matrix(dataset), powers, options))
    assert reference.max() > 2
    assert identical_runs(computed, reference) == len(powers)
    assert np.array_equal(computed < 0, reference < 0)


@pytest.mark.parametrize("options", [{}, {"max_block_size": 100}, {"eigengene_steps": False}])
def test_planted_groups_are_found_whatever_their_sign(options):
    matrix, truth = planted(1, missing=0.03)
    matrix[::4] *= -1
    (run,) = sweep("wgcna", matrix, [6], options)
    assert run.name == "power=6"
    assert adjusted_rand_score(run.labels, truth) == 1


def test_grey_as_a_cluster_gathers_the_unclustered():
    matrix, _ = planted(2, loose=50)
    (plain,), (with_grey,) = sweep("wgcna", matrix, [8]), sweep("wgcna", matrix, [8], {"grey": "cluster"})
    grey = frozenset(np.flatnonzero(plain.labels < 0).tolist())
    assert len(grey) >= 40
    assert cluster_sets(with_grey) == cluster_sets(plain) | {grey}


def test_eigengene_steps_merge_a_group_that_blocks_divided():
    matrix, _ = planted(3, groups=1, size=240)
    counts = [
        len(sweep("wgcna", matrix, [6], {"max_block_size": 100, "eigengene_steps": steps})[0].sizes)
        for steps in (False, True)
    ]
    assert counts[0] >= 3
    assert counts[1] == 1


def test_threads_and_other_powers_change_nothing():
    matrix, _ = planted(4, noise=1.0, loose=200, missing=0.02)
    options = {"max_block_size": 150}
    together = label_table(sweep("wgcna", matrix, [2, 4, 8], options, threads=3))
    apart = label_table(sweep("wgcna", matrix, [power], options)[0] for power in (2, 4, 8))
    assert np.array_equal(together, apart)


def test_sparse_genes_are_unclustered_and_noted():
    matrix, _ = planted(5)
    matrix[0, :15] = matrix[:150, 29] = np.nan
    task = make_task("wgcna", matrix, [6])
    (run,) = wgcna.sweep(task)
    assert np.flatnonzero(run.labels < 0).tolist() == [0]
    assert "1 items and 1 samples" in task.notes[0]


@pytest.mark.parametrize("seed", range(24))
def test_small_and_odd_input(seed):
    rng = np.random.default_rng(seed)
    rows, samples = rng.choice([4, 5, 9, 40, 250]), rng.choice([3, 4, 8])
    matrix = rng.normal(size=(rows, samples))[rng.integers(1 + seed % 3 * rows // 3, size=rows)]
    matrix[4:, 3:][rng.random((rows - 4, samples - 3)) < 0.3] = np.nan
    runs = sweep("wgcna", matrix, [1, 30], {"max_block_size": 100})
    assert [run.item_count for run in runs] == [rows, rows]
    assert all(size >= 2 for run in runs for size in run.sizes)


def test_three_samples_are_enough():
    rng = np.random.default_rng(0)
    truth = np.repeat([0, 1], 40)
    matrix = np.array([[1.0, 0, -1], [1, -2, 1]])[truth] + 0.02 * rng.normal(size=(80, 3))
    assert adjusted_rand_score(sweep("wgcna", matrix, [6])[0].labels, truth) == 1


def test_three_genes_are_not_enough():
    with pytest.raises(NotApplicableError, match="at least 4 genes"):
        sweep("wgcna", np.random.default_rng(0).normal(size=(3, 8)))
