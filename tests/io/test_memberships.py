from dataclasses import replace

import numpy as np

from clustrobust.io.memberships import load_runs, save_runs
from clustrobust.runs import Run
from support import cluster_sets


def test_runs_keep_their_clusters_settings_and_seed(tmp_path):
    settings = {"k": 2, "share": 0.1, "name": "007", "on": True, "limit": None, "layers": [1, 2]}
    first = replace(Run.from_clusters("a", 5, [[0, 1], [1, 3]]), settings=settings, seed=7)
    save_runs(tmp_path / "runs.npz", [first, Run.from_clusters("b", 5, [])])
    one, other = load_runs(tmp_path / "runs.npz")
    assert (one.name, one.item_count, cluster_sets(one), one.seed) == ("a", 5, cluster_sets(first), 7)
    assert repr(one.settings) == repr(settings)
    assert (other.name, cluster_sets(other), other.settings, other.seed) == ("b", set(), {}, None)


def test_runs_stored_without_fields_load(tmp_path):
    np.savez(tmp_path / "runs.npz", names=["k=1"], item_count=3, run0=np.array([[0, 2], [0, 0]], np.int32))
    (run,) = load_runs(tmp_path / "runs.npz")
    assert (run.name, run.labels.tolist(), run.settings, run.seed) == ("k=1", [0, -1, 0], {}, None)
