"""Running our sweeps outside the workflow, and comparing their partitions with an original's."""

import gzip
from collections.abc import Iterator, Mapping, Sequence
from pkgutil import resolve_name
from typing import Any

import numpy as np

import clustrobust
from clustrobust._utils.arrays import Floats, Ints
from clustrobust.algorithms.registry import declaration
from clustrobust.algorithms.task import Task
from clustrobust.runs import Run
from validation.harness import ROOT

DEMO = ROOT / "resources" / "demo"


def default_options(algorithm: str) -> dict[str, Any]:
    return {name: schema["default"] for name, schema in declaration(algorithm).options.items()}


def make_task(
    algorithm: str,
    matrix: Floats,
    values: Sequence[Any] | None = None,
    options: Mapping[str, Any] | None = None,
    **fields: Any,
) -> Task:
    """With the algorithm's default values and options, unless others are given."""
    matrix = np.ascontiguousarray(matrix, dtype=np.float64)
    values = declaration(algorithm).values if values is None else values
    return Task(matrix, values, {**default_options(algorithm), **(options or {})}, **fields)


def run_sweep(algorithm: str, *arguments: Any, **fields: Any) -> Iterator[Run]:
    """An algorithm's runs on the task that `make_task` makes of the same arguments."""
    return resolve_name(declaration(algorithm).sweep)(make_task(algorithm, *arguments, **fields))


def clusters_of(run: Run) -> list[list[int]]:
    return [run.items[run.clusters == number].tolist() for number in range(len(run.sizes))]


def label_table(runs: Iterator[Run]) -> Ints:
    """Items x runs."""
    return np.column_stack([run.labels for run in runs])


def robustness_of(labels: Floats | Ints) -> float:
    """NaN where there is none, so that a check on it fails."""
    score = clustrobust.robustness(labels.astype(int)).robustness
    return np.nan if score is None else score


def identical_runs(computed: Ints, reference: Floats | Ints) -> int:
    """How many columns are the same partition in both tables, whatever the clusters' numbers."""
    pairs = zip(computed.T.tolist(), reference.T.tolist(), strict=True)
    return sum(len(set(a)) == len(set(b)) == len(set(zip(a, b, strict=True))) for a, b in pairs)


def subset(name: str, matrix: Floats, rows: int) -> tuple[str, Floats]:
    """At most `rows` seeded rows, in their order, and a case name that says so."""
    if len(matrix) <= rows:
        return f"{name}, all {len(matrix):,} rows", matrix
    chosen = np.sort(np.random.default_rng(0).choice(len(matrix), rows, replace=False))
    return f"{name}, {rows:,} of {len(matrix):,} rows", matrix[chosen]


def random_matrices(count: int, rows: int) -> Iterator[tuple[str, Floats]]:
    """Seeded Gaussian noise around ten centres, with 3% missing values beyond the first three samples."""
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
