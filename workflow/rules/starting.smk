# What is done once, before the first job. A module's `onstart` never runs, so the first input function does it.

import atexit
import functools
import time
from contextlib import ExitStack

from clustrobust.machine import usable_memory_mb
from clustrobust.study.lifeline import end_with_parent, is_started_by_command
from clustrobust.study.opening import check_folder, running
from clustrobust.study.processes import WORKFLOW

CLOCK = Path(".snakemake/clustrobust.clock")
os.environ[WORKFLOW] = str(os.getpid())


@functools.cache
def start_run():
    """By now the working directory and the executor are settled, and there is no scheduler yet."""
    if workflow.is_main_process:
        open_folder()
        CLOCK.parent.mkdir(exist_ok=True)
        CLOCK.write_text(str(time.time_ns()))
    # Under its default limit of 100 jobs a second, Snakemake 9.27 wakes once a second for every job that has ever
    # finished, which takes a whole core.
    rate = getattr(workflow.scheduling_settings, "max_jobs_per_timespan", None)
    if rate and (rate.max_jobs, rate.timespan) == (100, 1):
        workflow.scheduling_settings.max_jobs_per_timespan = None
    if workflow.local_exec and workflow.is_main_process and "mem_mb" not in workflow.global_resources:
        workflow.register_resource("mem_mb", int(0.9 * usable_memory_mb()))


def open_folder():
    inputs = [STUDY.sheet, *map(Path, workflow.overwrite_configfiles)]
    if is_started_by_command():
        end_with_parent(cancel_first=not workflow.local_exec)
        inputs = []  # the command has checked the user's own, and written these
    try:
        if workflow.executor_plugin is None or workflow.dryrun or workflow.touch:
            check_folder(STUDY, inputs)  # no job will run, but --delete-all-output comes this way
        else:
            until_exit = ExitStack()
            until_exit.enter_context(running(STUDY, inputs))
            atexit.register(until_exit.close)
    except (ClustrobustError, OSError) as error:
        sys.exit(f"Error: {error}")
