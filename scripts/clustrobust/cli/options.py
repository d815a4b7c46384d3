"""What several subcommands share: their options, and the check before an output file is overwritten."""

import csv
import gzip
import os
from collections.abc import Callable, Sequence
from contextlib import suppress
from itertools import islice
from pathlib import Path

import click

from clustrobust.errors import InputError

Command = Callable[..., None]
Option = Callable[[Command], Command]

ALGORITHMS: Option = click.option(
    "--algorithms",
    metavar="A,B",
    help="Any of average, complete, mcquitty, ward, kmeans, som, qt, wgcna, paraclique, nnn, click, signed_wgcna, "
    "ica, leiden, and those that --config defines.  [default: the first eleven; for cells, leiden; for choose, see "
    "its manual]",
)
CONFIG: Option = click.option(
    "--config",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="YAML with settings, plug-ins, limits or a dataset sheet.",
)
WORKSHEET: Option = click.option(
    "--worksheet", metavar="NAME", help="The sheet of a workbook.  [default: the first with a table]"
)
ENCODING: Option = click.option(
    "--encoding", metavar="NAME", help="The encoding of a text file, such as shift_jis.  [default: utf-8 or cp1252]"
)
# Each is a column of the dataset sheet.
READ_OPTIONS: list[Option] = [
    click.option(
        "--samples",
        metavar="PATTERN",
        multiple=True,
        help="The samples' names, such as 'LFQ intensity *'. '!blank*' excepts some. May be repeated.",
    ),
    click.option(
        "--drop-rows", metavar="PATTERN", multiple=True, help="Ids to leave out, such as 'ERCC-*'. May be repeated."
    ),
    click.option("--id-column", metavar="NAME", help="The column of ids.  [default: the first that tells rows apart]"),
    WORKSHEET,
    ENCODING,
    click.option(
        "--decimal", type=click.Choice(["point", "comma"]), help="The decimal mark.  [default: as the numbers show]"
    ),
    click.option(
        "--missing", metavar="VALUE", multiple=True, help="A further value that means a gap. May be repeated."
    ),
    click.option(
        "--symbols", metavar="FILE|GPL", help="Gene symbols, from a table of ids and symbols or from a GEO platform."
    ),
    click.option("--transpose", flag_value="yes", default=None, help="The files have samples in rows."),
    click.option(
        "--transform",
        type=click.Choice(["auto", "log2", "log2p1", "logcpm", "none"]),
        help="log2p1 is for TPM and FPKM, and logcpm for counts; auto decides and says why.  [default: auto]",
    ),
    click.option(
        "--scale",
        type=click.Choice(["none", "rows"]),
        help="rows standardises each gene; without it Euclidean methods mostly sort genes by abundance.",
    ),
    click.option("--top", type=click.IntRange(3), metavar="N", help="Keep only the N most variable genes."),
    click.option("--layer", metavar="NAME", help="An h5ad file's matrix: X, raw or a layer.  [default: its counts]"),
    click.option("--embedding", metavar="NAME", help="Cluster an h5ad file's own embedding, such as X_pca."),
    click.option(
        "--min-samples", type=click.IntRange(2), help="Fewest values that an item needs.  [default: half the samples]"
    ),
]
STUDY_OPTIONS: list[Option] = [
    click.argument("inputs", metavar="[INPUT]...", nargs=-1),
    click.option("--out", required=True, type=click.Path(file_okay=False, path_type=Path), help="Results folder."),
    ALGORITHMS,
    click.option("--cores", type=click.IntRange(1), help="Cores to use.  [default: all that it may]"),
    CONFIG,
    *READ_OPTIONS,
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


REPLICATES: Option = click.option(
    "--replicates",
    type=click.IntRange(1, 100),
    metavar="N",
    help="Run each random algorithm with N seeds, for the range of its R.  [default: 1; 5 in a review]",
)


# The options that several subcommands share.


def with_options(options: Sequence[Option]) -> Option:
    def decorate(command: Command) -> Command:
        for option in reversed(options):
            command = option(command)
        return command

    return decorate


# `score` and `export` write over their own earlier output, and over nothing else.


def rows_of(path: Path, most: int | None = None) -> list[list[str]] | None:
    """None for what is no table of ours."""
    opener = gzip.open if path.suffix == ".gz" else open
    with suppress(OSError, EOFError, ValueError, csv.Error):
        if path.is_file():
            with opener(path, "rt", encoding="utf-8", newline="") as stream:
                return list(islice(csv.reader(stream, delimiter="\t"), most))
    return None


def has_header(path: Path, header: Sequence[str]) -> bool:
    """The first row comes first, since a user's file may be a large matrix."""
    return rows_of(path, 1) == [list(header)] and rows_of(path) is not None


def refuse_unless_own(path: Path, is_own: bool, flag: str) -> None:
    if os.path.lexists(path) and not is_own:
        raise InputError(f"{flag} would overwrite {path}, which this command did not write. Give it another name.")
