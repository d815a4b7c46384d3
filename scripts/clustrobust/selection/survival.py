"""Survival in each cluster of samples: Kaplan-Meier curves, and the log-rank test of whether they differ."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import chdtrc

from clustrobust._utils.arrays import Floats, Ints
from clustrobust._utils.text import counted, listed
from clustrobust.io.survival import FollowUp
from clustrobust.selection.stored import Output
from clustrobust.selection.verdicts import SIGNIFICANT, cluster_name

FEW_EXPECTED = 5  # events in a cluster, below which the test's p is rough
Z_95 = 1.959963984540054
CURVE_COLUMNS = ("cluster", "time", "at_risk", "events", "censored", "survival", "low", "high")
TEST_COLUMNS = ("cluster", "samples", "events", "expected", "median", "chi_square", "p")


class Survival(NamedTuple):
    curves: pd.DataFrame  # survival.tsv
    test: pd.DataFrame  # logrank.tsv

    def lines(self, given_names: Sequence[str] = ()) -> list[tuple[str, str]]:
        """The summary's line, if there are any clusters."""
        if self.test.empty:
            return []
        p, samples, events = self.test["p"].iloc[0], self.test["samples"].sum(), self.test["events"].sum()
        counts = f"{counted(samples, 'sample')} with {counted(events, 'event')}"
        if np.isnan(p):
            return [("Survival", f"It cannot be compared, as that needs events and two clusters ({counts}).")]
        finding = "differs" if p < SIGNIFICANT else "does not differ significantly"
        medians = listed(
            f"{'not reached' if np.isnan(median) else format(median, ',.4g')} in {cluster_name(cluster, given_names)}"
            for cluster, median in zip(self.test["cluster"], self.test["median"], strict=True)
        )
        text = f"Survival {finding} between the clusters (log-rank p = {p:.2g}; {counts}). The median is {medians}."
        if (self.test["expected"] < FEW_EXPECTED).any():
            text += f" The p-value is approximate, because a cluster has fewer than {FEW_EXPECTED} expected events."
        return [("Survival", text)]


def survival_output(levels: Mapping[str, Ints], follow_up: FollowUp, given_names: Sequence[str]) -> Output:
    found = {level: compare_survival(clusters, follow_up) for level, clusters in levels.items()}
    compared = {level: survival for level, survival in found.items() if len(survival.test)}
    tables = {
        "survival": {level: survival.curves for level, survival in compared.items()},
        "logrank": {level: survival.test for level, survival in compared.items()},
    }
    lines = {level: survival.lines(given_names) for level, survival in found.items()}
    return Output(tables, {"lines": lines["chosen"], "lines_by_level": lines})


def compare_survival(clusters: Ints, follow_up: FollowUp) -> Survival:
    """`clusters` has a number from 0, or -1, for each sample. Those without a cluster or a time are left out."""
    used = np.flatnonzero((clusters >= 0) & ~np.isnan(follow_up.times))
    if len(used) == 0:
        return Survival(pd.DataFrame(columns=list(CURVE_COLUMNS)), pd.DataFrame(columns=list(TEST_COLUMNS)))
    numbers, groups = np.unique(clusters[used] + 1, return_inverse=True)
    times, steps = np.unique(np.take(follow_up.times, used), return_inverse=True)
    leaving, events = np.zeros((2, len(numbers), len(times)), int)  # clusters x times
    np.add.at(leaving, (groups, steps), 1)
    np.add.at(events, (groups, steps), np.take(follow_up.events, used))
    at_risk = np.cumsum(leaving[:, ::-1], axis=1)[:, ::-1]

    curves = [
        _kaplan_meier(number, times[left > 0], risk[left > 0], died[left > 0], left[left > 0])
        for number, risk, died, left in zip(numbers, at_risk, events, leaving, strict=True)
    ]
    expected, chi_square, p = _log_rank(at_risk, events)
    columns = numbers, at_risk[:, 0], events.sum(axis=1), expected, list(map(_median, curves)), chi_square, p
    return Survival(pd.concat(curves, ignore_index=True), pd.DataFrame(dict(zip(TEST_COLUMNS, columns, strict=True))))


def _kaplan_meier(cluster: int, times: Floats, at_risk: Ints, events: Ints, leaving: Ints) -> pd.DataFrame:
    """The 95% interval is Greenwood's, on the log scale. It is missing once the curve reaches 0."""
    survival = np.cumprod(1 - events / at_risk)
    survivors = np.where(at_risk > events, at_risk - events, np.nan)
    factor = np.exp(Z_95 * np.sqrt(np.cumsum(events / (at_risk * survivors))))
    interval = survival / factor, np.minimum(survival * factor, 1)
    columns = cluster, times, at_risk, events, leaving - events, survival, *interval
    return pd.DataFrame(dict(zip(CURVE_COLUMNS, columns, strict=True)))


def _median(curve: pd.DataFrame) -> float:
    """Where the curve lies at exactly one half, the middle of that stretch."""
    survival = curve["survival"].round(12)
    reached, passed = curve["time"][survival <= 0.5].min(), curve["time"][survival < 0.5].min()
    return reached if np.isnan(passed) else (reached + passed) / 2


def _log_rank(at_risk: Ints, events: Ints) -> tuple[Floats, float, float]:
    """Each cluster's expected number of events if all had the same hazard, the statistic, and its p-value."""
    all_at_risk, all_events = at_risk.sum(axis=0), events.sum(axis=0)
    shares = at_risk / all_at_risk
    expected = shares @ all_events
    weights = all_events * (all_at_risk - all_events) / np.maximum(all_at_risk - 1, 1)  # hypergeometric, for ties
    covariance = np.diag(shares @ weights) - (shares * weights) @ shares.T
    if not (freedom := np.linalg.matrix_rank(covariance, 1e-9)):
        return expected, np.nan, np.nan
    excess = events.sum(axis=1) - expected
    chi_square = float(excess @ np.linalg.pinv(covariance, 1e-10, hermitian=True) @ excess)
    return expected, chi_square, float(chdtrc(freedom, chi_square))
