import pytest
from click.testing import CliRunner

from clustrobust.cli.main import main
from clustrobust.cli.request import read_request
from clustrobust.errors import InputError
from clustrobust.files import write_tsv
from clustrobust.store.layout import Layout
from clustrobust.store.status import Status, checksums


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([], "nothing to run"),
        (["a.tvs"], "a.tvs is neither a file nor a GEO accession"),
        (["a.tsv", "A.csv"], "A.csv: the name 'A' collides with 'a'"),
        (["a.tsv", "--algorithms", "ward,kmean"], "Did you mean 'kmeans'?"),
        (["a.tsv", "--config", "broken.yaml"], "broken.yaml is not valid YAML"),
        (["a.tsv", "--config", "misspelt.yaml"], "misspelt.yaml: unknown key 'sead'"),
        (["--top", "10"], "--top applies to INPUT"),
    ],
)
def test_a_bad_request_is_refused_before_anything_is_written(tmp_path, monkeypatch, arguments, message):
    monkeypatch.chdir(tmp_path)
    for name, text in {"a.tsv": "", "A.csv": "", "broken.yaml": "seed: [1", "misspelt.yaml": "sead: 1"}.items():
        (tmp_path / name).write_text(text)
    result = CliRunner().invoke(main, ["run", *arguments, "--out", "out"])
    assert result.exit_code == 1
    assert message in result.output
    assert not (tmp_path / "out").exists()


def snapshot(folder):
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}


@pytest.mark.parametrize(
    "name",
    [
        *("report.html", "provenance.json", "figures/figure1.png", "figures/scorecard.pdf", "tables/summary.tsv"),
        *(
            "tables/baseline.tsv",
            "memberships/my/ward.tsv.gz",
            "logs/snakemake.log",
            "logs/jobs.tsv",
            "work/my",
            "tables",
        ),
    ],
)
def test_a_users_file_in_the_way_is_named_before_anything_is_written(tmp_path, monkeypatch, name):
    monkeypatch.chdir(tmp_path)
    for file in (tmp_path / name, tmp_path / "my.tsv"):
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text("mine")
    before = snapshot(tmp_path)
    result = CliRunner().invoke(main, ["run", "my.tsv", "--out", "."])
    assert (result.exit_code, len(result.output.splitlines())) == (1, 1)
    assert name in result.output
    assert snapshot(tmp_path) == before


def test_an_input_that_the_study_would_write_again_is_refused(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    layout = Layout(tmp_path / "out")
    write_tsv(layout.table("runs"), ["id"], [])
    Status("ok", wrote=checksums([layout.table("runs")], layout.manifest)).save(layout.manifest)
    (tmp_path / "link.tsv").symlink_to(layout.table("runs"))
    assert "overwrite its own input" in CliRunner().invoke(main, ["run", "link.tsv", "--out", "out"]).output


@pytest.mark.parametrize("part", ["sheet", "config"])
def test_a_saved_request_that_was_cut_off_is_not_trusted(tmp_path, part):
    options = {"config": None, "algorithms": None, "seed": None, "baseline": False, "graph": None}
    request = read_request(Layout(tmp_path), ["generated:separated", "GDS1"], **options)
    request.save()
    assert list(read_request(Layout(tmp_path), [], **options).study.datasets) == ["separated", "GDS1"]
    file = getattr(request.files, part)
    file.write_bytes(file.read_bytes()[: -len("GDS1\tGDS1\n")])
    with pytest.raises(InputError, match=r"is damaged\. Give the inputs"):
        read_request(Layout(tmp_path), [], **options)
