import json
import math
import subprocess
import sys

import numpy as np
import pytest

from clustrobust.data.synthetic import generate
from clustrobust.runs import Run
from clustrobust.scorecard.measure import measure, subset_rows
from clustrobust.scorecard.points import METRICS, score
from support import ROOT, planted, sweep

GEOMETRIC = ("homogeneity", "distance", "covolume", "shape", "surface")


def by_peak(matrix):
    return Run.from_labels("peak", np.nan_to_num(matrix).argmax(axis=1))


def measured(matrix, run=None, recluster=by_peak, subset_items=60, seed=0):
    options = {"subset_items": subset_items, "trials": 3, "seed": seed, "progress": lambda text: None}
    return measure(matrix, run or recluster(matrix), recluster, **options)


def test_trials_use_the_subset_and_geometry_uses_every_item():
    matrix, seen = planted(0, missing=0.05)[0], []
    result = measured(matrix, by_peak(matrix), lambda part: seen.append(part) or by_peak(part))
    assert json.loads(json.dumps(result, allow_nan=False)) == result
    items = {name: metric["items"] for name, metric in result["metrics"].items()}
    assert items == {"stability": 60, "noise": 60} | dict.fromkeys(GEOMETRIC, 200)
    assert result["perturbation"]["items"] == 60
    assert len(seen) == 3 * 3 + 11
    assert all(part.flags.c_contiguous for part in seen)
    np.testing.assert_array_equal(seen[6], matrix[subset_rows(200, 60, 0)])


def test_the_seed_alone_decides_the_draws():
    matrix = planted(0)[0]
    assert measured(matrix) == measured(matrix)
    assert measured(matrix, seed=1)["metrics"]["stability"] != measured(matrix)["metrics"]["stability"]
    assert subset_rows(40, 60, 0).tolist() == list(range(40))


def test_missing_values_take_the_row_mean_and_an_item_takes_its_first_cluster():
    matrix = planted(1, groups=2, size=10, samples=6)[0]
    incomplete = matrix.copy()
    incomplete[4, 0], matrix[4, 0] = np.nan, matrix[4, 1:].mean()
    overlapping = Run.from_clusters("run", 20, [range(12), [2, 3], range(8, 19)])
    disjoint = Run.from_clusters("run", 20, [range(12), range(12, 19)])
    computed, plain = measured(incomplete, overlapping)["metrics"], measured(matrix, disjoint)["metrics"]
    for name in GEOMETRIC:
        assert computed[name]["value"] == pytest.approx(plain[name]["value"])


def test_a_run_without_clusters_has_no_geometry():
    metrics = measured(planted(0)[0], Run.from_labels("run", [-1] * 200))["metrics"]
    assert all(metrics[name]["value"] is None and metrics[name]["reason"] for name in GEOMETRIC)


@pytest.mark.parametrize("seed", range(30))
def test_tiny_and_tied_data_give_points_or_a_reason(seed):
    rng = np.random.default_rng(seed)
    matrix = rng.integers(0, 2 + seed % 3, size=(1 + seed**2 // 6, 2 + seed % 5)).astype(float)
    entry = {"status": "ok", "run": "peak", "robustness": None, "result": measured(matrix)}
    for row in score("tiny", {"peak": entry}, {"peak": 1}, {}, METRICS)[0]:
        assert row["reason"] if row["points"] is None else 0 <= row["points"] < math.inf


def test_separated_clusters_score_better_than_noise():
    def ward(matrix):
        return sweep("ward", matrix, [8])[0]

    matrix = generate(0)[2]
    noise = np.random.default_rng(0).normal(size=matrix.shape)
    clear, blurred = (measured(data, recluster=ward, subset_items=200) for data in (matrix, noise))
    assert clear["perturbation"]["robustness"] > 0.9 > 0.4 > blurred["perturbation"]["robustness"]
    assert clear["metrics"]["stability"]["low"] > blurred["metrics"]["stability"]["high"]
    assert clear["metrics"]["covolume"]["value"] > 0.8 > blurred["metrics"]["covolume"]["value"]


def test_measuring_imports_nothing_that_knows_the_weights():
    code = "import sys, clustrobust.scorecard.measure; print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", code], cwd=ROOT / "scripts", text=True).split()
    assert "clustrobust.scorecard.trials" in modules
    assert "clustrobust.scorecard.points" not in modules
