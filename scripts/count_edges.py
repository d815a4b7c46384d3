"""Counts a dataset's edges at each threshold, storing none."""

from pathlib import Path

from clustrobust.data.expression import Expression
from clustrobust.graph.edges import count_edges
from clustrobust.study.worker import Metadata, serve


def main(matrix: Path, thresholds: list[float], signed: bool, threads: int) -> Metadata:
    data = Expression.load(matrix)
    counts = count_edges(data.matrix, data.min_samples, thresholds, signed, threads)
    return {"edges": {str(threshold): edges for threshold, (_, edges) in zip(thresholds, counts, strict=True)}}


serve(main)
