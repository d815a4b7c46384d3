"""Writes report.html, with the scorecard if the folder has one that is whole and current."""

from pathlib import Path

from clustrobust.folder.layout import Layout
from clustrobust.folder.status import Status
from clustrobust.report.page.build import render
from clustrobust.study.worker import serve


def main(results: Path) -> None:
    path = Layout(results).work / "write_scorecard.status.json"
    scorecard = Status.find(path)
    render(results, scorecard=bool(scorecard and scorecard.wrote and scorecard.files_are_unchanged(path)))


serve(main)
