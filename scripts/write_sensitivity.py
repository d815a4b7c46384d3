"""Tabulates and plots how far each other reading moves R."""

from pathlib import Path

from clustrobust.folder.frames import write_frame
from clustrobust.folder.layout import Layout
from clustrobust.report.figures.sensitivity import render
from clustrobust.study.worker import serve
from clustrobust.tables.sensitivity import sensitivity_table
from clustrobust.tables.statuses import Statuses


def main(results: Path, datasets: list[str], readings: dict[str, dict[str, str]], table: Path) -> None:
    write_frame(table, sensitivity_table(Statuses(Layout(results)), datasets, readings))
    render(results)


serve(main)
