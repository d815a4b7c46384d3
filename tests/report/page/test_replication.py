"""What the page says of a mean that differs from the paper's."""

import pytest

from clustrobust.report.page.replication import replication_of
from clustrobust.report.tables import ReportTables
from clustrobust.store.dataframes import frame_of, write_frame
from clustrobust.store.layout import Layout

UNEXPLAINED = "None of the method variants that we tried explains half of the difference."


def replication(root, difference, *variants, runs=10):
    default = {"algorithm": "ward", "datasets": 2, "mean": 0.5 + difference, "difference": difference}
    others = [default | {"reading": "other", "label": "another way"} | variant for variant in variants]
    tables = {
        "replication": [default, *others],
        "algorithms": [{"algorithm": "ward", "label": "Ward"}],
        "robustness": [{"algorithm": "ward", "runs": count} for count in (10, runs)],
        "published": [],
    }
    for name, rows in tables.items():
        write_frame(Layout(root).table(name), frame_of(name, rows))
    return replication_of(ReportTables(root))


@pytest.mark.parametrize(
    ("variants", "ending"),
    [
        ([{"difference": 0.09}, {"difference": -0.03}], "0.03, so it could explain the difference."),
        ([{"difference": 0.07}, {"difference": -0.13}], "0.13, so the paper's mean lies between the two."),
        ([{"difference": 0.07}, {"difference": 0.2}], UNEXPLAINED),
        ([{"difference": 0.07}, {"difference": 0, "datasets": 1}], UNEXPLAINED),
    ],
)
def test_a_difference_is_compared_with_the_method_variants(tmp_path, variants, ending):
    (sentence,) = replication(tmp_path, 0.1, *variants).differences
    assert sentence.startswith("Ward is 0.10 above the paper's mean.")
    assert sentence.endswith(ending)


def test_a_small_difference_gets_no_sentence(tmp_path):
    assert replication(tmp_path, -0.04, {"difference": 0}).differences == []


def test_a_sweep_of_one_run_is_pointed_out(tmp_path):
    assert "Ward made only one run on 1 dataset" in replication(tmp_path, 0, runs=1).summary
    assert "only one run" not in replication(tmp_path, 0).summary
