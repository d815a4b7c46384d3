"""Turns the scorecard's measurements into points, plots them and adds them to the report."""

from typing import Any

from clustrobust.report.catalogue import write_table
from clustrobust.report.figures import scorecard as figures
from clustrobust.report.page import build as page
from clustrobust.report.tables import robustness_of
from clustrobust.scorecard.points import perturbation_rows, score
from clustrobust.study.layout import Layout
from clustrobust.study.worker import Work, serve


def measured_on(work: Work, dataset: str, algorithm: str) -> dict[str, Any]:
    measured = work.status("measure_scorecard", dataset, algorithm)
    robustness = robustness_of(work.status("assess", dataset, algorithm))
    return {
        "status": measured.status,
        "reason": measured.reason,
        "run": None,
        "robustness": robustness,
    } | measured.facts


def write_scorecard(work: Work) -> dict[str, Any]:
    results, complexity = work.path("results"), dict(work.params["complexity"])
    tables: dict[str, list[Any]] = {"scorecard": [], "scorecard_totals": [], "perturbation": []}
    for dataset in work.params["datasets"]:
        measured = {algorithm: measured_on(work, dataset, algorithm) for algorithm in complexity}
        points, totals = score(dataset, measured, complexity, work.params["weights"], work.params["metrics"])
        tables["scorecard"] += points
        tables["scorecard_totals"] += totals
        tables["perturbation"] += perturbation_rows(dataset, measured)
    for name, rows in tables.items():
        write_table(Layout(results), name, rows)
    figures.render(results)
    page.render(results, scorecard=True)
    return {}


serve(write_scorecard)
