import numpy as np
import pytest

import clustrobust
from clustrobust.algorithms.som import METHOD
from clustrobust.algorithms.som.sweep import Grid, principal_axes, train
from support import planted, sweep
from validation.som import our_maps
from validation.sweeps import demo_matrix, identical_runs, label_table, stored_reference


def plain_som(matrix, grid, axes):
    line, place = np.divmod(np.arange(grid.width * grid.height), grid.width)
    spots = np.column_stack([place + line % 2 / 2, line * np.sqrt(0.75)] if grid.hexagonal else [place, line])
    steps_out = np.column_stack([place / (grid.width - 1), line / (grid.height - 1)]) * 4 - 2
    units = matrix.mean(axis=0) + steps_out @ (axes if grid.width >= grid.height else axes[::-1])
    shorter = min(grid.width, grid.height)
    for passes, rate, radius in [(2, 0.05, shorter), (10, 0.02, min(3, shorter))]:
        steps = passes * len(matrix)
        for step, row in enumerate(np.tile(matrix, (passes, 1)), 1):
            winner = ((row - units) ** 2).sum(axis=1).argmin()
            spread = np.interp(step, [0, steps], [radius, 1])
            nearness = np.exp(-((spots - spots[winner]) ** 2).sum(axis=1) / (2 * spread**2))
            units += rate / (1 + 100 * step / steps) * nearness[:, None] * (row - units)
    return units


def test_maps_are_those_of_r():
    computed, errors = our_maps(demo_matrix("spellman"), METHOD.values)
    reference = stored_reference("som", "spellman-labels").astype(int)
    reference_errors = stored_reference("som", "spellman-errors").ravel()
    np.testing.assert_allclose(errors, reference_errors, rtol=0.02)
    assert clustrobust.robustness(computed).robustness == pytest.approx(
        clustrobust.robustness(reference).robustness, abs=0.03
    )
    # Hexagonal maps depend on the signs that LAPACK gives the principal axes; rectangular ones only mirror.
    assert identical_runs(computed[:, ::2], reference[:, ::2]) == 5
    np.testing.assert_allclose(errors[::2], reference_errors[::2], rtol=1e-8)


@pytest.mark.parametrize("grid", ["2x2-rect", "5x3-hex", "3x6-hex", "4x7-rect", "2x60-hex"])
@pytest.mark.parametrize("samples", [3, 8, 13])
def test_training_is_plain_online_training(grid, samples):
    matrix, _ = planted(samples, groups=2, size=20, samples=samples)
    axes = principal_axes(matrix)
    units, labels = train(matrix, Grid.parse(grid), axes)
    expected = plain_som(matrix, Grid.parse(grid), axes)
    np.testing.assert_allclose(units, expected, atol=1e-10)
    assert np.array_equal(labels, ((matrix[:, None] - expected) ** 2).sum(axis=2).argmin(axis=1))


def test_neither_threads_nor_the_seed_matter():
    matrix, _ = planted(0, missing=0.05)
    grids = ["3x4-hex", "5x2-rect", "4x4-hex"]
    runs = sweep("som", matrix, grids)
    assert [run.name for run in runs] == [f"grid={grid}" for grid in grids]
    assert np.array_equal(label_table(runs), label_table(sweep("som", matrix, grids, threads=3, seed=5)))


@pytest.mark.parametrize(
    ("matrix", "grid", "sizes"),
    [
        ([[1, 2, 3]], "2x2-hex", [1]),
        ([[1, 2, 3]] * 4, "3x3-rect", [4]),
        ([[1, 2, 3], [1, 2, 3], [9, 5, 1]], "1x1-rect", [3]),
        ([[1, 2, 3], [1, 2, 3], [9, 5, 1]], "1x2-hex", [1, 2]),
        ([[1, 2, 3], [1, 2, 3], [9, 5, 1]], "15x20-hex", [1, 2]),
    ],
)
def test_tiny_input(matrix, grid, sizes):
    assert sorted(sweep("som", matrix, [grid])[0].sizes) == sizes
