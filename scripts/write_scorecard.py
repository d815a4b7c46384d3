"""Turns the scorecard's measurements into points, and plots them."""

from pathlib import Path
from typing import Any

from clustrobust.report.figures.scorecard import render
from clustrobust.store.dataframes import write_frame
from clustrobust.store.layout import Layout
from clustrobust.study.worker import serve
from clustrobust.tables.gather import Statuses, scorecard_tables


def main(
    results: Path, datasets: list[str], complexity: dict[str, float | None], weights: dict[str, Any], metrics: list[str]
) -> None:
    layout = Layout(results)
    for name, frame in scorecard_tables(Statuses(layout), datasets, complexity, weights, metrics).items():
        write_frame(layout.table(name), frame)
    render(results)


serve(main)
