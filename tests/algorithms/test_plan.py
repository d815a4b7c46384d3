import pytest

from clustrobust.algorithms.plan import fit_values
from clustrobust.errors import NotApplicableError

DEFAULT = list(range(200, 301, 10))


def test_defaults_stand_from_900_items_and_are_scaled_below():
    assert fit_values("k", DEFAULT, 900, scalable=True) == (DEFAULT, [])
    assert fit_values("k", DEFAULT, 300, scalable=True)[0] == list(range(20, 31))
    assert fit_values("k", DEFAULT, 3, scalable=True)[0] == [2]
    assert fit_values("grid", ["10x20-hex", "20x20-rect"], 250, scalable=True)[0] == ["2x5-hex", "5x5-rect"]


def test_a_users_values_are_skipped_and_never_scaled():
    values, (note,) = fit_values("k", [90, 100, 101], 100, scalable=False)
    assert values == [90, 100]
    assert "k = 101" in note
    with pytest.raises(NotApplicableError, match="smaller"):
        fit_values("k", [101], 100, scalable=False)
