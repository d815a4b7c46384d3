"""One planned job: what it reads, what it leaves, and what decides whether it is up to date."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

from clustrobust.algorithms.method import Shape
from clustrobust.study.bundle import ROOT
from clustrobust.study.fingerprint import code_hash, digest

TYPICAL_SHAPE = Shape(items=10_000, samples=20, edges=300_000)
Facts = dict[str, dict[str, Any]]  # what each earlier job found, by its name in `after`


@dataclass(frozen=True)
class Demand:
    """How a job's needs follow from its dataset's shape. Memory is beyond that of a bare process."""

    memory_mb: Callable[[Shape], float] = lambda shape: 0
    cpu_seconds: Callable[[Shape], float] = lambda shape: 0
    edges: Callable[[Facts], int] = lambda facts: 0
    max_threads: int = 1
    strict: bool = False  # the memory figure is good enough to refuse the job on
    minutes: float | None = None  # a time limit of its own


@dataclass(frozen=True)
class Job:
    script: str
    title: str
    status: Path
    params: dict[str, Any] = field(default_factory=dict)  # a change re-runs the job
    context: dict[str, Any] = field(default_factory=dict)  # a change does not
    after: dict[str, Path] = field(default_factory=dict)  # status files of earlier jobs
    requires: tuple[str, ...] = ()  # those of `after` that must be ok
    products: tuple[Path, ...] = ()
    loads: tuple[Path, ...] = ()  # modules that the script imports by name
    demand: Demand = field(default_factory=Demand)
    essential: bool = False  # its failure stops the study

    @property
    def script_path(self) -> Path:
        return ROOT / "scripts" / f"{self.script}.py"

    @property
    def priority(self) -> int:
        """Slow methods start first, so that none is left running alone at the end."""
        return 1 + min(800, round(self.demand.cpu_seconds(TYPICAL_SHAPE)))

    @cached_property
    def code_hash(self) -> str:
        return code_hash(self.script_path, *self.loads)

    @cached_property
    def fingerprint(self) -> str:
        return digest([self.code_hash, self.params])
