"""Compare each part of clustrobust with something independent, live, and print a Markdown table."""

import os

from clustrobust.installation import ONE_THREAD

os.environ.update(ONE_THREAD)  # before numpy loads, and inherited by R

from collections.abc import Iterable
from importlib import import_module
from pathlib import Path
from types import ModuleType

import click

from clustrobust._utils.arrays import Floats
from clustrobust.data.prepare import prepare
from validation.console import only_option, print_header, print_row, require_r, short_errors
from validation.sweeps import DEMO

PARTS = ("correlation", "cliques", "linkage", "kmeans", "som", "wgcna", "consensus", "plain", "metric")
DEMO_FILES = {name: [f"{name}.tsv.gz"] for name in ("cho", "spellman", "golub")}
FULL_FILES = {
    "GDS2267": ["GSE3431_series_matrix.txt.gz", "GDS2267.soft.gz"],
    "GDS3198": ["GDS3198.soft.gz"],
    "GDS2003": ["GDS2003_full.soft.gz"],
    "spellman": ["spellman-combined.txt.gz"],
}
VERDICTS = {True: "holds", False: "**FAILS**", None: "reported"}


@click.command(help=f"{__doc__} Installs nothing. Exits with 1 if a check fails.")
@click.option(
    "--data",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    help=f"Instead of the demo data, use this folder's {', '.join(' or '.join(f) for f in FULL_FILES.values())}.",
)
@only_option(PARTS)
@click.option("--store", is_flag=True, help="Instead of comparing, rewrite R's outputs in tests/reference.")
@short_errors()
def main(data: Path | None, only: list[str], store: bool) -> None:
    if store and data:
        raise click.UsageError("Stored outputs are made from the demo data; leave out --data.")
    parts = {name: import_module(f"validation.{name}") for name in only}
    require_r({name: getattr(part, "R_PACKAGES", []) for name, part in parts.items()})
    if store:
        for name, part in parts.items():
            if hasattr(part, "store"):
                part.store()
            click.echo(f"{name}: {'stored' if hasattr(part, 'store') else 'nothing to store'}")
    elif failures := compare(parts.values(), load(data, FULL_FILES) if data else load(DEMO, DEMO_FILES)):
        raise click.ClickException(f"Checks that failed: {failures}.")


def load(folder: Path, files: dict[str, list[str]]) -> dict[str, Floats]:
    """The usable rows of each dataset that the folder has."""
    datasets = {}
    for dataset, names in files.items():
        path = next((folder / name for name in names if (folder / name).exists()), None)
        if path is None:
            click.echo(f"{dataset} is left out: {folder} has no {' or '.join(names)}.", err=True)
        else:
            datasets[dataset] = prepare(path)[0].matrix
    if not datasets:
        raise click.ClickException(f"{folder} has none of the datasets.")
    return datasets


def compare(parts: Iterable[ModuleType], datasets: dict[str, Floats]) -> int:
    """Print each check as it finishes, and count those that fail."""
    print_header("part", "case", "requirement", "measured", "verdict")
    failures = 0
    for part in parts:
        for check in part.compare(datasets):
            print_row(check.part, check.case, check.requirement, check.measured, VERDICTS[check.passed])
            failures += check.passed is not None and not check.passed
    return failures


if __name__ == "__main__":
    main()
