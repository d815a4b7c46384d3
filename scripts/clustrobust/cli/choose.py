"""`clustrobust choose`."""

import sys
from typing import Any

import click

from clustrobust._utils.text import as_flag
from clustrobust.cli.options import CONFIG_KEYS, STUDY_OPTIONS, Option, type_of, with_options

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
        "help": "Each sample's or cell's batch. For genes, its effect is removed. Otherwise it is compared like "
        "--labels.  [default: the sample table's column `batch`]",
    },
    "adjust": {
        "default": None,
        "help": "Whether to remove batch effects and other technical effects before clustering genes.  [default: yes]",
    },
    "gene_sets": {"type": FILE, "help": "Gene sets to test the modules against. They do not affect the choice."},
    "sample_table": {"type": FILE, "help": "A row for each sample, with its condition and any other traits."},
    "condition": {
        "metavar": "COLUMN",
        **REPEATED,
        "help": "A column in which replicates have the same value, or `none`. May be repeated.  "
        "[default: `condition` or `group`, or else the columns of the design, such as treatment and time]",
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
FLAGS: list[Option] = [click.option(SPELLINGS[key], **settings) for key, settings in OPTIONS.items()]


@click.command()
@with_options([*STUDY_OPTIONS[:2], *FLAGS, *STUDY_OPTIONS[2:]])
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
    # Imported here so that --help is instant.
    from clustrobust.cli.launch import finished
    from clustrobust.study.closing import choice_message, choice_metadata

    section = {key: value for key in OPTIONS if (value := options.pop(key)) is not None}
    with finished("choose", choose=section, **options) as study:
        click.echo(choice_message(study.layout))
        sys.exit(int(choice_metadata(study.layout)["failed"]))
