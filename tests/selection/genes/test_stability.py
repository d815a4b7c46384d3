from dataclasses import replace

import numpy as np
import pytest

from clustrobust.runs import Run
from clustrobust.selection.genes.candidates import Candidate
from clustrobust.selection.genes.modules import members_of, modules_of
from clustrobust.selection.genes.stability import Rerun, module_stability, neighbouring_runs


def sets_of(run):
    return [set(genes.tolist()) for genes in members_of(modules_of(run))]


@pytest.mark.parametrize("seed", range(10))
def test_stability_confidence_and_partners_by_their_definitions(seed):
    rng = np.random.default_rng(seed)
    labels = rng.integers(-1, 5, 60)
    run = modules_of(Run.from_labels("", labels))
    others = [Run.from_labels("", np.where(rng.random(60) < 0.4, rng.integers(-1, 8, 60), labels)) for _ in range(3)]
    others.append(Run.from_clusters("", 60, [np.sort(rng.choice(60, 25, replace=False)) for _ in range(3)]))
    predicted = rng.random((4, 60)) < 0.7
    measures = module_stability(run, list(map(Rerun, others, predicted)))
    for number, module in enumerate(sets_of(run)):
        best = [max(sets_of(other), key=lambda genes: len(module & genes) / len(module | genes)) for other in others]
        assert measures.stability[number] == pytest.approx(
            np.mean([len(module & match) / len(module | match) for match in best])
        )
        for membership in np.flatnonzero(run.clusters == number):
            gene = run.items[membership]
            kept = [
                max([len(module & new) - 1 for new in sets_of(other) if gene in new], default=0) for other in others
            ]
            assert measures.confidence[membership] == np.mean([gene in genes for genes in best] & predicted[:, gene])
            assert measures.partners[membership] == pytest.approx(np.mean(kept) / (len(module) - 1))


def test_neighbours_are_one_step_away_in_one_setting():
    run = Run.from_labels("", np.zeros(5, int))
    grid = [Candidate("a", replace(run, settings={"k": k, "m": m}), []) for k in (5, 10, 50, 60) for m in "xy"]
    other_algorithm = Candidate("b", replace(run, settings={"k": 5, "m": "x"}), [])
    found = [tuple(other.run.settings.values()) for other in neighbouring_runs(grid[2], [other_algorithm, *grid])]
    assert found == [(5, "x"), (10, "y"), (50, "x")]
