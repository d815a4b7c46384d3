"""The same study on a SLURM cluster and in a conda environment."""

import json
import os
import re
import shutil
import subprocess
import sys
import tomllib
from importlib import metadata
from pathlib import Path

import psutil
import pytest
import yaml
from packaging.requirements import Requirement

from project import ESTIMATOR, Project, has_ended, outputs, wait_for, write_matrix
from support import ROOT

SLURM = ["--profile", ROOT / "profiles" / "slurm", "--slurm-status-command", "squeue", "--slurm-no-account"]
SLURM += ["--slurm-init-seconds-before-status-checks", "3", "--seconds-between-status-checks", "2"]


def require(name, program):
    if os.environ.get("CLUSTROBUST_TEST_WITH") != name or not shutil.which(program):
        pytest.skip(f"needs {program}, and CLUSTROBUST_TEST_WITH={name}")


def small_study(folder):
    project = Project(folder, algorithms=["kmeans", "plugin"], settings={"plugin": ESTIMATOR})
    project.generate_datasets("it's é")
    return project


BARE = """
import re, sys
from importlib import metadata

def brought_by(name, found):
    if (name := name.lower().replace("_", "-")) not in found:
        found.add(name)
        for line in metadata.requires(name) or ():
            if ";" not in line:
                brought_by(re.match("[\\w.-]+", line)[0], found)
    return found

present = brought_by("snakemake", set())
for module, names in metadata.packages_distributions().items():
    if module != "clustrobust" and present.isdisjoint(name.lower().replace("_", "-") for name in names):
        sys.modules.setdefault(module, None)

import pkgutil
pkgutil.iter_modules = lambda *a, find=pkgutil.iter_modules: [m for m in find(*a) if sys.modules.get(m.name, 1)]
from snakemake.cli import main
main()
"""


@pytest.mark.parametrize("target", ["review", "choose"])
def test_planning_needs_only_what_snakemake_brings(tmp_path, target):
    """Every other package is made impossible to import. The sheet is as Excel saves Unicode text."""
    (tmp_path / "sheet.tsv").write_text("dataset\tsource\tsample_table\né\té.tsv\ts.tsv\n", encoding="utf-16")
    (tmp_path / "s.tsv").write_text("sample\tgroup\ns0\ta\ns1\ta\n")
    words = [target, "--dry-run", "--snakefile", ROOT / "Snakefile", "--config", "datasets=sheet.tsv"]
    done = subprocess.run([sys.executable, "-c", BARE, *words], cwd=tmp_path, capture_output=True, text=True)
    assert (done.returncode, "rule prepare" in done.stdout + done.stderr) == (0, True), done.stderr


def test_the_conda_environment_has_every_package_that_a_job_can_import():
    files = [*(ROOT / "scripts").glob("*.py"), *(ROOT / "scripts" / "clustrobust").rglob("*.py")]
    code = "".join(file.read_text() for file in files if file.parent.name != "cli")
    modules = set(re.findall(r"^ *(?:from|import) (\w+)(?:[\w.]* import |[\w.]*(?: as \w+)?$| +#)", code, re.MULTILINE))
    installed = metadata.packages_distributions()
    needed = {
        installed[name][0].lower().replace("_", "-") for name in modules - {"clustrobust", *sys.stdlib_module_names}
    }
    pins = yaml.safe_load((ROOT / "envs" / "environment.yaml").read_text())["dependencies"][-1]["pip"]
    # The other two come with jinja2 and requests.
    assert needed - {pin.partition("==")[0] for pin in pins} == {"markupsafe", "urllib3"}
    assert set(pins) <= {pin for file in ROOT.glob("envs/requirements*.txt") for pin in file.read_text().splitlines()}


@pytest.mark.parametrize("package", ["numba", "snakemake"])
def test_a_package_whose_internals_are_used_may_not_pass_the_tested_minor_version(package):
    listed = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["dependencies"]
    (allowed,) = (needed.specifier for needed in map(Requirement, listed) if needed.name == package)
    major, minor = map(int, metadata.version(package).split(".")[:2])
    assert (metadata.version(package) in allowed, f"{major}.{minor + 1}" in allowed) == (True, False)


@pytest.mark.slow
def test_on_a_cluster_every_job_declares_its_needs(tmp_path):
    project = Project(tmp_path, algorithms=["qt"], limits={"minutes_by_algorithm": {"qt": 600}})
    project.list_datasets(("GDS1", "GDS1", ""))
    jobs = re.split("rule |checkpoint (?=\\w+:)", project.run("--dry-run", *SLURM))[1:]
    resources = {job.partition(":")[0]: job.partition("resources: ")[2].partition("\n")[0] for job in jobs}
    assert all("mem_mb=" in line and "runtime=" in line for rule, line in resources.items() if rule != "all")
    assert "runtime=605" in resources["sweep"]
    assert re.search(r"runtime=5\b", resources["assess"])


# These submit jobs or install packages, so they run only when asked for.
@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "program", "arguments"), [("slurm", "sbatch", SLURM), ("conda", "conda", ["--sdm", "conda"])]
)
def test_the_results_are_those_of_a_plain_run(tmp_path, name, program, arguments):
    require(name, program)
    plain, deployed = small_study(tmp_path / "plain"), small_study(tmp_path / name)
    plain.run("write_tables")
    deployed.run(*arguments)
    assert set(deployed.statuses().values()) == {"ok"}
    assert outputs(deployed.results) == outputs(plain.results) != {}


@pytest.mark.slow
def test_slurm_may_end_sweeps_and_the_study_still_reports(tmp_path):
    """The cluster must enforce memory."""
    require("slurm", "sbatch")
    project = Project(tmp_path, graph={"enabled": False})
    for name, mood in {"fits at the second try": "take 1000 4", "never fits": "take 4000 60", "lost": "hang"}.items():
        project.add_command(name)
        pid_file = project.set_mood(name, mood)
    project.generate_datasets("one")
    partition = re.search(r"(\S+)\*", subprocess.check_output(["sinfo", "--format=%P"], text=True))[1]
    process = project.start(*SLURM, "--default-resources", f"slurm_partition={partition}")
    for _ in range(2):
        wait_for(lambda: pid_file.exists() and pid_file.read_text())
        job = psutil.Process(int(pid_file.read_text())).environ()["SLURM_JOB_ID"]
        pid_file.unlink()
        subprocess.run(["scancel", job], check=True)
    output = process.communicate(timeout=900)[0]
    assert process.returncode == 0, output
    assert list(project.statuses().values()) == ["ok", "failed", "failed"]
    assert "The cluster ended or lost this job twice" in (project.results / "report.html").read_text()


@pytest.mark.slow
def test_slurm_jobs_are_cancelled_when_the_command_is_killed(tmp_path):
    require("slurm", "sbatch")
    project = Project(tmp_path)
    project.add_command("slow")
    pid_file = project.set_mood("slow", "hang")
    (tmp_path / "study.yaml").write_text(json.dumps({key: project.config[key] for key in ("settings", "algorithms")}))
    profile = shutil.copytree(ROOT / "profiles" / "slurm", tmp_path / "profile")
    with (profile / "config.yaml").open("a") as stream:
        stream.write(
            "slurm-status-command: squeue\nslurm-no-account: true\nslurm-init-seconds-before-status-checks: 3\n"
        )
    command = [Path(sys.executable).with_name("clustrobust"), "run", write_matrix(tmp_path / "my.tsv"), "--no-graph"]
    with subprocess.Popen(
        [*command, "--config", "study.yaml", "--out", ".", "--profile", profile], cwd=tmp_path
    ) as run:
        wait_for(lambda: pid_file.exists() and pid_file.read_text())
        run.kill()
    wait_for(lambda: has_ended(pid_file))
    assert not (tmp_path / "work" / "my" / "sweep" / "slow.json").exists()
    assert "Terminating processes on user request" in (tmp_path / "logs" / "snakemake.log").read_text()
