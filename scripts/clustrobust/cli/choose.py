"""`clustrobust choose` and `clustrobust grade`."""

import sys
from typing import Any

import click

from clustrobust._utils.text import as_flag
from clustrobust.cli.options import CONFIG_KEYS, STUDY_OPTIONS, Option, type_of, with_options
from clustrobust.selection.constraints import CONSTRAINTS

KEYS = CONFIG_KEYS["choose"]["properties"]
FILE = click.Path(exists=True, dir_okay=False)
REPEATED = {"multiple": True, "callback": lambda context, option, values: list(values) or None}
# By their keys in the config's `choose`.
OPTIONS: dict[str, dict[str, Any]] = {
    "items": {
        "type": type_of(KEYS["items"]),
        "help": "What is clustered.  [default: genes, or cells for files of single cells]",
    },
    "labels": {
        "metavar": "FILE_OR_COLUMN",
        **REPEATED,
        "help": "Known labels to compare clusters of samples or cells with. They do not affect the choice.",
    },
    "batch": {
        "metavar": "FILE_OR_COLUMN",
        **REPEATED,
        "help": "Each sample's or cell's batch, whose effect is removed.  [default: for genes, the sample table's "
        "column `batch`]",
    },
    "adjust": {
        "default": None,
        "help": "Whether to remove batch effects, and technical effects of single samples.  [default: yes]",
    },
    "survival": {
        "metavar": "TIME,EVENT",
        "help": "Two columns of the labels or the sample table, to compare survival between clusters of samples.",
    },
    "gene_sets": {"type": FILE, "help": "Gene sets to test the modules against. They do not affect the choice."},
    "sample_table": {"type": FILE, "help": "A row for each sample, with its condition and any other traits."},
    "condition": {
        "metavar": "COLUMN",
        **REPEATED,
        "help": "A column in which replicates have the same value, or `none`. May be repeated.  "
        "[default: `condition` or `group`, or else the columns of the design, such as treatment and time]",
    },
    "within": {
        "metavar": "CLUSTER",
        "callback": lambda context, option, value: value if value in (None, "all") else _cluster_number(value),
        "help": "Divide this cluster of samples or cells, with genes chosen afresh. `--within all` undoes it.",
    },
    "take": {
        "metavar": "CANDIDATE",
        "help": "The single run of a candidate such as ward:k=30, or of an algorithm, instead of the default answer. "
        "`--take best` undoes it.",
    },
    "min_modules": {
        "type": type_of(KEYS["min_modules"]),
        "metavar": "N",
        "help": "Skip candidates with fewer modules.",
    },
    "max_modules": {"type": type_of(KEYS["max_modules"]), "metavar": "N", "help": "Skip candidates with more modules."},
    "min_size": {
        "type": type_of(KEYS["min_size"]),
        "metavar": "N",
        "help": f"Drop modules with fewer genes.  [default: {KEYS['min_size']['minimum']}]",
    },
    "max_size": {"type": type_of(KEYS["max_size"]), "metavar": "N", "help": "Drop modules with more genes."},
}
SPELLINGS = {key: as_flag(key) for key in OPTIONS} | {"adjust": "--adjust/--no-adjust"}
FLAGS: dict[str, Option] = {key: click.option(SPELLINGS[key], **settings) for key, settings in OPTIONS.items()}
CLUSTERS: Option = click.option(
    "--clusters",
    required=True,
    metavar="FILE_OR_COLUMN",
    help="Your clusters: a table of names and clusters, or a column of `obs`, the labels or the sample table.",
)
OF_GRADE = [flag for key, flag in FLAGS.items() if key not in (*CONSTRAINTS, "within")]


@click.command()
@with_options([*STUDY_OPTIONS[:2], *FLAGS.values(), *STUDY_OPTIONS[2:]])
def choose(**options: Any) -> None:
    """Find clusters of genes, samples or cells, and say how stable each one is.

    It tries many combinations of algorithm and setting on each INPUT (see `run`), and chooses the one with the best
    evidence, or says that the data have no structure. Gene modules must predict samples that were left out, and stay
    together when the samples are resampled. Clusters of samples must be clearer than those of random data. Clusters of
    cells must be stable and well separated. A table has genes in rows, whatever is clustered. The clusters are written
    to choice/ in the results folder.

    With no INPUT, it continues from the last command that wrote to --out, so `clustrobust choose --out DIR --take
    ward` scores nothing again. The exit code is 1 if anything failed.
    """
    _make("choose", options)


@click.command()
@with_options([*STUDY_OPTIONS[:2], CLUSTERS, *OF_GRADE, *STUDY_OPTIONS[2:]])
def grade(**options: Any) -> None:
    """Say which of the clusters that you already have are stable, and which should be merged.

    The clusters may be of genes, samples or cells, and from any program or paper. The data are resampled and clustered
    again as by `choose`, and each of your clusters is graded by how well it comes back. The tables and the report are
    those of `choose`, and replace any that --out has. If it has them for the same data, no candidate is scored again.
    """
    _make("grade", options)


def _cluster_number(text: str) -> int:
    if not (text.isdecimal() and int(text) > 0):
        raise click.BadParameter("Give a cluster's number, from 1, or `all`.")
    return int(text)


def _make(target: str, options: dict[str, Any]) -> None:
    # Imported here so that --help is instant.
    from clustrobust.cli.launch import finished
    from clustrobust.study.closing import choice_message, choice_metadata

    section = {key: value for key in (*OPTIONS, "clusters") if (value := options.pop(key, None)) is not None}
    with finished(target, choose=section, **options) as study:
        click.echo(choice_message(study.layout))
        sys.exit(int(choice_metadata(study.layout)["failed"]))
