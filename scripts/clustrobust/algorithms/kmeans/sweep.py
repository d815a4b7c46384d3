"""The k-means sweep: the starting centres for each k, and Lloyd's iterations from them."""

from collections.abc import Iterator

import numpy as np

from clustrobust._numba.cache import kernel
from clustrobust._utils.arrays import Floats, Ints
from clustrobust.algorithms.task import Task
from clustrobust.data.missing import fill_missing
from clustrobust.parallel import generator, ordered_map
from clustrobust.runs import Run

SLACK = 1e-6  # bounds are loosened by this share, which exceeds any rounding, single precision's included
BLOCK = 1024  # rows of double-precision distances held at once


def sweep(task: Task) -> Iterator[Run]:
    matrix = fill_missing(task.matrix)
    distinct = distinct_rows(matrix)
    limit = int(task.options["max_iterations"])

    def cluster(k: int) -> tuple[Ints, bool]:
        starts = starting_rows(distinct, int(k), task.seed, shared=task.options["starts"] == "shared")
        return lloyd(matrix, matrix[starts], limit)

    for k, (labels, converged) in zip(task.values, ordered_map(cluster, task.values, task.threads), strict=True):
        run = Run.from_labels(f"k={k}", labels)
        if not converged:
            task.notes.append(f"{run.name} stopped at max_iterations ({limit}) before it converged.")
        if len(run.sizes) < k:
            cause = (
                "there are no more distinct rows"
                if len(run.sizes) == len(distinct)
                else "the others lost all their members"
            )
            task.notes.append(f"{run.name} has {len(run.sizes)} clusters: {cause}.")
        yield run


def distinct_rows(matrix: Floats) -> Ints:
    """The first of each set of equal rows. Two equal starts would leave one cluster empty."""
    return np.sort(np.unique(matrix, axis=0, return_index=True)[1])


def starting_rows(rows: Ints, k: int, seed: int, shared: bool) -> Ints:
    """The first k of `rows` in a seeded order, which is the same for every k if `shared`."""
    return generator(seed, "kmeans", "shared" if shared else k).permutation(rows)[:k]


def lloyd(matrix: Floats, starts: Floats, max_iterations: int) -> tuple[Ints, bool]:
    """Assign rows to their nearest centres and move centres to their rows' means, until no row changes.

    Returns the labels and whether they converged. As in R, a tie goes to the first centre and a centre that loses all
    its rows is gone. Triangle-inequality bounds (Elkan 2003, ICML) skip only distances that cannot be the smallest,
    so the result is that of plain Lloyd. Costs O(rows x centres) memory, and that times the samples per iteration
    at worst.
    """
    # A power of two rounds nothing, and puts the bounds within the range of single precision.
    exponent = -np.frexp(np.abs(matrix).max())[1]
    matrix, centres = np.ldexp(matrix, exponent), np.ldexp(starts, exponent)
    lower, labels = _first_bounds(matrix, centres)
    upper = np.full(len(matrix), np.inf)
    travelled = np.zeros(len(centres))
    for iteration in range(max_iterations):
        if not _assign(matrix, centres, travelled, lower, upper, labels) and iteration:
            return labels, True
        sums = np.zeros_like(centres)
        _add_rows(matrix, labels, sums)
        sizes = np.bincount(labels, minlength=len(centres))
        means = sums / np.maximum(sizes, 1)[:, None]
        travelled += np.linalg.norm(means - centres, axis=1) * (1 + SLACK)
        travelled[sizes == 0] = -np.inf  # which puts an empty cluster infinitely far from every row
        centres = means
    return labels, False


def _first_bounds(matrix: Floats, centres: Floats) -> tuple[Floats, Ints]:
    """Lower bounds on every row's distance to every centre, from a matrix product, and a guess at the nearest."""
    lower = np.empty((len(matrix), len(centres)), np.float32)
    origin = centres.mean(axis=0)
    centres = centres - origin
    for start in range(0, len(matrix), BLOCK):
        rows = matrix[start : start + BLOCK] - origin
        squares = rows @ (-2 * centres.T)
        squares += (1 - SLACK) * (rows**2).sum(axis=1)[:, None]
        squares += (1 - SLACK) * (centres**2).sum(axis=1)
        lower[start : start + BLOCK] = np.sqrt(np.maximum(squares, 0, out=squares), out=squares)
    return lower, lower.argmin(axis=1)


@kernel
def _assign(matrix: Floats, centres: Floats, travelled: Floats, lower: Floats, upper: Floats, labels: Ints) -> bool:
    """Give each row its nearest centre, and say whether any row moved.

    A bound is stored with the length of its centre's path so far, so that it needs no update when centres move:
    the distance to centre c is at least `lower[row, c] - travelled[c]`, and to the row's own centre, whose lower
    bound is kept infinite, at most `upper[row] + travelled[c]`.
    """
    moved = False
    for row in range(len(matrix)):
        current = labels[row]
        lower[row, current] = np.inf
        reach = upper[row] + travelled[current]
        maybe_nearer = 0
        for centre in range(len(centres)):
            maybe_nearer += lower[row, centre] - travelled[centre] <= reach
        if not maybe_nearer:
            continue
        best, smallest = current, _squared_distance(matrix, row, centres, current)
        reach = np.sqrt(smallest) * (1 + SLACK)
        current_bound = (np.sqrt(smallest) + travelled[current]) * (1 - SLACK)
        for centre in range(len(centres)):
            if lower[row, centre] - travelled[centre] <= reach:
                square = _squared_distance(matrix, row, centres, centre)
                lower[row, centre] = (np.sqrt(square) + travelled[centre]) * (1 - SLACK)
                if square < smallest or (square == smallest and centre < best):
                    best, smallest, reach = centre, square, np.sqrt(square) * (1 + SLACK)
        lower[row, current] = current_bound
        upper[row] = reach - travelled[best]
        labels[row] = best
        moved |= best != current
    return moved


@kernel
def _squared_distance(matrix: Floats, row: int, centres: Floats, centre: int) -> float:
    total = 0.0
    for sample in range(matrix.shape[1]):
        difference = matrix[row, sample] - centres[centre, sample]
        total += difference * difference
    return total


@kernel
def _add_rows(matrix: Floats, labels: Ints, sums: Floats) -> None:
    for row in range(len(matrix)):
        label = labels[row]
        for sample in range(matrix.shape[1]):
            sums[label, sample] += matrix[row, sample]
