"""Running a plan: calling an algorithm's sweep for each combination of settings, and collecting the runs."""

import pkgutil
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import product
from math import prod
from pathlib import Path
from typing import Any

from clustrobust.algorithms.plan import Plan, fit_values, run_name
from clustrobust.algorithms.task import Task
from clustrobust.data.expression import Expression
from clustrobust.graph.adjacency import Graph
from clustrobust.runs import Run


@dataclass(frozen=True, eq=False)
class Swept:
    runs: list[Run]  # over all of the dataset's items
    notes: list[str]
    facts: dict[str, Any]


def run_plan(
    plan: Plan,
    data: Expression,
    *,
    seed: int,
    threads: int = 1,
    graph: Graph | None = None,
    plugin_folder: Path = Path(),
    progress: Callable[[str], None] = lambda text: None,
) -> Swept:
    """One run for each combination of the varied values. Runs that differ only in the main setting share their work."""
    notes: list[str] = []
    metadata: dict[str, Any] = {}
    if plan.counts_clusters:
        values, notes = fit_values(plan.setting, plan.values, len(data.matrix), scalable=plan.scalable)
        plan = replace(plan, values=values)
    runs: dict[tuple[int, ...], Run] = {}  # by the positions of their values, which need not be comparable
    total = len(plan.values) * prod(map(len, plan.others.values()))
    progress(f"working on the first of {total} runs")
    for combination in product(*(range(len(values)) for values in plan.others.values())):
        positions = dict(zip(plan.others, combination, strict=True))
        others = {field: plan.others[field][position] for field, position in positions.items()}
        task = task_for(plan, data, others, seed=seed, threads=threads, graph=graph, plugin_folder=plugin_folder)
        for run, position in _with_positions(pkgutil.resolve_name(plan.sweep)(task), plan.setting, plan.values):
            positions[plan.setting] = position
            settings = {plan.setting: plan.values[position]} | others
            name = run_name({field: settings[field] for field in plan.varied}) if others else run.name
            run = replace(run, name=name, settings=settings, seed=task.seed).within(data.rows, len(data.items))
            runs[tuple(positions[field] for field in plan.varied)] = run
            progress(f"{name} gave {len(run.sizes)} clusters, {len(runs)} of {total}")
        notes += (f"With {run_name(others)}: {note}" if others else note for note in task.notes)
        metadata |= task.facts
    return Swept([runs[place] for place in sorted(runs)], notes, metadata)


def task_for(plan: Plan, data: Expression, others: Mapping[str, Any], *, seed: int, **fields: Any) -> Task:
    """The task that runs the plan's values, at one value each of its `others`."""
    if plan.plugin:
        options = plan.options | {"fixed": plan.options["fixed"] | dict(others)}
        if type(others.get("seed")) is int and others["seed"] >= 0:
            seed = others["seed"]  # or a command's {seed} would be the same all along that side of a grid
    else:
        options = plan.options | dict(others)
        seed = options.pop("seed", seed)
    filtered_out = len(data.items) - len(data.matrix)
    return Task(data.matrix, plan.values, options, seed, min_samples=data.min_samples, set_aside=filtered_out, **fields)


def _with_positions(runs: Iterator[Run], setting: str, values: Sequence[Any]) -> Iterator[tuple[Run, int]]:
    """Each run and its value's position. A method may pass over a value, so the name decides; failing that, order."""
    waiting = list(range(len(values)))
    for run in runs:
        names = [run_name({setting: values[position]}) for position in waiting]
        yield run, waiting.pop(names.index(run.name) if run.name in names else 0)
