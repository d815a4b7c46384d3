"""Writes report.html, with the scorecard if the folder has one."""

from pathlib import Path

from clustrobust.folder.catalogue import SCORECARD_FIGURES
from clustrobust.folder.layout import Layout
from clustrobust.report.page.build import render
from clustrobust.study.worker import serve


def main(results: Path) -> None:
    render(results, scorecard=all(file.exists() for file in Layout(results).figures(SCORECARD_FIGURES)))


serve(main)
