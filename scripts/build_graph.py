"""Stores a dataset's correlation graph."""

from typing import Any

from clustrobust.data.expression import Expression
from clustrobust.errors import NotApplicableError
from clustrobust.graph.edges import build_graph
from clustrobust.study.worker import Work, serve


def build(work: Work) -> dict[str, Any]:
    threshold = work.params["threshold"] or work.status("scan").facts["pick"]
    if threshold is None:
        raise NotApplicableError(
            "The spectral scan found no threshold. Give a `threshold` in the sheet, or lower graph.scan_from."
        )
    data = Expression.load(work.path("expression"))
    graph = build_graph(data.matrix, data.min_samples, threshold, work.params["signed"], work.threads)
    graph.save(work.path("graph"))
    return {"threshold": threshold, "vertices": graph.vertex_count, "edges": graph.edge_count}


serve(build)
