"""The options that several subcommands share. Their choices and bounds come from the schemas."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

import click

from clustrobust._utils.schema import load_schema

Command = Callable[..., None]
Option = Callable[[Command], Command]

SHEET_COLUMNS = load_schema("sheet")["properties"]
CONFIG_KEYS = load_schema("config")["properties"]


def type_of(schema: Mapping[str, Any]) -> click.ParamType:
    """For a flag whose column or key is one of a few words, or a whole number."""
    if "enum" in schema:
        return click.Choice(schema["enum"])
    return click.IntRange(schema.get("minimum"), schema.get("maximum"))


ALGORITHMS: Option = click.option(
    "--algorithms",
    metavar="A,B",
    help="Any of average, complete, mcquitty, ward, kmeans, som, qt, wgcna, paraclique, nnn, click, signed_wgcna, "
    "ica, leiden, and those that --config defines.  [default: the first eleven; for cells, leiden; for choose, see "
    "the manual]",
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
FILE_OPTIONS: list[Option] = [
    click.option(
        "--samples",
        metavar="PATTERN",
        multiple=True,
        help="The samples' names, such as 'LFQ intensity *'. '!blank*' leaves those out. May be repeated.",
    ),
    click.option(
        "--drop-rows", metavar="PATTERN", multiple=True, help="Ids to leave out, such as 'ERCC-*'. May be repeated."
    ),
    click.option("--id-column", metavar="NAME", help="The column of ids.  [default: the first with distinct values]"),
    WORKSHEET,
    ENCODING,
    click.option("--decimal", type=type_of(SHEET_COLUMNS["decimal"]), help="The decimal mark.  [default: detected]"),
    click.option(
        "--missing", metavar="VALUE", multiple=True, help="Another value to read as missing. May be repeated."
    ),
    click.option(
        "--symbols", metavar="FILE|GPL", help="Gene symbols, from a table of ids and symbols or from a GEO platform."
    ),
    click.option("--transpose", flag_value="yes", default=None, help="The files have samples in rows."),
]
TRANSFORM: Option = click.option(
    "--transform",
    type=type_of(SHEET_COLUMNS["transform"]),
    help="log2p1 is for TPM and FPKM, and logcpm for counts; auto decides and says why.  [default: auto]",
)
# Each is a column of the dataset sheet.
READ_OPTIONS: list[Option] = [
    *FILE_OPTIONS,
    TRANSFORM,
    click.option(
        "--scale",
        type=type_of(SHEET_COLUMNS["scale"]),
        help="rows standardises each gene; without it Euclidean methods mostly sort genes by abundance.",
    ),
    click.option("--top", type=type_of(SHEET_COLUMNS["top"]), metavar="N", help="Keep only the N most variable genes."),
    click.option("--layer", metavar="NAME", help="An h5ad file's matrix: X, raw or a layer.  [default: its counts]"),
    click.option("--embedding", metavar="NAME", help="Cluster an h5ad file's own embedding, such as X_pca."),
    click.option(
        "--min-samples",
        type=type_of(SHEET_COLUMNS["min_samples"]),
        help="Filter out genes with fewer values than this. For counts, it is also the smallest group of samples whose "
        "own genes are kept.  [default: half the samples; for that group, 2 or a thirtieth of them]",
    ),
]
STUDY_OPTIONS: list[Option] = [
    click.argument("inputs", metavar="[INPUT]...", nargs=-1),
    click.option("--out", required=True, type=click.Path(file_okay=False, path_type=Path), help="Results folder."),
    ALGORITHMS,
    click.option("--cores", type=click.IntRange(1), help="Cores to use.  [default: all available]"),
    CONFIG,
    *READ_OPTIONS,
    click.option(
        "--threshold",
        type=click.FloatRange(0, 1, min_open=True),
        help="Correlation threshold of paraclique's graph.  [default: chosen by the spectral method]",
    ),
    click.option(
        "--graph/--no-graph",
        default=None,
        help="--no-graph skips the threshold scan, the graph and paraclique.  [default: graph]",
    ),
    click.option("--seed", type=type_of(CONFIG_KEYS["seed"]), help="The random seed.  [default: 1]"),
    click.option("--baseline", is_flag=True, help="Also run on the data with each gene's values shuffled."),
    click.option("--retry-failed", is_flag=True, help="Run again what failed, timed out or was too large."),
    click.option(
        "--memory-mb", type=click.IntRange(1), help="Memory for all jobs together.  [default: 90% of what is available]"
    ),
    click.option("--profile", help="A Snakemake profile: `slurm`, or the folder of your own."),
]


REPLICATES: Option = click.option(
    "--replicates",
    type=type_of(CONFIG_KEYS["replicates"]),
    metavar="N",
    help="Run each random algorithm with N seeds, for the range of its robustness.  [default: 1; 5 in a review]",
)


def with_options(options: Sequence[Option]) -> Option:
    def decorate(command: Command) -> Command:
        for option in reversed(options):
            command = option(command)
        return command

    return decorate
