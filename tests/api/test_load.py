import shutil
from dataclasses import replace

import numpy as np
import pytest

import clustrobust
from clustrobust.errors import InputError
from clustrobust.files import write_json
from clustrobust.io.memberships import save_runs, write_memberships
from clustrobust.runs import Run
from clustrobust.store.dataframes import frame_of, write_frame
from clustrobust.store.layout import Layout, key

ITEMS = ["NA", "007", "007", '#a "b"', "=1+1"]
RUNS = [
    replace(Run.from_clusters("start=1", 5, [[0, 1], [1, 2]]), settings={"start": 1}, seed=4),
    replace(Run.from_clusters("start=2", 5, [[3, 4]]), settings={"start": 2}, seed=4),
]
NAME = "<my qt>"
ROWS = [
    {"dataset": "007", "algorithm": NAME, "status": "ok", "robustness": 0.5},
    {"dataset": "NA", "algorithm": NAME, "status": "timeout", "reason": "Over 60 minutes."},
]


@pytest.fixture
def folder(tmp_path):
    layout = Layout(tmp_path / "study [1]")
    write_frame(layout.table("robustness"), frame_of("robustness", ROWS))
    write_memberships(layout.memberships("007", NAME), ITEMS, RUNS)
    save_runs(layout.work / "007" / "sweep" / f"{key(NAME)}.npz", RUNS)
    return layout.root


def test_tables_keep_their_names_and_numbers(folder):
    tables = clustrobust.load(str(folder)).tables
    assert list(tables) == ["robustness"]
    assert (tables["robustness"]["dataset"].tolist(), tables["robustness"]["robustness"].sum()) == (["007", "NA"], 0.5)
    with pytest.raises(KeyError, match="Did you mean 'robustness'"):
        tables["robust"]


def test_memberships_are_whole_and_labels_are_integers(folder):
    results = clustrobust.load(folder)
    memberships, labels = results.memberships("007", NAME), results.labels("007", NAME)
    assert memberships.index.tolist() == labels.index.tolist() == ITEMS
    assert memberships.to_dict("list") == {"start=1": [0, "0|1", 1, -1, -1], "start=2": [-1, -1, -1, 0, 0]}
    assert labels["start=1"].tolist() == [0, 0, 1, -1, -1]


def test_settings_come_from_the_working_files(folder):
    results = clustrobust.load(folder)
    expected = {"start=1": {"start": 1, "seed": 4}, "start=2": {"start": 2, "seed": 4}}
    assert results.settings("007", NAME).to_dict("index") == expected

    (stored,) = (folder / "work").rglob("*.npz")  # as in an older folder, after values: [5, 1, 2]
    np.savez(stored, **{name: array for name, array in np.load(stored).items() if name != "fields"})
    write_json(stored.with_suffix(".json"), {"facts": {"values": {"start=1": 5, "start=2": 1}}})
    write_json(folder / "provenance.json", {"seed": 4})
    assert results.settings("007", NAME).to_dict("index") == expected

    shutil.rmtree(folder / "work")
    with pytest.raises(InputError, match="is missing"):
        results.settings("007", NAME)


def test_a_folder_with_memberships_alone_opens(folder):
    shutil.rmtree(folder / "tables")
    results = clustrobust.load(folder)
    assert results.labels("007", NAME).shape == (5, 2)
    assert NAME in repr(results)


def test_the_notebook_view_gives_each_r_or_status_and_escapes_names(folder):
    page = clustrobust.load(folder)._repr_html_()
    assert all(text in page for text in ("<td>0.500</td>", "<td>timeout</td>", "&lt;my qt&gt;"))
    assert NAME not in page


@pytest.mark.parametrize(
    ("dataset", "algorithm", "message"),
    [
        ("7", NAME, "unknown dataset '7'.*007, NA"),
        ("007", "ward", f"unknown algorithm 'ward'.*{NAME}"),
        ("NA", NAME, r"no result on NA \(timeout\): Over 60 minutes"),
    ],
)
def test_a_sweep_without_a_result_says_why(folder, dataset, algorithm, message):
    with pytest.raises(InputError, match=message):
        clustrobust.load(folder).memberships(dataset, algorithm)


@pytest.mark.parametrize(
    ("part", "message"),
    [("nowhere", "not a folder"), ("..", "Did you mean"), ("tables", "Did you mean"), ("work/007", "no tables")],
)
def test_a_wrong_folder(folder, part, message):
    with pytest.raises(InputError, match=message):
        clustrobust.load(folder / part)


def test_a_damaged_file_is_named(folder):
    path = Layout(folder).memberships("007", NAME)
    path.write_bytes(path.read_bytes()[:-9])
    with pytest.raises(InputError, match="gz cannot be read"):
        clustrobust.load(folder).memberships("007", NAME)


def test_an_older_folders_memberships_that_left_the_study_open_with_a_warning(folder):
    write_memberships(Layout(folder).memberships("007", "dropped"), ITEMS, RUNS)
    (folder / "tables" / "my own.tsv").write_text("a\n1\n")
    results = clustrobust.load(folder)
    assert (results.sweeps, list(results.tables)) == ([("007", NAME)], ["robustness"])
    with pytest.warns(UserWarning, match="not in the study's tables"):
        assert results.labels("007", "dropped").shape == (5, 2)
