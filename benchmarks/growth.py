"""Measure how time and memory grow with the rows, on matrices resampled with noise from FILE."""

import tempfile
from collections import defaultdict
from collections.abc import Mapping
from concurrent.futures.process import BrokenProcessPool
from functools import partial
from pathlib import Path

import click
import numpy as np

from benchmarks import cases
from benchmarks.measure import METHOD_NOTE, Usage, in_child, measure
from clustrobust.algorithms.method import Shape
from clustrobust.algorithms.registry import MODULES, declaration
from clustrobust.errors import ClustrobustError
from clustrobust.jobs.resources import Estimate, Resources
from clustrobust.study.estimates import scan_memory_mb
from validation.console import only_option, print_header, print_row, short_errors

SCAN = "scan"


def row_counts(context: click.Context, parameter: click.Parameter, text: str) -> list[int]:
    return sorted({click.IntRange(10)(count, parameter, context) for count in text.split(",")})


@click.command(help=__doc__, context_settings={"show_default": True})
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("--rows", default="4500,9000,22500,45000", callback=row_counts, metavar="N,...", help="The sizes.")
@click.option("--samples", type=click.IntRange(3), help="Default: as many as FILE has.")
@only_option([SCAN, *MODULES])
@click.option("--cores", type=click.IntRange(1), default=1, help="The most threads that a step may use.")
@click.option("--threshold", type=click.FloatRange(0, 1), default=0.9, help="Of paraclique's graph, at every size.")
@short_errors()
def main(file: Path, rows: list[int], samples: int | None, only: list[str], cores: int, threshold: float) -> None:
    click.echo(f"Resampled with noise from {file.name}. Cores: {cores}. Paraclique's threshold: {threshold}.")
    click.echo(f"{METHOD_NOTE} Declared memory is what the workflow would ask for.\n")
    print_header("step", "shape", "edges", "CPU s", "wall s", "peak MB", "declared MB", "declared / peak")
    measured: dict[str, dict[int, Usage]] = defaultdict(dict)
    for count in rows:
        with tempfile.TemporaryDirectory() as name:
            shape = in_child(cases.write_matrix, Path(name), file, count, samples)
            for step in only:
                size = f"{count:,} x {shape.samples}"
                try:
                    usage, edges, declared = measure_step(Path(name), step, shape, cores, threshold)
                except (ClustrobustError, BrokenProcessPool, MemoryError) as error:
                    print_row(step, size, f"did not finish: {error}", *[""] * 5)
                    continue
                measured[step][count] = usage
                ratio = declared / usage.peak_mb
                verdict = f"{ratio:.2f} **too low**" if ratio < 1 else f"{ratio:.2f}"
                print_row(step, size, f"{edges:,}" if edges else "", *usage.cells(), f"{declared:,}", verdict)
    print_slopes(measured)
    if any(len(measured[step]) < len(rows) for step in only):
        raise click.ClickException("Some steps did not finish.")


def measure_step(folder: Path, step: str, shape: Shape, cores: int, threshold: float) -> tuple[Usage, int, int]:
    """What the step used, the edges of its graph if it has one, and its declared memory."""
    if step == SCAN:
        edges = in_child(cases.scan_edges, folder, cores)
        case, threads = partial(cases.scan_case, folder, cores), cores
        estimate = Estimate(memory_mb=lambda shape: scan_memory_mb(*shape[:4]))
    else:
        method = declaration(step)
        edges = in_child(cases.write_graph, folder, threshold, cores) if method.needs_graph else 0
        case, threads = partial(cases.sweep_case, folder, step, cores), min(cores, method.max_threads)
        estimate = Estimate(memory_mb=method.memory_mb)
    return measure(case), edges, Resources(estimate, shape._replace(edges=edges), {}).memory_mb(threads)


def print_slopes(measured: Mapping[str, Mapping[int, Usage]]) -> None:
    click.echo("\nLeast-squares slopes against the rows, on log-log axes.\n")
    print_header("step", "CPU time", "declared order of time", "peak memory")
    for step, usages in measured.items():
        if len(usages) > 1:
            cpu, _, memory = np.polyfit(np.log(list(usages)), np.log(list(usages.values())), 1)[0]
            order = 2 if step == SCAN else declaration(step).complexity
            print_row(step, f"{cpu:.2f}", "exponential" if order == np.inf else order, f"{memory:.2f}")


if __name__ == "__main__":
    main()
