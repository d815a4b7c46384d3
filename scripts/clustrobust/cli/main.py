"""The command and its subcommands."""

from typing import Any

import click

from clustrobust import __version__
from clustrobust.cli.assign import assign
from clustrobust.cli.choose import choose, grade
from clustrobust.cli.export import export
from clustrobust.cli.inspect import inspect
from clustrobust.cli.run import review, run, scorecard
from clustrobust.cli.score import score
from clustrobust.errors import ClustrobustError


class ShortErrors(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except BrokenPipeError:
            raise  # click ends quietly
        except (ClustrobustError, OSError) as error:
            raise click.ClickException(str(error)) from None


@click.group(
    cls=ShortErrors,
    commands=[inspect, choose, grade, assign, run, review, score, export, scorecard],
    context_settings={"max_content_width": 110},
)
@click.version_option(__version__)
def main() -> None:
    """Measure how much a clustering algorithm's output changes as its settings change, and choose among them.

    \b
    clustrobust inspect my.tsv                    how a file will be read, and what a study will cost
    clustrobust choose my.tsv --out modules       gene modules, from the algorithm and setting that do best
    clustrobust grade my.tsv --clusters wgcna.csv --out graded   which of your own clusters to believe
    clustrobust assign modules new.tsv --out new_eigengenes.tsv  an earlier answer, applied to new samples
    clustrobust run my.tsv GDS2267 --out study    eleven algorithms on your table and a GEO dataset
    clustrobust score labels.tsv                  robustness of runs that another tool made
    clustrobust export study my ward --out ward   the recommended clusters, for enrichment tools
    """
