"""The rules are ordinary ones, so Snakemake's own flags tell the truth about them."""

import csv
import os
import re
import subprocess

import pytest

from project import Project, outputs, read_rows

pytestmark = pytest.mark.slow

NAME = """-it's "é", $(one) [*|#]"""


def two_plugins(folder, graph=False):
    project = Project(folder, graph={"enabled": graph})
    project.add_command("first")
    project.add_command("second")
    project.generate_datasets(NAME, "two")
    return project


def files_under(folder):
    return {str(file) for file in folder.rglob("*") if file.is_file()}


def results_of(project):
    """Every file but the logs, the lock and the list of its own files, from the working directory."""
    files = {os.path.relpath(file, project.folder) for file in files_under(project.results)}
    return {file for file in files if not file.endswith((".log", "run.lock.txt", ".clustrobust.json"))}


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    project = two_plugins(tmp_path_factory.mktemp("finished"), graph=True)
    project.run()
    return project


def test_a_membership_file_is_a_target_and_builds_only_what_it_needs(tmp_path):
    project = two_plugins(tmp_path)
    target = f"results/sheet/memberships/{NAME}/first.tsv.gz"
    assert sorted(job.split()[0] for job in project.planned(target)) == ["prepare", "publish", "sweep"]
    project.run(target)
    assert list(outputs(project.results)) == [f"memberships/{NAME}/first.tsv.gz"]
    assert [row["value=10"] for row in read_rows(tmp_path / target)] == [str(1 + row // 10) for row in range(100)]

    project.set_mood("second", "raise")
    output = project.run(target.replace("first", "second"), fails=True)
    refusal = re.escape(f"Error: second has no result on {NAME} (failed): ")
    assert re.search(f"^{refusal}.*licence server", output, re.MULTILINE)
    assert list(outputs(project.results)) == [f"memberships/{NAME}/first.tsv.gz"]


def test_memberships_are_withdrawn_when_their_sweep_fails(tmp_path):
    project = two_plugins(tmp_path)
    project.run("write_tables")
    project.set_mood("second", "raise")
    project.run("write_tables", "--forcerun", "sweep")
    assert {name.split("/")[-1] for name in outputs(project.results) if ".gz" in name} == {"first.tsv.gz"}


def test_without_a_graph_nothing_is_scanned(tmp_path):
    project = Project(tmp_path, graph={"enabled": False})
    project.generate_datasets("one")
    rules = {job.split()[0] for job in project.planned()}
    assert "sweep" in rules
    assert rules.isdisjoint({"count_edges", "scan_threshold", "build_graph"})


def test_the_summary_lists_every_file_with_the_rule_that_wrote_it(finished):
    lines = finished.run("--summary").splitlines()
    rows = list(csv.DictReader((line for line in lines if "\t" in line), delimiter="\t", quoting=csv.QUOTE_NONE))
    assert {row["output_file"] for row in rows} == results_of(finished)
    assert {(row["status"], row["plan"]) for row in rows} == {("ok", "no update")}
    assert {row["rule"] for row in rows if "/memberships/" in row["output_file"]} == {"publish"}


def test_the_dag_follows_the_data(finished):
    dot = finished.run("--rulegraph")
    names = dict(re.findall(r'(\d+)\[label = "(\w+)', dot))
    edges = {(names[a], names[b]) for a, b in re.findall(r"(\d+) -> (\d+)", dot)}
    assert {("prepare", "sweep"), ("sweep", "assess"), ("sweep", "publish"), ("assess", "write_tables")} <= edges
    assert ("build_graph", "sweep") not in edges
    assert finished.run("--dag").count('label = "sweep') == 4


def test_forcing_a_rule_reruns_it_and_what_follows(finished):
    rules = {job.split()[0] for job in finished.planned("--forcerun", "assess")}
    assert rules - {"publish"} == {"assess", "list_finished", "write_tables", "draw_figures", "write_report"}


def test_printed_commands_can_be_pasted(tmp_path, finished):
    project = two_plugins(tmp_path)
    target = f"results/sheet/items/{NAME}/second.tsv.gz"
    commands = re.findall("^Shell command: (.*)", project.run(target, "--dry-run", "--printshellcmds"), re.MULTILINE)
    assert len(commands) == 4
    subprocess.run(["bash", "-e"], input="\n".join(commands), text=True, cwd=tmp_path, check=True)
    assert (tmp_path / target).read_bytes() == (finished.folder / target).read_bytes()
    assert project.planned(target) == set()


def test_a_users_file_is_spared_even_when_all_output_is_deleted(tmp_path):
    project = two_plugins(tmp_path)
    project.results.mkdir(parents=True)
    (project.results / "report.html").write_text("mine")
    for flags in ([], ["--delete-all-output"]):
        output = project.run(*flags, fails=True)
        assert "holds report.html, which clustrobust did not write" in output
        assert "Traceback" not in output
    assert files_under(project.results) == {str(project.results / "report.html")}


def test_deleting_all_output_leaves_only_logs_and_the_users_files(finished):
    before = outputs(finished.results)
    (finished.results / "report.html").write_text("my edit")
    finished.run("--delete-all-output")
    assert [(finished.folder / file).read_text() for file in results_of(finished)] == ["my edit"]
    finished.run("write_tables")
    assert outputs(finished.results) == before
