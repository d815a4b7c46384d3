"""Draws the paper's tables and figures."""

from pathlib import Path

from clustrobust.report.figures.paper import render
from clustrobust.study.worker import serve


def main(results: Path) -> None:
    render(results)


serve(main)
