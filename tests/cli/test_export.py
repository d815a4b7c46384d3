from dataclasses import replace

import numpy as np
import pytest
from click.testing import CliRunner

from clustrobust.cli.export import export
from clustrobust.data.expression import Expression
from clustrobust.files import write_tsv
from clustrobust.io.memberships import write_memberships
from clustrobust.runs import Run
from clustrobust.store.layout import Layout

DATASET = "-my [data]"


@pytest.fixture
def run(tmp_path):
    layout = Layout(tmp_path / "results")
    items, symbols = ["aside", "a", "b", "=c", "d", "e"], ["GONE", "X", "X///Y", "", "Z", "W"]
    matrix = np.array([[1, 2, 3], [2, 4, 7], [3, 2, 1], [0, 5, 0], [1, 4, np.nan]])
    Expression(items, symbols, list("pqr"), np.arange(1, 6), matrix, 2).save(layout.expression(DATASET))
    clusters = {"k=1": [[1, 2, 3], [4, 5]], "k=2": [[1, 2], [2, 3]], "k=3": [[1, 2, 3]]}
    runs = [Run.from_clusters(name, 6, members) for name, members in clusters.items()]
    write_memberships(layout.memberships(DATASET, "ward"), items, [runs[2], runs[0]])
    write_memberships(layout.memberships(DATASET, "nnn"), items, runs)
    rows = [[DATASET, "ward", "k=1", ""], [DATASET, "nnn", None, "every run has a caution"]]
    write_tsv(layout.table("recommendations"), ["dataset", "algorithm", "run", "basis"], rows)
    rows = [[DATASET, "qt", "timeout", "took too long"], [DATASET, "ward", "ok", ""], [DATASET, "nnn", "ok", ""]]
    write_memberships(layout.memberships(DATASET, "dropped"), items, runs)
    write_tsv(layout.table("robustness"), ["dataset", "algorithm", "status", "reason"], rows)

    def invoke(algorithm, *options, dataset=DATASET):
        arguments = ["--out", str(tmp_path / "out.v1"), *options, "--", str(layout.root), dataset, algorithm]
        return CliRunner().invoke(export, arguments)

    return invoke


def lines(tmp_path, ending):
    return [line.split("\t") for line in (tmp_path / f"out.v1.{ending}").read_text().splitlines()]


def test_the_recommended_run_is_the_default(run, tmp_path):
    assert run("ward").exit_code == 0
    assert lines(tmp_path, "tsv") == [
        ["item", "symbol", "cluster", "sign", "robustness"],
        ["a", "X", "1", "1", "1"],
        ["b", "X///Y", "1", "1", "1"],
        ["'=c", "", "1", "-1", "1"],
        ["d", "Z", "2", "1", "0.5"],
        ["e", "W", "2", "1", "0.5"],
    ]
    assert [[line[0], *line[2:]] for line in lines(tmp_path, "gmt")] == [
        ["cluster_1", "X", "Y", "'=c"],
        ["cluster_2", "Z", "W"],
    ]
    assert lines(tmp_path, "background.txt") == [["X"], ["Y"], ["'=c"], ["Z"], ["W"]]


@pytest.mark.parametrize(
    ("arguments", "members"),
    [(["nnn", "--run", "k=2"], ["a1", "b1", "b2", "'=c2"]), (["ward", "--cores"], ["a1", "b1", "'=c1"])],
)
def test_a_named_run_or_the_cores(run, tmp_path, arguments, members):
    run(*arguments)
    assert [line[0] + line[2] for line in lines(tmp_path, "tsv")[1:]] == members


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["wart"], "Did you mean 'ward'? Choose from: nnn, qt, ward."),
        (["ward", "--run", "k=9"], "Choose from: k=3, k=1."),
        (["nnn"], "every run has a caution. Use --cores, or --run with one of: k=1, k=2, k=3."),
        (["nnn", "--cores"], "nnn has no cores"),
        (["dropped", "--cores"], "no longer part of the study"),
        (["qt"], "(timeout): took too long"),
    ],
)
def test_what_is_not_there_is_explained(run, arguments, message):
    assert message in str(run(*arguments).exception)


def test_an_unknown_dataset_lists_the_others(run):
    assert f"Choose from: {DATASET}." in str(run("ward", dataset="other").exception)


@pytest.mark.parametrize("after_an_export", [False, True])
@pytest.mark.parametrize("ending", ["tsv", "gmt", "background.txt"])
def test_a_users_file_is_not_overwritten_and_nothing_is_written(run, tmp_path, ending, after_an_export):
    if after_an_export:
        assert run("ward").exit_code == run("ward", "--cores").exit_code == 0
    (tmp_path / f"out.v1.{ending}").write_text("gene\ts1\ts2\n")
    before = {file: file.read_bytes() for file in tmp_path.glob("out*")}
    assert f"--out would overwrite {tmp_path / 'out.v1'}.{ending}" in str(run("ward").exception)
    assert {file: file.read_bytes() for file in tmp_path.glob("out*")} == before


def test_clusters_are_not_given_the_names_of_other_genes(run, tmp_path):
    stored = Layout(tmp_path / "results").expression(DATASET)
    replace(Expression.load(stored), items=list("uvwxyz")).save(stored)
    assert "of other data" in str(run("ward").exception)
