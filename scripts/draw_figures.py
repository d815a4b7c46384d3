"""Draws the paper's tables and figures."""

from typing import Any

from clustrobust.report.figures.paper import render
from clustrobust.study.worker import Work, serve


def draw(work: Work) -> dict[str, Any]:
    render(work.path("results"))
    return {}


serve(draw)
