from itertools import product

import numpy as np

from clustrobust.algorithms.definition import define
from clustrobust.algorithms.running import run_plan
from clustrobust.data.expression import Expression
from clustrobust.graph.edges import build_graph
from support import cluster_sets, planted, sweep

MATRIX, _ = planted(0, groups=4, size=20, samples=12, noise=1.5)


def run(name, settings, matrix=MATRIX, **fields):
    data = Expression([""] * len(matrix), [], [], np.arange(len(matrix)), matrix, 3)
    return run_plan(define(name, settings, "test").plan, data, seed=1, **fields)


def test_a_run_keeps_its_own_value_when_others_give_no_run():
    matrix, _ = planted(0, groups=2, size=5, noise=0.05)
    swept = run("paraclique", {"values": [5, 1, 2]}, matrix, graph=build_graph(matrix, 3, 0.9))
    assert swept.facts["clique_count"] == 2
    assert [(run.name, run.settings) for run in swept.runs] == [("start=1", {"start": 1}), ("start=2", {"start": 2})]


def test_a_grid_runs_in_the_order_given_with_the_last_fastest():
    settings = {"values": {"k": [9, 4], "seed": [7, 3]}}
    runs = run("kmeans", settings).runs
    assert [found.name for found in runs] == define("kmeans", settings, "test").plan.run_names
    for found, (k, seed) in zip(runs, product([9, 4], [7, 3]), strict=True):
        assert (found.name, found.settings, found.seed) == (f"k={k},seed={seed}", {"k": k, "seed": seed}, seed)
        assert cluster_sets(found) == cluster_sets(sweep("kmeans", MATRIX, [k], seed=seed)[0])


def test_a_default_main_setting_is_scaled_to_the_data_and_recorded():
    swept = run("ward", {"vary": "distance", "values": ["correlation"]})
    (found,) = swept.runs
    assert (found.name, found.settings["k"], len(found.sizes)) == ("distance=correlation", 8, 8)
    assert "Scaled" in swept.notes[0]


def test_a_note_says_which_runs_it_is_about():
    (note,) = run("kmeans", {"k": 9, "vary": "max_iterations", "values": [1, 1000]}).notes
    assert note.startswith("With max_iterations=1: ")
