"""Each algorithm's robustness over the datasets of a study."""

from collections.abc import Mapping
from statistics import fmean, pstdev
from typing import Any

import numpy as np

from clustrobust.algorithms.hierarchical import LINKAGES
from clustrobust.parallel import generator

Scores = Mapping[str, Mapping[str, float | None]]  # algorithm -> dataset -> R, or None if there is none

RESAMPLES = 10_000


def with_hierarchical(scores: Scores) -> dict[str, dict[str, float | None]]:
    """Add `hierarchical` when all four linkages are there: their mean on each dataset where all four have an R."""
    extended = {algorithm: dict(by_dataset) for algorithm, by_dataset in scores.items()}
    if all(linkage in scores for linkage in LINKAGES):
        extended["hierarchical"] = {}
        for dataset in scores[LINKAGES[0]]:
            values = [value for linkage in LINKAGES if (value := scores[linkage].get(dataset)) is not None]
            extended["hierarchical"][dataset] = fmean(values) if len(values) == len(LINKAGES) else None
    return extended


def summarise(scores: Scores, seed: int) -> list[dict[str, Any]]:
    """Mean, population sd, CV and the mean's 95% percentile-bootstrap interval, for each algorithm and `hierarchical`.

    An algorithm's row depends only on its own values and the seed.
    """
    rows = []
    for algorithm, by_dataset in with_hierarchical(scores).items():
        values = sorted(value for value in by_dataset.values() if value is not None)
        row: dict[str, Any] = {"algorithm": algorithm, "datasets": len(values)}
        row |= dict.fromkeys(("mean", "sd", "cv", "ci_low", "ci_high"))
        if values:
            row["mean"], row["sd"] = fmean(values), pstdev(values)
        if len(values) > 1:
            row["cv"] = row["sd"] / row["mean"]
            means = generator(seed, "bootstrap").choice(values, (RESAMPLES, len(values))).mean(axis=1)
            row["ci_low"], row["ci_high"] = np.quantile(means, [0.025, 0.975]).tolist()
        rows.append(row)
    return rows
