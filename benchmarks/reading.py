"""Time the reading of a large table beside pandas.read_csv."""

import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path

import click
import numpy as np
import pandas as pd

from benchmarks.measure import Usage, in_child, measure
from clustrobust.data.prepare import prepare
from clustrobust.io.read import read_source
from validation.console import print_header, print_row

FORMATS = {"counts": "%d", "three decimals": "%.3f", "every digit": "%.17g"}
READERS: dict[str, Callable[[Path], object]] = {
    "pandas.read_csv": partial(pd.read_csv, sep="\t", index_col=0),
    "reading": read_source,
    "reading and preparing": prepare,
}


@click.command(help=__doc__)
@click.option("--rows", type=click.IntRange(100), default=60_000, show_default=True)
@click.option("--columns", type=click.IntRange(3), default=1000, show_default=True)
@click.option("--repeats", type=click.IntRange(1), default=3, show_default=True)
def main(rows: int, columns: int, repeats: int) -> None:
    click.echo(f"{rows:,} x {columns:,}. The fastest of {repeats}, each in a fresh process, whose peak is given.\n")
    print_header("values", "reader", "CPU s", "x pandas", "peak MB", "x matrix")
    for kind, number_format in FORMATS.items():
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "table.tsv")
            in_child(write_table, path, rows, columns, number_format)
            rounds = [[measure(partial(reading_case, name, path)) for name in READERS] for _ in range(repeats)]
        best: list[Usage] = list(map(min, zip(*rounds, strict=True)))
        for name, (seconds, _, peak) in zip(READERS, best, strict=True):
            ratios = seconds / best[0].cpu_seconds, peak * 1e6 / (8 * rows * columns)
            print_row(kind, name, f"{seconds:.1f}", f"{ratios[0]:.1f}", f"{peak:,.0f}", f"{ratios[1]:.1f}")


def write_table(path: Path, rows: int, columns: int, number_format: str) -> None:
    rng = np.random.default_rng(0)
    line = "\t".join(["ENSG%011d", *[number_format] * columns]) + "\n"
    with path.open("w") as stream:
        stream.write("\t".join(["gene", *(f"S{column}" for column in range(columns))]) + "\n")
        for row in range(rows):
            stream.write(line % (row, *rng.lognormal(rng.normal(3, 2), 1, columns).tolist()))


def reading_case(reader: str, path: Path, warm_up: bool) -> Callable[[], object]:
    return path.stat if warm_up else partial(READERS[reader], path)


if __name__ == "__main__":
    main()
