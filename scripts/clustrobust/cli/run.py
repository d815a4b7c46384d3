"""`clustrobust run` and `clustrobust scorecard`."""

import sys
from pathlib import Path
from typing import Any

import click

from clustrobust.cli.options import ALGORITHMS, CONFIG, READING, with_options

STUDY_OPTIONS = [
    click.argument("inputs", metavar="[INPUT]...", nargs=-1),
    click.option("--out", required=True, type=click.Path(file_okay=False, path_type=Path), help="Results folder."),
    ALGORITHMS,
    click.option("--cores", type=click.IntRange(1), help="Cores to use.  [default: all that it may]"),
    CONFIG,
    *READING,
    click.option(
        "--threshold",
        type=click.FloatRange(0, 1, min_open=True),
        help="Correlation threshold of paraclique's graph.  [default: the spectral pick]",
    ),
    click.option(
        "--graph/--no-graph",
        default=None,
        help="--no-graph skips the threshold scan, the graph and paraclique.  [default: graph]",
    ),
    click.option("--seed", type=click.IntRange(0), help="Seed of everything random.  [default: 1]"),
    click.option("--baseline", is_flag=True, help="Also run on the data shuffled within rows."),
    click.option("--retry-failed", is_flag=True, help="Run again what failed, timed out or was too large."),
    click.option(
        "--memory-mb", type=click.IntRange(1), help="Memory for all jobs together.  [default: 90% of what it may use]"
    ),
    click.option("--profile", help="A Snakemake profile: `slurm`, or the folder of your own."),
]


@click.command()
@with_options(STUDY_OPTIONS)
def run(**options: Any) -> None:
    """Run the study on your own files or on GEO datasets.

    An INPUT is a table with genes in rows and samples in columns (TSV, CSV, text, xlsx, GCT, PCL or CDT, gzipped or
    not), a SOFT file, a series matrix, or an accession such as GDS2267 or GSE3431. With no INPUT, the datasets are
    those of the sheet that --config names, or else of the last run into --out. `clustrobust inspect INPUT` shows how a
    file will be read.

    Open report.html in the results folder afterwards. A second run does only what is left or has changed. The exit
    code is 1 if anything failed.
    """
    _study("all", **options)


@click.command()
@with_options(STUDY_OPTIONS)
def scorecard(**options: Any) -> None:
    """Run the study, then score seven more qualities of each algorithm.

    Also measures how much each algorithm's output changes when the samples do. It takes what `run` takes and reuses
    what `run` has left in --out, so `clustrobust scorecard --out DIR` is enough after a run.
    """
    _study("scorecard", **options)


def _study(
    target: str,
    out: Path,
    cores: int | None,
    retry_failed: bool,
    memory_mb: int | None,
    profile: str | None,
    **asked: Any,
) -> None:
    # Imported here so that --help is instant.
    from clustrobust.cli.launch import launch
    from clustrobust.cli.request import read_request
    from clustrobust.cli.table import closing_table
    from clustrobust.folder.layout import Layout
    from clustrobust.machine import usable_cores
    from clustrobust.study.closing import closing_message, has_failures
    from clustrobust.study.opening import occupied

    layout, with_scorecard = Layout(out.absolute()), target == "scorecard"
    request = read_request(layout, **asked)
    with occupied(request.study, request.inputs, also=[*request.files, layout.workflow_log]) as lock:
        launch(
            layout,
            request.save(),
            target,
            lock=lock,
            cores=cores or usable_cores(),
            retry_failed=retry_failed,
            memory_mb=memory_mb,
            profile=profile,
        )
        click.echo(closing_table(layout, with_scorecard))
        click.echo(closing_message(layout, with_scorecard, warned=True))
        sys.exit(int(has_failures(layout, with_scorecard)))
