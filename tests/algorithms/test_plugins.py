import shutil
import sys

import numpy as np
import pytest
from sklearn.cluster import HDBSCAN, AgglomerativeClustering
from sklearn.decomposition import PCA
from sklearn.pipeline import make_pipeline

from clustrobust.algorithms.definition import define
from clustrobust.algorithms.running import run_plan
from clustrobust.data.expression import Expression
from clustrobust.errors import ClustrobustError, InputError
from clustrobust.runs import Run
from support import ROOT, cluster_sets, planted

MATRIX, TRUTH = planted(0, groups=3, size=15, samples=8, noise=0.1)
FOUR = MATRIX[:4]


def sweep(settings, matrix, seed=0, folder=ROOT):
    data = Expression([""] * len(matrix), [], [], np.arange(len(matrix)), matrix, 3)
    return run_plan(define("mine", settings, "test").plan, data, seed=seed, plugin_folder=folder).runs


def writing(text, **settings):
    program = "import sys; open(sys.argv[2], 'w').write(sys.argv[3])"
    return {"command": [sys.executable, "-c", program, "{input}", "{output}", text], "values": [1], **settings}


def test_an_estimator_gets_its_values_and_fixed_options():
    matrix, _ = planted(1, loose=30)
    settings = {"estimator": "sklearn.cluster.HDBSCAN", "vary": "min_cluster_size", "values": [5, 30], "copy": True}
    for run, size in zip(sweep(settings | {"min_samples": 2}, matrix), [5, 30], strict=True):
        assert run.name == f"min_cluster_size={size}"
        assert np.array_equal(run.labels, HDBSCAN(size, min_samples=2, copy=True).fit_predict(matrix))


def test_a_random_estimator_follows_the_studys_seed():
    settings = {
        "estimator": "sklearn.cluster:KMeans",
        "vary": "n_clusters",
        "values": [12],
        "init": "random",
        "n_init": 1,
    }
    first, again, other = (cluster_sets(sweep(settings, MATRIX, seed)[0]) for seed in (0, 0, 1))
    assert first == again != other


def test_every_negative_label_of_an_estimator_is_unclustered():
    matrix = MATRIX.copy()
    matrix[:3, 0], matrix[3:6, 0] = np.nan, np.inf
    reference = HDBSCAN(5, copy=True).fit_predict(matrix)
    assert {-2, -3} <= set(reference)
    settings = {"estimator": "sklearn.cluster.HDBSCAN", "vary": "min_cluster_size", "values": [5], "copy": True}
    (run,) = sweep(settings | {"gaps": "keep"}, matrix)
    assert np.array_equal(run.labels, np.maximum(reference, -1))


def test_a_list_of_estimators_is_a_pipeline():
    matrix, _ = planted(2, noise=2)
    steps = ["sklearn.decomposition.PCA", "sklearn.cluster.AgglomerativeClustering"]
    settings = {"estimator": steps, "vary": "pca__n_components", "values": [1, 4]}
    runs = sweep(settings | {"agglomerativeclustering__n_clusters": 5}, matrix)
    for run, count in zip(runs, [1, 4], strict=True):
        assert np.array_equal(run.labels, make_pipeline(PCA(count), AgglomerativeClustering(5)).fit_predict(matrix))


def test_a_function_in_the_plugin_folder_can_make_the_estimator(tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "path", list(sys.path))
    (tmp_path / "my_maker.py").write_text(
        "from sklearn import cluster, pipeline\n"
        "def make(linkage):\n"
        "    return pipeline.Pipeline([('tree', cluster.AgglomerativeClustering(linkage=linkage))])\n"
    )
    settings = {"estimator": "my_maker.make", "linkage": "single", "vary": "tree__n_clusters", "values": [7, 99]}
    (run,) = sweep(settings, MATRIX, folder=tmp_path)
    assert np.array_equal(run.labels, AgglomerativeClustering(7, linkage="single").fit_predict(MATRIX))


@pytest.mark.parametrize(
    ("estimator", "vary", "message"),
    [
        ("sklearn.cluster.Nothing", "k", "Cannot import"),
        ("sklearn.cluster.KMeans", "n_cluster", "Did you mean 'n_clusters'"),
        ("sklearn.cluster.KMeans", "seed", "calls its seed random_state"),
        (["sklearn.cluster.KMeans"], "kmean__n_clusters", "Did you mean 'kmeans__n_clusters'"),
        ("sklearn.decomposition.PCA", "n_components", "PCA gives no clusters"),
    ],
)
def test_an_estimator_that_cannot_be_used_says_why(estimator, vary, message):
    with pytest.raises(InputError, match=message):
        sweep({"estimator": estimator, "vary": vary, "values": [2]}, MATRIX)


def test_a_commands_grid_fills_each_placeholder_and_varies_its_seed(tmp_path):
    program = "import sys; print(*sys.argv[3:], file=open('seen', 'a')); open(sys.argv[2], 'w').write('1\\n' * 4)"
    command = [sys.executable, "-c", program, "{input}", "{output}", "{k}", "{seed}"]
    runs = sweep({"command": command, "values": {"k": [2], "seed": [5, 6]}}, FOUR, folder=tmp_path)
    first, second = (line.split() for line in (tmp_path / "seen").read_text().splitlines())
    assert [run.name for run in runs] == ["k=2,seed=5", "k=2,seed=6"]
    assert first[0] == second[0] == "2"
    assert first[1] != second[1]


@pytest.mark.parametrize(
    "text",
    [
        "1\n1\nNA\n2\n",
        "1\n1\n\n2\n",
        '"x"\n"a"\n"a"\n-1\n"b"\n',
        "item\tcluster\nitem4\t2\nitem3\t\nitem2\t1\nitem1\t1\n",
        '"","x"\r\n"item1",1\r\n"item2",1.0\r\n"item3",grey\r\n"item4",2\r\n',
    ],
)
def test_a_commands_labels_in_their_usual_forms(text):
    assert sweep(writing(text, unclustered="grey"), FOUR)[0].labels.tolist() == [0, 0, -1, 1]


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        (writing("1\n1\n"), "2 labels for 4 rows"),
        (writing("1\n1\n2\n2\n3\n"), "5 labels for 4 rows"),
        (writing("a\t1\nb\t1\nc\t2\nd\t2\n"), "one label per line"),
        ({"command": "no-such-program {input} {output}", "values": [1]}, "Cannot start no-such-program"),
        ({"command": [sys.executable, "-c", "", "{input}", "{output}"], "values": [1]}, "wrote no labels"),
    ],
)
def test_a_command_that_misbehaves_is_a_failure(settings, message):
    with pytest.raises(ClustrobustError, match=message):
        sweep(settings, FOUR)


def test_a_value_reaches_the_command_as_text():
    value = "$(exit 1); {output}"
    assert len(sweep(writing("{value}\n{value}\nb\nb\n") | {"values": [value]}, FOUR)[0].sizes) == 2


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("Rscript"), reason="needs R")
def test_the_example_r_script_recovers_planted_clusters():
    (run,) = sweep({"command": "Rscript examples/pam.R {input} {output} {value}", "values": [3]}, MATRIX)
    assert cluster_sets(run) == cluster_sets(Run.from_labels("truth", TRUTH))
