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


def assert_same_tables(choice, tables):
    for name in ("members", "clusters", "candidates", "markers"):
        numbers = tables[name].select_dtypes("number").columns
        in_memory = getattr(choice, name)[numbers].to_numpy(float, na_value=np.nan)
        assert in_memory == pytest.approx(tables[name][numbers].to_numpy(float), nan_ok=True), name


def test_the_tutorial_on_samples(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "resources").symlink_to(ROOT / "resources")
    subprocess.run(blocks_of("samples.md", "sh")[0], shell=True, check=True)
    first, *later = lines_of("samples.md")
    assert "2 clusters of samples" in command(tmp_path, first)
    results = clustrobust.load("subtypes")
    (row,), tables = results.tables["choice"].to_dict("records"), results.choice("golub")
    assert (row["verdict"], row["clusters"], row["clustered"], row["borderline"]) == ("clusters", 2, "samples", "no")
    assert tables["labels"]["adjusted_rand"][0] >= 0.75
    assert list(tables["members"])[:5] == ["item", "symbol", "cluster", "sign", "confidence"]
    for name in ("consensus", "evidence"):
        assert (tmp_path / "subtypes" / "choice" / "golub" / f"{name}.png").read_bytes().startswith(b"\x89PNG")

    names = {}
    exec("\n".join(blocks_of("samples.md", "python")), names)
    pyplot.close("all")
    assert_same_tables(names["choice"], tables)

    resamples = ages(tmp_path, "subtypes/work/golub/resample_groups/*")
    assert "3 clusters of samples, from ward:k=3" in command(tmp_path, *later)
    assert ages(tmp_path, "subtypes/work/golub/resample_groups/*") == resamples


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
    ):
        assert words in printed
    assert "'cell_type' (adjusted Rand index 1.00)" in printed
    assert (tutorial[0] / "types" / "choice" / "cells" / "tree.png").read_bytes().startswith(b"\x89PNG")


def test_the_result_joins_obs_and_is_the_librarys(tutorial, monkeypatch):
    monkeypatch.chdir(tutorial[0])
    join, library = blocks_of("cells.md", "python")
    from_file, from_library = {"adata": anndata.read_h5ad("cells.h5ad"), "pd": pd}, {}
    exec(join, from_file)
    exec(library, from_library)
    pyplot.close("all")
    for names in (from_file, from_library):
        assert (
            names["adata"].obs["clustrobust_cluster"].cat.rename_categories(str).tolist()
            == ["1"] * 90 + ["2"] * 60 + ["3"] * 40
        )
    assert_same_tables(from_library["choice"], clustrobust.load("types").choice("cells"))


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
    embedding, take, run, score = (command(folder, line) for line in tutorial[2])
    assert "own embedding X_harmony, of 8 dimensions" in embedding
    assert "from leiden:resolution=0.5" in take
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
