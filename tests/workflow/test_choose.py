"""`clustrobust choose` and its target, beginning with the tutorial."""

import json
import re
import shutil

import numpy as np
import pandas as pd
import pytest

import clustrobust
from clustrobust.errors import InputError
from project import ESTIMATOR, Project, ages, choice_files, command, read_rows
from support import ROOT, planted

pytestmark = pytest.mark.slow

TUTORIAL = (ROOT / "docs" / "tutorials" / "genes.md").read_text()
GENES = ["=1+1", "NA", "007", *(f"g{number}" for number in range(3, 300))]


def write_counts(path, seed):
    matrix, _ = planted(seed, groups=6, size=30, samples=18, loose=120)
    counts = pd.DataFrame(np.round(500 * 2 ** (matrix / 2)).astype(int), GENES).rename(columns="s{}".format)
    counts.iloc[-1] = 0
    counts.to_csv(path, sep="\t", index_label="gene")


@pytest.fixture(scope="module")
def tutorial(tmp_path_factory):
    """The folder after the tutorial's first choice, and what that printed."""
    folder = tmp_path_factory.mktemp("tutorial")
    write_counts(folder / "counts.tsv", 0)
    sets = (["set" + str(start), "", *GENES[start : start + 30]] for start in range(0, 180, 30))
    (folder / "go.gmt").write_text("".join("\t".join(fields) + "\n" for fields in sets))
    rows = (f"s{sample}\tc{sample // 2}\t{sample}\n" for sample in range(18))
    (folder / "samples.tsv").write_text("sample\tcondition\tminutes\n" + "".join(rows))
    write_counts(folder / "new.tsv", 0)
    rows = (f"{gene},M{number // 30}\n" for number, gene in enumerate(GENES[:180]))
    (folder / "wgcna.csv").write_text("gene,module\n" + "".join(rows))
    inspect, choose, *later = re.findall("^clustrobust (.*)", TUTORIAL, re.MULTILINE)
    command(folder, inspect)
    return folder, command(folder, choose), later


def test_the_tutorial_gives_enriched_modules_and_says_so(tutorial):
    folder, printed, _ = tutorial
    results = clustrobust.load(folder / "modules")
    (row,), tables = results.tables["choice"].to_dict("records"), results.choice("counts")
    assert (row["dataset"], row["verdict"], row["clusters"]) == ("counts", "clusters", len(tables["clusters"]))
    assert tables["members"]["item"].tolist() == GENES
    assert tables["members"]["reason"].iloc[-1].startswith("set aside")
    assert tables["enrichment"].query("q < 1e-10")["set"].nunique() == 6
    assert set(tables["traits"]["trait"]) == {"condition", "minutes"}
    assert tables["folds"]["fold"][::2].tolist() == tables["folds"]["fold"][1::2].tolist()
    assert {"ward", "signed_wgcna", "ica", "click"} < set(tables["candidates"]["algorithm"])
    for words in (
        f"from the consensus of {row['algorithm']}:{row['run']}",
        "Runners-up",
        "are in a module",
        "180 of the 299",
        "members.tsv",
    ):
        assert words in printed
    lists = folder / "modules" / "choice" / "counts"
    assert len((lists / "modules.gmt").read_text().splitlines()) == row["clusters"]
    assert len((lists / "background.txt").read_text().splitlines()) == 299
    assert "\n'=1+1\t" in (lists / "members.tsv").read_text()
    assert (lists / "modules.pdf").read_bytes().startswith(b"%PDF")
    assert {path.name for path in folder.iterdir()} == {
        "counts.tsv",
        "go.gmt",
        "samples.tsv",
        "new.tsv",
        "wgcna.csv",
        "modules",
    }


def test_the_library_gives_the_same_answer_and_saves_the_same_files(tutorial, tmp_path, monkeypatch):
    folder = shutil.copytree(tutorial[0], tmp_path / "copy")
    monkeypatch.chdir(folder)
    names = {}
    exec("\n".join(re.findall("```python\n(.*?)```", TUTORIAL, re.DOTALL)), names)
    choice, tables = names["choice"], clustrobust.load("modules").choice("counts")
    tables = dict(tables) | {"members": tables["members"][:-1]}  # `read` leaves out the gene with no counts
    in_memory = {name: getattr(choice, name) for name in ("members", "clusters", "candidates")}
    for name, table in (in_memory | {"enrichment": choice.enrichment("go.gmt"), "traits": choice.traits()}).items():
        numbers = table.select_dtypes("number").columns
        assert table[numbers].to_numpy(float, na_value=np.nan) == pytest.approx(tables[name][numbers], nan_ok=True)
    assert choice_files(folder / "from_python") == choice_files(folder / "modules")
    assert clustrobust.load("modules").choice().take(max_modules=20).labels[:-1].equals(names["fewer"].labels)

    with pytest.raises(InputError, match="results of the clustrobust command"):
        choice.save("modules")
    assert "eigengenes of 18 samples" in command(folder, "assign from_python new.tsv --out assigned.tsv")
    assert "from ward:k=5" in command(folder, "choose counts.tsv --algorithms ward --take ward:k=5 --out from_python")
    assert clustrobust.load("from_python").choice().run == "k=5"
    (kept,) = folder.glob("from_python/work/set.aside/*")
    assert clustrobust.load(kept).choice().predict("new.tsv").equals(choice.predict("new.tsv"))


def test_the_modules_are_applied_to_new_samples_and_the_users_are_graded(tutorial, tmp_path):
    folder = shutil.copytree(tutorial[0], tmp_path / "copy")
    scores, (assign, grade) = ages(folder, "modules/work/counts/score_candidates/*"), tutorial[2][2:]
    command(folder, assign)
    expected = clustrobust.load(folder / "modules").choice("counts")["eigengenes"].set_index("sample")
    found = pd.read_table(folder / "new_eigengenes.tsv", index_col=0)
    assert found.to_numpy() == pytest.approx(expected.to_numpy(), abs=0.02)  # new.tsv has the same samples
    assert "6 of your 6 modules are stable" in command(folder, grade)
    assert set(clustrobust.load(folder / "modules").choice("counts")["clusters"]["label"]) == {
        f"M{at}" for at in range(6)
    }
    assert ages(folder, "modules/work/counts/score_candidates/*") == scores


def test_another_answer_scores_nothing_again_and_loses_no_file_of_the_users(tutorial, tmp_path):
    folder = shutil.copytree(tutorial[0], tmp_path / "copy")
    lists = folder / "modules" / "choice" / "counts"
    scores = ages(folder, "modules/work/counts/score_candidates/*")
    (lists / "mine.txt").write_text("mine")
    (lists / "clusters.tsv").write_text("my notes")
    for line in tutorial[2][:2]:
        command(folder, line)
    assert len(read_rows(lists / "clusters.tsv")) <= 20
    answer = ages(lists, "**/*")
    assert "ward:k=10" in command(folder, "choose --out modules --take ward:k=11", code=1)
    assert ages(lists, "**/*") == answer
    assert (lists / "mine.txt").read_text() == "mine"
    assert ages(folder, "modules/work/counts/score_candidates/*") == scores
    assert [file.read_text() for file in folder.glob("modules/work/set.aside/*")] == ["my notes"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--out new --gene-sets samples.csv", "samples.csv: no set has more than one gene"),
        ("--out new --sample-table samples.tsv --condition dose", "no column 'dose'"),
        ("--out .", "choice/counts/members.tsv, which clustrobust did not write"),
    ],
)
def test_a_mistake_is_refused_before_any_work(tutorial, tmp_path, options, message):
    for name in ("counts.tsv", "samples.tsv"):
        shutil.copy(tutorial[0] / name, tmp_path)
    (tmp_path / "samples.csv").write_text("a,b\n")
    (tmp_path / "choice" / "counts").mkdir(parents=True)
    (tmp_path / "choice" / "counts" / "members.tsv").write_text("mine")
    assert message in command(tmp_path, f"choose counts.tsv {options}", code=1)
    assert not list(tmp_path.rglob("work"))


def test_a_batch_is_removed_unless_that_is_turned_off_and_a_compendium_gets_components(tmp_path):
    matrix, _ = planted(0, groups=4, size=25, samples=60, loose=400)
    matrix[100:] *= 0.5
    matrix[100:130] += 3 * (np.arange(60) % 2)
    frame = pd.DataFrame(matrix).add_prefix("s").add_prefix("g", axis=0)
    frame.to_csv(tmp_path / "logs.tsv", sep="\t", index_label="gene")
    samples = pd.DataFrame({"plate": np.arange(60) % 2, "age": np.arange(60)}, frame.columns)
    samples.to_csv(tmp_path / "samples.tsv", sep="\t", index_label="sample")
    printed = command(tmp_path, "choose logs.tsv --algorithms ward --sample-table samples.tsv --batch plate --out out")
    assert "The batch effect of 'plate' (2 batches) was removed" in printed
    choice = clustrobust.choose(frame, algorithms=["ward"], sample_table=samples, batch="plate")
    for level, expected in (("chosen", choice), ("components", choice.components)):
        tables = clustrobust.load(tmp_path / "out").choice("logs", level)
        assert tables["clusters"]["hubs"].tolist() == expected.clusters["hubs"].tolist()
        assert len(tables["clusters"]) == 4
        assert tables["traits"]["p"].tolist() == pytest.approx(expected.traits()["p"].tolist())
    assert "Components: 4 modules" in (tmp_path / "out" / "report.html").read_text()

    assert "neither a file nor a column" in command(tmp_path, "choose --out out --batch plaet", code=1)
    assert "1 of 5 modules mainly follows the batch" in command(tmp_path, "choose --out out --no-adjust")


def test_the_target_with_several_datasets_and_a_plugin_that_fails(tmp_path):
    project = Project(tmp_path, algorithms=["tree"], settings={"tree": ESTIMATOR | {"values": [3, 7]}})
    project.add_command("broken")
    project.set_mood("broken", "raise")
    for seed, name in enumerate("ab"):
        write_counts(tmp_path / f"{name}.tsv", seed)
    pd.DataFrame(np.random.default_rng(0).normal(size=(100, 12))).rename(
        index="x{}".format, columns="s{}".format
    ).to_csv(tmp_path / "noise.tsv", sep="\t", index_label="gene")
    (tmp_path / "other.gmt").write_text("set\t\tTP53\tMDM2\n")
    rows = [("it's {a}", "a.tsv", "other.gmt"), ("b", "b.tsv", ""), ("noise", "noise.tsv", ""), ("gone", "no.tsv", "")]
    project.list_datasets(*rows, columns=("dataset", "source", "gene_sets"))
    printed = " ".join(project.run("choose").split())

    found = {row["dataset"]: (row["verdict"], row["clusters"], row["status"]) for row in project.table("choice")}
    with_modules = dict.fromkeys(["it's {a}", "b"], ("clusters", "6", "ok"))
    assert found == with_modules | {"noise": ("no structure", "0", "ok"), "gone": ("", "", "failed")}
    for words in ("broken [failed]", "licence server", "enrichment [failed]", "only 0 of its 2", "noise: no structure"):
        assert words in printed
    preserved = read_rows(project.results / "choice" / "b" / "preservation.tsv")
    assert [row["dataset"] for row in preserved if float(row["z"]) > 10] == ["it's {a}"] * 6
    noise = read_rows(project.results / "choice" / "noise" / "members.tsv")
    assert [(row["cluster"], row["reason"]) for row in noise] == [("", "the data show no structure")] * 100
    assert not (project.results / "memberships").exists()
    assert [file.name for file in (project.results / "choice" / "gone").iterdir()] == ["summary.txt"]
    with pytest.raises(InputError, match="gone has no modules"):
        clustrobust.load(project.results).choice("gone")
    assert json.loads((project.results / "provenance.choice.json").read_text())["seed"] == 1

    assert not project.planned("choose")
    project.config["settings"]["tree"]["values"] = [3, 6]
    assert {job.split()[-1] for job in project.planned("choose") if job.startswith("score_candidates")} == {"tree"}
