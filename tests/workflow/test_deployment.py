"""The same study on a SLURM cluster and in a conda environment."""

import os
import re
import shutil
import subprocess
import sys
from importlib import metadata

import pytest
import yaml

from project import ESTIMATOR, Project, outputs
from support import ROOT

SLURM = ["--profile", ROOT / "profiles" / "slurm", "--slurm-status-command", "squeue", "--slurm-no-account"]
SLURM += ["--slurm-init-seconds-before-status-checks", "3", "--seconds-between-status-checks", "2"]


def small_study(folder):
    project = Project(folder, algorithms=["kmeans", "plugin"], settings={"plugin": ESTIMATOR})
    project.generate_datasets("it's é")
    return project


def test_planning_needs_only_what_snakemake_brings():
    rules = "".join(file.read_text() for file in (ROOT / "workflow" / "rules").iterdir())
    code = [line for line in rules.splitlines() if line.startswith("from clustrobust")]
    code += ["import sys", "load_study({}, '')", "print({'numpy', 'numba', 'pandas', 'openpyxl'} & set(sys.modules))"]
    assert subprocess.check_output([sys.executable, "-c", "\n".join(code)], cwd=ROOT / "scripts") == b"set()\n"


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
    assert set(pins) <= set((ROOT / "envs" / "requirements.txt").read_text().splitlines())


def test_on_a_cluster_every_job_declares_its_needs(tmp_path):
    project = Project(tmp_path, algorithms=["qt"], limits={"minutes_by_algorithm": {"qt": 600}})
    project.list_datasets(("GDS1", "GDS1", ""))
    jobs = re.split("rule |checkpoint (?=\\w+:)", project.run("--dry-run", *SLURM))[1:]
    resources = {job.partition(":")[0]: job.partition("resources: ")[2].partition("\n")[0] for job in jobs}
    assert all("mem_mb=" in line and "runtime=" in line for rule, line in resources.items() if rule != "all")
    assert "runtime=605" in resources["sweep"]


# These two submit jobs or install packages, so they run only when asked for.
@pytest.mark.parametrize(
    ("name", "program", "arguments"), [("slurm", "sbatch", SLURM), ("conda", "conda", ["--sdm", "conda"])]
)
def test_the_results_are_those_of_a_plain_run(tmp_path, name, program, arguments):
    if os.environ.get("CLUSTROBUST_TEST_WITH") != name or not shutil.which(program):
        pytest.skip(f"needs {program}, and CLUSTROBUST_TEST_WITH={name}")
    plain, deployed = small_study(tmp_path / "plain"), small_study(tmp_path / name)
    plain.run("write_tables")
    deployed.run(*arguments)
    assert set(deployed.statuses().values()) == {"ok"}
    assert outputs(deployed.results) == outputs(plain.results) != {}
