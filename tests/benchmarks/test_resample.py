import numpy as np
import pytest

from benchmarks.resample import resample
from clustrobust.data.missing import usable_rows
from support import planted


@pytest.mark.parametrize(("rows", "samples"), [(50, 3), (700, 30), (700, 75)])
def test_any_shape_has_distinct_usable_rows(rows, samples):
    matrix, _ = planted(0, missing=0.2)
    drawn = resample(matrix, rows, samples, seed=1)
    assert drawn.shape == (rows, samples)
    assert usable_rows(drawn, max(3, samples // 2)).all()
    assert len(np.unique(np.nan_to_num(drawn), axis=0)) == rows
    assert np.array_equal(drawn, resample(matrix, rows, samples, seed=1), equal_nan=True)


def test_every_row_is_copied_equally_often():
    matrix = np.random.default_rng(0).normal(size=(20, 100))
    r = np.corrcoef(matrix, resample(matrix, 60, 100, seed=0))[:20, 20:]
    assert (r > 0.9).sum(axis=1).tolist() == [3] * 20
