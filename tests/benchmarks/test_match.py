import numpy as np
import pandas as pd
import pytest

from benchmarks.choosing.match import match

GENES = [f"g{number}" for number in range(1000)]
KNOWN = [GENES[start : start + 10] for start in range(0, 1000, 10)]


@pytest.mark.parametrize(
    ("labels", "both_ways", "by_chance"),
    [
        (np.arange(1000) // 10, 1, 0.076),
        (np.arange(1000) // 5, 0.5, 0.084),
        (np.arange(1000) // 4, 0, 0),  # too small to be modules
        (np.zeros(1000, int), 0.01, 0.01),
    ],
)
def test_match_on_cases_that_can_be_worked_out(labels, both_ways, by_chance):
    assert match(pd.Series(labels, GENES), KNOWN) == pytest.approx(both_ways - by_chance, abs=0.005)
