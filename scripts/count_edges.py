"""Counts a dataset's edges at each threshold, storing none."""

from typing import Any

from clustrobust.data.expression import Expression
from clustrobust.graph.edges import count_edges
from clustrobust.study.worker import Work, serve


def count(work: Work) -> dict[str, Any]:
    data, thresholds = Expression.load(work.path("expression")), work.params["thresholds"]
    counts = count_edges(data.matrix, data.min_samples, thresholds, work.params["signed"], work.threads)
    return {"edges": {str(threshold): edges for threshold, (_, edges) in zip(thresholds, counts, strict=True)}}


serve(count)
