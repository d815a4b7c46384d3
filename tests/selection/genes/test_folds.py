import numpy as np
import pytest

from clustrobust.data.expression import Expression
from clustrobust.io.conditions import Conditions
from clustrobust.selection.genes.folds import plan_folds


def folds_of(conditions, seed=1, origins=None):
    """Samples with the same origin are near-duplicates."""
    rng, count = np.random.default_rng(seed), len(conditions)
    matrix = rng.normal(size=(300, count))[:, origins or range(count)] + rng.normal(0, 0.1, (300, count))
    data = Expression([""] * 300, [], [f"s{at}" for at in range(count)], np.arange(300), matrix, 3)
    return plan_folds(data, Conditions(list(conditions)), seed)


@pytest.mark.parametrize("seed", range(20))
def test_replicates_stay_together_in_folds_and_every_resample_has_each_condition(seed):
    rng = np.random.default_rng(seed)
    count = rng.integers(5, 15)
    conditions = rng.permutation(np.repeat([f"c{number}" for number in range(count)], rng.integers(2, 5, count)))
    folds = folds_of(conditions.tolist(), seed)
    assert sorted(np.concatenate([test for _, test in folds.splits()])) == list(range(len(conditions)))
    assert np.ptp(np.bincount(folds.folds)) <= 4
    for train, test in folds.splits():
        assert set(conditions[train]).isdisjoint(conditions[test])
    resamples = folds.resamples(20, seed)
    assert len(resamples) == 20
    for samples in resamples:
        assert len(set(samples)) < len(conditions)
        assert set(conditions[samples]) == set(conditions)


def test_independent_samples_get_the_ordinary_bootstrap_unless_they_are_too_few():
    resamples = folds_of([""] * 50).resamples(200, 1)
    assert {len(samples) for samples in resamples} == {50}
    assert np.mean([len(set(samples)) for samples in resamples]) == pytest.approx(50 * (1 - 1 / np.e), rel=0.03)
    assert folds_of([""] * 3).resamples(20, 1) == []


def test_near_duplicates_join_the_conditions_that_they_are_in():
    folds = folds_of("aabbccddeeff", origins=[0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 0])
    assert folds.units == [0, 0, 1, 1, 2, 2, 3, 3, 4, 4, 0, 0]
    assert len({folds.folds[sample] for sample in (0, 1, 10, 11)}) == 1
    assert "such as 's0' and 's11'" in folds.note


@pytest.mark.parametrize(
    ("conditions", "folds", "note"),
    [
        ([""] * 6, 3, "treated as independent"),
        (list("aabbcc"), 3, "Replicates had to be split"),
        (list("aabbccdd"), 3, "stayed in the same fold (4 conditions"),
        (list("aabbccddee"), 3, "--condition none"),
        (list("aaaabbbb"), 3, "Replicates had to be split"),
        ([""] * 5, 0, "none could be held out. Instead"),
    ],
)
def test_the_note_says_what_was_done(conditions, folds, note):
    planned = folds_of(conditions)
    assert len(planned.splits()) == folds
    assert note in planned.note
