"""Wall time and memory of `clustrobust choose` on generated samples and cells, from the file to the figures."""

import tempfile
from pathlib import Path

import anndata
import numpy as np
import pandas as pd
from scipy.sparse import csr_array, vstack

import clustrobust
from benchmarks.command import CORES, timed_choose
from benchmarks.grouping.samples import planted
from benchmarks.measure import in_child
from validation.console import print_header, print_row

GENES, TYPES, MEDIAN_DEPTH = 20_000, 12, 4000
BLOCK = 2000  # cells


def many_samples(folder: Path) -> None:
    print_header("samples", "clusters, of 4", "Rand", f"wall s, {CORES} cores", "peak GiB, all processes")
    for count in (100, 300, 1000):
        matrix, classes = planted((count // 4,) * 4, 0.5, 0)
        with tempfile.TemporaryDirectory() as scratch:
            frame = pd.DataFrame(matrix.round(4)).rename(index="g{}".format, columns="s{}".format)
            frame.to_csv(Path(scratch, "data.tsv"), sep="\t", index_label="gene")
            pd.Series(classes, frame.columns, name="type").to_csv(labels := Path(scratch, "labels.csv"))
            print_row(count, *_measured(Path(scratch, "data.tsv"), "--items=samples", f"--labels={labels}"))


def many_cells(folder: Path) -> None:
    print_header(
        "cells", "values not 0", f"clusters, of {TYPES}", "Rand", f"wall s, {CORES} cores", "peak GiB, all processes"
    )
    for count in (10_000, 30_000, 100_000):
        with tempfile.TemporaryDirectory() as scratch:
            values = in_child(write_cells, file := Path(scratch, "data.h5ad"), count)
            print_row(f"{count:,}", f"{values:,}", *_measured(file, "--labels=type"))


def write_cells(path: Path, count: int) -> int:
    """Types of unequal size, each of which changes 3% of the genes. Returns how many counts are not 0."""
    random = np.random.default_rng(0)
    shares = random.lognormal(0, 1.5, GENES) * np.exp(
        random.normal(size=(TYPES, GENES)) * 1.5 * (random.random((TYPES, GENES)) < 0.03)
    )
    shares /= shares.sum(axis=1, keepdims=True)
    weights = 1 / np.arange(1, TYPES + 1)
    types, depths = (
        random.choice(TYPES, count, p=weights / weights.sum()),
        random.lognormal(np.log(MEDIAN_DEPTH), 0.4, count),
    )
    blocks = (slice(start, start + BLOCK) for start in range(0, count, BLOCK))
    counts = vstack(
        [csr_array(random.poisson(shares[types[rows]] * depths[rows, None]).astype(np.float32)) for rows in blocks]
    )
    obs = pd.DataFrame({"type": types}, index=[f"cell{number}" for number in range(count)])
    with anndata.settings.override(allow_write_nullable_strings=True):
        anndata.AnnData(counts, obs).write_h5ad(path)
    return counts.nnz


def _measured(source: Path, *options: str) -> list[object]:
    seconds, peak = timed_choose(source, out := source.with_name("out"), *options)
    tables = clustrobust.load(out).choice("data")
    return [
        len(tables["clusters"]),
        f"{tables['labels']['adjusted_rand'][0]:.2f}",
        f"{seconds:,.0f}",
        f"{peak / 2**30:.1f}",
    ]
