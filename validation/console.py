"""What the validation and benchmark commands share: an option, a Markdown table and the check for R."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

import click

from clustrobust.errors import ClustrobustError
from validation.harness import rscript_with

R_SOURCES = {
    "stats": "part of R itself: Debian's r-base-core or conda-forge's r-base",
    "som": "CRAN, or conda-forge's r-som",
    "WGCNA": "CRAN, or Debian's r-cran-wgcna with libopenblas0-pthread",
    "ConsensusClusterPlus": "Bioconductor, or Debian's r-bioc-consensusclusterplus",
}


def only_option(names: Sequence[str]) -> Callable[[Any], Any]:
    """`--only a,b`, as a list; all the names by default."""

    def split(context: click.Context, parameter: click.Parameter, text: str) -> list[str]:
        return [click.Choice(names).convert(name.strip(), parameter, context) for name in text.split(",")]

    return click.option(
        "--only",
        default=",".join(names),
        show_default=False,
        callback=split,
        metavar="NAME,...",
        help=f"Some of: {', '.join(names)}.",
    )


@contextmanager
def short_errors() -> Iterator[None]:
    """Decorates a command, so that bad input ends it with a message and no traceback."""
    try:
        yield
    except ClustrobustError as error:
        raise click.ClickException(str(error)) from error


def print_header(*columns: str) -> None:
    print_row(*columns)
    click.echo("|---" * len(columns) + "|")


def print_row(*cells: object) -> None:
    click.echo("| " + " | ".join(str(cell).replace("|", r"\|") for cell in cells) + " |")


def require_r(packages_by_part: Mapping[str, Sequence[str]]) -> None:
    """Stop, before any work, if a part needs an R package that is not installed."""
    lines = []
    for package in sorted({package for packages in packages_by_part.values() for package in packages}):
        if rscript_with(package) is None:
            parts = ", ".join(part for part, packages in packages_by_part.items() if package in packages)
            lines.append(f"  {package} (for {parts}): {R_SOURCES.get(package, 'CRAN')}")
    if lines:
        remedy = (
            "Install them, or leave those parts out with --only. To use other R installations, list their Rscript "
            "programs in CLUSTROBUST_RSCRIPT, separated as in PATH."
        )
        raise click.ClickException("\n".join(["These R packages were not found:", *lines, remedy]))
