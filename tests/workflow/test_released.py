"""What earlier releases wrote still opens, and what they computed has not changed."""

import gzip
import hashlib
import json
import shutil
import tarfile

import pandas as pd
import pytest
import yaml
from click.testing import CliRunner

import clustrobust
from clustrobust.algorithms.definition import define
from clustrobust.algorithms.registry import MODULES
from clustrobust.algorithms.running import run_plan
from clustrobust.cli.main import main
from clustrobust.data.prepare import prepare
from clustrobust.graph.edges import build_graph
from clustrobust.graph.spectral import pick, scan
from clustrobust.io.memberships import write_memberships
from clustrobust.store.columns import QUALIFIERS
from project import Project, command, outputs, read_rows, write_matrix
from support import ROOT, shared_file

REFERENCE = ROOT / "tests" / "reference"
FROZEN = json.loads((REFERENCE / "frozen.json").read_text())
# Sums of floating-point products, whose last digits depend on the processor.
INEXACT = {"within_correlation", "silhouette", "level_share", "lambda2", "mean", "sd", "source"}
ADDED = {"robustness": ["low", "high"], "ranking": QUALIFIERS.split()}
ADDED["summary"] = ["shuffled_share", *QUALIFIERS.split()]
ADDED["choice"] = ["method", "shuffled"]  # the genes are now shuffled in another order
ADDED["comparison"] = ["low", "high", "readings_low", "readings_high", "verdict", "departure"]


def checksums(results):
    """Those in frozen.json are of the folders that commit d0cb49d wrote, so later columns are left out.

    GDS2267's runs.tsv and recommendations.tsv are later, since two of QT's runs no longer have a caution.
    """
    found = {}
    for name, content in sorted(outputs(results).items()):
        if name.endswith(".gz"):
            content = gzip.decompress(content)
        else:
            added = ADDED.get((results / name).stem, [])
            table = pd.read_csv(results / name, sep="\t", dtype=str, keep_default_na=False)
            content = table.drop(columns=[*INEXACT, *added], errors="ignore").to_csv().encode()
        found[name] = hashlib.sha256(content).hexdigest()[:16]
    return found


@pytest.mark.parametrize("dataset", ["cho", "spellman", "golub"])
def test_the_demo_gives_the_frozen_memberships(tmp_path, dataset):
    """In this process, since the workflow's 80 jobs would take several times as long."""
    data = prepare(ROOT / "resources" / "demo" / f"{dataset}.tsv.gz", transform="none")[0]
    threshold = pick(list(scan(data.matrix, data.min_samples, [hundredths / 100 for hundredths in range(80, 96)])))
    graph = build_graph(data.matrix, data.min_samples, threshold)
    for name in MODULES:
        runs = run_plan(define(name, {}, "").plan, data, seed=1, graph=graph).runs
        write_memberships(tmp_path / "memberships" / dataset / f"{name}.tsv.gz", data.items, runs)
    assert len(found := checksums(tmp_path)) == 11
    assert found.items() <= FROZEN["demo"].items()


@pytest.mark.slow
def test_gds2267_gives_the_frozen_memberships_and_tables(tmp_path):
    project, series = Project(tmp_path), shared_file("GSE3431_series_matrix.txt.gz")
    project.list_datasets(("GDS2267", series, 3), columns=("dataset", "source", "min_samples"))
    project.run("write_tables")
    assert checksums(project.results) == FROZEN["GDS2267"]


@pytest.fixture
def format_1(tmp_path):
    """A study that commit d0cb49d ran, less its logs, figures and page."""
    with tarfile.open(REFERENCE / "format-1.tar.gz") as archive:
        archive.extractall(tmp_path, filter="data")
    project = Project(tmp_path, **yaml.safe_load((tmp_path / "study.yaml").read_text()))
    project.results = tmp_path / "results"
    return project


def test_a_format_1_folder_is_exported_from_and_loaded(format_1):
    stored = read_rows(format_1.results / "memberships" / "my data" / "ward.tsv.gz")
    arguments = [str(format_1.results), "my data", "ward", "--run", "k=5", "--out", str(format_1.folder / "out")]
    assert CliRunner().invoke(main, ["export", *arguments]).exit_code == 0
    exported = {row["item"]: row["cluster"] for row in read_rows(format_1.folder / "out.tsv")}
    assert exported == {row["item"]: row["k=5"] for row in stored}

    study = clustrobust.load(format_1.results)
    assert study.tables["robustness"]["status"].tolist() == ["ok", "ok", "ok", "failed"]
    assert (study.memberships("my data", "ward")["k=5"] + 1).astype(str).to_dict() == exported


@pytest.mark.slow
@pytest.mark.parametrize("lost", [[], ["work/*/assess/ward.json", "work/*.status.json", "tables/*"]])
def test_a_format_1_folder_is_resumed_to_the_same_results(format_1, lost):
    before = checksums(format_1.results)
    for file in (file for pattern in lost for file in format_1.results.glob(pattern)):
        file.unlink()
    format_1.run()
    assert checksums(format_1.results) == before
    assert format_1.planned() == set()


@pytest.fixture
def format_2(tmp_path):
    """`run` and then `choose` by commit 89a7d1f, in a folder that is now elsewhere, less its logs and pictures."""
    with tarfile.open(REFERENCE / "format-2.tar.gz") as archive:
        archive.extractall(tmp_path, filter="data")
    return tmp_path / "results"


@pytest.mark.parametrize("lost", [None, "work"])
@pytest.mark.filterwarnings("error")
def test_a_format_2_folder_opens_whole(format_2, lost):
    if lost:
        shutil.rmtree(format_2 / lost)
    study = clustrobust.load(format_2)
    assert set(study.tables) == {file.stem for file in format_2.glob("tables/*")} > {"choice", "robustness"}
    assert set(study.choice("one")) == {file.stem for file in format_2.glob("choice/one/*.tsv")} > {"members"}
    stored = read_rows(format_2 / "memberships" / "one" / "ward.tsv.gz")
    assert (study.labels("one", "ward")["k=5"] + 1).tolist() == [int(row["k=5"]) for row in stored]


def test_a_format_2_folder_knows_when_its_data_have_changed(format_2):
    write_matrix(format_2.parent / "one.tsv", seed=9)
    with pytest.warns(UserWarning, match="one.tsv has changed"):
        assert clustrobust.load(format_2).settings("one", "ward")["k"].tolist() == [3, 5]


@pytest.mark.slow
def test_a_format_2_folder_is_resumed_from_its_request_to_the_same_results(format_2):
    def modules():
        return [(row["item"], row["cluster"]) for row in read_rows(format_2 / "choice" / "one" / "members.tsv")]

    before, (chosen,) = (checksums(format_2), modules()), read_rows(format_2 / "tables" / "choice.tsv")
    command(format_2, "choose --out .")
    command(
        format_2, f"choose --out . --no-adjust --take {chosen['algorithm']}:{chosen['run']}"
    )  # as CHANGELOG.md says
    command(format_2, "run --out .")
    assert (checksums(format_2), modules()) == before
    assert not (format_2 / "work" / "set.aside").exists()
