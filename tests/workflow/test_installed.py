"""The built wheel, used outside any checkout."""

import json
import os
import subprocess
import sys
import zipfile

import pytest

from project import ESTIMATOR, copy_checkout, read_rows, write_matrix

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    command = [sys.executable, "-m", "build", "--no-isolation", "--outdir", folder, copy_checkout(folder / "source")]
    subprocess.run(command, check=True, capture_output=True)
    with zipfile.ZipFile(next(folder.glob("*.whl"))) as wheel:
        wheel.extractall(folder / "site")
    return folder / "site"


def python(site, folder, *arguments):
    environment = os.environ | {"PYTHONPATH": str(site)}
    return subprocess.run([sys.executable, *arguments], cwd=folder, env=environment, capture_output=True, text=True)


def clustrobust(site, folder, *arguments):
    start = f"import clustrobust.cli.main as m; assert m.__file__.startswith({str(site)!r}); m.main()"
    return python(site, folder, "-c", start, *arguments)


def test_the_wheel_has_its_metadata_and_none_of_the_demos_data(site):
    names = {file.name for file in site.rglob("*")}
    assert {"published.tsv", "paper.tsv", "sensitivity.yaml"} <= names
    assert not [name for name in names if name.startswith(("demo", "spellman", "golub", "cho."))]
    metadata = next(site.glob("*.dist-info/METADATA")).read_text()
    assert all(f"\n{field}: " in metadata for field in ("Summary", "Keywords", "Classifier", "Project-URL"))


def test_run_score_export_and_retry(site, tmp_path):
    write_matrix(tmp_path / "my data.v2.tsv")
    mine = {"estimator": "mine.Halves", "vary": "split", "values": [10, 50]}
    (tmp_path / "study.yaml").write_text(json.dumps({"settings": {"agglomerative": ESTIMATOR, "mine": mine}}))
    options = ["--config", "study.yaml", "--algorithms", "agglomerative,mine", "--top", "90", "--scale", "rows"]
    options.append("--no-graph")
    installed = set(site.rglob("*.nb*"))

    done = clustrobust(site, tmp_path, "run", "my data.v2.tsv", "--out", "o'ut {1}", *options)
    out = tmp_path / "o'ut {1}"
    assert done.returncode == 1, done.stderr
    assert "my data: mine [failed] Cannot import the estimator mine.Halves" in done.stdout
    assert "100%" in done.stderr
    # Besides the summary of the data there is only progress, as Snakemake's own words go to the log.
    said = [line for line in done.stderr.splitlines() if line.strip() and not line.startswith(("my data: ", "  "))]
    assert all("jobs, " in line for line in said)
    assert "rule sweep" in (out / "logs" / "snakemake.log").read_text()
    assert (out / "report.html").exists()
    assert (out / ".snakemake").is_dir()
    assert not (tmp_path / ".snakemake").exists()
    assert set(site.rglob("*.nb*")) == installed
    (dataset,) = read_rows(out / "tables" / "datasets.tsv")
    assert (dataset["items"], dataset["usable"], dataset["scale"]) == ("100", "90", "rows")
    assert [row["status"] for row in read_rows(out / "tables" / "graphs.tsv")] == ["skipped"]

    (tmp_path / "mine.py").write_text(
        "class Halves:\n"
        "    def __init__(self, split): self.split = split\n"
        "    def fit(self, matrix): self.labels_ = [int(row < self.split) for row in range(len(matrix))]\n"
    )
    done = clustrobust(site, tmp_path, "run", "--out", out, "--retry-failed")
    assert done.returncode == 0, done.stdout + done.stderr

    memberships = out / "memberships" / "my data" / "mine.tsv.gz"
    scored = clustrobust(site, tmp_path, "score", memberships, "--json", "--usable", "90")
    row = read_rows(out / "tables" / "robustness.tsv")[1]
    assert json.loads(scored.stdout)["pairs_total"] == int(row["pairs_total"]) == 45 + 3160 + 1225 + 780
    first, second = (45 + 3160) / 4005, (1225 + 780) / 4005  # of the pairs among the 90 items that took part
    chance = (first + second) / (2 * (1 - (1 - first) * (1 - second)))
    assert [json.loads(scored.stdout)["chance"], float(row["chance"])] == pytest.approx([chance, chance])
    exported = clustrobust(site, tmp_path, "export", out, "my data", "agglomerative", "--cores", "--out", "cores")
    assert exported.returncode == 0, exported.stderr


def test_as_a_snakemake_module_with_snakemakes_report(site, tmp_path):
    write_matrix(tmp_path / "one.tsv")
    (tmp_path / "sheet.tsv").write_text("dataset\tsource\none\tone.tsv\n")
    study = {"datasets": "sheet.tsv", "algorithms": ["agglomerative"], "settings": {"agglomerative": ESTIMATOR}}
    study["scorecard"] = {"items": 40, "trials": 2}
    (tmp_path / "Snakefile").write_text(
        "from clustrobust.installation import ROOT\n"
        "module clustrobust:\n"
        "    snakefile: str(ROOT / 'workflow' / 'Snakefile')\n"
        f"    config: {study}\n"
        "use rule * from clustrobust as cr_*\n"
        "rule mine:\n"
        "    default_target: True\n"
        "    input: rules.cr_scorecard.input, 'other.txt'\n"
        "rule with_the_same_wildcard:\n"
        "    output: touch('{dataset}.txt')\n"
    )
    mark = tmp_path / "results" / "sheet" / "work" / "unreachable.message.txt"
    mark.parent.mkdir(parents=True)
    mark.touch()
    for arguments in (["--cores", "2"], ["--report", "snakemake.html"]):
        done = python(site, tmp_path, "-m", "snakemake", *arguments)
        assert done.returncode == 0, done.stderr
    assert read_rows(tmp_path / "results" / "sheet" / "tables" / "robustness.tsv")[0]["status"] == "ok"
    assert (tmp_path / "results" / "sheet" / "memberships" / "one" / "agglomerative.tsv.gz").exists()
    assert "covolume" in (tmp_path / "results" / "sheet" / "report.html").read_text().lower()
    assert not mark.exists()
    assert "figure3.png" in (tmp_path / "snakemake.html").read_text()
