import harmonypy
import numpy as np
import pytest

from clustrobust.data.harmony import harmony


def donors(seed, kinds):
    """Four cell types, in each of which every batch has a shift of its own."""
    rng = np.random.default_rng(seed)
    types, batches = rng.integers(4, size=1500), rng.integers(3, size=(kinds, 1500))
    cells = rng.normal(size=(1500, 12)) + rng.normal(0, 5, (4, 12))[types]
    shifts = sum(rng.normal(size=(4, 3, 12))[types, levels] for levels in batches)
    return cells + shifts, types, batches.astype(str)


@pytest.mark.parametrize(("seed", "kinds"), [(0, 1), (1, 1), (2, 2)])
def test_cells_are_moved_as_harmonypy_moves_them(seed, kinds):
    cells, _, batches = donors(seed, kinds)
    table = {f"batch{number}": levels for number, levels in enumerate(batches)}
    expected = harmonypy.run_harmony(cells, table, list(table), lamb=1, ncores=1, verbose=False).Z_corr - cells
    moved = harmony(cells, batches.tolist(), 1) - cells
    assert np.linalg.norm(moved - expected) < 0.2 * np.linalg.norm(expected)


def test_the_batches_of_each_type_meet_and_the_types_stay_apart():
    cells, types, batches = donors(0, 1)
    corrected = harmony(cells, batches.tolist(), 1)
    centres = np.array(
        [[corrected[(types == kind) & (batches[0] == level)].mean(0) for level in "012"] for kind in range(4)]
    )
    assert np.abs(centres - centres.mean(axis=1, keepdims=True)).max() < 0.3
    assert centres.mean(axis=1) == pytest.approx(np.array([cells[types == kind].mean(0) for kind in range(4)]), abs=0.5)
