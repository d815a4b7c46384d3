"""Run our sweeps and the original programs on FILE with the same cores, and print a Markdown table."""

import tempfile
from functools import partial
from pathlib import Path

import click

from benchmarks.cases import cliques_case, spectral_threshold, sweep_case, write_graph, write_matrix
from benchmarks.measure import METHOD_NOTE, Usage, in_child, measure
from benchmarks.originals import R_PACKAGES, measure_r, networkx_case
from clustrobust.algorithms.hierarchical import LINKAGES
from validation.console import only_option, print_header, print_row, require_r, short_errors

# Each part's title and peer.
PARTS = {
    "linkage": ("four linkages, each with its own distances", "R dist once, hclust, cutree"),
    "som": ("SOM", "R som"),
    "wgcna": ("WGCNA", "R blockwiseModules"),
    "kmeans": ("k-means, to convergence", "R kmeans with its defaults, same starts"),
    "cliques": ("all maximum cliques", "networkx max_weight_clique, one clique"),
    "qt": ("exact QT", "none"),
}


@click.command(help=__doc__)
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@only_option(list(PARTS))
@click.option("--cores", type=click.IntRange(1), default=1, show_default=True, help="Our threads, and R's for BLAS.")
@click.option("--threshold", type=click.FloatRange(0, 1), help="Of the graph for cliques. Default: the spectral pick.")
@short_errors()
def main(file: Path, only: list[str], cores: int, threshold: float | None) -> None:
    require_r({part: [R_PACKAGES[part]] for part in only if part in R_PACKAGES})
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        shape = in_child(write_matrix, folder, file)
        click.echo(f"{file.name}: {shape.items:,} x {shape.samples}. Cores: {cores}.")
        if "cliques" in only:
            threshold = in_child(spectral_threshold, folder, cores) if threshold is None else threshold
            click.echo(f"The graph at {threshold} has {in_child(write_graph, folder, threshold, cores):,} edges.")
        click.echo(f"{METHOD_NOTE} A ratio is the peer's time over ours.\n")
        figures = [f"{side} {unit}" for side in ("our", "peer's") for unit in ("CPU s", "wall s", "peak MB")]
        print_header("sweep", "peer", *figures, "CPU ratio", "wall ratio")
        for part in only:
            usage, peer = measure_ours(folder, part, cores), measure_peer(folder, part, cores)
            compared = [*peer.cells(), *(f"{peer[i] / usage[i]:,.1f}" for i in (0, 1))] if peer else [""] * 5
            print_row(*PARTS[part], *usage.cells(), *compared)


def measure_ours(folder: Path, part: str, cores: int) -> Usage:
    if part == "cliques":
        return measure(partial(cliques_case, folder))
    usages = [measure(partial(sweep_case, folder, name, cores)) for name in (LINKAGES if part == "linkage" else [part])]
    cpu, wall, peak = zip(*usages, strict=True)
    return Usage(sum(cpu), sum(wall), max(peak))


def measure_peer(folder: Path, part: str, cores: int) -> Usage | None:
    if part == "cliques":
        return measure(partial(networkx_case, folder))
    return measure_r(folder, part, cores) if part in R_PACKAGES else None


if __name__ == "__main__":
    main()
