"""Whether the algorithms' order by robustness holds from dataset to dataset."""

from typing import Any

import numpy as np

from clustrobust.metrics.summary import Scores

ENOUGH_DATASETS = 5  # the chi-squared approximation is poor with fewer


def friedman(scores: Scores) -> list[dict[str, Any]]:
    """Mean ranks (1 is the most robust) and Friedman's (1937) test, over the datasets on which all have an R.

    An algorithm with no R anywhere is left out. There are no rows unless two algorithms and ENOUGH_DATASETS remain.
    """
    finished = [{dataset for dataset, value in row.items() if value is not None} for row in scores.values()]
    algorithms = [algorithm for algorithm, datasets in zip(scores, finished, strict=True) if datasets]
    if len(algorithms) < 2:
        return []
    datasets = sorted(set.intersection(*filter(None, finished)))
    if len(datasets) < ENOUGH_DATASETS:
        return []
    from scipy import stats  # it takes a second to import, and most studies have too few datasets to need it

    values = np.array([[scores[algorithm][dataset] for dataset in datasets] for algorithm in algorithms], float)
    if (values == values[0]).all():
        statistic, p_value = 0.0, 1.0
    elif len(values) == 2:  # Friedman's test of two is the sign test, which has an exact form
        wins, losses = int((values[0] > values[1]).sum()), int((values[0] < values[1]).sum())
        statistic, p_value = (wins - losses) ** 2 / (wins + losses), stats.binomtest(wins, wins + losses).pvalue
    else:
        statistic, p_value = stats.friedmanchisquare(*values)
    mean_ranks = stats.rankdata(-values, axis=0).mean(axis=1).tolist()
    common = {"datasets": len(datasets), "statistic": float(statistic), "p_value": float(p_value)}
    return [{"algorithm": name, "mean_rank": rank} | common for name, rank in zip(algorithms, mean_ranks, strict=True)]
