"""Time our own numerical code against the library routine nearest to it, and print a Markdown table."""

import time
import tracemalloc
from collections.abc import Callable

import click
from threadpoolctl import threadpool_limits

from benchmarks.resample import resample
from benchmarks.rivals import COMPARISONS
from validation.console import only_option, print_header, print_row
from validation.sweeps import demo_matrix


@click.command(help=__doc__)
@only_option(list(COMPARISONS))
@click.option("--rows", type=click.IntRange(500), default=4000, show_default=True, help="Resampled from spellman.")
@click.option("--repeats", type=click.IntRange(1), default=3, show_default=True, help="The fastest one counts.")
def main(only: list[str], rows: int, repeats: int) -> None:
    source = demo_matrix("spellman")
    matrix = resample(source, rows, source.shape[1], seed=0)
    click.echo(
        f"{rows:,} x {matrix.shape[1]}, on one core, without imports or compilation. A ratio is the library's figure "
        "over ours. Memory is the peak that tracemalloc sees, which leaves out what a C library allocates itself.\n"
    )
    print_header("case", "library", "our CPU ms", "library's CPU ms", "time ratio", "memory ratio", "agree")
    with threadpool_limits(1):
        for name in only:
            comparison = COMPARISONS[name](matrix)
            agree = comparison.agree(comparison.run_clustrobust(), comparison.run_library())  # which also compiles
            our_ms, library_ms = (
                cpu_ms(work, repeats) for work in (comparison.run_clustrobust, comparison.run_library)
            )
            memory = peak_bytes(comparison.run_library) / peak_bytes(comparison.run_clustrobust)
            figures = (f"{figure:,.1f}" for figure in (our_ms, library_ms, library_ms / our_ms, memory))
            print_row(name, comparison.library, *figures, "yes" if agree else "no")


def cpu_ms(work: Callable[[], object], repeats: int) -> float:
    times = []
    for _ in range(repeats):
        start = time.process_time()
        work()
        times.append(time.process_time() - start)
    return 1000 * min(times)


def peak_bytes(work: Callable[[], object]) -> int:
    tracemalloc.start()
    work()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak


if __name__ == "__main__":
    main()
