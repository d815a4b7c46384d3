"""`clustrobust score`: robustness of runs made by any tool."""

import json
from pathlib import Path
from typing import Any

import click

from clustrobust._utils.text import aligned
from clustrobust.api.robustness import RUN_COLUMNS, headline, shown, summarise
from clustrobust.cli.options import ENCODING, WORKSHEET
from clustrobust.cli.overwriting import has_header, refuse_unless_ours
from clustrobust.errors import InputError
from clustrobust.io.notes import Notes


@click.command()
@click.argument("file", type=click.Path(path_type=Path))
@click.option("--json", "as_json", is_flag=True, help="Print JSON, with the agreement of every two runs.")
@click.option(
    "--runs",
    metavar="PATTERN",
    multiple=True,
    help="The columns that are runs, such as 'RNA_snn_res.*'. '!batch' leaves one out. May be repeated.",
)
@click.option(
    "--unclustered",
    metavar="LABEL",
    multiple=True,
    help="Another label that means no cluster, such as WGCNA's grey or 0. May be repeated.",
)
@click.option(
    "--items",
    "items_path",
    metavar="OUT",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Write each row's robustness and core to this TSV file.",
)
@click.option(
    "--usable",
    type=click.IntRange(1),
    metavar="N",
    help="How many rows were clustered, if the file also lists some that were filtered out.  [default: all]",
)
@WORKSHEET
@ENCODING
def score(file: Path, as_json: bool, items_path: Path | None, usable: int | None, **options: Any) -> None:
    """Give the robustness (R) of clusterings made by any tool.

    FILE is a table (TSV, CSV or xlsx, gzipped or not) with a header, a row for each gene, sample or cell, and a column
    for each run. It holds the clusters' numbers or names. A blank, NA or -1 is unclustered, and 3|7 is in two clusters.
    FILE may also be an h5ad file, whose `obs` has the runs.

    \b
        item   k=2  k=3
        geneA  1    1
        geneB  1    2
        geneC  2    NA
    """
    from clustrobust.io.labels.read import read_memberships
    from clustrobust.metrics.assess import ITEM_COLUMNS, assess, write_items
    from clustrobust.metrics.robustness import check_usable, ever_clustered

    if items_path and items_path.resolve() == file.resolve():
        raise InputError(f"--items would overwrite {file}. Give it another name.")
    if items_path:
        refuse_unless_ours(items_path, has_header(items_path, ITEM_COLUMNS), "--items")
    notes = Notes()
    items, runs = read_memberships(file, notes=notes, **options)
    check_usable(runs, usable, "--usable")
    if len(runs) > len(items):
        notes.warn(f"{len(runs)} runs of only {len(items)} rows. Is the table transposed?")
    for warning in notes.warnings:
        click.echo(f"Warning: {warning}", err=True)
    assessment = assess(runs, None, ordered=True, nested=False, seed=0, usable=usable)
    if items_path:
        try:
            write_items(items_path, items, assessment, verbatim=False)
        except OSError as error:
            raise InputError(f"{items_path}: cannot be written ({error.strerror}). Check --items.") from error
    result = summarise(len(items), assessment.tables())
    click.echo(json.dumps(result | {"warnings": notes.warnings}, indent=2) if as_json else _as_text(result))
    if not as_json and not usable and 0 < (clustered := ever_clustered(runs)) < len(items):
        click.echo(
            f"Only {clustered:,} of the {len(items):,} rows are ever in a cluster. If the others were filtered out "
            f"before clustering, the chance level is too low here. Give --usable {clustered}."
        )


def _as_text(result: dict[str, Any]) -> str:
    table = [list(RUN_COLUMNS), *([shown(value) for value in row.values()] for row in result["by_run"])]
    return "\n".join(
        [
            *(f"{name:<14}{value}" for name, value in headline(result)),
            "",
            *aligned(table),
            "",
            "Robustness (R) says how stable the clusters are, not how good they are.",
            "`clustrobust run` also checks them against the expression data.",
        ]
    )
