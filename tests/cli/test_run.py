import pytest
from click.testing import CliRunner

from clustrobust.cli.main import main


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
