"""Runs one algorithm's scorecard trials on one dataset, and measures its clusters."""

from pathlib import Path
from typing import Any

from clustrobust.algorithms.plan import Plan
from clustrobust.data.expression import Expression
from clustrobust.folder.status import Facts, Status
from clustrobust.graph.adjacency import Graph
from clustrobust.memberships.stored import load_runs
from clustrobust.scorecard.scored_run import measure_algorithm
from clustrobust.study.worker import progress, serve


def main(
    matrix: Path,
    graph: Path | None,
    runs: Path,
    assessed: Path,
    plan: dict[str, Any],
    options: dict[str, Any],
    threads: int,
    plugin_folder: Path,
) -> Facts:
    (advice,) = Status.load(assessed).facts["recommendations"]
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
