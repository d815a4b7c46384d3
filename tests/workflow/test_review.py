"""The review target and its command."""

import re

import pytest

import clustrobust
from clustrobust.study.config import load_study
from project import Project, ages, command, read_rows, write_matrix
from support import ROOT


@pytest.mark.slow
def test_a_review_adds_ranges_and_repeats_only_what_is_random(tmp_path):
    """With 900 items, k-means keeps the paper's settings. One file has the name of a dataset of the paper."""
    for seed, name in enumerate(["GDS516", "other"]):
        write_matrix(tmp_path / f"{name}.tsv", seed, size=220)
    project = Project(tmp_path, algorithms=["kmeans", "qt"], graph={"enabled": False}, replicates=2)
    project.list_datasets(("GDS516", "GDS516.tsv"), ("other", "other.tsv"), columns=("dataset", "source"))
    project.run("review")
    out, first = project.results, ages(project.results, "work/*/sweep/*")
    assert "R over seeds" in command(tmp_path, "review --out results/sheet --replicates 2")
    assert first == ages(out, "work/*/sweep/*")
    assert [file.name for file in out.glob("work/other/sweep/*.replicate*.json")] == ["kmeans.replicate2.json"]

    tables = clustrobust.load(out).tables
    kmeans, qt = tables["robustness"][:2].itertuples()
    by_seed = [
        clustrobust.sweep(clustrobust.read(tmp_path / "GDS516.tsv"), "kmeans", seed=n).robustness for n in (1, 2)
    ]
    assert [kmeans.low, kmeans.high] == pytest.approx(sorted(by_seed))
    assert kmeans.low < kmeans.high
    assert qt.low == qt.robustness == qt.high

    compared = tables["comparison"].set_index("quantity").loc["kmeans"]
    variant = tables["sensitivity"].iloc[0]
    assert [compared.readings_low, compared.readings_high] == sorted([variant.default, variant.robustness])
    assert compared.verdict in ("within seeds", "within readings", "outside both")
    shuffled, real = (tables[name].query("algorithm == 'qt'").robustness.mean() for name in ("baseline", "robustness"))
    assert tables["summary"].shuffled_share[1] == pytest.approx(shuffled / real)
    assert float(read_rows(out / "figures/figure3.tsv")[0]["high"]) == pytest.approx(kmeans.high)
    page = (out / "report.html").read_text(encoding="utf-8")
    assert {"paper", "replication", "readings"} <= set(re.findall(r'<section id="(\w+)"', page))
    assert "independent starts" in page


def test_which_algorithms_are_repeated():
    words = ["tool", "{input}", "{output}"]
    estimator = {"estimator": "sklearn.cluster.KMeans", "vary": "n_clusters", "values": [2]}
    settings = {
        "seeded": {"command": [*words, "--seed={seed}"], "values": [1]},
        "unseeded": {"command": words, "values": [1]},
        "free": estimator,
        "fixed": estimator | {"random_state": 0},
        "by seed": {"method": "kmeans", "vary": "seed", "values": [1, 2]},
    }
    study = load_study({"settings": settings, "replicates": 2, "seed": 7}, "config")
    repeated = [study.algorithm(key).name for key in study.replicates]
    assert repeated == ["kmeans", "wgcna", "paraclique", "click", "seeded", "free"]
    assert {study.seed(key) for key in study.replicates} == {8}


def test_the_replication_sheet_has_six_datasets_that_the_paper_lacks():
    paper, replication = (
        {dataset.accession for dataset in load_study({"datasets": str(ROOT / "config" / name)}, "").datasets.values()}
        for name in ("paper.tsv", "replication.tsv")
    )
    assert len(replication - paper - {None}) == 6
