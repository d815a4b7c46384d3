# All contact with Snakemake's internals: it completes each supervised rule, and adds one start-up step to a run.
# docs/architecture.md says how a rule uses it, and tests/workflow/test_engine.py tests each internal.

import atexit
import functools
import json
import math
import os
import shlex
import sys
import time
from contextlib import ExitStack, chdir
from pathlib import Path
from typing import Any, NamedTuple

from snakemake import __version__ as SNAKEMAKE_VERSION
from snakemake.common import NOTHING_TO_BE_DONE_MSG
from snakemake.iocontainers import Wildcards
from snakemake.settings.types import DeploymentMethod, Quietness

# A checkout has the library beside the rule scripts. A module fetched from a URL needs the installed package.
LIBRARY = workflow.current_basedir.join("../../scripts")
sys.path.insert(0, os.path.normpath(LIBRARY.get_path_or_uri(secret_free=True)))

from clustrobust._utils.hashing import digest
from clustrobust._utils.machine import usable_memory_mb
from clustrobust._utils.text import as_flag
from clustrobust.installation import ONE_THREAD, SCRIPTS, library_alone
from clustrobust.io.single_cell.files import files_behind
from clustrobust.jobs import slurm
from clustrobust.jobs.code_hash import job_hash
from clustrobust.jobs.forkserver import serving
from clustrobust.jobs.resources import resources_for
from clustrobust.jobs.watchdog import WORKFLOW, end_with_parent, is_started_by_command
from clustrobust.store.freshness import has_same_sources, is_current
from clustrobust.store.status import FAILURES
from clustrobust.study import closing, estimates, startup
from clustrobust.study.estimates import estimate_algorithms
from clustrobust.study.preview import preview

# Snakemake goes by files' ages and by its own records, which a copy or an archive loses. So each job also reads a
# clock, a file that is new at every start. It is `ancient`, and so ignored, while the job's result is current.
CLOCK = Path(".snakemake/clustrobust.clock")
CONFIG_FILES = list(map(Path, workflow.overwrite_configfiles))
ENVIRONMENT = "../../envs/environment.yaml"
GEO_CONNECTIONS = 4  # NCBI refuses a client that asks too often
STEPS_BY_RULE = {}
SUPERVISE = str(SCRIPTS / "supervise.py")
os.environ[WORKFLOW] = str(os.getpid())

# What a rule declares


class Declared(NamedTuple):
    role: str
    value: Any


def required(statuses):
    """An input: if one of these jobs has no result, this job takes on its status without running."""
    return Declared("requires", statuses)


def gathered(statuses):
    """An input: the statuses of jobs whose failures this job deals with itself."""
    return Declared("gathers", statuses)


def user_file(paths):
    """An input: a function that gives a path, several or None. It counts by its content, and may be absent."""
    return Declared("sources", paths)


def untracked(value):
    """A parameter that cannot change the result, such as a path. A change to any other re-runs the job."""
    return Declared("untracked", value)


class Supervised(str):
    """A shell command that carries its rule's declarations."""


def supervised(script, estimate=estimates.light, *, algorithm=None, essential=False):
    """The shell command of a rule whose `script` runs under the supervisor.

    `estimate` sizes the job. `algorithm` is a function that gives the algorithm which the script imports by name. The
    failure of an `essential` job stops the study.
    """
    command = Supervised("{params.supervisor} --log={log:q} {params.script}")
    vars(command).update(script=script, estimate=estimate, algorithm=algorithm, essential=essential, layout=LAYOUT)
    return command


def clock(is_ignored):
    return ancient(str(CLOCK)) if is_ignored else str(CLOCK)


# From the declarations to Snakemake's directives


class Step:
    partition = None  # the `slurm_partition` resource that the user gave

    def __init__(self, name, rule):
        self.name, self.shell, self.status = name, rule.shellcmd, str(rule.output.kwpaths["status"])
        unnamed, self.inputs, _ = rule.input or ((), {}, None)
        self.params = rule.params[1] if rule.params else {}
        self.shell.step = STEPS_BY_RULE[name] = self
        named = {name: self.as_input(value) for name, value in self.inputs.items()}
        workflow.input(*unnamed, **named, clock=lambda wildcards: clock(self.is_up_to_date(wildcards)))(rule)
        workflow.params(settings_and_code=self.fingerprint, supervisor=self.supervisor, script=self.script)(rule)
        workflow.threads(rule.threads or (lambda wildcards, input: self.resources_of(wildcards, input).threads))(rule)
        resources = {"mem_mb": self.resource("memory_mb"), "runtime": self.resource("minutes")}
        workflow.resources(**resources | (rule.resources[1] if rule.resources else {}))(rule)
        if not rule.log:
            workflow.log(LAYOUT.log_of(Path(self.status)))(rule)
        workflow.conda(rule.conda_env or ENVIRONMENT)(rule)

    def as_input(self, value):
        if not isinstance(value, Declared):
            return value
        if value.role != "sources":
            return value.value

        def those_present(wildcards):
            files = user_files_behind(value.value(wildcards))
            return [ancient(str(file)) for file in files if file.is_file() and not has_braces(str(file))]

        return those_present

    def declared(self, *roles):
        return {name: v.value for name, v in self.inputs.items() if isinstance(v, Declared) and v.role in roles}

    def files(self, input, *roles):
        return [file for name in self.declared(*roles) for file in as_list(input[name])]

    def sources(self, wildcards):
        return [file for paths in self.declared("sources").values() for file in user_files_behind(paths(wildcards))]

    def status_of(self, wildcards):
        return Path(os.path.abspath(self.status.format(**dict(wildcards.items()))))

    def fingerprint(self, wildcards):
        tracked = {name: evaluated(v, wildcards) for name, v in self.params.items() if not isinstance(v, Declared)}
        plan = self.shell.algorithm and self.shell.algorithm(wildcards).plan
        return digest([tracked, job_hash(self.shell.script, plan, STUDY.plugin_folder)])

    def is_up_to_date(self, wildcards):
        path = self.status_of(wildcards)
        status = Status.find(path)
        if not status or status.fingerprint != self.fingerprint(wildcards):
            return False
        if status.status in FAILURES and (STUDY.config["retry_failed"] or not WITH_DATA.exists()):
            return False
        return is_current(path) and has_same_sources(path, self.sources(wildcards))

    def resources_of(self, wildcards, input):
        """They follow from what the jobs that it requires have found, such as the dataset's shape."""
        earlier = {LAYOUT.step_of(Path(file)): Status.find(file) for file in self.files(input, "requires")}
        return resources_for(self.shell.estimate(STUDY, **wildcards), earlier, STUDY.config["limits"])

    def resource(self, field):
        def value(wildcards, input, threads, attempt, rulename):
            needed, rule = self.resources_of(wildcards, input), workflow.get_rule(rulename)
            request = slurm.Request(needed.memory_mb(threads), needed.expected_runtime)
            if workflow.remote_exec or not workflow.is_local(rule):
                request = slurm.request(attempt, request.memory_mb, request.minutes, needed.most_runtime)
                if workflow.executor_plugin.name == "slurm":
                    job = {"input": input, "threads": threads, "attempt": attempt, "rulename": rulename}
                    named = self.partition and self.partition.evaluate(wildcards, **job, async_run=workflow.async_run)
                    request = slurm.on_slurm(request, str(named.value) if named and named.value else None)
            return getattr(request, field)

        return value

    def go_to_cluster(self, submitted):
        """Neither can be a directive. A job that stops a local run, for one, must not start again."""
        submitted.restart_times = slurm.RECORDING_ATTEMPT - 1
        if "slurm_partition" in submitted.resources:
            self.partition = submitted.resources["slurm_partition"]
        if workflow.executor_plugin.name == "slurm":
            is_chosen_by_plugin = workflow.executor_settings.partition_config or os.getenv("SNAKEMAKE_SLURM_PARTITIONS")
            if not self.partition and not is_chosen_by_plugin:
                submitted.resources["slurm_partition"] = self.resource("partition")

    def supervisor(self, wildcards, input, output, threads, resources):
        needed, roles = self.resources_of(wildcards, input), ("requires", "gathers")
        others = {str(CLOCK), *self.files(input, *roles, "sources")}
        cap = workflow.global_resources.get("mem_mb")
        has_cap = cap and workflow.local_exec and not workflow.remote_exec and not self.shell.essential
        options = [
            ("title", STUDY.title(self.name, **wildcards)),
            ("results", RESULTS),
            ("status", output.status),
            *((role, file) for role in roles for file in self.files(input, role)),
            *(("sources", file) for file in self.sources(wildcards)),
            *(("reads", file) for file in input if file not in others),
            *(("writes", file) for file in output if file != output.status),
            ("fingerprint", self.fingerprint(wildcards)),
            ("minutes", needed.minutes if needed.estimate.timed else math.inf),
            ("limit", "limits.minutes_by_algorithm" if needed.estimate.minutes else None),
            ("threads", needed.threads_within(threads, resources.mem_mb)),
            ("memory-mb", resources.mem_mb),
            ("refusal", needed.refusal(resources.mem_mb)),
            ("memory-cap-mb", cap.value if has_cap else None),  # a cluster enforces its own limits
            ("attempt", workflow.execution_settings.attempt if workflow.remote_exec else None),
        ]
        python = ["env", f"PYTHONPATH={library_alone()}", "python"] if uses_conda() else [sys.executable]
        words = [*python, SUPERVISE, *(["--essential"] if self.shell.essential else [])]
        return shlex.join([*words, *(f"--{name}={value}" for name, value in options if value is not None)])

    def script(self, wildcards, input, output, threads, resources):
        """The script is offered each parameter and each single file by its name, and takes those that it names."""
        files = [(name, input[name]) for name in self.inputs] + list(output.items())
        arguments = {name: Path(file) if file else None for name, file in files if isinstance(file, str) or not file}
        values = self.params | self.declared("sources")
        arguments |= {name: evaluated(value, wildcards) for name, value in values.items()}
        arguments["threads"] = self.resources_of(wildcards, input).threads_within(threads, resources.mem_mb)
        arguments |= {"results": RESULTS, "plugin_folder": STUDY.plugin_folder}
        options = (f"{as_flag(name)}={as_argument(value)}" for name, value in arguments.items())
        return shlex.join([self.shell.script, *options])


def evaluated(value, wildcards):
    value = value.value if isinstance(value, Declared) else value
    return value(wildcards) if callable(value) else value


def as_argument(value):
    return "" if value is None else value if isinstance(value, Path) else json.dumps(value, default=str)


def as_list(files):
    return [files] if isinstance(files, (str, Path)) else list(files or ())


def user_files_behind(paths):
    """A downloaded or generated file is not among them, since the job that made it has a status."""
    return [file for path in as_list(paths) if path in STUDY.user_files for file in files_behind(path)]


def uses_conda():
    return DeploymentMethod.CONDA in workflow.deployment_settings.deployment_method


def define_rule(name=None, define=workflow.rule, **place):
    def decorate(rule):
        if isinstance(rule.shellcmd, Supervised) and not hasattr(rule.shellcmd, "step"):
            Step(name, rule)
        return define(name=name, **place)(rule)

    return decorate


# The start-up step. It goes around the planning of the jobs, since a module's `onstart` never runs.


def plan_jobs(build_dag=workflow._build_dag):
    if not workflow.is_main_process:
        return build_dag()
    configure_run()
    manifest = checksum(LAYOUT.manifest)
    build_dag()
    jobs = [job for job in workflow.dag.jobs if getattr(job.rule.shellcmd, "layout", None) == LAYOUT]
    try:
        if jobs and LAYOUT.absolute() not in startup.RUNNING:
            open_folder(jobs, manifest)
    except (ClustrobustError, OSError) as error:
        print(f"Error: {error}", file=sys.stderr)
        sys.exit(startup.REFUSED)


def configure_run():
    for target in workflow.dag_settings.targets:
        note_target(target)
    CLOCK.parent.mkdir(exist_ok=True)
    CLOCK.write_text(str(time.time_ns()))
    # Under its default limit of 100 jobs a second, Snakemake 9.27 wakes once a second for every job that has ever
    # finished, which takes a whole core.
    rate = getattr(workflow.scheduling_settings, "max_jobs_per_timespan", None)
    if rate and (rate.max_jobs, rate.timespan) == (100, 1):
        workflow.scheduling_settings.max_jobs_per_timespan = None
    if workflow.local_exec and "mem_mb" not in workflow.global_resources:
        workflow.register_resource("mem_mb", int(0.9 * usable_memory_mb()))
    if "geo_connections" not in workflow.global_resources:
        workflow.register_resource("geo_connections", GEO_CONNECTIONS)
    for defined in workflow.rules:
        if isinstance(defined.shellcmd, Supervised) and not workflow.is_local(defined):
            defined.shellcmd.step.go_to_cluster(defined)


def open_folder(jobs, manifest):
    inputs = [STUDY.sheet, *CONFIG_FILES]
    if is_started_by_command():
        end_with_parent(cancel_first=not workflow.local_exec)
        logger.addFilter(show_previews)
        inputs = []  # the command has checked the user's files, and written these
    files = [Path(os.path.abspath(file)) for job in jobs for file in (*job.output, *job.log)]
    runs_jobs = workflow.executor_plugin and not workflow.dryrun and not workflow.touch
    if not runs_jobs and not delete_output.is_running:
        startup.check_folder(STUDY, inputs, files)
        return
    until_exit = ExitStack()
    atexit.register(until_exit.close)
    until_exit.enter_context(startup.running(STUDY, inputs, files, manifest))
    if runs_jobs:
        steps = [(job.rule.shellcmd.step, job) for job in jobs]
        to_run = {
            step.status_of(job.wildcards): step.sources(job.wildcards)
            for step, job in steps
            if workflow.dag.needrun(job)
        }
        names = {step.name for step, _ in steps}
        sweeps = published_sweeps() if "write_tables" in names else None
        startup.begin(
            STUDY,
            to_run,
            sweeps,
            choosing="check_annotations" in names,
            grading="grade" in TARGETS,
            has_library=not uses_conda(),
        )
        is_silent = is_started_by_command() or Quietness.ALL in (workflow.output_settings.quiet or ())
        until_exit.callback(say_how_it_ended, Path.cwd(), set() if is_silent else names)
        workflow.iocache.deactivate()  # it remembers the files that have just been moved
        is_plain = workflow.local_exec and not workflow.deployment_settings.deployment_method
        if to_run and is_plain and sys.platform == "linux":
            until_exit.enter_context(serving([sys.executable, SUPERVISE, "--serve"], os.environ | ONE_THREAD))


def say_how_it_ended(folder, steps):
    """At exit, since `onsuccess` is followed by Snakemake's own messages, and is skipped if there was nothing to do."""

    def is_done(step):
        return step in steps and is_current(LAYOUT.absolute().study_status(step))

    with chdir(folder):
        if LAYOUT.stop_file.exists():
            print(closing.stop_message(STUDY), file=sys.stderr)
        elif is_done("write_report"):
            if "write_tables" in steps:
                print(closing.study_message(STUDY, "write_scorecard" in steps))
            if "write_choice" in steps:
                print(closing.choice_message(LAYOUT))
        elif is_done("check_downloads"):
            print(closing.download_message(STUDY))


def published_sweeps():
    """A method variant's result stays while it is current, also in a run that does not ask for it."""
    return {
        (STUDY.datasets[dataset].name, name)
        for dataset in DATASETS
        for group, names in PUBLISHED_NAMES.items()
        for name in names
        if group == "algorithms"
        or STEPS_BY_RULE["sweep"].is_up_to_date(Wildcards(fromdict={"dataset": dataset, "algorithm": key(name)}))
    }


def delete_output(only_temp=False, dryrun=False, delete=workflow.delete_output):
    """For --delete-all-output, which must spare a result that the user has edited."""
    delete_output.is_running = not dryrun
    delete(only_temp=only_temp, dryrun=dryrun)


def show_previews(record):
    """The command shows how each dataset was read, as soon as Snakemake logs a job that is about to use it."""
    is_over = getattr(record, "rule_name", None) in TARGETS or str(record.msg).startswith(NOTHING_TO_BE_DONE_MSG)
    for dataset in DATASETS:
        if is_over or str(LAYOUT.status("prepare", dataset)) in getattr(record, "input", ()):
            show_once(dataset)
    return True


@functools.cache
def show_once(dataset):
    from tqdm import tqdm  # which a bare Snakemake lacks

    status = Status.find(LAYOUT.status("prepare", dataset))
    if status and status.ok:
        costs = estimate_algorithms(STUDY, dataset, status.metadata, choosing="choose" in TARGETS)
        tqdm.write(preview(STUDY.dataset(dataset).name, status.metadata, costs) + "\n", file=sys.stderr)


delete_output.is_running = False
workflow.rule, workflow._build_dag, workflow.delete_output = define_rule, plan_jobs, delete_output
