# What supervised jobs share: their resources, their supervisor, and the check that a result is still current.

import functools
import inspect
import shlex
import time

import psutil
from snakemake.settings.types import DeploymentMethod

from clustrobust.folder.status import FAILURES
from clustrobust.hashes import digest
from clustrobust.installation import SCRIPTS, library_alone
from clustrobust.study.needs import TYPICAL_SHAPE, needs_of
from clustrobust.study.supervisor import WORKFLOW

CLOCK = Path(".snakemake/clustrobust.clock")
os.environ[WORKFLOW] = str(os.getpid())


# Resources. A `demand` is a function from clustrobust/study/demands.py.


def needs(demand, wildcards, input):
    """They follow from what earlier jobs found, which is in the statuses among the inputs."""
    found = ("prepared", "counted", "scanned", "built", "swept", "assessed")
    earlier = {name: Status.find(input[name]) for name in found if input.get(name)}
    return needs_of(demand(STUDY, **wildcards), earlier, STUDY.config["limits"])


def threads_for(demand):
    return lambda wildcards, input: needs(demand, wildcards, input).threads


def memory_for(demand):
    return lambda wildcards, input, threads: needs(demand, wildcards, input).memory_mb(threads)


def runtime_for(demand):
    return lambda wildcards, input: needs(demand, wildcards, input).runtime


def threads_within_memory(demand):
    """Each thread needs memory of its own, and Snakemake may grant less than was asked for."""
    return lambda wildcards, input, threads, resources: needs(demand, wildcards, input).threads_within(
        threads, resources.mem_mb
    )


def slowest_first(wildcards):
    """So that no long sweep is left running alone at the end."""
    return 1 + min(800, round(demands.sweep(STUDY, **wildcards).cpu_seconds(TYPICAL_SHAPE)))


# The supervisor


def supervisor_of(step, demand, essential=False):
    """The start of the rule's command. A job that fails stops the study only if it is `essential`."""

    def command(wildcards, input, output, threads, resources):
        needed = needs(demand, wildcards, input)
        options = [
            ("title", STUDY.title(step, **wildcards)),
            ("status", output.status),
            *(("reads", file) for file in input if file not in (str(CLOCK), input.get("source"))),
            *(("writes", file) for file in output if file != output.status),
            ("fingerprint", fingerprint(step, wildcards)),
            ("minutes", needed.minutes),
            ("threads", needed.threads_within(threads, resources.mem_mb)),
            ("memory-mb", resources.mem_mb),
            ("refusal", needed.refusal(resources.mem_mb)),
            ("stop-file", LAYOUT.stop_file if essential else None),
        ]
        words = [sys.executable, str(SCRIPTS / "supervise.py")]
        if DeploymentMethod.CONDA in workflow.deployment_settings.deployment_method:
            words = ["env", f"PYTHONPATH={library_alone()}", *words, "--python=python"]
        return shlex.join([*words, *(f"--{name}={value}" for name, value in options if value is not None)])

    return command


def fingerprint(step, wildcards):
    """The hash of the rule's tracked parameters: plain values, and functions of the wildcards alone."""
    tracked = {}
    for name, value in getattr(rules, step).params.items():
        if not callable(value):
            tracked[name] = value
        elif len(inspect.signature(value).parameters) == 1:
            tracked[name] = value(wildcards)
    return digest(tracked)


# Freshness. Snakemake goes by files' ages and by its own records, which a copy or an archive loses. So each job also
# reads a clock, a file that is new at every start. It is `ancient`, and so ignored, while the job's result is current.


def clock_of(step):
    def clock(wildcards):
        path = Path(str(getattr(rules, step).output.status).format(**wildcards))
        status = Status.find(path)
        current = status and status.fingerprint == fingerprint(step, wildcards) and status.files_are_unchanged(path)
        return clock_ignored_if(current and not is_to_be_retried(status, step, wildcards))

    return clock


def clock_of_copy(wildcards):
    copy = RESULTS / wildcards.kind / wildcards.name / f"{wildcards.listed}.tsv.gz"
    return clock_ignored_if(checksum(copy) == checksum(table_to_publish(wildcards)["table"]))


def is_to_be_retried(status, step, wildcards):
    if step == "download" and checksum(source_of(wildcards)) not in (None, status.facts.get("sha256")):
        return True  # the cache was filled, or its file replaced, by hand
    stopped_for_lack_of_data = not Path(rules.check_datasets.output.status).exists()
    return status.status in FAILURES and (STUDY.config["retry_failed"] or stopped_for_lack_of_data)


def clock_ignored_if(current):
    start_run()
    return ancient(str(CLOCK)) if current else str(CLOCK)


@functools.cache
def start_run():
    """Called by the first input function: the working directory is settled by then, and there is no scheduler yet."""
    if workflow.is_main_process:
        CLOCK.parent.mkdir(exist_ok=True)
        CLOCK.write_text(str(time.time_ns()))
    # Under its default limit of 100 jobs a second, Snakemake 9.27 wakes once a second for every job that has ever
    # finished, which takes a whole core.
    rate = getattr(workflow.scheduling_settings, "max_jobs_per_timespan", None)
    if rate and (rate.max_jobs, rate.timespan) == (100, 1):
        workflow.scheduling_settings.max_jobs_per_timespan = None
    if workflow.local_exec and workflow.is_main_process and "mem_mb" not in workflow.global_resources:
        workflow.register_resource("mem_mb", int(0.9 * psutil.virtual_memory().total / 1e6))
