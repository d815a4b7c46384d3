"""The threads, memory and time that a job asks for, from its rule's estimate in `study/estimates.py`.

`slurm.py` turns them into a request to a cluster.
"""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import Any

from clustrobust.algorithms.method import Shape
from clustrobust.io.limits import too_many_items
from clustrobust.store.status import Metadata, Status

TYPICAL_SHAPE = Shape(items=10_000, samples=20, edges=300_000)
PROCESS_MB = 300  # Python, numpy, numba's compiler and the supervisor
BYTES_PER_VALUE = 24  # the matrix and two working copies
SECONDS_PER_THREAD = 60  # a shorter job is better run beside another than on more threads
DEFAULT_MINUTES = 60
PATIENCE = 10  # the default time limit, as a multiple of the estimate
MARGIN = 4  # the time first asked of a cluster, as a multiple of the estimate
GRACE_MINUTES = 5  # lets the supervisor record a time-out before a cluster ends the job


@dataclass(frozen=True)
class Estimate:
    """How a job's memory and time follow from its dataset's shape. Memory is beyond that of a bare process."""

    memory_mb: Callable[[Shape], float] = lambda shape: 0
    cpu_seconds: Callable[[Shape], float] = lambda shape: 0
    edges: Callable[[Mapping[str, Metadata]], int] = lambda metadata: 0  # from earlier jobs' metadata, by their step
    max_threads: int = 1
    strict: bool = False  # the memory figure is good enough to refuse the job on
    minutes: float | None = None  # a time limit of its own, which also says how long the user expects it to take
    timed: bool = True


@dataclass(frozen=True)
class Resources:
    estimate: Estimate
    shape: Shape
    limits: Mapping[str, Any]
    over_limit: str | None = None

    @property
    def threads(self) -> int:
        return max(
            1, min(self.estimate.max_threads, math.ceil(self.estimate.cpu_seconds(self.shape) / SECONDS_PER_THREAD))
        )

    def memory_mb(self, threads: int) -> int:
        shape = self.shape._replace(threads=threads)
        return math.ceil(
            PROCESS_MB + BYTES_PER_VALUE * shape.items * shape.samples / 1e6 + self.estimate.memory_mb(shape)
        )

    @property
    def minutes(self) -> float:
        """The time limit."""
        minutes = math.ceil(PATIENCE * self.estimate.cpu_seconds(self.shape) / 60)
        return self.estimate.minutes or self.limits.get("minutes") or max(DEFAULT_MINUTES, minutes)

    @property
    def most_runtime(self) -> int:
        return math.ceil(self.minutes) + GRACE_MINUTES

    @property
    def expected_runtime(self) -> int:
        minutes = self.estimate.minutes or MARGIN * self.estimate.cpu_seconds(self.shape) / 60
        return min(math.floor(minutes) + GRACE_MINUTES, self.most_runtime)

    def threads_within(self, threads: int, granted_mb: int) -> int:
        return next((count for count in range(threads, 1, -1) if self.memory_mb(count) <= granted_mb), 1)

    def refusal(self, granted_mb: int) -> str | None:
        """Why the job must not start. Snakemake would grant a job the memory cap, and let it run."""
        if self.estimate.strict and self.memory_mb(1) > granted_mb:
            return (
                f"Needs {self.memory_mb(1)} MB of memory and was granted {granted_mb} MB. "
                "Raise --resources mem_mb, or cluster fewer genes with the sheet's `top`."
            )
        return self.over_limit


def resources_for(estimate: Estimate, earlier: Mapping[str, Status | None], limits: Mapping[str, Any]) -> Resources:
    """Until the dataset's shape is known, and for a job that will not run, the resources are a bare process's."""
    bare = Resources(Estimate(minutes=estimate.minutes, timed=estimate.timed), Shape(0, 0), limits)
    metadata = {name: status.metadata for name, status in earlier.items() if status and status.ok}
    if len(metadata) < len(earlier):
        return bare
    prepared, edges = metadata.get("prepare", {"usable": 0, "samples": 0}), estimate.edges(metadata)
    if excess := _excess(prepared, edges, limits):
        return replace(bare, over_limit=excess)
    items = metadata["build_graph"]["vertices"] if "build_graph" in metadata else prepared["usable"]
    return Resources(estimate, Shape(items, prepared["samples"], edges), limits)


def _excess(prepared: Metadata, edges: int, limits: Mapping[str, Any]) -> str | None:
    if refusal := too_many_items(prepared["usable"], limits["items"], "cells" in prepared):
        return refusal
    if edges > limits["edges"]:
        return (
            f"The graph would have {edges:,} edges, over the limit of {limits['edges']:,}. "
            "Give a higher threshold in the sheet, or raise graph.scan_from or limits.edges."
        )
    return None
