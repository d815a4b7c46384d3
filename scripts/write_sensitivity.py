"""Tabulates and plots how far each other reading moves R."""

from typing import Any

from clustrobust.report.catalogue import write_table
from clustrobust.report.figures.sensitivity import render
from clustrobust.report.tables import sensitivity_rows
from clustrobust.study.layout import Layout
from clustrobust.study.worker import Work, serve


def write_sensitivity(work: Work) -> dict[str, Any]:
    results = work.path("results")
    write_table(Layout(results), "sensitivity", sensitivity_rows(work.status, **work.params))
    render(results)
    return {}


serve(write_sensitivity)
