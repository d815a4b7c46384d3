"""A job's processes: whether their workflow still runs, how much memory they hold, and ending them."""

import os
from contextlib import suppress
from typing import Any

import psutil

WORKFLOW = "CLUSTROBUST_WORKFLOW"  # the environment variable that holds the id of Snakemake's process
SLACK_MB = 100  # so that a job near its declared figure is not blamed for its neighbour


def workflow_above() -> psutil.Process | None:
    with suppress(psutil.NoSuchProcess):
        return next((above for above in psutil.Process().parents() if str(above.pid) == os.environ.get(WORKFLOW)), None)
    return None


def is_overdrawn(pid: int, declared_mb: int, cap_mb: int) -> bool:
    """Whether a job is over the cap alone, or over its own figure while all jobs together are over the cap."""
    job = _family(pid)
    if _resident_mb(job) <= min(declared_mb + SLACK_MB, cap_mb):
        return False
    workflow = workflow_above()
    jobs = _family(workflow.pid)[1:] if workflow else job
    if _resident_mb(jobs) <= cap_mb:
        return False
    held = _own_mb(job)
    return held > cap_mb or (held > declared_mb + SLACK_MB and _own_mb(jobs) > cap_mb)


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


def _own_mb(processes: list[psutil.Process]) -> float:
    return sum(getattr(memory, "pss", memory.uss) for memory in _measured(processes, "memory_full_info")) / 1e6


def _measured(processes: list[psutil.Process], measure: str) -> list[Any]:
    found = []
    for process in processes:
        with suppress(psutil.Error):
            found.append(getattr(process, measure)())
    return found
