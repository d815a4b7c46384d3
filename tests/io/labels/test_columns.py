import numpy as np
import pandas as pd
import pytest

from clustrobust.errors import InputError
from clustrobust.io.labels.read import read_memberships
from clustrobust.io.notes import Notes

RNG = np.random.default_rng(0)
CELLS = [f"cell{at}" for at in range(100)]
LEIDEN = ["leiden_0.2", "leiden_0.5", "leiden_1"]
METADATA = {
    "batch": RNG.integers(0, 2, 100),
    "depth": RNG.integers(500, 9000, 100),
    "mito": RNG.random(100),
    "UMAP_1": RNG.random(100),
    "UMAP_2": RNG.random(100),
    "lineage": RNG.choice(["T cell", "B cell"], 100),
}


def read(tmp_path, names, **options):
    columns = {name: METADATA.get(name, RNG.integers(0, 4, 100)) for name in names}
    pd.DataFrame(columns, index=CELLS).to_csv(tmp_path / "obs.csv")
    notes = Notes()
    items, runs = read_memberships(tmp_path / "obs.csv", notes=notes, **options)
    assert items == CELLS
    return [run.name for run in runs], " ".join(notes.warnings)


@pytest.mark.parametrize("others", [["batch"], ["depth"], ["mito"], ["UMAP_1", "UMAP_2", "batch"], ["lineage"]])
def test_the_one_family_is_taken_and_the_rest_named(tmp_path, others):
    runs, warning = read(tmp_path, others + LEIDEN)
    assert runs == LEIDEN
    assert "--runs 'leiden_*'" in warning
    assert all(name in warning for name in others)


def test_a_family_of_measurements_is_enough_to_show_a_table_of_metadata(tmp_path):
    assert read(tmp_path, ["UMAP_1", "UMAP_2", *LEIDEN])[0] == LEIDEN


@pytest.mark.parametrize("names", [["kmeans", "ward"], [*LEIDEN, "louvain_1", "louvain_2"], ["batch1", "batch2"]])
def test_columns_that_all_look_like_runs_are_all_scored(tmp_path, names):
    assert read(tmp_path, names) == (names, "")


def test_a_run_outside_the_family_is_scored_with_a_warning(tmp_path):
    runs, warning = read(tmp_path, [*LEIDEN, "ward"])
    assert runs == [*LEIDEN, "ward"]
    assert "'ward'" in warning


@pytest.mark.parametrize(
    ("names", "suggestion"),
    [
        (["batch", *LEIDEN, "louvain_1", "louvain_2"], r"--runs 'leiden_\*'.*\n.*--runs 'louvain_\*'"),
        (["batch", "depth", "leiden", "louvain"], r"'batch', 'depth'.*\n.*--runs 'l\*n'"),
    ],
)
def test_without_one_evident_family_patterns_are_suggested(tmp_path, names, suggestion):
    with pytest.raises(InputError, match=suggestion):
        read(tmp_path, names)


def test_patterns_settle_it(tmp_path):
    names = ["batch", "mito", *LEIDEN]
    assert read(tmp_path, names, runs=["leiden_0*", "batch"]) == (["batch", *LEIDEN[:2]], "")
    assert read(tmp_path, names, runs=["*", "!mito"]) == (["batch", *LEIDEN], "")
    with pytest.raises(InputError, match=r"--runs 'Leiden\*' matches none.*'leiden_0.2'"):
        read(tmp_path, names, runs=["Leiden*"])


@pytest.mark.parametrize(
    ("above", "below", "further"),
    [(",-,-\n", "", []), ("", "Total,4,5\n", []), ("", "```\n", []), ("", "Total,1,2\n", ["Total"])],
)
def test_rows_of_units_totals_and_dashes_are_skipped(tmp_path, above, below, further):
    (tmp_path / "runs.csv").write_text(f"item,k=2,k=3\n{above}a,1,1\nb,1,2\nc,2,2\n{below}")
    notes = Notes()
    assert read_memberships(tmp_path / "runs.csv", notes=notes)[0] == ["a", "b", "c", *further]
    assert len(notes.warnings) == 1 - len(further)


@pytest.mark.parametrize(("labels", "warned"), [(("liver", "Liver"), 1), (("liver", "liver."), 1), (("a", "A"), 0)])
def test_labels_that_look_alike_stay_apart_with_a_warning(tmp_path, labels, warned):
    (tmp_path / "runs.csv").write_text("item,k=2,k=3\nx,{0},1\ny,{1},1\nz,{0},2\n".format(*labels))
    notes = Notes()
    _, runs = read_memberships(tmp_path / "runs.csv", notes=notes)
    assert len(set(runs[0].clusters)) == 2
    assert sum("count as two clusters" in warning for warning in notes.warnings) == warned
