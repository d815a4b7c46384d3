"""Which of an algorithm's runs the scorecard judges, and its measurements."""

import pkgutil
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from clustrobust.algorithms.plan import Plan
from clustrobust.algorithms.running import run_plan, task_for
from clustrobust.data.expression import Expression
from clustrobust.runs import Run
from clustrobust.scorecard.measure import measure
from clustrobust.scorecard.recluster import reclusterer


def measure_algorithm(
    plan: Plan,
    data: Expression,
    runs: Sequence[Run],
    recommended: str,
    *,
    chosen: Sequence[Any],
    items: int,
    trials: int,
    signed: bool,
    seed: int,
    progress: Callable[[str], None],
    **task_fields: Any,
) -> dict[str, Any]:
    """The name of the scored run, and what `measure` gives for it.

    That run is the recommended one, but with the main setting at the value in `chosen`, if that holds one.
    """
    settings = dict(next(run.settings for run in runs if run.name == recommended))
    if chosen:
        settings[plan.setting] = chosen[0]
    others = {name: settings[name] for name in plan.others}
    single = replace(plan, values=[settings[plan.setting]], others={name: [value] for name, value in others.items()})
    run = next((run for run in runs if run.settings == settings), None)
    if run is None:
        single = replace(single, scalable=False, varied=list(dict.fromkeys([plan.setting, *plan.varied])))
        (run,) = run_plan(single, data, seed=seed, **task_fields).runs
    task = task_for(single, data, others, seed=seed, **task_fields)
    sweep = pkgutil.resolve_name(plan.sweep)
    recluster = reclusterer(sweep, task, items, counts_clusters=plan.counts_clusters, signed=signed)
    usable = Run(run.name, len(data.rows), np.searchsorted(data.rows, run.items), run.clusters)
    result = measure(data.matrix, usable, recluster, subset_items=items, trials=trials, seed=seed, progress=progress)
    return {"run": run.name, "result": result}
