import numpy as np
import pytest

from clustrobust.errors import InputError
from clustrobust.runs import Run
from clustrobust.selection.constraints import Constraints
from clustrobust.selection.genes.candidates import Candidate
from clustrobust.selection.genes.verdict import candidate_table, pick_levels

SCORES = {("a", 2): 0.3, ("a", 4): 0.4, ("a", 10): 0.486, ("b", 8): 0.484, ("b", 12): 0.5, ("b", 24): 0.45}


def picked(**constraints):
    """Each candidate divides 120 genes evenly."""
    candidates = [
        Candidate(name, Run.from_labels(f"k={k}", np.arange(120) % k), [np.tile([[120 / k], [score / k], [0]], k)] * 3)
        for (name, k), score in SCORES.items()
    ]
    table = candidate_table(candidates, Constraints(**constraints))
    return {level: candidates[at].name for level, at in pick_levels(table, Constraints(**constraints)).items()}


def test_the_best_score_is_chosen_and_other_levels_are_a_factor_of_two_away():
    assert picked() == {"chosen": "b:k=12", "coarser": "a:k=4", "finer": "b:k=24"}


@pytest.mark.parametrize(
    ("constraints", "chosen"),
    [
        ({"take": "b"}, "b:k=12"),
        ({"take": "a:k=2"}, "a:k=2"),
        ({"max_modules": 7}, "a:k=4"),
        ({"min_modules": 13}, "b:k=24"),
        ({"max_size": 10}, "b:k=12"),
        ({"min_size": 13}, "b:k=8"),
    ],
)
def test_constraints_pick_again(constraints, chosen):
    assert picked(**constraints)["chosen"] == chosen


@pytest.mark.parametrize(
    ("constraints", "message"),
    [({"take": "a:k=3"}, "a:k=3.*a:k="), ({"take": "c"}, "--take"), ({"min_size": 61}, "Loosen.*--min-size")],
)
def test_a_constraint_that_cannot_be_met_names_its_flag(constraints, message):
    with pytest.raises(InputError, match=message):
        picked(**constraints)
