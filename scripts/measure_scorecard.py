"""Runs one algorithm's scorecard trials on one dataset, and measures its clusters."""

from importlib import import_module
from typing import Any

import numpy as np

from clustrobust.data.expression import Expression
from clustrobust.memberships.stored import load_runs
from clustrobust.runs import Run
from clustrobust.scorecard.measure import measure
from clustrobust.scorecard.recluster import reclusterer
from clustrobust.study.tasks import task_of
from clustrobust.study.worker import Work, progress, serve


def measure_algorithm(work: Work) -> dict[str, Any]:
    data, params = Expression.load(work.path("expression")), work.params
    sweep = import_module(params["module"]).sweep
    swept = work.status("sweep").facts["values"]
    recommendation = work.status("assess").facts["recommendations"][0]
    (value,) = params["chosen"] or [swept[recommendation["run"] or recommendation["fallback_run"]]]
    task = task_of(work, data, [value])
    for run in load_runs(work.path("runs")):
        if swept[run.name] == value:
            run = Run(run.name, len(data.rows), np.searchsorted(data.rows, run.items), run.clusters)
            break
    else:
        (run,) = sweep(task)
    result = measure(
        data.matrix,
        run,
        reclusterer(sweep, task, params["items"], counts_clusters=params["counts_clusters"], signed=params["signed"]),
        subset_items=params["items"],
        trials=params["trials"],
        seed=params["seed"],
        progress=progress,
    )
    return {"run": run.name, "result": result}


serve(measure_algorithm)
