"""Runs one algorithm's scorecard trials on one dataset, and measures its clusters."""

from pathlib import Path
from typing import Any

from clustrobust.algorithms.plan import Plan
from clustrobust.data.expression import Expression
from clustrobust.graph.adjacency import Graph
from clustrobust.io.memberships import load_runs
from clustrobust.scorecard.measure import measure_algorithm
from clustrobust.store.status import Status
from clustrobust.study.worker import Metadata, progress, serve


def main(
    matrix: Path,
    graph: Path | None,
    runs: Path,
    assessed: Path,
    plan: dict[str, Any],
    options: dict[str, Any],
    threads: int,
    plugin_folder: Path,
) -> Metadata:
    (advice,) = Status.load(assessed).metadata["recommendations"]
    return measure_algorithm(
        Plan(**plan),
        Expression.load(matrix),
        load_runs(runs),
        advice["run"] or advice["fallback_run"],
        **options,
        progress=progress,
        graph=Graph.load(graph) if graph else None,
        threads=threads,
        plugin_folder=plugin_folder,
    )


serve(main)
