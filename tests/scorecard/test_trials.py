"""Stability, noise sensitivity and perturbation, and what happens when a trial fails."""

import itertools
import math
from collections import Counter

import numpy as np
import pytest

from clustrobust.errors import NotApplicableError
from clustrobust.runs import Run
from clustrobust.scorecard.measurement import mean_with_interval
from clustrobust.scorecard.points import points_for, weights_for
from clustrobust.scorecard.trials import Trials, divergence, noise_sensitivity, perturbation, stability, staying_share

HALVES = np.repeat([0, 1], 50)


def plan(count=6, seed=0):
    return Trials(count, seed, lambda text: None)


def data(items=100, samples=10):
    return np.random.default_rng(0).normal(size=(items, samples))


class Recorder:
    """A `recluster` that keeps what it is given and fails on the calls numbered in `failing`."""

    def __init__(self, label=lambda matrix: (matrix.sum(axis=1) > 0).astype(int), failing=()):
        self.label, self.failing, self.matrices = label, failing, []

    def __call__(self, matrix):
        self.matrices.append(matrix)
        if len(self.matrices) - 1 in self.failing:
            raise NotApplicableError("no edges")
        return Run.from_labels("trial", self.label(matrix))


def columns_of(part, matrix):
    return [matrix[0].tolist().index(value) for value in part[0]]


@pytest.mark.parametrize(
    ("after", "share", "points"),
    [
        ([1, 1, 1, 1, 0, 0, 0, 0], 1, 100),
        ([1, 1, 1, 0, 0, 0, 0, 0], 7 / 8, 75),
        ([0, 1, 0, 1, 0, 1, 0, 1], 1 / 2, 0),
        ([0, 1, 2, 3, 4, 5, 6, 7], 1 / 4, 0),
        ([0, 0, 0, 0, -1, -1, -1, -1], 1 / 2, 0),
    ],
)
def test_stability_worked_cases(after, share, points):
    assert staying_share(np.repeat([0, 1], 4), np.array(after)) == share
    assert points_for("stability", share, weights_for("stability", 0, {})) == points


@pytest.mark.parametrize(
    ("noisy", "value", "points"),
    [
        ([*HALVES, *[-1] * 10], 0, 131.5606),
        ([*HALVES, *[0, 2] * 5], math.log(1.1), 126.3495),
        ([0] * 100 + [-1] * 10, math.log(10), 21.1120),
    ],
)
def test_noise_worked_cases(noisy, value, points):
    measured = noise_sensitivity(data(), Recorder(lambda matrix: HALVES if len(matrix) == 100 else noisy), plan())
    assert (measured.value, measured.low, measured.high) == pytest.approx((value,) * 3)
    assert measured.reference == pytest.approx(math.log(20))
    earned = points_for("noise", measured.value, weights_for("noise", measured.reference, {}))
    assert earned == pytest.approx(points, abs=1e-4)


@pytest.mark.parametrize("seed", range(60))
def test_matching_is_the_best_of_all_matchings(seed):
    rng = np.random.default_rng(seed)
    before, noisy = np.append(0, rng.integers(-1, 4, 13)), rng.integers(-1, 2 + seed % 4, 18)
    after = noisy[:14]
    sizes, overlap = Counter(before[before >= 0]), Counter(zip(before, after, strict=True))
    matchings = [
        [overlap[pair] for pair in zip(sizes, partners, strict=False)] for partners in itertools.permutations(range(5))
    ]
    most = max(map(sum, matchings))
    assert staying_share(before, after) == (most + overlap[-1, -1]) / 14

    clustered = sizes.total()
    in_all = clustered + (noisy[14:] >= 0).sum()
    divergences = [
        sum(
            size / clustered * math.log(size / clustered / ((kept or 0.5) / in_all))
            for size, kept in zip(sizes.values(), matching, strict=True)
        )
        for matching in matchings
        if sum(matching) == most
    ]
    assert divergence(before, noisy) == pytest.approx(min(divergences))


def test_interval_is_two_standard_errors():
    assert mean_with_interval([1, 3]) == pytest.approx((2, 0, 4))
    assert mean_with_interval([5]) == (5, None, None)


@pytest.mark.parametrize(("samples", "used"), [(4, 3), (17, 3), (18, 4), (36, 7)])
def test_stability_exchanges_one_of_a_fifth_of_the_samples(samples, used):
    matrix, recorder = data(samples=samples), Recorder()
    measured = stability(matrix, recorder, plan())
    shares = []
    for before, after in zip(recorder.matrices[::2], recorder.matrices[1::2], strict=True):
        old, new = set(columns_of(before, matrix)), set(columns_of(after, matrix))
        assert (len(old), len(new), len(old & new)) == (used, used, used - 1)
        same = np.mean(recorder.label(before) == recorder.label(after))
        shares.append(max(same, 1 - same))
    assert len(set(shares)) > 1
    assert (measured.value, measured.trials) == (pytest.approx(np.mean(shares)), 6)


@pytest.mark.parametrize("metric", [stability, noise_sensitivity])
def test_a_run_that_clusters_under_a_tenth_of_the_items_is_not_scored(metric):
    few, enough = (
        metric(data(), Recorder(lambda matrix, count=count: [0] * count + [-1] * (len(matrix) - count)), plan())
        for count in (9, 10)
    )
    assert (few.value, few.reason) == (None, "only 9.0% of the trials' items are clustered, and 10% are needed")
    assert enough.value is not None


def test_noise_fills_the_bounding_box_and_leaves_the_items_alone():
    matrix = data(samples=5) * [1, 2, 3, 4, 5]
    matrix[3, 2] = np.nan
    recorder = Recorder(lambda matrix: np.arange(len(matrix)) % 31)
    noise_sensitivity(matrix, recorder, plan())
    for noisy in recorder.matrices[1:]:
        assert len(noisy) == 100 + 78
        np.testing.assert_array_equal(noisy[:100], matrix)
    noise = np.vstack([noisy[100:] for noisy in recorder.matrices[1:]])
    scaled = (noise - np.nanmin(matrix, axis=0)) / (np.nanmax(matrix, axis=0) - np.nanmin(matrix, axis=0))
    assert len(np.unique(noise, axis=0)) == 6 * 78
    assert np.all((scaled >= 0) & (scaled <= 1))
    assert np.ptp(scaled, axis=0).min() > 0.95


def test_too_much_noise_is_refused_before_any_trial():
    recorder = Recorder(lambda matrix: np.arange(100))
    measured = noise_sensitivity(data(samples=300), recorder, plan())
    assert (measured.value, len(recorder.matrices)) == (None, 1)
    assert "15,000 noise points" in measured.reason


def test_noise_needs_a_clean_clustering():
    assert "no clusters" in noise_sensitivity(data(), Recorder(lambda matrix: [-1] * 100), plan()).reason
    assert noise_sensitivity(data(), Recorder(failing={0}), plan()).reason == "no edges"


def test_failed_trials_are_left_out_and_counted():
    measured = noise_sensitivity(data(), Recorder(failing={4, 5, 6}), plan(6))
    three = noise_sensitivity(data(), Recorder(), plan(3))
    assert (measured.value, measured.high, measured.trials) == (three.value, three.high, 3)
    assert measured.detail.endswith("3 of 6 trials failed and are left out: no edges")


@pytest.mark.parametrize("metric", [stability, noise_sensitivity])
def test_a_metric_is_undefined_when_most_trials_fail(metric):
    measured = metric(data(), Recorder(failing={1, 2, 3, 4}), plan(6))
    assert (measured.value, measured.reason) == (None, "more than half of the trials failed: no edges")


@pytest.mark.parametrize("metric", [stability, noise_sensitivity, perturbation])
def test_a_crash_is_not_taken_for_a_failed_trial(metric):
    with pytest.raises(ZeroDivisionError):
        metric(data(), lambda matrix: 1 / 0, plan())


def test_perturbation_is_r_over_ten_draws_of_four_fifths():
    matrix, recorder = data(30, 17), Recorder()
    result = perturbation(matrix, recorder, plan())
    draws = [frozenset(columns_of(part, matrix)) for part in recorder.matrices]
    assert [len(draw) for draw in draws] == [14] * 10
    assert len(set(draws)) > 5
    together = Counter(
        (a, b)
        for labels in map(recorder.label, recorder.matrices)
        for a, b in itertools.combinations(range(30), 2)
        if labels[a] == labels[b]
    )
    expected = pytest.approx(together.total() / (10 * len(together)))
    assert result == {"status": "ok", "items": 30, "samples": 14, "runs": 10, "robustness": expected, "reason": ""}


def test_perturbation_needs_all_ten_runs():
    result = perturbation(data(), Recorder(failing={9}), plan())
    assert (result["status"], result["robustness"], result["reason"]) == ("skipped", None, "run 10 of 10: no edges")


def test_three_samples_are_too_few_to_change():
    assert "at least 4" in stability(data(samples=3), Recorder(), plan()).reason
    assert "at least 4" in perturbation(data(samples=3), Recorder(), plan())["reason"]
