"""`clustrobust choose`."""

import sys
from typing import Any

import click

from clustrobust.cli.options import STUDY_OPTIONS, Option, with_options

FILE = click.Path(exists=True, dir_okay=False)
REPEATED = {"multiple": True, "callback": lambda context, option, values: list(values) or None}
# By their keys in the config's `choose`.
OPTIONS: dict[str, dict[str, Any]] = {
    "items": {
        "type": click.Choice(["genes", "samples", "cells"]),
        "help": "What is clustered.  [default: genes, or cells for files of single cells]",
    },
    "labels": {
        "metavar": "FILE_OR_COLUMN",
        **REPEATED,
        "help": "Known labels to compare clusters of samples or cells with. They have no part in the choice.",
    },
    "batch": {
        "metavar": "FILE_OR_COLUMN",
        **REPEATED,
        "help": "As --labels, with a warning if the clusters follow it.",
    },
    "gene_sets": {"type": FILE, "help": "A GMT file to test the modules against. It has no part in the choice."},
    "sample_table": {"type": FILE, "help": "A row for each sample, with its condition and any other traits."},
    "condition": {
        "metavar": "COLUMN",
        **REPEATED,
        "help": "A column in which replicates agree, or `none`. May be repeated.  [default: `condition` or `group`, "
        "or else all whose words repeat]",
    },
    "take": {
        "metavar": "CANDIDATE",
        "help": "A candidate such as ward:k=30, or an algorithm, in place of the best. `best` undoes it.",
    },
    "min_modules": {"type": click.IntRange(1), "metavar": "N", "help": "Pass over candidates with fewer modules."},
    "max_modules": {"type": click.IntRange(1), "metavar": "N", "help": "Pass over candidates with more modules."},
    "min_size": {"type": click.IntRange(5), "metavar": "N", "help": "Drop modules with fewer genes.  [default: 5]"},
    "max_size": {"type": click.IntRange(5), "metavar": "N", "help": "Drop modules with more genes."},
}
FLAGS: list[Option] = [click.option(f"--{key.replace('_', '-')}", **look) for key, look in OPTIONS.items()]


@click.command()
@with_options([*STUDY_OPTIONS[:2], *FLAGS, *STUDY_OPTIONS[2:]])
def choose(**options: Any) -> None:
    """Find clusters of genes, samples or cells, and say how far each can be trusted.

    Tries many combinations of algorithm and setting on each INPUT, which is as for `run`, and takes the one with the
    best evidence, or says that the data have no structure. Gene modules must predict samples that were held out.
    Clusters of samples must beat Gaussian data, and those of cells be stable and lie apart. A table has genes in rows,
    whatever is clustered. The lists are in choice/ in the results folder.

    With no INPUT, it goes on from the last command into --out: `clustrobust choose --out DIR --take ward` scores
    nothing again. The exit code is 1 if anything failed.
    """
    # Imported here so that --help is instant.
    from clustrobust.cli.launch import finished
    from clustrobust.study.messages import choice_message, choice_metadata

    section = {key: value for key in OPTIONS if (value := options.pop(key)) is not None}
    with finished("choose", choose=section, **options) as layout:
        click.echo(choice_message(layout))
        sys.exit(int(choice_metadata(layout)["failed"]))
