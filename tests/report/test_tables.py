import json

import pandas as pd
import pytest

from clustrobust.files import write_tsv
from clustrobust.report.tables import ReportTables, records
from clustrobust.store.dataframes import read_frame
from report.figures.made_up import make_results


def test_names_stay_as_written_and_numbers_become_numbers(tmp_path):
    names = ["NA", "007", "1e5", "=1+1", "-x", "'quoted", 'a "b"\tc', "été"]
    write_tsv(tmp_path / "t.tsv", ["dataset", "runs", "mean", "cv"], [[name, 7, -1e-7, None] for name in names])
    rows = records(read_frame(tmp_path / "t.tsv"))
    assert rows == [{"dataset": name, "runs": 7, "mean": -1e-7, "cv": None} for name in names]


def test_rows_are_valid_json_and_a_blank_leaves_counts_whole():
    rows = records(pd.DataFrame({"value": [3, None, float("inf"), 0.5]}))
    assert json.dumps([row["value"] for row in rows]) == '[3, null, "inf", 0.5]'


def test_only_optional_tables_may_be_absent(tmp_path):
    assert ReportTables(tmp_path).rows("baseline") == []
    with pytest.raises(FileNotFoundError):
        ReportTables(tmp_path).rows("robustness")


def test_two_algorithms_with_one_label_are_told_apart(tmp_path):
    results = ReportTables(make_results(tmp_path, algorithms=["ward", "Ward", "qt"]))
    assert [results.label(name) for name in results.algorithms] == ["Ward (ward)", "Ward (Ward)", "QT"]
