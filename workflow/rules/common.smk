import os
import shlex
import sys

import psutil
from snakemake.settings.types import DeploymentMethod

# A checkout has the library beside the rule scripts. A module fetched from a URL needs the installed package.
LIBRARY = workflow.current_basedir.join("../../scripts")
sys.path.insert(0, os.path.normpath(LIBRARY.get_path_or_uri(secret_free=True)))

from clustrobust.errors import ClustrobustError
from clustrobust.report.catalogue import PAPER_FIGURES, SCORECARD_FIGURES, SCORECARD_TABLES
from clustrobust.study.bundle import ROOT
from clustrobust.study.closing import closing_message
from clustrobust.study.config import load_study
from clustrobust.study.layout import KEY_PATTERN
from clustrobust.study.opening import begin
from clustrobust.study.plan import Plan
from clustrobust.study.summary_jobs import table_names

try:
    STUDY = load_study(config, str([*workflow.overwrite_configfiles, "config"][0]))
except ClustrobustError as error:
    sys.exit(f"Error: {error}")

PLAN = Plan(STUDY)
RESULTS = STUDY.layout.root
WORK = STUDY.layout.work
LOGS = RESULTS / "logs"
ENVIRONMENT = "../../envs/environment.yaml"
IN_CONDA = DeploymentMethod.CONDA in workflow.deployment_settings.deployment_method
SUPERVISOR = shlex.join([sys.executable, str(ROOT / "scripts" / "supervise.py")])


wildcard_constraints:
    dataset=KEY_PATTERN,
    algorithm=KEY_PATTERN,


def tables(names):
    return [STUDY.layout.table(name) for name in names]


def figures(names, suffixes=("png", "pdf", "tsv")):
    return [RESULTS / "figures" / f"{name}.{suffix}" for name in names for suffix in suffixes]


def configure_scheduler():
    """Cap local memory, and lift the default limit of 100 jobs a second.

    Under that limit Snakemake 9.27 wakes once a second for every job that has ever finished, which takes a whole core.
    """
    rate = getattr(workflow.scheduling_settings, "max_jobs_per_timespan", None)
    if rate and (rate.max_jobs, rate.timespan) == (100, 1):
        workflow.scheduling_settings.max_jobs_per_timespan = None
    if workflow.local_exec and workflow.is_main_process and "mem_mb" not in workflow.global_resources:
        workflow.register_resource("mem_mb", int(0.9 * psutil.virtual_memory().total / 1e6))


class Step:
    """Answers Snakemake's questions about a rule's jobs from the plan."""

    def __init__(self, name):
        self.name = name

    def job(self, wildcards):
        return PLAN.job(self.name, *wildcards)

    def inputs(self, wildcards):
        # Input functions run when the executor and the DAG exist, and the scheduler does not yet.
        configure_scheduler()
        job = self.job(wildcards)
        if PLAN.must_redo(job):
            workflow.dag.forcefiles.add(str(job.status))
        return list(job.after.values())

    def threads(self, wildcards):
        return PLAN.needs(self.job(wildcards)).threads

    def mem_mb(self, wildcards, threads):
        return PLAN.needs(self.job(wildcards)).memory_mb(threads)

    def runtime(self, wildcards):
        return PLAN.needs(self.job(wildcards)).runtime

    def priority(self, wildcards):
        return self.job(wildcards).priority

    def fingerprint(self, wildcards):
        return self.job(wildcards).fingerprint

    def command(self, wildcards, threads, resources):
        # Snakemake does not track a param that depends on resources, so new limits re-run nothing.
        order = PLAN.order(self.job(wildcards), IN_CONDA, threads, resources.mem_mb)
        return f"exec <<< {shlex.quote(order)} {SUPERVISOR}"


DOWNLOAD = Step("download")
PREPARE = Step("prepare")
CHECK = Step("check_datasets")
COUNT = Step("count_edges")
SCAN = Step("scan_threshold")
GRAPH = Step("build_graph")
SWEEP = Step("sweep")
ASSESS = Step("assess")
TABLES = Step("write_tables")
FIGURES = Step("draw_figures")
REPORT = Step("write_report")
SENSITIVITY = Step("write_sensitivity")
MEASURE = Step("measure_scorecard")
SCORECARD = Step("write_scorecard")
