"""The three ways of finding modules that the benchmarks compare."""

import warnings
from collections.abc import Sequence
from functools import cache
from pathlib import Path

import pandas as pd

import clustrobust
from benchmarks.choosing.datasets import load
from clustrobust._utils.machine import usable_cores
from clustrobust.api.gene_modules import Choice
from clustrobust.selection.genes.verdict import near_best
from validation.harness import run_r


def run_choose(matrix: pd.DataFrame, sample_table: Path | None, seed: int) -> Choice:
    with warnings.catch_warnings(action="ignore", category=UserWarning):
        return clustrobust.choose(matrix, sample_table=sample_table, seed=seed, threads=usable_cores())


@cache
def chosen(name: str, folder: Path, seed: int) -> Choice:
    data = load(name, folder)
    return run_choose(data.matrix, data.sample_table, seed)


def single_run(choice: Choice) -> Choice:
    """Of the candidates whose score is near the best, the run that has the fewest modules."""
    near = near_best(choice.candidates[choice.candidates["clusters"] > 0])
    with warnings.catch_warnings(action="ignore", category=UserWarning):
        return choice.take(str(near["candidate"][near["clusters"].idxmin()]))


def wgcna(matrices: Sequence[pd.DataFrame], power: int | None = None) -> tuple[list[pd.Series], int]:
    """The R package's modules in each matrix, with -1 for grey; and its power for the first. R is slow to start."""
    inputs = {f"matrix{number}": matrix.to_numpy(float) for number, matrix in enumerate(matrices, 1)}
    found = run_r("wgcna_tutorial", "WGCNA", inputs, [len(matrices), *([power] if power else [])])
    labels = (found[f"modules{number}"].ravel().astype(int) - 1 for number in range(1, len(matrices) + 1))
    return list(map(pd.Series, labels, (matrix.index for matrix in matrices))), int(found["power1"].item())
