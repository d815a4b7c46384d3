"""A result is saved from Python, and comes back whole; and a long call shows its progress."""

import pickle
import shutil
import time

import numpy as np
import pandas as pd
import pytest
from matplotlib import pyplot
from pandas.testing import assert_frame_equal, assert_series_equal
from sklearn.cluster import KMeans

import clustrobust
from cell_files import made_up_cells, write_h5ad
from clustrobust.api import _progress
from clustrobust.errors import InputError
from clustrobust.report.figures import choice as figures
from clustrobust.selection import embedding, samples
from project import contents
from support import planted
from traps import cohort

MATRIX = planted(0, groups=4, size=15, samples=12, loose=30)[0]
GENES = pd.DataFrame(MATRIX, ["=1+1", "007", "NA", *(f"g{row}" for row in range(3, 90))]).add_prefix("s")
TABLE = pd.DataFrame({"condition": list("aabbccddeeff"), "dose": range(12)}, GENES.columns)
WARD = {"algorithms": ["ward"], "settings": {"ward": {"values": [2, 4, 8]}}}
OF_GENES = "members clusters candidates eigengenes edges labels folds verdict algorithm run method warnings notes"
OF_GROUPS = (
    "members clusters candidates memberships obs agreement crosstab survival logrank markers marker_expression "
    "embedding labels verdict borderline algorithm run warnings"
)


@pytest.fixture(autouse=True, scope="module")
def quickly():
    with pytest.MonkeyPatch.context() as patch:
        for module, name, value in (
            (samples, "DRAWS", 20),
            (figures, "DPI", 30),
            (figures, "SCREEN_DPI", 30),
            (embedding, "LANDMARKS", 20),
        ):
            patch.setattr(module, name, value)
        yield


def assert_same(first, second, attributes):
    assert type(first) is type(second)
    for name in attributes.split():
        ours, theirs = getattr(first, name), getattr(second, name)
        if isinstance(ours, pd.DataFrame):
            assert_frame_equal(ours, theirs, obj=name, check_index_type=False, check_column_type=False)
        elif isinstance(ours, pd.Series):
            assert_series_equal(ours, theirs, obj=name, check_index_type=False)
        else:
            assert ours == theirs, name


@pytest.fixture(scope="module")
def genes(tmp_path_factory):
    """The result, and its folder."""
    folder = tmp_path_factory.mktemp("genes")
    GENES.to_csv(folder / "my genes.v2.tsv", sep="\t", index_label="gene")
    data = clustrobust.read(folder / "my genes.v2.tsv", transform="none", top=80)
    choice = clustrobust.choose(data, sample_table=TABLE, take="ward:k=4", **WARD)
    assert choice.save(folder / "out", gene_sets={"first": GENES.index[:15]}, others={"b": GENES}).exists()
    return choice, folder / "out"


def test_gene_modules_come_back_with_every_level_and_method(genes):
    choice, folder = genes
    loaded = clustrobust.load(folder).choice("my genes")
    for level in (lambda result: result, lambda result: result.finer, lambda result: result.take("ward:k=8")):
        assert_same(level(choice), level(loaded), OF_GENES)
    for method in (
        lambda result: result.predict(GENES),
        lambda result: result.profiles(2),
        lambda result: result.traits(),
        lambda result: result.finer.enrichment({"a": GENES.index[15:30]}),
        lambda result: result.preservation(GENES),
    ):
        assert_frame_equal(method(choice), method(loaded))
    assert loaded["enrichment"].query("q < 1e-6")["set"].tolist() == ["first"]
    assert set(loaded["preservation"]["dataset"]) == {"b"}
    assert_same(clustrobust.load(folder).choice(level="finer"), choice.finer, OF_GENES)
    assert clustrobust.load(folder).choice(level="components") == {}


def test_the_files_also_have_the_genes_that_read_filtered_out(genes):
    choice, folder = genes
    members = clustrobust.load(folder).choice()["members"]
    assert members["item"].tolist() == GENES.index.tolist() and len(choice.members) == len(choice.labels) == 80
    assert (members["reason"] == "set aside: not among the 80 most variable").sum() == 10
    assert members.set_index("item")["cluster"].dropna().to_dict() == choice.labels[choice.labels > 0].to_dict()


def test_each_figure_is_a_pdf_and_a_png_and_can_be_had_from_python(genes):
    choice, folder = genes
    names = ["candidates", "conditions", "profiles", "traits"]
    starts = {file.name: file.read_bytes()[1:4] for file in folder.glob("choice/*/figures/*")}
    assert starts == {f"{name}.{kind.lower()}": kind.encode() for name in names for kind in ("PDF", "PNG")}
    figure = choice.finer.figure("profiles")
    pyplot.close(figure)
    assert sum(text.get_text().startswith("Module") for text in figure.axes[0].texts) == len(choice.finer.clusters)
    with pytest.raises(InputError, match=r"no figure 'survival'\. It has candidates, profiles, traits, conditions"):
        choice.figure("survival")


def test_the_methods_have_what_it_takes_to_repeat_the_analysis():
    counts = np.round(200 * 2 ** (GENES / 2)).astype(int)
    data = clustrobust.read(counts, "logcpm", top=70, samples="!s3")
    options = {"sample_table": TABLE.assign(batch=[1, 2] * 6), "seed": 7, "min_size": 6, "algorithms": ["ward"]}
    text = clustrobust.choose(data, settings={"ward": {"values": [4, 6], "distance": "correlation"}}, **options).methods
    for words in (
        f"clustrobust {clustrobust.__version__} (random seed 7; Python 3.",
        f"NumPy {np.__version__}",
        "90 genes in 11 samples, as read with --samples '!s3'",
        "log2(CPM + 1)",
        "at least 6 values",
        "the 70 most variable",
        "The batch effect of 'batch' (2 batches) was removed",
        "ward (k = 4, 6; distance = correlation)",
        "--min-size 6",
        "40 bootstrap resamples",
    ):
        assert words in text
    assert "changed outside" not in text
    assert "changed outside clustrobust, to one of 70 usable genes" in clustrobust.choose(data * 2, **WARD).methods


def test_without_work_the_tables_and_summary_remain_and_the_rest_says_what_it_needs(genes, tmp_path):
    choice, folder = genes
    shutil.copytree(folder, tmp_path / "out", ignore=shutil.ignore_patterns("work"))
    loaded = clustrobust.load(tmp_path / "out").choice()
    assert_same(choice.finer, loaded.finer, "clusters eigengenes edges algorithm run method verdict")
    assert loaded.labels[choice.labels.index].equals(choice.labels) and "You asked for ward:k=4" in repr(loaded)
    with pytest.raises(InputError, match="needs working files"):
        loaded.predict(GENES)


def test_saving_again_replaces_the_result_and_loses_nothing_of_the_users(genes, tmp_path):
    choice, folder = genes[0], shutil.copytree(genes[1], tmp_path / "out")
    lists, earlier = folder / "choice" / "my genes", clustrobust.load(folder).choice()
    (lists / "mine.txt").write_text("mine")
    (lists / "clusters.tsv").write_text("my notes")
    with pytest.warns(UserWarning, match="had enrichment.tsv and preservation.tsv, which this one lacks"):
        choice.take("ward:k=8").save(folder)
    assert (folder / "work" / "outdated.results" / "choice" / "my genes" / "enrichment.tsv").exists()
    assert clustrobust.load(folder).choice().run == "k=8" and not list(lists.glob("finer/*"))
    assert not (lists / "enrichment.tsv").exists() and (lists / "mine.txt").read_text() == "mine"
    assert [file.read_text() for file in folder.glob("work/set.aside/*")] == ["my notes"]
    with pytest.raises(InputError, match="has another result now"):
        earlier.predict(GENES)


def test_what_is_in_the_way_is_refused_with_nothing_written(genes, tmp_path):
    choice, folder = genes
    (tmp_path / "report.html").write_text("mine")
    for place, arguments, message in (
        (tmp_path, {}, "report.html, which clustrobust did not write"),
        (folder, {"dataset": "other"}, "holds the result for 'my genes'"),
        (folder, {"dataset": "../up"}, "path separator"),
        (folder, {"gene_sets": {"a": ["TP53"]}}, "only 0 of its 1 genes"),
    ):
        before = contents(place)
        with pytest.raises(InputError, match=message):
            choice.save(place, **arguments)
        assert contents(place) == before


def test_a_result_can_be_pickled(genes):
    assert_same(genes[0], pickle.loads(pickle.dumps(genes[0])), OF_GENES)


def test_normalising_the_cells_afterwards_changes_no_marker_and_hides_nothing(tmp_path):
    cells, options = made_up_cells(), {"settings": {"leiden": {"values": [2]}}}
    expected, choice = clustrobust.choose(cells.copy(), **options).markers, clustrobust.choose(cells, **options)
    cells.X.data[:] = np.log1p(cells.X.data)
    assert_frame_equal(choice.markers, expected)
    assert "Known labels" not in choice.methods
    with pytest.warns(UserWarning, match="The markers were not saved.*has changed since"):
        choice.take("leiden:resolution=2").save(tmp_path)
    assert "has changed since" in (tmp_path / "choice" / "data" / "summary.txt").read_text()


def test_no_structure_with_an_index_and_an_estimator_of_ones_own(tmp_path):
    own = {"own": {"estimator": KMeans(n_init=1), "vary": "n_clusters", "values": [3]}}
    index = pd.MultiIndex.from_product([range(30), ["a", "'=b"]], names=["gene", "probe"])
    noise = pd.DataFrame(np.random.default_rng(0).normal(size=(60, 9)), index)
    choice = clustrobust.choose(noise, algorithms=["own"], settings=own)
    choice.save(tmp_path)
    loaded = clustrobust.load(tmp_path).choice("data")
    assert_same(choice, loaded, OF_GENES)
    assert loaded.verdict == "no structure" and loaded.labels.index.equals(index)


@pytest.mark.parametrize("is_graded", [False, True])
def test_clusters_of_samples_come_back_and_can_be_divided_and_applied(tmp_path, is_graded):
    data, classes = cohort((12, 8, 6))
    data = data.rename(columns={"s0": "item", "s1": "target"})
    known = pd.DataFrame({"kind": classes, "months": np.arange(26) + 1, "dead": np.arange(26) % 2}, data.columns)
    options = {"items": "samples", "labels": known, "survival": "months,dead", **WARD}
    given = np.array(["007", "=b", "c"])[classes]
    choice = clustrobust.grade(data, given, **options) if is_graded else clustrobust.choose(data, **options)
    choice.save(tmp_path, "cohort")
    loaded = clustrobust.load(tmp_path).choice("cohort")
    assert_same(choice, loaded, f"{OF_GROUPS} consensus")
    assert_same(choice.take("ward:k=2"), loaded.take("ward:k=2"), OF_GROUPS)
    assert_frame_equal(choice.predict(data), loaded.predict(data))
    assert repr(choice) == repr(loaded) and "log-rank" in loaded.methods
    assert {file.stem for file in tmp_path.glob("choice/cohort/figures/*.pdf")} >= {"consensus", "survival"}
    if not is_graded:
        inner = loaded.within(1)
        assert_same(choice.within(1), inner, OF_GROUPS)
        inner.save(tmp_path / "inner")
        assert_same(inner, clustrobust.load(tmp_path / "inner").choice(), OF_GROUPS)


def test_cells_come_back_and_their_genes_are_read_again_only_from_an_unchanged_file(tmp_path):
    cells, file = made_up_cells(), tmp_path / "blood.h5ad"
    write_h5ad(file, cells)
    choice = clustrobust.choose(file, labels="cell_type", settings={"leiden": {"values": [2]}})
    choice.save(tmp_path / "out")
    loaded = clustrobust.load(tmp_path / "out").choice("blood")
    assert_same(choice, loaded, f"{OF_GROUPS} tree")
    assert_same(choice.within(1), loaded.within(1), "labels verdict candidates")
    write_h5ad(file, made_up_cells(seed=1))
    loaded = clustrobust.load(tmp_path / "out").choice()
    assert_frame_equal(loaded.markers, choice.markers)
    for step in (lambda: loaded.within(1), lambda: loaded.take("leiden:resolution=2").markers):
        with pytest.raises(InputError, match="needs the cells' genes"):
            step()


class Slow(KMeans):
    def fit_predict(self, rows):
        time.sleep(0.05)
        return super().fit_predict(rows)


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda **options: clustrobust.sweep(GENES, Slow, [2, 3, 4], vary="n_clusters", **options), "0 of 2 steps"),
        (
            lambda **options: clustrobust.choose(
                GENES,
                algorithms=["slow"],
                settings={"slow": {"estimator": Slow, "vary": "n_clusters", "values": [4]}},
                take="slow",
                **options,
            ),
            "modules: slow: resample",
        ),
    ],
)
def test_a_long_call_shows_its_progress_unless_that_is_turned_off(monkeypatch, capsys, call, words):
    monkeypatch.setattr(_progress, "DELAY", 0.01)
    monkeypatch.setattr(_progress, "TICK", 0.01)
    call()
    printed = capsys.readouterr()
    assert words in printed.err and printed.out == ""
    call(progress=False)
    assert capsys.readouterr().err == ""
