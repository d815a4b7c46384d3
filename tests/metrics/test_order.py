import pytest

from clustrobust.metrics.assess import by_setting
from clustrobust.runs import Run


@pytest.mark.parametrize(
    ("names", "order"),
    [
        (["k=22", "k=3", "k=100"], [1, 0, 2]),
        (["RNA_snn_res.1", "RNA_snn_res.0.8", "RNA_snn_res.1.2"], [1, 0, 2]),
        (["k-10", "k-2"], [1, 0]),
        (["shift=-1", "shift=-2", "shift=1e-05"], [1, 0, 2]),
        (["ward5", "kmeans2"], [0, 1]),
        (["a=2,b=9", "a=1,b=3"], [0, 1]),
        (["k=9", "other", "k=2"], [0, 1, 2]),
    ],
)
def test_another_tools_runs_are_ordered_by_the_one_number_in_which_their_names_differ(names, order):
    assert by_setting([Run.from_labels(name, [0, 0]) for name in names]) == order
