"""Running our sweeps outside the workflow, and comparing their partitions with an original's."""

import gzip
from collections.abc import Iterator, Mapping, Sequence
from importlib import import_module
from typing import Any

import numpy as np

from clustrobust.algorithms.method import Method
from clustrobust.algorithms.registry import MODULES
from clustrobust.algorithms.task import Task
from clustrobust.arrays import Floats, Ints
from clustrobust.runs import Run
from validation.harness import ROOT

DEMO = ROOT / "resources" / "demo"


def method_of(algorithm: str) -> Method:
    return import_module(MODULES[algorithm]).METHOD


def make_task(
    algorithm: str,
    matrix: Floats,
    values: Sequence[Any] | None = None,
    options: Mapping[str, Any] | None = None,
    **fields: Any,
) -> Task:
    """With the algorithm's default values and options, unless others are given."""
    method = method_of(algorithm)
    defaults = {name: schema["default"] for name, schema in method.options.items()}
    matrix = np.ascontiguousarray(matrix, dtype=np.float64)
    return Task(matrix, method.values if values is None else values, {**defaults, **(options or {})}, **fields)


def run_sweep(algorithm: str, *arguments: Any, **fields: Any) -> Iterator[Run]:
    """An algorithm's runs on the task that `make_task` makes of the same arguments."""
    return import_module(MODULES[algorithm]).sweep(make_task(algorithm, *arguments, **fields))


def label_table(runs: Iterator[Run]) -> Ints:
    """Items x runs."""
    return np.column_stack([run.labels for run in runs])


def identical_runs(ours: Ints, theirs: Floats | Ints) -> int:
    """How many columns are the same partition in both tables, whatever the clusters' numbers."""
    pairs = zip(ours.T.tolist(), theirs.T.tolist(), strict=True)
    return sum(len(set(a)) == len(set(b)) == len(set(zip(a, b, strict=True))) for a, b in pairs)


def subset(name: str, matrix: Floats, rows: int) -> tuple[str, Floats]:
    """At most `rows` seeded rows, in their order, and a case name that says so."""
    if len(matrix) <= rows:
        return f"{name}, all {len(matrix):,} rows", matrix
    chosen = np.sort(np.random.default_rng(0).choice(len(matrix), rows, replace=False))
    return f"{name}, {rows:,} of {len(matrix):,} rows", matrix[chosen]


def random_matrices(count: int, rows: int) -> Iterator[tuple[str, Floats]]:
    """Seeded Gaussian noise around ten centres, with 3% gaps beyond the first three samples."""
    for seed in range(count):
        rng = np.random.default_rng(seed)
        samples = int(rng.integers(4, 30))
        matrix = rng.normal(size=(10, samples))[rng.integers(10, size=rows)] + rng.normal(size=(rows, samples))
        matrix[:, 3:][rng.random((rows, samples - 3)) < 0.03] = np.nan
        yield f"random {rows} x {samples}, seed {seed}", matrix


def demo_matrix(name: str) -> Floats:
    """A demo table's values as they stand, so that stored references depend on no other code."""
    return np.genfromtxt(DEMO / f"{name}.tsv.gz", delimiter="\t", skip_header=1)[:, 1:]


def store_reference(part: str, name: str, table: Floats | Ints) -> None:
    path = ROOT / "tests" / "reference" / part / f"{name}.tsv.gz"
    path.parent.mkdir(parents=True, exist_ok=True)
    text = "".join("\t".join(f"{value:.10g}" for value in row) + "\n" for row in table)
    path.write_bytes(gzip.compress(text.encode(), mtime=0))


def stored_reference(part: str, name: str) -> Floats:
    return np.loadtxt(ROOT / "tests" / "reference" / part / f"{name}.tsv.gz", ndmin=2)
