"""Wall time and memory of `clustrobust choose`, from the file to the figures."""

import tempfile
from pathlib import Path

import pandas as pd

from benchmarks.choosing.datasets import load
from benchmarks.choosing.planted import planted
from benchmarks.command import CORES, timed_choose
from benchmarks.resample import resample
from clustrobust.files import read_tsv
from clustrobust.store.layout import Layout
from validation.console import print_header, print_row


def small(folder: Path, seed: int) -> None:
    _compare({"yeast RNA-seq": load("yeast RNA-seq", folder).matrix, "planted": planted(3000, 50, 20, seed)[0]})


def large(folder: Path, seed: int) -> None:
    stretched = resample(load("E. coli", folder).matrix.to_numpy(), 20_000, 100, seed)
    frame = pd.DataFrame(stretched).rename(index="g{}".format, columns="s{}".format)
    _compare({"E. coli, resampled": frame, "planted": planted(20_000, 100, 40, seed)[0]})


def _compare(matrices: dict[str, pd.DataFrame]) -> None:
    _timed(planted(300, 12, 3, 0)[0])  # so that the kernels are compiled
    print_header("data", "shape", "chosen", f"wall s, {CORES} cores", "peak GiB, all processes")
    for name, matrix in matrices.items():
        chosen, seconds, peak = _timed(matrix)
        print_row(name, "{:,} x {}".format(*matrix.shape), chosen, f"{seconds:,.0f}", f"{peak / 2**30:.1f}")


def _timed(matrix: pd.DataFrame) -> tuple[str, float, int]:
    with tempfile.TemporaryDirectory() as scratch:
        table, out = Path(scratch, "data.tsv"), Path(scratch, "out")
        matrix.round(4).to_csv(table, sep="\t", index_label="gene")
        seconds, peak = timed_choose(table, out, "--transform=none")
        (row,) = read_tsv(Layout(out).table("choice"))
        return f"{row['algorithm']}:{row['run']}", seconds, peak
