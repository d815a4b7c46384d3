"""What a results folder remembers of the last command, and what `choose` refuses before it starts the workflow."""

import shutil

import pytest
from click.testing import CliRunner

from clustrobust.cli.main import main
from clustrobust.cli.request import _with_flags, read_request
from clustrobust.errors import InputError
from clustrobust.store.layout import Layout


def request(folder, *inputs, **options):
    return read_request(Layout(folder), list(map(str, inputs)), None, None, **options)


def files_of(folder):
    found = request(folder)
    (dataset,) = found.study.datasets.values()
    assert found.config["geo"]["cache"] == str(folder / "geo-cache")
    return dataset.path, found.study.annotation(dataset.name, "gene_sets")


@pytest.fixture
def project(tmp_path, monkeypatch):
    (folder := tmp_path / "project").mkdir()
    monkeypatch.chdir(folder)
    for name in ("a.tsv", "b.tsv", "sets.gmt"):
        (folder / name).write_text(name)
    request(folder / "res", "a.tsv", choose={"gene_sets": "sets.gmt"}).save()
    return folder


def test_a_copy_keeps_its_own_request(project):
    shutil.copytree(project / "res", project / "backup")
    request(project / "res", "b.tsv").save()
    assert files_of(project / "backup") == (project / "a.tsv", project / "sets.gmt")


def test_a_folder_that_is_moved_alone_finds_its_inputs_where_they_were(project, tmp_path):
    assert files_of((project / "res").rename(tmp_path / "new")) == (project / "a.tsv", project / "sets.gmt")


@pytest.mark.parametrize("transfer", [shutil.move, shutil.copytree])
def test_inputs_that_went_along_are_taken_from_their_new_place(project, tmp_path, transfer):
    transfer(project, new := tmp_path / "new")
    assert files_of(new / "res") == (new / "a.tsv", new / "sets.gmt")
    assert request(new / "res").study.plugin_folder == new


def test_two_different_files_that_could_each_be_the_input_are_not_guessed_between(project, tmp_path):
    (shutil.copytree(project, tmp_path / "new") / "a.tsv").write_text("other")
    with pytest.raises(InputError, match=r"made from .*project/a\.tsv, but now lies beside .*new/a\.tsv"):
        request(tmp_path / "new" / "res")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--take wrad", "unknown algorithm 'wrad'. Did you mean 'ward'?"),
        ("--take kmeans --algorithms ward", "unknown algorithm 'kmeans'"),
        ("--take ward:k=7777", "ward:k=10, ward:k=20"),
        ("--take ward:k=16 --items samples", "ward:k=14, ward:k=15."),
        ("--min-modules 9 --max-modules 3", "--min-modules (9) is above --max-modules (3)"),
        ("--min-size 30 --max-size 20", "--min-size (30) is above --max-size (20)"),
        ("--labels kind", "--labels applies to samples and cells. For genes, use --sample-table."),
        ("--items samples --gene-sets sets.gmt", "--gene-sets applies to genes"),
        ("--items samples --threshold 0.8", "--threshold applies to genes"),
        ("--items cells --max-size 50", "--max-size applies to genes"),
    ],
)
def test_a_mistake_in_the_options_of_choose_is_refused_with_nothing_written(project, options, message):
    result = CliRunner().invoke(main, ["choose", "a.tsv", "--out", "new", *options.split()])
    assert (result.exit_code, message in result.output) == (1, True), result.output
    assert not (project / "new").exists()


def test_a_damaged_table_of_earlier_candidates_does_not_hide_the_refusal(project):
    (table := project / "res" / "work" / "a" / "choice" / "candidates.tsv").parent.mkdir(parents=True)
    table.write_bytes(b"candidate\n\xff")
    result = CliRunner().invoke(main, ["choose", "--out", "res", "--take", "ward:k=7777"])
    assert (result.exit_code, "ward:k=10, ward:k=20" in result.output) == (1, True), result.output


def test_within_takes_along_the_constraints_that_picked_its_clustering_and_all_gives_them_back():
    section = {"take": "ward:k=3"}
    for flags, expected in [
        ({"within": 2}, {"within": {"cluster": 2, "take": "ward:k=3"}}),
        ({"take": "leiden"}, {"within": {"cluster": 2, "take": "ward:k=3"}, "take": "leiden"}),
        ({"within": 1}, {"within": {"cluster": 1, "take": "ward:k=3"}}),
        ({"within": "all"}, {"take": "ward:k=3"}),
        ({"clusters": "mine"}, {"clusters": "mine"}),
        ({}, {}),
    ]:
        assert (section := _with_flags(section, flags)) == expected
