"""From a job's work to an algorithm's Task."""

from collections.abc import Sequence
from typing import Any

from clustrobust.algorithms.task import Task
from clustrobust.data.expression import Expression
from clustrobust.graph.adjacency import Graph
from clustrobust.study.worker import Work


def task_of(work: Work, data: Expression, values: Sequence[Any]) -> Task:
    return Task(
        data.matrix,
        values,
        work.params["options"],
        seed=work.params["seed"],
        threads=work.threads,
        min_samples=data.min_samples,
        set_aside=len(data.items) - len(data.matrix),
        graph=Graph.load(work.path("graph")) if work.params["needs_graph"] else None,
        plugin_folder=work.path("plugin_folder").absolute(),
    )
