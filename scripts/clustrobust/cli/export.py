"""`clustrobust export`: one run's clusters, or the cores, for enrichment tools."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import click

from clustrobust.errors import InputError
from clustrobust.folder.layout import Layout

if TYPE_CHECKING:
    from clustrobust.api.loading import Results


@click.command()
@click.argument("results", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.argument("dataset")
@click.argument("algorithm")
@click.option("--run", "run_name", metavar="NAME", help="The run, such as k=200. Default: the recommended one.")
@click.option("--cores", is_flag=True, help="The groups that every run keeps together, instead of one run.")
@click.option("--out", "prefix", metavar="PREFIX", required=True, help="Where to write, less the file endings.")
def export(results: Path, dataset: str, algorithm: str, run_name: str | None, cores: bool, prefix: str) -> None:
    """Write clusters as gene lists for enrichment tools.

    RESULTS is the folder of a finished study.

    \b
    PREFIX.tsv             id, symbol, cluster, sign and robustness of each member
    PREFIX.gmt             one gene set per cluster
    PREFIX.background.txt  every gene that took part in clustering
    """
    from clustrobust.api.loading import load
    from clustrobust.data.expression import Expression
    from clustrobust.metrics.cores import find_cores
    from clustrobust.metrics.gene_lists import write_gene_lists
    from clustrobust.metrics.robustness import count_pairs

    if cores and run_name is not None:
        raise click.UsageError("Give --run or --cores, not both.")
    if prefix.endswith("/") or Path(prefix).name in ("", ".."):
        raise click.UsageError("--out is the start of a file name, such as lists/ward, not a folder.")
    study = load(results)
    runs, items = study.runs(dataset, algorithm)
    stored = Layout(results).expression(dataset)
    expression = Expression.load(stored) if stored.exists() and stored.stat().st_size else None
    if expression is None or len(expression.items) != len(items):
        raise InputError(f"{stored} is missing or does not match the memberships. Run the study again.")
    if cores:
        chosen = find_cores(runs)
    else:
        names = [run.name for run in runs]
        run_name = run_name or _recommended(study, dataset, algorithm, names)
        if run_name not in names:
            raise InputError(f"There is no run {run_name!r}. Choose from: {', '.join(names)}.")
        chosen = runs[names.index(run_name)]
    if len(chosen.sizes) == 0:
        lacking = "cores" if cores else f"clusters at {chosen.name}"
        raise InputError(f"{algorithm} has no {lacking} on {dataset}. Choose a run with --run.")
    description = f"{dataset} {algorithm} {chosen.name}"
    try:
        paths = write_gene_lists(prefix, chosen, expression, count_pairs(runs).item_robustness(), description)
    except OSError as error:
        raise InputError(f"{prefix}: cannot be written ({error.strerror}). Check --out.") from error
    click.echo(f"Wrote {len(chosen.sizes):,} clusters ({description}) to {', '.join(map(str, paths))}")


def _recommended(study: "Results", dataset: str, algorithm: str, names: Sequence[str]) -> str:
    reason = "tables/recommendations.tsv has no row for it"
    for row in study.tables["recommendations"].itertuples() if "recommendations" in study.tables else ():
        if (row.dataset, row.algorithm) == (dataset, algorithm):
            if row.run:
                return row.run
            reason = row.basis
    raise InputError(
        f"No run of {algorithm} on {dataset} is recommended: {reason}. "
        f"Use --cores, or --run with one of: {', '.join(names)}."
    )
