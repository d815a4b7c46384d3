"""`clustrobust assign`: new samples, put into the subtypes or described by the modules that `choose` found."""

from pathlib import Path
from typing import Any

import click

from clustrobust._utils.text import counted
from clustrobust.cli.options import FILE_OPTIONS, TRANSFORM, with_options
from clustrobust.cli.overwriting import refuse_unless_ours, rows_of
from clustrobust.errors import InputError
from clustrobust.store.layout import GENE_LEVELS


@click.command()
@click.argument("results", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.argument("new_file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("--out", required=True, type=click.Path(dir_okay=False, path_type=Path), help="The TSV file to write.")
@click.option("--dataset", metavar="NAME", help="The dataset whose clusters are used, if RESULTS has several.")
@click.option("--level", type=click.Choice(list(GENE_LEVELS)), default="chosen", help="The level.  [default: chosen]")
@with_options([*FILE_OPTIONS, TRANSFORM])
def assign(results: Path, new_file: Path, out: Path, dataset: str | None, level: str, **options: Any) -> None:
    """Put new samples into the clusters of samples in RESULTS, or give its gene modules' eigengenes in them.

    RESULTS is a folder that `choose` or `grade` wrote. NEW_FILE has a header, a row for each gene, and a column for
    each sample. Genes are matched by name, and unlogged values are transformed as those of RESULTS were.
    """
    # Imported here so that --help is instant.
    from clustrobust.api.assign import assign_from_folder
    from clustrobust.store.dataframes import write_frame

    if out.suffix.lower() in (".csv", ".xlsx"):
        raise InputError(f"--out {out}: the table is written with tabs, so give it a name that ends in .tsv.")
    refuse_unless_ours(out, _is_ours(out) and out.resolve() != new_file.resolve(), "--out")
    if out.resolve().is_relative_to(results.resolve() / "choice"):
        raise InputError(f"--out {out} is among the results of choose. Give it another place.")
    table, warnings = assign_from_folder(results, new_file, dataset, level, options)
    for warning in warnings:
        click.echo(f"Warning: {warning}", err=True)
    try:
        write_frame(out, table.reset_index())
    except OSError as error:
        raise InputError(f"{out}: cannot be written ({error.strerror}). Check --out.") from error
    what = "clusters" if "cluster" in table else "eigengenes"
    click.echo(f"Wrote the {what} of {counted(len(table), 'sample')} to {out}.")


def _is_ours(path: Path) -> bool:
    header = next(iter(rows_of(path, 1) or []), [])
    eigengenes = ["sample", *(f"cluster_{number}" for number in range(1, max(2, len(header))))]
    clusters = ["sample", "cluster", "confidence", "correlation"]
    return header in (eigengenes, clusters, [*clusters, "label"])
