"""Stores a dataset's correlation graph."""

from pathlib import Path

from clustrobust.data.expression import Expression
from clustrobust.errors import NotApplicableError
from clustrobust.graph.edges import build_graph
from clustrobust.store.status import Status
from clustrobust.study.worker import Metadata, serve


def main(
    matrix: Path, threshold: float | None, scanned: Path | None, signed: bool, threads: int, graph: Path
) -> Metadata:
    if scanned:
        threshold = Status.load(scanned).metadata["pick"]
    if threshold is None:
        raise NotApplicableError(
            "The spectral scan found no threshold. Give --threshold (in a sheet, `threshold`), "
            "or lower graph.scan_from."
        )
    data = Expression.load(matrix)
    built = build_graph(data.matrix, data.min_samples, threshold, signed, threads)
    built.save(graph)
    return {"threshold": threshold, "vertices": built.vertex_count, "edges": built.edge_count}


serve(main)
