"""Runs one algorithm at each of its settings on one dataset."""

from importlib import import_module
from typing import Any

from clustrobust.algorithms.fitting import fit_values
from clustrobust.data.expression import Expression
from clustrobust.memberships.stored import save_runs
from clustrobust.memberships.write import write_memberships
from clustrobust.study.tasks import task_of
from clustrobust.study.worker import Work, progress, serve


def sweep(work: Work) -> dict[str, Any]:
    data, params = Expression.load(work.path("expression")), work.params
    values = params["values"]
    notes: list[str] = []
    if params["counts_clusters"]:
        values, notes = fit_values(params["setting"], values, len(data.matrix), scalable=params["scalable"])
    task = task_of(work, data, values)
    runs = []
    progress(f"working on the first of {len(values)} runs")
    for run in import_module(params["module"]).sweep(task):
        runs.append(run.within(data.rows, len(data.items)))
        progress(f"{run.name} gave {len(run.sizes)} clusters, {len(runs)} of {len(values)}")
    save_runs(work.path("runs"), runs)
    if "memberships" in work.context:
        write_memberships(work.path("memberships"), data.items, runs)
    # Paraclique yields fewer runs than values when the graph has fewer starts.
    value_of = {run.name: value for run, value in zip(runs, values, strict=False)}
    return task.facts | {"notes": notes + task.notes, "values": value_of}


serve(sweep)
