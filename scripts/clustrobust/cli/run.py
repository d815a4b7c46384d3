"""`clustrobust run`, `review` and `scorecard`, and the table that ends a run."""

import sys
from typing import Any

import click

from clustrobust._utils.text import aligned
from clustrobust.cli.options import REPLICATES, STUDY_OPTIONS, with_options
from clustrobust.files import LIST_SEPARATOR, read_tsv
from clustrobust.store.layout import Layout

HEADER = (
    "dataset",
    "algorithm",
    "status",
    "runs",
    "R",
    "adjusted",
    "silhouette",
    "recommended",
    "R over seeds",
    "scorecard",
    "caution",
)
FOOTNOTE = (
    "Robustness (R) is 1 if every setting gives the same clusters, and lower the more they differ.\n"
    "Stable is not the same as good, so also look at the silhouette and the caution."
)


@click.command()
@with_options(STUDY_OPTIONS)
@REPLICATES
def run(**options: Any) -> None:
    """Run the study on your own files or on GEO datasets.

    An INPUT is a table with genes in rows and samples in columns (TSV, CSV, text, xlsx, GCT, PCL or CDT, gzipped or
    not), a SOFT file, a series matrix, or an accession such as GDS2267 or GSE3431. For single cells, it is an h5ad
    file, or Cell Ranger's folder or h5 file. With no INPUT, the datasets are those of the sheet that --config names, or
    else of the last run into --out. `clustrobust inspect INPUT` shows how a file will be read.

    Open report.html in the results folder afterwards. A second run does only what is left or has changed. The exit
    code is 1 if anything failed.
    """
    _study("all", **options)


@click.command()
@with_options(STUDY_OPTIONS)
@REPLICATES
def scorecard(**options: Any) -> None:
    """Run the study, then score eight more qualities of each algorithm.

    Also measures how much each algorithm's output changes when the samples do. It has the options of `run` and
    reuses the results in --out, so `clustrobust scorecard --out DIR` is enough after a run.
    """
    _study("scorecard", **options)


@click.command()
@with_options(STUDY_OPTIONS)
@REPLICATES
def review(**options: Any) -> None:
    """Run the study, and show how robustness changes with the seed, the method variant and shuffled data.

    It has the options of `run` and reuses the results in --out, so `clustrobust review --out DIR` is enough after
    a run. It takes about six times as long. Later runs into that folder keep the review.
    """
    _study("review", **options)


def _study(target: str, **options: Any) -> None:
    # Imported here so that --help is instant.
    from clustrobust.cli.launch import finished
    from clustrobust.study.messages import closing_message, has_failures

    with_scorecard = target == "scorecard"
    with finished(target, **options) as layout:
        click.echo(closing_table(layout, with_scorecard))
        click.echo(closing_message(layout, with_scorecard, warned=True))
        sys.exit(int(has_failures(layout, with_scorecard)))


def closing_table(layout: Layout, scorecard: bool) -> str:
    def by_sweep(table: str) -> dict[tuple[str, str], dict[str, str]]:
        return {(row["dataset"], row["algorithm"]): row for row in read_tsv(layout.table(table))}

    recommended, totals = by_sweep("recommendations"), by_sweep("scorecard_totals")
    header = list(HEADER)
    if not layout.table("replicates").exists():
        header.remove("R over seeds")
    if not scorecard:
        header.remove("scorecard")
    rows = [header]
    for names, row in by_sweep("robustness").items():
        advice = recommended.get(names, {})
        cells = row | {
            "R": _rounded(row["robustness"]),
            "adjusted": _rounded(row["adjusted"]),
            "silhouette": _rounded(advice.get("silhouette", "")),
            "recommended": advice.get("run", ""),
            "R over seeds": "-".join(_rounded(row[end]) for end in ("low", "high") if row[end]),
            "scorecard": totals.get(names, {}).get("total", ""),
            "caution": advice.get("cautions", "").replace(LIST_SEPARATOR, "; "),
        }
        rows.append([cells[column] or "-" for column in header])
    return "\n".join(["", *aligned(rows), "", FOOTNOTE])


def _rounded(cell: str) -> str:
    return f"{float(cell):.3f}" if cell else ""
