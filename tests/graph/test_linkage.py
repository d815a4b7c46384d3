import numpy as np
import pytest
from scipy.spatial.distance import pdist

from clustrobust.graph import linkage


@pytest.mark.parametrize("name", linkage.UPDATES)
@pytest.mark.parametrize("count", [9, 30, 203])
def test_repacking_the_distances_changes_no_merge_and_no_height(monkeypatch, name, count):
    """Whole numbers, for ties."""
    distances = pdist(np.random.default_rng(count).integers(4, size=(count, 5)))
    expected = linkage.agglomerate(distances.copy(), count, name)
    monkeypatch.setattr(linkage, "SMALL", 12 if count > 9 else 4)
    for repacked, plain in zip(linkage.agglomerate(distances, count, name), expected, strict=True):
        np.testing.assert_array_equal(repacked, plain)
