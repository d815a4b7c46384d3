"""Time and peak memory of one piece of work, in a process of its own.

A process inherits its parent's peak memory, so the commands that use this leave all large work to their children.
"""

import multiprocessing
import os
import resource
import sys
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from typing import Any, NamedTuple, TypeVar

from clustrobust.installation import CACHE, ONE_THREAD

Result = TypeVar("Result")
# Given whether this is only a warm-up, a case sets up its input and returns the work to time.
Case = Callable[[bool], Callable[[], object]]

METHOD_NOTE = (
    "Each piece ran in a fresh process. Times cover the computation alone: not start-up, imports, reading the input "
    "or numba's compilation. Peak memory is that of the whole process, in MB of 10^6 bytes."
)
ATTEMPTS = 3


class Usage(NamedTuple):
    cpu_seconds: float
    wall_seconds: float
    peak_mb: float

    def cells(self) -> tuple[str, str, str]:
        return f"{self.cpu_seconds:,.2f}", f"{self.wall_seconds:,.2f}", f"{self.peak_mb:,.0f}"


def in_child(function: Callable[..., Result], *arguments: Any) -> Result:
    """Call `function` in a fresh interpreter, with BLAS on one thread as in the workflow."""
    set_blas_threads(1)
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(function, *arguments).result()


def set_blas_threads(threads: int) -> None:
    """For processes started from now on."""
    os.environ.update(dict.fromkeys(ONE_THREAD, str(threads)))


def measure(case: Case) -> Usage:
    """A process in which numba compiled anything only fills the cache, and another takes its place."""
    for _ in range(ATTEMPTS):
        if usage := in_child(_unless_compiling, case):
            return usage
    raise SystemExit(f"numba compiles anew in every process. Make {CACHE} writable.")


def peak_mb(who: int) -> float:
    return resource.getrusage(who).ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e6


def _unless_compiling(case: Case) -> Usage | None:
    from numba.core.event import install_recorder  # here, to keep the parent small

    with install_recorder("numba:compile") as compilations:
        case(True)()
        if compilations.buffer:
            return None
        work = case(False)
        cpu, wall = time.process_time(), time.perf_counter()
        work()
        usage = Usage(time.process_time() - cpu, time.perf_counter() - wall, peak_mb(resource.RUSAGE_SELF))
    return None if compilations.buffer else usage
