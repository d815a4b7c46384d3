"""Computes one sweep's robustness and what derives from it."""

from typing import Any

from clustrobust.data.expression import Expression
from clustrobust.memberships.stored import load_runs
from clustrobust.metrics.assess import assess, write_items
from clustrobust.study.worker import Work, serve


def assess_sweep(work: Work) -> dict[str, Any]:
    data = Expression.load(work.path("expression"))
    assessment = assess(load_runs(work.path("runs")), data, **work.params)
    if "items" in work.context:
        write_items(work.path("items"), data.items, assessment)
    return assessment.tables()


serve(assess_sweep)
