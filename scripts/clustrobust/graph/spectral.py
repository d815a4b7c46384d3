"""Choosing a correlation threshold from the graph's spectrum (Perkins & Langston 2009)."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import takewhile

import numpy as np

from clustrobust.arrays import Floats
from clustrobust.errors import InputError
from clustrobust.graph.components import largest_component
from clustrobust.graph.edges import build_graded_graph
from clustrobust.graph.fiedler import LEAST_GAP, fiedler
from clustrobust.parallel import ordered_map

CENTRES = ("median", "mean")
MAX_LAMBDA2 = 2  # a component this well connected has no parts to speak of

TOO_SMALL = "component too small"
REPEATED = "repeated eigenvalue"
NOT_CONVERGED = "solver did not converge"


@dataclass(frozen=True)
class ScanRow:
    threshold: float
    vertices: int
    edges: int
    components: int
    largest: int  # vertices in the largest component, which the fields below describe
    lambda2: float | None = None
    count_forward: int | None = None
    count_reverse: int | None = None  # with the eigenvector's sign reversed
    count: int | None = None  # the larger of the two
    flag: str | None = None


def scan(
    matrix: Floats,
    min_samples: int,
    thresholds: Sequence[float],
    *,
    signed: bool = False,
    window: int = 5,
    min_part: int = 10,
    centre: str = "median",
    threads: int = 1,
) -> Iterator[ScanRow]:
    """At each threshold, ascending, count the nearly separate parts of the graph's largest component.

    The scan ends once fewer than `min_part` vertices or edges remain. Correlations are computed once;
    each threshold then costs a sparse eigenproblem. Reference: Perkins & Langston, BMC Bioinformatics 10(S11):S4.
    """
    if not 2 <= window < min_part:
        raise InputError(f"The threshold scan needs 2 <= window < min_part, but they are {window} and {min_part}.")
    if centre not in CENTRES:
        raise InputError(f"The threshold scan's centre is {centre!r}; use {' or '.join(CENTRES)}.")
    grid = sorted(set(thresholds))
    if not grid:
        return
    graph, grades = build_graded_graph(matrix, min_samples, grid, signed, threads)

    def analyse(grade: int) -> ScanRow:
        component, sizes, edges = largest_component(graph, grades, grade)
        row = ScanRow(float(grid[grade]), int(sizes.sum()), edges, len(sizes), int(sizes.max(initial=0)))
        if row.largest < min_part:
            return replace(row, flag=TOO_SMALL)
        solved = fiedler(component)
        if solved is None:
            return replace(row, flag=NOT_CONVERGED)
        forward, reverse = (count_parts(sign * solved.vector, window, min_part, centre) for sign in (1, -1))
        return replace(
            row,
            lambda2=solved.value,
            count_forward=forward,
            count_reverse=reverse,
            count=max(forward, reverse),
            flag=None if solved.unique else REPEATED,
        )

    rows = ordered_map(analyse, range(len(grid)), threads)
    yield from takewhile(lambda row: min(row.vertices, row.edges) >= min_part, rows)


def count_parts(vector: Floats, window: int, min_part: int, centre: str) -> int:
    """One more than the number of plateaus in the sorted vector that are `min_part` long and end in a step."""
    ordered = np.sort(vector)
    rises = ordered[window - 1 :] - ordered[: 1 - window]
    typical = np.median(rises) if centre == "median" else rises.mean()
    steep = np.flatnonzero(rises >= typical + rises.std(ddof=1) / 2)
    plateaus = np.diff(steep, prepend=-1) - 1
    return 1 + int(np.count_nonzero(plateaus >= min_part))


def pick(rows: Iterable[ScanRow]) -> float | None:
    """The lowest threshold with the most parts, among those with lambda2 < 2; None if there are none."""
    ranked = [
        (-row.count, row.threshold)
        for row in rows
        # Some graphs have lambda2 = 2 exactly, which rounding must not let in.
        if row.count is not None and row.lambda2 is not None and row.lambda2 < MAX_LAMBDA2 - LEAST_GAP
    ]
    return min(ranked)[1] if ranked else None
