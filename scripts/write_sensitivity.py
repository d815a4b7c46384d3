"""Tabulates and plots how far each method variant changes robustness."""

from pathlib import Path

from clustrobust.report.figures.paper import render_sensitivity
from clustrobust.store.dataframes import frame_of, write_frame
from clustrobust.store.layout import Layout
from clustrobust.study.worker import serve
from clustrobust.tables.gather import Statuses, sensitivity_rows


def main(results: Path, datasets: list[str], variants: dict[str, dict[str, str]], table: Path) -> None:
    write_frame(table, frame_of("sensitivity", sensitivity_rows(Statuses(Layout(results)), datasets, variants)))
    render_sensitivity(results)


serve(main)
