# What supervised jobs share: their supervisor, and the check that a result is still current.

import inspect
import math
import shlex

from snakemake.settings.types import DeploymentMethod

from clustrobust.folder.status import FAILURES
from clustrobust.hashes import digest
from clustrobust.installation import SCRIPTS, library_alone

# The supervisor


def supervisor_of(step, demand, essential=False):
    """The start of the rule's command. A job that fails stops the study only if it is `essential`.

    Any other job takes on the failure of a status among its inputs, but for those named `gathered`.
    """

    def command(wildcards, input, output, threads, resources):
        needed = needs(demand, wildcards, input)
        gathered = input.get("gathered", [])
        options = [
            ("title", STUDY.title(step, **wildcards)),
            ("results", RESULTS),
            ("status", output.status),
            *(("reads", file) for file in input if file not in (str(CLOCK), *input.get("own", []), *gathered)),
            *(("gathers", file) for file in gathered),
            *(("writes", file) for file in output if file != output.status),
            ("fingerprint", fingerprint(step, wildcards)),
            ("minutes", needed.minutes if needed.demand.timed else math.inf),
            ("limit", "limits.minutes_by_algorithm" if needed.demand.minutes else None),
            ("threads", needed.threads_within(threads, resources.mem_mb)),
            ("memory-mb", resources.mem_mb),
            ("refusal", needed.refusal(resources.mem_mb)),
            ("memory-cap-mb", None if essential else memory_cap()),
            ("attempt", workflow.execution_settings.attempt if workflow.remote_exec else None),
        ]
        words = [sys.executable, str(SCRIPTS / "supervise.py"), *["--essential"] * essential]
        if DeploymentMethod.CONDA in workflow.deployment_settings.deployment_method:
            words = ["env", f"PYTHONPATH={library_alone()}", *words, "--python=python"]
        return shlex.join([*words, *(f"--{name}={value}" for name, value in options if value is not None)])

    return command


def memory_cap():
    """A cluster enforces its own limits."""
    cap = workflow.global_resources.get("mem_mb")
    return cap.value if cap and workflow.local_exec and not workflow.remote_exec else None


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
        start_run()
        allow_attempts(getattr(rules, step).rule)
        path = Path(str(getattr(rules, step).output.status).format(**wildcards))
        status = Status.find(path)
        current = status and status.fingerprint == fingerprint(step, wildcards) and status.files_are_unchanged(path)
        return clock_ignored_if(current and not is_to_be_retried(status, step, wildcards))

    return clock


def allow_attempts(supervised):
    """The `retries` directive cannot depend on the executor, and a job that stops a local run must not start again."""
    if workflow.is_main_process and not workflow.is_local(supervised):
        supervised.restart_times = cluster.RECORDING_ATTEMPT - 1


def clock_of_copy(wildcards):
    start_run()
    copy = LAYOUT.published(wildcards.kind, wildcards.name, wildcards.listed)
    return clock_ignored_if(checksum(copy) == checksum(table_to_publish(wildcards)["table"]))


def is_to_be_retried(status, step, wildcards):
    cached = {"download": source_of, "download_platform": symbols_of}.get(step)
    if cached and checksum(cached(wildcards)) not in (None, status.facts.get("sha256")):
        return True  # the cache was filled, or its file replaced, by hand
    stopped_for_lack_of_data = not Path(rules.check_datasets.output.status).exists()
    return status.status in FAILURES and (STUDY.config["retry_failed"] or stopped_for_lack_of_data)


def clock_ignored_if(current):
    return ancient(str(CLOCK)) if current else str(CLOCK)
