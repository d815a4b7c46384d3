"""The metrics that recluster changed data in random trials.

Stability is how many genes stay in their cluster when one sample is exchanged, and noise sensitivity is how far added
random points move the clusters (both Alexander & Akhmametyeva 2017). Perturbation is robustness (R) when the samples
change and the setting does not.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeVar

import numpy as np
from scipy.optimize import linear_sum_assignment

from clustrobust._utils.arrays import Floats, Ints
from clustrobust.errors import ClustrobustError, NotApplicableError, TooLargeError
from clustrobust.metrics.robustness import score_runs
from clustrobust.parallel import generator
from clustrobust.runs import Run
from clustrobust.scorecard.measurement import Measurement, mean_with_interval

Outcome = TypeVar("Outcome")
Recluster = Callable[[Floats], Run]

LEAST_CLUSTERED = 0.1  # the share of the items that a scored run must cluster
# A trial may add this many points, or as many as there are items if that is more.
MAX_NOISE_POINTS = 10_000
PERTURBATION_RUNS = 10
SAMPLE_SHARE = 0.8  # that each of those runs uses


@dataclass(frozen=True)
class Trials:
    count: int
    seed: int
    progress: Callable[[str], None]

    def run(self, metric: str, trial: Callable[[np.random.Generator], Outcome]) -> tuple[list[Outcome], list[str]]:
        """The outcomes of the trials that finished, and a note on those that did not, if any.

        Each trial has its own random stream, the same for every algorithm. A failed one is not drawn again.
        Raises NotApplicableError once more than half have failed: the rest would not represent the algorithm.
        """
        outcomes, failures = [], []
        for number in range(self.count):
            self.progress(f"{metric} trial {number + 1} of {self.count}")
            try:
                outcomes.append(trial(generator(self.seed, "scorecard", metric, number)))
            except ClustrobustError as error:
                failures.append(error)
                if 2 * len(failures) > self.count:
                    raise NotApplicableError(f"more than half of the trials failed: {failures[0]}") from error
        notes = [f"{len(failures)} of {self.count} trials failed and are left out: {failures[0]}"] if failures else []
        return outcomes, notes


def stability(matrix: Floats, recluster: Recluster, trials: Trials) -> Measurement:
    """S, the mean share of items that stay when one of about a fifth of the columns is exchanged for another.

    Each trial clusters twice.
    """
    items, samples = matrix.shape
    if samples < 4:
        return Measurement(items, reason=f"exchanging a sample needs at least 4 samples, and there are {samples}")
    used = min(samples - 1, max(3, round(samples / 5)))

    def trial(rng: np.random.Generator) -> tuple[float, float]:
        *kept, leaving, entering = rng.permutation(samples)[: used + 1]
        before, after = (recluster(matrix.take([*kept, last], axis=1)).labels for last in (leaving, entering))
        return staying_share(before, after), float(np.mean([before >= 0, after >= 0]))

    try:
        outcomes, notes = trials.run("stability", trial)
        staying, clustered = zip(*outcomes, strict=True)
        _require_clustered(float(np.mean(clustered)))
    except ClustrobustError as error:
        return Measurement(items, reason=str(error))
    detail = "; ".join([f"samples {used} of {samples}", f"items clustered {np.mean(clustered):.1%}", *notes])
    return Measurement(items, *mean_with_interval(staying), trials=len(staying), detail=detail)


def staying_share(before: Ints, after: Ints) -> float:
    """The share of items that are in their cluster's match afterwards, or unclustered both times."""
    overlaps = _matched_overlaps(before, after)[1]
    return float(overlaps.sum() + np.count_nonzero((before < 0) & (after < 0))) / len(before)


def noise_sensitivity(matrix: Floats, recluster: Recluster, trials: Trials) -> Measurement:
    """D, the mean divergence from the clean clustering once dC/2 uniform points join; its reference is ln(dC).

    There are d columns and C clean clusters. Each trial clusters once, on the items and the noise together.
    """
    items, samples = matrix.shape
    low, high = np.fmin.reduce(matrix), np.fmax.reduce(matrix)

    def trial(rng: np.random.Generator) -> tuple[float, float]:
        noisy = recluster(np.vstack([matrix, low + (high - low) * rng.random((added, samples))])).labels
        return divergence(clean, noisy), float(np.mean(noisy[items:] >= 0))

    try:
        clean = recluster(matrix).labels
        clusters = len(np.unique(clean[clean >= 0]))
        added = _noise_points(items, samples, clusters)
        _require_clustered(float(np.mean(clean >= 0)))
        outcomes, notes = trials.run("noise", trial)
    except ClustrobustError as error:
        return Measurement(items, reason=str(error))
    divergences, absorbed = zip(*outcomes, strict=True)
    details = [f"clusters {clusters}", f"noise points {added}", f"noise clustered {np.mean(absorbed):.0%}"]
    return Measurement(
        items,
        *mean_with_interval(divergences),
        reference=math.log(samples * clusters),
        trials=len(divergences),
        detail="; ".join(details + notes),
    )


def divergence(clean: Ints, noisy: Ints) -> float:
    """Kullback-Leibler divergence of the clean clusters' shares from what their matches retain.

    `noisy` labels the items of `clean`, then the noise points. A cluster that retains nothing counts half an item.
    """
    sizes, overlaps = _matched_overlaps(clean, noisy[: len(clean)])
    shares = sizes / sizes.sum()
    retained = np.maximum(overlaps, 0.5) / (sizes.sum() + np.count_nonzero(noisy[len(clean) :] >= 0))
    return float(np.sum(shares * np.log(shares / retained)))


def _noise_points(items: int, samples: int, clusters: int) -> int:
    if samples * clusters < 2:
        raise NotApplicableError(f"the {items:,} genes in the trials form no clusters for noise to disturb")
    added = math.ceil(samples * clusters / 2)
    limit = max(MAX_NOISE_POINTS, items)
    if added > limit:
        raise TooLargeError(
            f"{samples:,} samples and {clusters:,} clusters call for {added:,} noise points, and the limit is "
            f"{limit:,}; lower scorecard.items, or choose a setting with fewer clusters"
        )
    return added


def perturbation(matrix: Floats, recluster: Recluster, trials: Trials) -> dict[str, Any]:
    """Robustness (R) over ten runs, each on 80% of the columns, drawn without replacement.

    R depends on the number of runs, so there is no result unless all ten finish. `trials.count` plays no part.
    """
    items, samples = matrix.shape
    kept = round(SAMPLE_SHARE * samples)
    result = {"status": "ok", "items": items, "samples": kept, "runs": None, "robustness": None, "reason": ""}
    if kept < 3:
        return result | {
            "status": "skipped",
            "reason": f"leaving samples out needs at least 4 samples, and there are {samples}",
        }
    runs = []
    for number in range(PERTURBATION_RUNS):
        trials.progress(f"perturbation run {number + 1} of {PERTURBATION_RUNS}")
        columns = np.sort(generator(trials.seed, "scorecard", "perturbation", number).permutation(samples)[:kept])
        try:
            runs.append(recluster(matrix.take(columns, axis=1)))
        except ClustrobustError as error:
            return result | {"status": error.status, "reason": f"run {number + 1} of {PERTURBATION_RUNS}: {error}"}
    robustness = score_runs(runs).robustness
    reason = "no run puts two genes together" if robustness is None else ""
    return result | {"runs": PERTURBATION_RUNS, "robustness": robustness, "reason": reason}


def _require_clustered(share: float) -> None:
    """Items that are never clustered cannot be disturbed, so a run of little else would earn full points."""
    if round(share, 9) < LEAST_CLUSTERED:
        raise NotApplicableError(
            f"only {share:.1%} of the trials' items are clustered, and {LEAST_CLUSTERED:.0%} are needed"
        )


def _matched_overlaps(before: Ints, after: Ints) -> tuple[Ints, Ints]:
    """Each cluster of `before`: its size, and how many of its items are in its match (0 if it has none).

    Labels are negative where unclustered. The match is one-to-one with the largest total overlap (Hungarian
    method; cubic in the clusters at worst). Among such matchings it has the largest sum of size x ln(2 overlap),
    which is the least noise divergence, so that no metric depends on how clusters happen to be numbered.
    """
    clustered = before >= 0
    _, rows, sizes = np.unique(before[clustered], return_inverse=True, return_counts=True)
    stayed = after[clustered] >= 0
    names, columns = np.unique(after[clustered][stayed], return_inverse=True)
    table = np.zeros((len(sizes), len(names)), np.int32)
    np.add.at(table, (rows[stayed], columns), 1)

    gain = np.zeros(table.shape)
    cells = table.nonzero()
    under_one_item = 1 / (1 + len(before) * np.log(2 * len(before)))
    gain[cells] = table[cells] + under_one_item * sizes[cells[0]] * np.log(2 * table[cells])
    matches = linear_sum_assignment(gain, maximize=True)
    overlaps = np.zeros_like(sizes)
    overlaps[matches[0]] = table[matches]
    return sizes, overlaps
