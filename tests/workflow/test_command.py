"""The `clustrobust` command among a user's own files, and when things go wrong around it."""

import json
import re
import resource
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import clustrobust
from clustrobust.errors import InputError
from clustrobust.store.layout import Layout
from clustrobust.store.protect import Record, reserved_paths
from project import ESTIMATOR, Project, has_ended, outputs, read_rows, wait_for, write_matrix

pytestmark = pytest.mark.slow

COMMAND = Path(sys.executable).with_name("clustrobust")
RUN = ["run", "my.tsv", "--config", "study.yaml", "--no-graph", "--cores", "2"]
TRAP = "open('trap was run', 'w')\nraise SystemExit(3)\n"
USERS = ["figures/comparison.ai", "tables/mine.tsv", "logs/mine.log", "work/ab/mine", "memberships/my/own.tsv.gz"]


def command(folder, *arguments, before=(), **options):
    return subprocess.run([*before, COMMAND, *arguments], cwd=folder, capture_output=True, text=True, **options)


def set_up(folder, size=20, **settings):
    project = Project(folder)
    project.add_command("blocks")
    write_matrix(folder / "my.tsv", size=size)
    (folder / "study.yaml").write_text(json.dumps({"settings": project.config["settings"] | settings}))
    return project


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    """A study whose results folder is the user's own working folder."""
    folder = tmp_path_factory.mktemp("own")
    set_up(folder, tree=ESTIMATOR, mine={"estimator": "mine.Halves", "vary": "split", "values": [10, 50]})
    (folder / "helper.py").write_text("def halves(rows, split): return [int(row < split) for row in range(rows)]\n")
    (folder / "mine.py").write_text(
        "import colorsys, helper\n"
        "class Halves:\n"
        "    def __init__(self, split): self.split = split\n"
        "    def fit(self, matrix): self.labels_ = helper.halves(len(matrix), self.split)\n"
    )
    for name in ("select", "random", "copy", "colorsys", "joblib", "pandas"):
        (folder / f"{name}.py").write_text(TRAP)
    for name in USERS:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text("mine")
    done = command(folder, *RUN, "--algorithms", "tree,mine", "--out", ".")
    assert done.returncode == 0, done.stdout + done.stderr
    return folder


@pytest.fixture
def study(finished, tmp_path):
    return shutil.copytree(finished, tmp_path / "copy")


def test_a_users_files_are_neither_run_nor_touched(finished):
    assert not (finished / "trap was run").exists()
    assert {(finished / name).read_text() for name in USERS} == {"mine"}
    assert clustrobust.load(finished).sweeps == [("my", "mine"), ("my", "tree")]


def test_every_file_that_a_study_writes_is_on_its_list(finished):
    layout = Layout(finished)
    owned = {*Record(layout).listed, *Record(layout).written, layout.lock_file}
    files = (file for folder in layout.folders[1:] for file in folder.rglob("*") if file.is_file())
    assert {file for file in files if owned.isdisjoint([file, *file.parents])} == {finished / name for name in USERS}


def test_a_file_that_the_user_adds_later_is_theirs_too(study):
    (study / "figures" / "scorecard.png").write_text("mine")
    assert "holds figures/scorecard.png, which" in command(study, *RUN, "--out", ".").stderr


def test_an_edited_table_is_not_served_and_is_kept_when_it_is_made_again(study):
    table = study / "tables" / "summary.tsv"
    original = table.read_text()
    table.write_text(original + "my remark\n")
    with pytest.warns(UserWarning, match="left out: summary"), pytest.raises(InputError, match="has changed since"):
        clustrobust.load(study).tables["summary"]
    done = command(study, *RUN, "--algorithms", "tree,mine", "--out", ".")
    assert "summary.tsv is damaged or was changed" in done.stderr
    assert table.read_text() == original
    assert [file.read_text() for file in study.glob("work/set.aside/*")] == [original + "my remark\n"]


def test_clusters_of_replaced_data_are_never_served(study):
    export = ["export", ".", "my", "mine", "--run", "split=10", "--out", "lists"]
    write_matrix(study / "my.tsv", seed=3)
    assert "my.tsv has changed since it was clustered" in command(study, *export).stderr
    stale = (study / "memberships" / "my" / "mine.tsv.gz").read_bytes()

    assert command(study, *RUN, "--algorithms", "tree", "--out", ".").returncode == 0
    assert {name for name in outputs(study) if name.endswith(".gz")} == {
        "memberships/my/own.tsv.gz",
        "memberships/my/tree.tsv.gz",
        "items/my/tree.tsv.gz",
    }
    assert "no longer part of the study" in command(study, *export).stderr

    (study / "memberships" / "my" / "mine.tsv.gz").write_bytes(stale)  # as a run that was killed would leave it
    assert "data or settings that have since been replaced" in command(study, *export).stderr
    assert clustrobust.load(study).sweeps == [("my", "tree")]


def test_a_busy_folder_is_left_alone_and_the_workflow_ends_with_its_command(tmp_path):
    project = set_up(tmp_path)
    pid_file = project.set_mood("blocks", "hang")
    arguments = [*RUN, "--algorithms", "blocks", "--out", "out"]
    with subprocess.Popen([COMMAND, *arguments], cwd=tmp_path, stderr=subprocess.PIPE) as first:
        wait_for(lambda: pid_file.exists() and pid_file.read_text())
        request = {file: file.read_bytes() for file in tmp_path.glob("out/work/request.*")}
        assert "another run is writing" in command(tmp_path, *arguments, "--top", "50", "--seed", "9").stderr
        assert {file: file.read_bytes() for file in request} == request != {}
        first.kill()
        first.communicate(timeout=60)  # the pipe stays open while any process of the workflow lives
    wait_for(lambda: has_ended(pid_file))
    project.set_mood("blocks", "fine")
    assert command(tmp_path, "run", "--out", "out").returncode == 0


def errors(done):
    """What the command says besides its progress and its summary of the data."""
    said = re.sub(r"my: [\d,]+ genes x .*(\n  .*)*", "", done.stderr)
    return [line for line in said.splitlines() if line.strip() and " jobs, " not in line]


def test_lack_of_room_gives_one_line_and_the_run_resumes(tmp_path):
    set_up(tmp_path, size=500)
    arguments = [*RUN, "--algorithms", "blocks", "--out", "out"]
    done = command(tmp_path, *arguments, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (10**5, 10**5)))
    (line,) = errors(done)
    assert done.returncode == 1
    assert line.startswith(f"Error: cannot write to {tmp_path / 'out'}")
    assert "Make room" in line
    assert command(tmp_path, *arguments).returncode == 0
    assert read_rows(tmp_path / "out" / "tables" / "robustness.tsv")[0]["status"] == "ok"


@pytest.mark.parametrize(("options", "cause"), [("ro", "Read-only file system"), ("size=300k", "No space left")])
def test_a_real_disk_that_is_read_only_or_fills_up(tmp_path, options, cause):
    set_up(tmp_path, size=500)
    (tmp_path / "disk").mkdir()
    mounted = ["unshare", "-rm", "sh", "-c", f'mount -t tmpfs -o {options} none disk && exec "$@"', "sh"]
    if not shutil.which("unshare") or subprocess.run([*mounted, "true"], cwd=tmp_path, capture_output=True).returncode:
        pytest.skip("needs a mount namespace")
    (line,) = errors(command(tmp_path, *RUN, "--algorithms", "blocks", "--out", "disk/out", before=mounted))
    assert line.startswith("Error: cannot write to")
    assert cause in line


def test_a_folder_that_has_lost_its_list_is_still_the_studys(study):
    layout = Layout(study)
    results = Record(layout).results()
    layout.manifest.unlink()
    record = Record(layout, reserved_paths(layout, ["my"], ["tree"]))
    record.refuse_others()
    assert record.results() == results != []
    assert all(map(record.is_ours, results))
