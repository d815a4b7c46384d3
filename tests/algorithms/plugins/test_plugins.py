import shutil
import sys
from importlib import import_module

import numpy as np
import pytest
from sklearn.cluster import HDBSCAN

from clustrobust.algorithms.task import Task
from clustrobust.errors import ClustrobustError
from clustrobust.runs import Run
from clustrobust.study.listing import list_algorithms
from support import ROOT, cluster_sets, planted

MATRIX, TRUTH = planted(0, groups=3, size=15, samples=8, noise=0.1)
FOUR = MATRIX[:4]


def sweep(settings, matrix, seed=0):
    (algorithm,) = list_algorithms(["mine"], {"mine": settings}, ROOT)
    task = Task(matrix, algorithm.values, algorithm.options, seed, plugin_folder=ROOT)
    return list(import_module(algorithm.module).sweep(task))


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
        (writing("1\n1\n"), "2 labels for 4 items"),
        (writing("1\n1\n2\n2\n3\n"), "5 labels for 4 items"),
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


@pytest.mark.skipif(not shutil.which("Rscript"), reason="needs R")
def test_the_example_r_script_recovers_planted_clusters():
    (run,) = sweep({"command": "Rscript examples/pam.R {input} {output} {value}", "values": [3]}, MATRIX)
    assert cluster_sets(run) == cluster_sets(Run.from_labels("truth", TRUTH))
