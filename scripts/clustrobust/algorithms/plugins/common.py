"""What estimators and commands share: the matrix that they get, and the reading of their labels."""

from collections.abc import Iterable
from typing import Any

from clustrobust.algorithms.task import Task
from clustrobust.arrays import Floats
from clustrobust.data.rows import fill_gaps
from clustrobust.errors import ClustrobustError
from clustrobust.memberships.cells import parse_run
from clustrobust.runs import Run


def plugin_matrix(task: Task) -> Floats:
    """A fresh copy, since a plug-in may write to it."""
    return fill_gaps(task.matrix) if task.options["gaps"] == "fill" else task.matrix.copy()


def plugin_run(task: Task, value: Any, labels: Iterable[Any]) -> Run:
    name = f"{task.options['vary']}={value}"
    cells = ["" if label is None else str(label) for label in labels]
    if len(cells) != len(task.matrix):
        raise ClustrobustError(f"{name} gave {len(cells)} labels for {len(task.matrix)} items. Give one per item.")
    also_unclustered = task.options["unclustered"]
    return parse_run(name, cells, [] if also_unclustered is None else [str(also_unclustered)])
