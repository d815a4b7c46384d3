"""Robustness when the data change and the setting does not."""

from typing import Any

import numpy as np

from clustrobust.arrays import Floats
from clustrobust.errors import ClustrobustError
from clustrobust.metrics.robustness import score_runs
from clustrobust.parallel import generator
from clustrobust.scorecard.trials import Recluster, Trials

RUNS = 10
SAMPLE_SHARE = 0.8


def perturbation(matrix: Floats, recluster: Recluster, trials: Trials) -> dict[str, Any]:
    """R over ten runs, each on 80% of the columns, drawn without replacement. `trials.count` plays no part.

    R depends on the number of runs, so there is no result unless all ten finish.
    """
    items, samples = matrix.shape
    kept = round(SAMPLE_SHARE * samples)
    result = {"status": "ok", "items": items, "samples": kept, "runs": None, "robustness": None, "reason": ""}
    if kept < 3:
        return result | {
            "status": "skipped",
            "reason": f"leaving samples out takes at least 4, and there are {samples}",
        }
    runs = []
    for number in range(RUNS):
        trials.progress(f"perturbation run {number + 1} of {RUNS}")
        columns = np.sort(generator(trials.seed, "scorecard", "perturbation", number).permutation(samples)[:kept])
        try:
            runs.append(recluster(matrix.take(columns, axis=1)))
        except ClustrobustError as error:
            return result | {"status": error.status, "reason": f"run {number + 1} of {RUNS}: {error}"}
    robustness = score_runs(runs).robustness
    reason = "no run puts two items together" if robustness is None else ""
    return result | {"runs": RUNS, "robustness": robustness, "reason": reason}
