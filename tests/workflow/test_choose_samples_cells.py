"""`clustrobust choose` for samples and for cells, beginning with their tutorials."""

import json
import re
import shutil
import subprocess

import anndata
import numpy as np
import pandas as pd
import pytest
from matplotlib import pyplot

import clustrobust
from cell_files import made_up_cells, write_folder, write_h5ad
from project import Project, ages, command
from support import ROOT
from traps import cohort
from validation.harness import rscript_with

pytestmark = pytest.mark.slow

CELLS = made_up_cells()
CELLS.obs_names = [f"{number:03}" for number in range(CELLS.n_obs)]  # which pandas would read as numbers
CELLS.obsm["X_harmony"] = clustrobust.read(CELLS).to_numpy()[:, :8]
CELLS.obs = CELLS.obs.assign(**{f"leiden_{step}": np.arange(CELLS.n_obs) // (50 * step) for step in (1, 2)})


def lines_of(page):
    return re.findall("^clustrobust (.*)", (ROOT / "docs" / "tutorials" / page).read_text(), re.MULTILINE)


def blocks_of(page, language):
    return re.findall(f"```{language}\n(.*?)```", (ROOT / "docs" / "tutorials" / page).read_text(), re.DOTALL)


def assert_same_tables(choice, tables, *others):
    for name in ("members", "clusters", "candidates", "markers", *others):
        numbers = tables[name].select_dtypes("number").columns
        in_memory = getattr(choice, name)[numbers].to_numpy(float, na_value=np.nan)
        assert in_memory == pytest.approx(tables[name][numbers].to_numpy(float), nan_ok=True), name


def test_the_tutorial_on_samples(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "resources").symlink_to(ROOT / "resources")
    lines = iter("".join(blocks_of("samples.md", "sh")).splitlines())

    def next_command():
        while not (line := next(lines)).startswith("clustrobust "):
            subprocess.run(line, shell=True, check=True)
        return command(tmp_path, line.removeprefix("clustrobust "))

    printed = next_command()
    assert " ".join(blocks_of("samples.md", "text")[0].split()) in printed
    results = clustrobust.load("subtypes")
    (row,), first = results.tables["choice"].to_dict("records"), results.choice("golub")
    assert (row["verdict"], row["clusters"], row["clustered"], row["borderline"]) == ("clusters", 4, "samples", "no")
    assert list(first["members"])[:5] == ["item", "symbol", "cluster", "sign", "confidence"]

    resamples = ages(tmp_path, "subtypes/work/golub/resample_groups/*")
    assert "2 clusters of samples, from ward:k=2" in next_command()
    assert "log-rank p" in next_command()
    two = clustrobust.load("subtypes").choice("golub")
    assert two["labels"].set_index("label")["adjusted_rand"].to_dict() == {"diagnosis": pytest.approx(0.8, abs=0.1)}
    for name in ("consensus", "evidence", "survival"):
        assert (
            (tmp_path / "subtypes" / "choice" / "golub" / "figures" / f"{name}.png").read_bytes().startswith(b"\x89PNG")
        )
    assert "clusters of 3 samples" in next_command()
    assert "within cluster 1 of ward:k=2" in next_command()
    inner = clustrobust.load("subtypes").choice("golub")["members"]
    assert "no cluster 9" in command(tmp_path, "choose --out subtypes --within 9", code=1)
    assert clustrobust.load("subtypes").choice("golub")["members"].equals(inner)
    assert "2 clusters of samples, from ward:k=2" in next_command()
    assert ages(tmp_path, "subtypes/work/golub/resample_groups/*") == resamples
    printed = next_command()
    assert "2 of your 2 clusters are stable" in printed and "in your cluster 'AML'" in printed
    assert "2 of your 2 clusters are stable" in (tmp_path / "graded" / "report.html").read_text()

    names = {}
    exec("\n".join(blocks_of("samples.md", "python")), names)
    pyplot.close("all")
    assert_same_tables(names["choice"], first)
    assert_same_tables(names["two"], two, "logrank", "survival")
    assert_same_tables(
        clustrobust.grade(names["data"], "diagnoses.csv", "samples"), clustrobust.load("graded").choice("golub")
    )
    assert (
        names["two"].within(1).labels.to_dict() == inner.dropna(subset="cluster").set_index("item")["cluster"].to_dict()
    )
    assigned = pd.read_table("new_subtypes.tsv", index_col=0)
    assert assigned["cluster"][["ALL1", "AML38"]].tolist() == [1, 2]
    assert names["two"].predict("new.tsv").to_numpy() == pytest.approx(assigned.to_numpy())
    for out in ("new.tsv", "subtypes/tables/choice.tsv"):
        assert "would overwrite" in command(tmp_path, f"assign subtypes new.tsv --out {out}", code=1)


def test_in_a_config_only_a_named_batch_clusters_again_and_grade_is_a_target(tmp_path):
    data, classes = cohort((8, 8))
    data.to_csv(tmp_path / "a.tsv", sep="\t", index_label="gene")
    labels = pd.DataFrame({"kind": classes, "day": np.arange(16) % 2, "age": range(16)}, data.columns)
    choose = {"items": "samples", "labels": "labels.csv", "batch": "day", "clusters": "kind"}
    project = Project(tmp_path, choose=choose, algorithms=["ward"], settings={"ward": {"values": [2, 3]}})
    project.list_datasets(("a", "a.tsv"), columns=("dataset", "source"))

    def rules_after(**changes):
        labels.assign(**changes).to_csv(tmp_path / "labels.csv", index_label="sample")
        return {job.split()[0] for job in project.planned("grade")}

    rules_after()
    assert "2 of your 2 clusters are stable" in project.run("grade")
    assert rules_after() == set()
    assert rules_after(age=range(1, 17)) & {"compare_labels", "pick_groups"} == {"compare_labels"}
    assert rules_after(kind=classes[::-1]) & {"pick_groups", "resample_groups"} == {"pick_groups"}
    assert "resample_groups" in rules_after(day=np.arange(16) // 2 % 2)


@pytest.fixture(scope="module")
def tutorial(tmp_path_factory):
    """The folder after the first choice of the tutorial on cells, what that printed, and the later commands."""
    folder = tmp_path_factory.mktemp("cells")
    content = write_h5ad(folder / "cells.h5ad", CELLS).read_bytes()
    inspect, choose, *later = lines_of("cells.md")
    printed = command(folder, inspect) + command(folder, choose)
    assert (folder / "cells.h5ad").read_bytes() == content
    return folder, printed, later


def test_the_tutorial_on_cells_says_where_it_started_and_what_it_found(tutorial):
    printed = " ".join(tutorial[1].split())  # the summary is wrapped
    for words in (
        "190 cells x 300 genes",
        "the counts in X",
        "'X_harmony', which you can use with --embedding",
        "3 clusters of cells",
        "'batch' (2 batches) was removed by Harmony",
    ):
        assert words in printed
    assert "'cell_type' (adjusted Rand index 1.00; p < 0.001)" in printed
    assert (tutorial[0] / "types" / "choice" / "cells" / "tree.png").read_bytes().startswith(b"\x89PNG")


def test_the_result_joins_obs_and_is_the_librarys(tutorial, monkeypatch):
    monkeypatch.chdir(tutorial[0])
    join, library = blocks_of("cells.md", "python")
    from_file, from_library = {"adata": anndata.read_h5ad("cells.h5ad"), "clustrobust": clustrobust}, {}
    exec(join, from_file)
    exec(library, from_library)
    pyplot.close("all")
    for names in (from_file, from_library):
        assert (
            names["adata"].obs["clustrobust_cluster"].cat.remove_unused_categories().tolist()
            == ["1"] * 90 + ["2"] * 60 + ["3"] * 40
        )
    assert_same_tables(from_library["choice"], clustrobust.load("types").choice("cells"))
    assert clustrobust.load("types").choice().within(1).labels.equals(from_library["choice"].within(1).labels)


def test_the_result_joins_a_seurat_object(tutorial):
    if not (rscript := rscript_with("SeuratObject")):
        pytest.skip("R's SeuratObject is not installed")
    script = (
        'library(SeuratObject); counts <- matrix(1, 2, 190, dimnames = list(c("a", "b"), sprintf("%03d", 189:0)))\n'
        f"object <- CreateSeuratObject(counts)\n{blocks_of('cells.md', 'r')[0]}cat(object$clustrobust_cluster)"
    )
    printed = subprocess.run([rscript, "-"], input=script, cwd=tutorial[0], capture_output=True, text=True).stdout
    assert printed.split() == ["3"] * 40 + ["2"] * 60 + ["1"] * 90


def test_the_tutorials_later_commands(tutorial, tmp_path):
    folder = shutil.copytree(tutorial[0], tmp_path / "copy")
    within, take, grade, embedding, run, score = (command(folder, line) for line in tutorial[2])
    assert "no structure within cluster 1" in within and "90 cells were clustered on the counts in X" in within
    assert "of your 4 clusters" in grade and "Consider merging '0' with" in grade
    assert "own embedding X_harmony, of 8 dimensions" in embedding
    assert "3 clusters of cells, from leiden:resolution=0.5" in take
    study = clustrobust.load(folder / "study")
    assert study.sweeps == [("cells", "leiden")]
    assert study.labels("cells", "leiden").equals(clustrobust.sweep(CELLS, "leiden").labels.rename_axis("item"))
    assert f"{clustrobust.robustness(CELLS.obs.filter(like='leiden')).robustness:.4f}" in score
    assert "report.html" in run


def test_each_dataset_of_a_sheet_is_read_its_own_way_and_fails_alone(tmp_path):
    folder = write_folder(tmp_path / "ranger", CELLS, old=True)
    CELLS[:20].to_df().T.astype(int).to_csv(tmp_path / "table.tsv", sep="\t", index_label="gene")
    choose = {"items": "cells", "min_size": 9}
    project = Project(tmp_path, choose=choose, settings={"leiden": {"values": [0.2]}})
    project.list_datasets(("a", "ranger"), ("few", "table.tsv"), columns=("dataset", "source"))
    printed = project.run("choose")
    assert "Not used   --min-size" in printed and "too few cells" in printed
    assert [(row["clusters"], row["status"]) for row in project.table("choice")] == [("3", "ok"), ("", "failed")]
    assert project.planned("choose") == set()
    (folder / "barcodes.tsv").write_text("".join(f"new{name}\n" for name in CELLS.obs_names))
    assert {job for job in project.planned("choose") if job.startswith("prepare")} == {"prepare_cells a"}


def test_inspect_has_its_usual_keys_for_cells(tmp_path):
    found = json.loads(command(tmp_path, f"inspect {write_folder(tmp_path / 'ranger', CELLS)} --json"))
    assert (found["items"], found["usable"], found["samples"], found["first_ids"][0]) == (190, 190, 30, "000")
    assert [entry["algorithm"] for entry in found["needs"]] == ["leiden"]
