"""Time exact robustness on ten independent random runs, the case with the most distinct pairs."""

from collections.abc import Callable
from functools import partial

import click
import numpy as np

import clustrobust
from benchmarks.measure import METHOD_NOTE, measure
from validation.console import print_header, print_row

RUNS = 10
CLUSTERS = 250
WARM_UP_ITEMS = 3000
# The size of the first cluster, as a share of the items. The other clusters divide the rest evenly.
CASES = {f"{CLUSTERS} even clusters": 1 / CLUSTERS, "one cluster holding 80%": 0.8}


@click.command(help=__doc__)
@click.option("--items", type=click.IntRange(CLUSTERS), default=200_000, show_default=True)
def main(items: int) -> None:
    click.echo(f"{items:,} items x {RUNS} runs, on one core. {METHOD_NOTE}\n")
    print_header("case", "CPU s", "wall s", "peak MB")
    for title, share in CASES.items():
        print_row(title, *measure(partial(metric_case, items, share)).cells())


def metric_case(items: int, first_share: float, warm_up: bool) -> Callable[[], object]:
    items = WARM_UP_ITEMS if warm_up else items
    first = round(first_share * items)
    run = np.concatenate([np.zeros(first, int), 1 + np.arange(items - first) % (CLUSTERS - 1)])
    rng = np.random.default_rng(0)
    labels = np.column_stack([rng.permutation(run) for _ in range(RUNS)])
    return lambda: clustrobust.robustness(labels)


if __name__ == "__main__":
    main()
