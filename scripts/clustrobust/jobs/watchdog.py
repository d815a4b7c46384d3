"""Watching processes: whether the command, workflow or supervisor above one still runs, and what memory it holds."""

import os
import signal
import threading
import time
from contextlib import suppress
from typing import Any

import psutil

WORKFLOW = "CLUSTROBUST_WORKFLOW"  # the environment variable that holds the id of Snakemake's process
COMMAND = "CLUSTROBUST_COMMAND"  # the environment variable that holds the id of the command's process
# Keeps `python -m snakemake`, here and on a cluster's nodes, from taking a user's select.py for Python's.
SAFE_PATH = ("PYTHONSAFEPATH", "clustrobust")
CANCEL_SECONDS = 30
SLACK_MB = 100  # so that a job near its declared figure is not blamed for its neighbour


def is_started_by_command() -> bool:
    return os.environ.get(COMMAND) == str(os.getppid())


def end_with_parent(*, cancel_first: bool = False) -> None:
    """The parent holds this process's standard input open for as long as it lives, or wants the work done."""
    main_thread = threading.get_ident()
    if cancel_first:
        signal.signal(signal.SIGUSR1, signal.default_int_handler)  # SIGINT is ignored in a script's background job

    def watch() -> None:
        os.read(0, 1)
        if cancel_first:
            time.sleep(3)  # after Ctrl-C Snakemake is already cancelling its cluster jobs, and must not be cut short
            signal.pthread_kill(main_thread, signal.SIGUSR1)
            time.sleep(CANCEL_SECONDS)
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()


def workflow_above() -> psutil.Process | None:
    with suppress(psutil.NoSuchProcess):
        return next((above for above in psutil.Process().parents() if str(above.pid) == os.environ.get(WORKFLOW)), None)
    return None


def is_over_memory(pid: int, declared_mb: int, cap_mb: int) -> bool:
    """Whether a job is over the cap alone, or over its own figure while all jobs together are over the cap."""
    job = _family(pid)
    if _resident_mb(job) <= min(declared_mb + SLACK_MB, cap_mb):
        return False
    workflow = workflow_above()
    jobs = _family(workflow.pid)[1:] if workflow else job
    if _resident_mb(jobs) <= cap_mb:
        return False
    held = _proportional_mb(job)
    return held > cap_mb or (held > declared_mb + SLACK_MB and _proportional_mb(jobs) > cap_mb)


def kill_family(pid: int) -> None:
    for process in _family(pid):
        with suppress(psutil.NoSuchProcess):
            process.kill()


def _family(pid: int) -> list[psutil.Process]:
    with suppress(psutil.NoSuchProcess):
        root = psutil.Process(pid)
        return [root, *root.children(recursive=True)]
    return []


def _resident_mb(processes: list[psutil.Process]) -> float:
    """Quick to read, but it counts a page once for each process that shares it."""
    return sum(memory.rss for memory in _measured(processes, "memory_info")) / 1e6


def _proportional_mb(processes: list[psutil.Process]) -> float:
    """Slow to read, but it divides a shared page among the processes that share it."""
    return sum(getattr(memory, "pss", memory.uss) for memory in _measured(processes, "memory_full_info")) / 1e6


def _measured(processes: list[psutil.Process], measure: str) -> list[Any]:
    found = []
    for process in processes:
        with suppress(psutil.Error):
            found.append(getattr(process, measure)())
    return found
