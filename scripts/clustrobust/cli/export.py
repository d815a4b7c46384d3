"""`clustrobust export`: one run's clusters, or the cores, for enrichment tools."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING
from zipfile import BadZipFile

import click

from clustrobust.cli.overwriting import has_header, refuse_unless_ours, rows_of
from clustrobust.errors import InputError
from clustrobust.store.layout import Layout, key
from clustrobust.store.publish import why_stale

if TYPE_CHECKING:
    from clustrobust.api.load import Results
    from clustrobust.data.expression import Expression


@click.command()
@click.argument("results", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.argument("dataset")
@click.argument("algorithm")
@click.option("--run", "run_name", metavar="NAME", help="The run, such as k=200. Default: the recommended one.")
@click.option("--cores", is_flag=True, help="The groups that every run keeps together, instead of one run.")
@click.option(
    "--out", "prefix", metavar="PREFIX", required=True, help="The path of the output files, without their endings."
)
def export(results: Path, dataset: str, algorithm: str, run_name: str | None, cores: bool, prefix: str) -> None:
    """Write clusters as gene lists for enrichment tools.

    RESULTS is the folder of a finished study.

    \b
    PREFIX.tsv             id, symbol, cluster, sign and robustness of each member
    PREFIX.gmt             one gene set per cluster
    PREFIX.background.txt  every gene that took part in clustering
    """
    from clustrobust.api.load import open_results
    from clustrobust.metrics.cluster_cores import find_cores
    from clustrobust.metrics.gene_lists import write_gene_lists
    from clustrobust.metrics.robustness import count_pairs

    if cores and run_name is not None:
        raise click.UsageError("Give --run or --cores, not both.")
    if prefix.endswith("/") or Path(prefix).name in ("", ".."):
        raise click.UsageError("--out is the start of a file name, such as lists/ward, not a folder.")
    _refuse_to_overwrite(prefix)
    study = open_results(results)
    if (dataset, algorithm) in study.unlisted:
        raise InputError(f"{algorithm} on {dataset} is no longer part of the study in {study.folder}. Run it again.")
    runs, items = study.runs(dataset, algorithm)
    expression = _expression(Layout(study.folder), dataset, items.tolist())
    if dataset in study.changed:
        click.echo(f"Warning: {study.changed[dataset]}", err=True)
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


def _refuse_to_overwrite(prefix: str) -> None:
    """The lists have no header. They are an earlier export's if they stand beside its table, and have its form."""
    from clustrobust.metrics.gene_lists import MEMBER_COLUMNS, gene_list_paths

    table, sets, background = gene_list_paths(prefix)
    refuse_unless_ours(table, has_header(table, MEMBER_COLUMNS), "--out")
    rows = rows_of(sets) or [[]]
    are_ours = table.exists() and all(row[:1] == [f"cluster_{number}"] for number, row in enumerate(rows, 1))
    refuse_unless_ours(sets, are_ours, "--out")
    genes = rows_of(background) or []
    covers_sets = {gene for row in rows for gene in row[2:]} <= {"\t".join(row) for row in genes}
    refuse_unless_ours(background, are_ours and covers_sets, "--out")


def _expression(layout: Layout, dataset: str, items: list[str]) -> "Expression":
    from clustrobust.data.expression import Expression

    stored = layout.expression(dataset)
    with suppress(OSError, EOFError, ValueError, BadZipFile):
        if not why_stale(layout.status("prepare", key(dataset)), stored):
            expression = Expression.load(stored)
            if list(expression.items) == items:
                return expression
    raise InputError(f"{stored} is missing, damaged, or of other data than the memberships. Run the study again.")


def _recommended(study: "Results", dataset: str, algorithm: str, names: Sequence[str]) -> str:
    if "recommendations" in study.tables.flaws:
        raise InputError(f"{study.tables.flaws['recommendations']} Or name a run with --run.")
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
