"""Runs one algorithm at each of its settings on one dataset."""

from pathlib import Path
from typing import Any

from clustrobust.algorithms.plan import Plan
from clustrobust.algorithms.running import run_plan
from clustrobust.data.expression import Expression
from clustrobust.graph.adjacency import Graph
from clustrobust.io.memberships import save_runs, write_memberships
from clustrobust.study.worker import Metadata, progress, serve


def main(
    matrix: Path,
    graph: Path | None,
    plan: dict[str, Any],
    seed: int,
    threads: int,
    plugin_folder: Path,
    runs: Path,
    memberships: Path,
) -> Metadata:
    data = Expression.load(matrix)
    swept = run_plan(
        Plan(**plan),
        data,
        seed=seed,
        threads=threads,
        graph=Graph.load(graph) if graph else None,
        plugin_folder=plugin_folder,
        progress=progress,
    )
    save_runs(runs, swept.runs)
    write_memberships(memberships, data.items, swept.runs)
    return swept.facts | {"notes": swept.notes}


serve(main)
