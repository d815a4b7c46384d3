import json

import pytest
from click.testing import CliRunner

from clustrobust.cli.main import main
from clustrobust.cli.score import score

FIGURE_1 = "item,k=1,k=2,k=3\n=A,1,1,1\nB,1,1,1\nC,2,2,1\nD,2,3,1\nE,3,2,2\nF,3,3,2\n"


@pytest.fixture
def run(tmp_path):
    def invoke(text, *arguments):
        (tmp_path / "runs.csv").write_text(text)
        return CliRunner().invoke(score, [str(tmp_path / "runs.csv"), *map(str, arguments)])

    return invoke


def test_json(run):
    result = json.loads(run(FIGURE_1, "--json").stdout)
    assert [result[key] for key in ("runs", "pairs_total", "pairs_distinct", "robustness")] == [3, 13, 9, 13 / 27]
    assert [row["jaccard"] for row in result["agreement"]] == [1 / 5, 3 / 7, 1 / 9]
    assert (result["recommended"], result["cores"]) == ("k=1", 1)
    assert result["cautions"] == ["one cluster holds most items (1 of 3 runs)"]


def test_text(run):
    assert "Robustness R  0.4815 (t = 13 " in run(FIGURE_1).stdout


def test_no_pairs_is_undefined(run):
    arguments = ["--unclustered", "grey", "--unclustered", "0"]
    text = "gene,a,b\nA,grey,0\nB,grey,0\nC,red,1\n"
    assert json.loads(run(text, "--json", *arguments).stdout)["robustness"] is None
    assert "Robustness R  undefined" in run(text, *arguments).stdout


def test_items_are_safe_in_a_spreadsheet(run, tmp_path):
    run(FIGURE_1, "--items", tmp_path / "items.tsv")
    assert (tmp_path / "items.tsv").read_text().splitlines()[1] == "'=A\t0.555555555556\t1"


def test_the_input_is_not_overwritten(run, tmp_path):
    assert "would overwrite" in str(run(FIGURE_1, "--items", tmp_path / "runs.csv").exception)
    assert (tmp_path / "runs.csv").read_text() == FIGURE_1


def test_more_runs_than_items_draws_a_warning(run):
    assert "transposed" in run(",A,B,C\nx,1,1,2\ny,1,2,2\n").stderr


def test_usable_gives_the_scores_of_the_file_without_the_filtered_rows(tmp_path):
    rows = "item\tk=2\tk=3\n" + "".join(f"g{row}\t{row % 2}\t{row % 3}\n" for row in range(12))
    (tmp_path / "part.tsv").write_text(rows)
    (tmp_path / "all.tsv").write_text(rows + "".join(f"aside{row}\t\t\n" for row in range(30)))

    def scored(name, *options):
        return CliRunner().invoke(main, ["score", str(tmp_path / name), *options]).output

    part, whole = json.loads(scored("part.tsv", "--json")), json.loads(scored("all.tsv", "--json", "--usable", "12"))
    assert whole == part | {"items": 42}
    assert "Give --usable 12" in scored("all.tsv")
    assert "--usable" not in scored("part.tsv")
    assert "--usable is 11, but 12 of the 42" in scored("all.tsv", "--usable", "11")


def test_items_overwrites_only_its_own_output(tmp_path):
    (tmp_path / "runs.tsv").write_text("item\tk=2\tk=3\na\t1\t1\nb\t1\t1\nc\t2\t2\n")
    (tmp_path / "notes.tsv").write_text("mine\n")
    for name, code in (("items.tsv.gz", 0), ("items.tsv.gz", 0), ("notes.tsv", 1), ("runs.tsv", 1)):
        arguments = ["score", str(tmp_path / "runs.tsv"), "--items", str(tmp_path / name)]
        assert CliRunner().invoke(main, arguments).exit_code == code
    assert (tmp_path / "notes.tsv").read_text() == "mine\n"
