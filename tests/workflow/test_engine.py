"""Each of Snakemake's internals that workflow/rules/engine.smk relies on."""

import json
import re
import subprocess
import sys

import pytest

from project import Project
from support import ROOT

RULES = ROOT / "workflow" / "rules"
INTERNALS = sorted(set(re.findall(r"\bworkflow((?:\.\w+)+)", (RULES / "engine.smk").read_text())))
INTERNALS.remove(".current_basedir.join")  # it exists only while a file is parsed, and none can be without it
# Its rule `look` is planned after the start-up step has configured the run.
SNAKEFILE = """
import json, operator
module clustrobust:
    snakefile: {snakefile!r}
    config: config
use rule * from clustrobust
use rule assess from clustrobust with:
    priority: 7

def look(wildcards):
    found = {{"missing": []}}
    for name in {internals!r}:
        try:
            operator.attrgetter(name[1:])(workflow)
        except AttributeError:
            found["missing"].append(name)
    found["retries"] = {{name: workflow.get_rule(name).restart_times for name in ("sweep", "write_tables")}}
    found["rate"] = workflow.scheduling_settings.max_jobs_per_timespan
    Path("found.json").write_text(json.dumps(found, default=str))
    return []

rule look:
    input: look, rules.write_tables.output
"""


@pytest.fixture(scope="module")
def planned(tmp_path_factory):
    """A dry run for a cluster, as a module, and what its Snakefile saw."""
    project = Project(tmp_path_factory.mktemp("engine"))
    project.generate_datasets("one")
    text = SNAKEFILE.format(snakefile=str(ROOT / "workflow" / "Snakefile"), internals=INTERNALS)
    (project.folder / "Snakefile").write_text(text)
    words = ["look", "-n", "-p", "--executor", "slurm", "--jobs", "9", "--cores", "8", "--config", "datasets=sheet.tsv"]
    words += ["algorithms=[ward]", "--set-threads", "sweep=5", "--set-resources", "prepare:mem_mb=1234"]
    (project.folder / "sinfo").write_text("#!/bin/sh\n")
    (project.folder / "sinfo").chmod(0o755)
    done = subprocess.run(
        [sys.executable, "-m", "snakemake", *words],
        cwd=project.folder,
        env={"PATH": f"{project.folder}:/usr/bin:/bin"},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stdout + done.stderr
    jobs = re.split(r"^(?:local)?(?:rule|checkpoint) (\w+):", done.stdout + done.stderr, flags=re.MULTILINE)
    return dict(zip(jobs[1::2], jobs[2::2], strict=True)), json.loads((project.folder / "found.json").read_text())


def test_no_other_rule_file_touches_snakemakes_internals():
    others = [file for file in (*RULES.iterdir(), RULES.with_name("Snakefile")) if file.name != "engine.smk"]
    assert [file.name for file in others if re.search(r"\bworkflow\.(?!rst)\w|sys\.argv", file.read_text())] == []


def test_every_internal_is_there(planned):
    assert {"._build_dag", ".rule", ".dag.needrun", ".delete_output"} < set(INTERNALS)
    assert planned[1]["missing"] == []


def test_the_start_up_step_sets_retries_and_lifts_the_rate_limit(planned):
    assert (planned[1]["retries"], planned[1]["rate"]) == ({"sweep": 2, "write_tables": 0}, None)


def test_a_supervised_rule_gains_its_directives_and_the_users_still_override_them(planned):
    jobs = planned[0]
    assert all("clustrobust.clock" in job and "runtime=" in job for name, job in jobs.items() if name != "look")
    assert "threads: 5" in jobs["sweep"] and "mem_mb=1234" in jobs["prepare"] and "priority: 7" in jobs["assess"]


def test_a_rules_declarations_reach_the_supervisor_and_its_names_the_script(planned):
    work = "results/sheet/work/one"
    supervisor, script = planned[0]["assess"].split(" assess.py ")
    for option in (f"--requires={work}/sweep/ward.json", f"--reads={work}/expression.npz", "--writes="):
        assert option in supervisor
    for option in (f"--matrix={work}/expression.npz", f"--item-scores={work}/assess/ward.tsv.gz", "--nested=true"):
        assert option in script
    assert "--sources=matrix0.tsv" in planned[0]["prepare"]
    assert f"--gathers={work}/prepare.json" in planned[0]["check_datasets"]
