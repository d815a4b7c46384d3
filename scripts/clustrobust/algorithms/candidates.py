"""The algorithms and settings that `choose` tries as candidates, for genes, samples or cells."""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from typing import Any

from clustrobust._utils.schema import unknown
from clustrobust.algorithms.definition import Algorithm, define
from clustrobust.algorithms.plan import magnitude, rescale
from clustrobust.algorithms.registry import EXTRAS, FOR_CELLS, MODULES
from clustrobust.errors import InputError

ITEMS = ("genes", "samples", "cells")
USUAL = {"samples": ("ward", "average", "complete"), "cells": (FOR_CELLS,)}
COUNTS = {"samples": range(2, 9), "cells": (2, 3, 4, 5, 6, 8, 10, 12, 15, 20, 30)}  # for the methods that take k
BY_CORRELATION = ("average", "complete", "mcquitty")  # on samples, where Euclidean distance only splits off outliers


def define_all(settings: Mapping[str, Any]) -> dict[str, Algorithm]:
    """The built-in algorithms and those that `settings` adds, by name.

    A user's algorithm replaces the one in EXTRAS that has the same name.
    """
    taken = {name.casefold() for name in settings}
    names = dict.fromkeys([*MODULES, *(name for name in EXTRAS if name not in taken), *settings])
    return {name: define(name, settings.get(name, {}), f"settings.{name}") for name in names}


def candidate_algorithms(
    settings: Mapping[str, Any], names: Sequence[str] | None, items: str = "genes"
) -> list[Algorithm]:
    """The algorithms in `names`, or else the usual ones. Only genes have a correlation graph."""
    defined = define_all(settings)
    for name in names or ():
        if name not in defined:
            raise InputError(f"algorithms: {unknown('algorithm', name, defined)}")
    wanted = dict.fromkeys(names or _usual(defined, items))
    algorithms = [_with_candidates(_in_order(defined[name]), items) for name in wanted]
    if items == "samples":
        algorithms = [_on_samples(algorithm, settings.get(algorithm.name, {})) for algorithm in algorithms]
    if items != "genes":
        return [algorithm for algorithm in algorithms if not algorithm.method.needs_graph]
    if names:  # an algorithm that the user names runs however large the data are
        return [replace(algorithm, method=replace(algorithm.method, most_work=None)) for algorithm in algorithms]
    return algorithms


def check_take(take: str | None, algorithms: Sequence[Algorithm], items: str, scored: Collection[str] = ()) -> None:
    """Refuse, before any clustering, a `--take` that names no candidate. `scored` are an earlier result's."""
    if not take:
        return
    named = [algorithm for algorithm in algorithms if f"{take}:".startswith(f"{algorithm.name}:")]
    if not named:
        known = [algorithm.name for algorithm in algorithms]
        raise InputError(f"--take: {unknown('algorithm', take.partition(':')[0], known)}")
    planned = [f"{algorithm.name}:{run}" for algorithm in named for run in algorithm.plan.run_names]
    if take in planned or any(_may_give(algorithm, take, items) for algorithm in named):
        return
    raise InputError(f"--take: {unknown('candidate', take, [name for name in planned if name in scored] or planned)}")


def _may_give(algorithm: Algorithm, take: str, items: str) -> bool:
    """Whether `take` could name a run that the plan does not list.

    On small data the default numbers of clusters are scaled down; for genes, to the least that there can be.
    """
    plan = algorithm.plan
    if take == algorithm.name:
        return True
    if not (plan.scalable and plan.counts_clusters):
        return False
    return items != "genes" or f"{plan.setting}={rescale(plan.values[0], 0)}" in re.split("[:,]", take)


def _usual(defined: Mapping[str, Algorithm], items: str) -> list[str]:
    """For genes, all but the default for cells and those that need a graph, which can be very slow on few samples."""
    if items != "genes":
        return [name for name in defined if name.casefold() in USUAL[items]]
    return [
        name
        for name, algorithm in defined.items()
        if not algorithm.method.needs_graph and not name == algorithm.method_name == FOR_CELLS
    ]


def _in_order(algorithm: Algorithm) -> Algorithm:
    """The order in which a user lists values must not decide a tie, or which runs are neighbours."""

    def ordered(values: list[Any]) -> list[Any]:
        return sorted(values, key=lambda value: (magnitude(value) or 0, repr(value)))

    plan = algorithm.plan
    others = {name: ordered(values) for name, values in plan.others.items()}
    values = plan.values if plan.scalable else ordered(plan.values)
    return replace(algorithm, plan=replace(plan, values=values, others=others))


def _with_candidates(algorithm: Algorithm, items: str) -> Algorithm:
    """Replace the paper's values, which span too narrow a range. Values that the user gave are kept."""
    plan = algorithm.plan
    if not plan.scalable or plan.setting not in plan.varied:
        return algorithm
    if items != "genes" and plan.setting == "k":
        return replace(algorithm, plan=replace(plan, values=list(COUNTS[items]), scalable=False))
    return replace(algorithm, plan=replace(plan, values=list(algorithm.method.candidates or plan.values)))


def _on_samples(algorithm: Algorithm, settings: Mapping[str, Any]) -> Algorithm:
    plan = algorithm.plan
    if algorithm.method_name not in BY_CORRELATION or "distance" in settings or "distance" in plan.varied:
        return algorithm
    return replace(algorithm, plan=replace(plan, options=plan.options | {"distance": "correlation"}))
