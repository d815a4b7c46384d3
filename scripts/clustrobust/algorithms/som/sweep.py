"""The SOM's sweep: a map is trained on each grid, and each row goes to its nearest unit."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from clustrobust._numba.cache import kernel
from clustrobust._utils.arrays import Floats, Ints
from clustrobust.algorithms.task import Task
from clustrobust.data.missing import fill_missing
from clustrobust.parallel import ordered_map
from clustrobust.runs import Run

UNIT_STEP = 8  # units are padded to a multiple of this, so that vectorised loops leave no remainder
NEGLIGIBLE = 1e-100  # smaller factors count as zero: they move nothing, and would underflow into slow arithmetic


class Grid(NamedTuple):
    """Units are numbered along each line of `width` in turn. In a hexagonal grid, odd lines sit half a step right."""

    width: int
    height: int
    hexagonal: bool

    @classmethod
    def parse(cls, text: str) -> "Grid":
        size, kind = text.split("-")
        width, height = size.split("x")
        return cls(int(width), int(height), kind == "hex")


def sweep(task: Task) -> Iterator[Run]:
    matrix = fill_missing(task.matrix)
    axes = principal_axes(matrix)

    def cluster(value: str) -> Run:
        return Run.from_labels(f"grid={value}", train(matrix, Grid.parse(value), axes)[1])

    yield from ordered_map(cluster, task.values, task.threads)


def principal_axes(matrix: Floats) -> Floats:
    """The first two principal components, each as long as the rows' standard deviation along it."""
    _, spreads, directions = np.linalg.svd(matrix - matrix.mean(axis=0), full_matrices=False)
    axes = spreads[:2, None] * directions[:2] / np.sqrt(max(len(matrix) - 1, 1))
    return np.pad(axes, ((0, 2 - len(axes)), (0, 0)))


def train(matrix: Floats, grid: Grid, axes: Floats) -> tuple[Floats, Ints]:
    """The trained units (units x samples) and each row's nearest unit.

    Units start evenly spread from -2 to 2 along `axes`, the first along the grid's longer side. Rows are presented
    one at a time, in order: 2 passes to order the map, then 10 to tune it (Kohonen 1995, Self-Organizing Maps).
    Nothing is random. Costs O(rows x units x samples).
    """
    across, down = (np.linspace(-2, 2, side) if side > 1 else np.zeros(1) for side in (grid.width, grid.height))
    across_axis, down_axis = axes if grid.width >= grid.height else axes[::-1]
    starts = matrix.mean(axis=0) + across[None, :, None] * across_axis + down[:, None, None] * down_axis

    count, samples = grid.width * grid.height, matrix.shape[1]
    rows = np.ascontiguousarray(np.pad(matrix, ((0, 0), (0, -samples % 4))))
    store = _aligned_zeros(rows.shape[1] + 2, count + -count % UNIT_STEP)
    units, pulls, squares = store[:-2], store[-2], store[-1]
    units[:samples, :count] = starts.reshape(count, samples).T
    labels = np.empty(len(rows), np.int64)
    bell = np.empty(2 * max(grid.width, grid.height))
    across_bells = np.empty((2, grid.width))
    shorter = min(grid.width, grid.height)
    # The last pass moves nothing; it labels the rows.
    for passes, rate, radius in ((2, 0.05, shorter), (10, 0.02, min(3, shorter)), (1, 0.0, 1)):
        _present(rows, units, *grid, passes, rate, float(radius), labels, pulls, squares, bell, across_bells)
    return units[:samples, :count].T, labels


def _aligned_zeros(height: int, width: int) -> Floats:
    """Zeros that start on a cache line, so that no vector straddles two."""
    spare = np.zeros(height * width + 8)
    start = -spare.ctypes.data % 64 // spare.itemsize
    return spare[start : start + height * width].reshape(height, width)


@kernel(error_model="numpy")
def _present(
    rows: Floats,
    units: Floats,
    width: int,
    height: int,
    hexagonal: bool,
    passes: int,
    first_rate: float,
    first_radius: float,
    labels: Ints,
    pulls: Floats,
    squares: Floats,
    bell: Floats,
    across_bells: Floats,
) -> None:
    """One phase: the rate falls with the inverse of time, and the radius linearly to 1."""
    steps = passes * len(rows)
    for unit in range(len(pulls)):
        pulls[unit] = 0.0
    _pull_and_measure(units, pulls, rows[0], rows[0], squares)
    for step in range(1, steps + 1):
        row = (step - 1) % len(rows)
        winner = labels[row] = _first_smallest(squares, width * height)
        rate = first_rate * (steps / 100) / (steps / 100 + step)
        radius = 1 + (first_radius - 1) * (steps - step) / steps
        _set_pulls(pulls, width, height, hexagonal, winner, rate, radius, bell, across_bells)
        _pull_and_measure(units, pulls, rows[row], rows[step % len(rows)], squares)


@kernel
def _first_smallest(values: Floats, count: int) -> int:
    """`argmin` without its test for NaN, which would add a fifth to the training time."""
    first, smallest = 0, values[0]
    for place in range(count):
        if values[place] < smallest:
            first, smallest = place, values[place]
    return first


@kernel(error_model="numpy")
def _set_pulls(
    pulls: Floats,
    width: int,
    height: int,
    hexagonal: bool,
    winner: int,
    rate: float,
    radius: float,
    bell: Floats,
    across_bells: Floats,
) -> None:
    """rate x exp(-d^2 / 2 radius^2) for each unit at grid distance d from the winner.

    That is a factor across times a factor down, and both are products of `bell[m]`, its value at m half steps.
    """
    ratio = np.exp(-1 / (8 * radius * radius))
    growth, value = ratio * ratio, 1.0
    for half_steps in range(len(bell)):
        bell[half_steps] = value
        value = value * ratio if value > NEGLIGIBLE else 0.0
        ratio *= growth
    winner_line, winner_place = divmod(winner, width)
    for parity in range(2):
        shift = parity - winner_line % 2 if hexagonal else 0
        for place in range(width):
            across_bells[parity, place] = rate * bell[abs(2 * (place - winner_place) + shift)]
    for line in range(height):
        lines = abs(line - winner_line)
        # Hexagonal lines are sqrt(3) half steps apart.
        down = bell[lines] * bell[lines] * bell[lines] if hexagonal else bell[2 * lines]
        down = down if down > NEGLIGIBLE else 0.0
        for place in range(width):
            pulls[np.uint64(line * width + place)] = down * across_bells[line & 1, place]


@kernel(fastmath={"contract"})
def _pull_and_measure(units: Floats, pulls: Floats, row: Floats, following: Floats, squares: Floats) -> None:
    """Pull the units (samples x units) towards `row` and, in the same pass, measure them against the `following`."""
    for unit in range(len(squares)):
        squares[unit] = 0.0
    # Four samples a step, one from each quarter: the compiler vectorises only if it can see that they never overlap.
    quarter = len(row) // 4
    for s0 in range(quarter):
        s1, s2, s3 = s0 + quarter, s0 + 2 * quarter, s0 + 3 * quarter
        r0, r1, r2, r3 = row[s0], row[s1], row[s2], row[s3]
        f0, f1, f2, f3 = following[s0], following[s1], following[s2], following[s3]
        for unit in range(len(squares)):
            pull = pulls[unit]
            u0, u1, u2, u3 = units[s0, unit], units[s1, unit], units[s2, unit], units[s3, unit]
            u0, u1, u2, u3 = u0 + pull * (r0 - u0), u1 + pull * (r1 - u1), u2 + pull * (r2 - u2), u3 + pull * (r3 - u3)
            units[s0, unit], units[s1, unit], units[s2, unit], units[s3, unit] = u0, u1, u2, u3
            u0, u1, u2, u3 = f0 - u0, f1 - u1, f2 - u2, f3 - u3
            squares[unit] = squares[unit] + u0 * u0 + u1 * u1 + u2 * u2 + u3 * u3
