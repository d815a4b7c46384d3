"""Writes report.html."""

from typing import Any

from clustrobust.report.page.build import render
from clustrobust.study.worker import Work, serve


def write_report(work: Work) -> dict[str, Any]:
    render(work.path("results"), scorecard=False)
    return {}


serve(write_report)
