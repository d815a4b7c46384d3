"""A full-size stand-in for the study: 24 generated matrices of about the paper's shapes and edge counts.

It measures cost alone. Its robustness values say nothing about the paper's datasets.
"""

from collections.abc import Sequence
from pathlib import Path

import click
import numpy as np

from benchmarks.resample import resample
from benchmarks.study import time_study
from clustrobust._utils.arrays import Floats
from clustrobust.data.prepare import prepare
from clustrobust.files import write_tsv
from clustrobust.graph.edges import count_edges
from clustrobust.tables.published import published_rows

# Approximate platform sizes.
ROWS = {"Saccharomyces": 9_335, "Drosophila": 14_000, "Escherichia": 10_000, "Penicillium": 15_500, "Mus": 45_000}
UNKNOWN_SAMPLES = 12
MIN_SAMPLES = 3  # as in the paper's sheet


@click.command(help=__doc__)
@click.argument("files", nargs=-1, required=True, type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("--out", required=True, type=click.Path(file_okay=False, path_type=Path), help="A new folder.")
@click.option("--cores", default=2, show_default=True)
def main(files: tuple[Path, ...], out: Path, cores: int) -> None:
    write_stand_in(files, out / "stand-in.tsv", cores)
    time_study(out / "stand-in.tsv", out, cores)


def write_stand_in(files: Sequence[Path], path: Path, threads: int) -> None:
    """The sheet at `path`, and its matrices beside it."""
    sources = [prepare(file)[0].matrix for file in files]
    sheet = []
    for seed, (name, paper) in enumerate(published_rows().items()):
        rows, samples = ROWS[paper["organism"].split()[0]], int(paper["series_samples"] or UNKNOWN_SAMPLES)
        # The source that has to repeat the fewest columns, and then is nearest in rows.
        source = min(sources, key=lambda found: (max(0, samples - found.shape[1]), abs(len(found) - rows)))
        matrix = resample(source, rows, samples, seed).round(4)
        threshold, edges = _threshold_for(matrix, int(paper["edges"]), threads)
        cells = ([f"row{number}", *row] for number, row in enumerate(matrix.tolist()))
        write_tsv(path.with_name(f"stand-in-{name}.tsv"), ["item", *(f"s{column}" for column in range(samples))], cells)
        sheet.append([f"stand-in-{name}", f"stand-in-{name}.tsv", threshold, "none", MIN_SAMPLES])
        edges_found = f"{edges:,} edges at {threshold} (paper {paper['edges']})"
        click.echo(f"stand-in-{name}: {rows:,} x {samples}; {edges_found}", err=True)
    write_tsv(path, ["dataset", "source", "threshold", "transform", "min_samples"], sheet)


def _threshold_for(matrix: Floats, edges: int, cores: int) -> tuple[float, int]:
    grid = [thousandths / 1000 for thousandths in range(600, 1000)]
    counts = np.array([count for _, count in count_edges(matrix, MIN_SAMPLES, grid, threads=cores)])
    nearest = int(np.argmin(abs(counts - edges)))
    return grid[nearest], int(counts[nearest])


if __name__ == "__main__":
    main()
