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
USUAL = {"samples": ("ward", "average", FOR_CELLS), "cells": (FOR_CELLS,)}
USUALLY_TESTED = "ward"  # against random samples, which takes a hundred times as long
COUNTS = {"samples": range(2, 16), "cells": (2, 3, 4, 5, 6, 8, 10, 12, 15, 20, 30)}  # for the methods that take k
SAMPLE_RESOLUTIONS = (0.1, 0.3, 0.5, 0.7, 1, 1.2, 1.5)
# For cells, each algorithm's finest run is also merged until its clusters are so many standard deviations apart.
MERGED_RUNS = {f"separation={threshold}": threshold for threshold in (10, 8, 6, 5, 4.5, 4, 3.5, 3)}
SAMPLE_OPTIONS: dict[str, dict[str, Any]] = {
    # By Euclidean distance, these linkages mostly split off outliers.
    **{linkage: {"distance": "correlation"} for linkage in ("average", "complete", "mcquitty")},
    FOR_CELLS: {"neighbours": None},
}


def define_all(settings: Mapping[str, Any]) -> dict[str, Algorithm]:
    """The built-in algorithms and those that `settings` adds, by name.

    A user's algorithm replaces the one in EXTRAS that has the same name.
    """
    taken = {name.casefold() for name in settings}
    names = dict.fromkeys([*MODULES, *(name for name in EXTRAS if name not in taken), *settings])
    return {name: define(name, settings.get(name, {}), f"settings.{name}") for name in names}


def candidate_algorithms(
    settings: Mapping[str, Any], names: Sequence[str] | None, items: str = "genes", takes: Sequence[str | None] = ()
) -> list[Algorithm]:
    """The algorithms in `names`, or else the usual ones, and for samples also any that the `takes` ask for.

    Only genes have a correlation graph.
    """
    defined = define_all(settings)
    for name in names or ():
        if name not in defined:
            raise InputError(f"algorithms: {unknown('algorithm', name, defined)}")
    taken = [name for take in takes for name in defined if items == "samples" and take and _asks_for(take, name)]
    wanted = dict.fromkeys(names or [*_usual(defined, items), *taken])
    algorithms = [_with_candidates(_in_order(defined[name]), items) for name in wanted]
    if items == "samples":
        algorithms = [_on_samples(algorithm, settings.get(algorithm.name, {})) for algorithm in algorithms]
    if items != "genes":
        return [algorithm for algorithm in algorithms if not algorithm.method.needs_graph]
    if names:  # an algorithm that the user names runs however large the data are
        return [replace(algorithm, method=replace(algorithm.method, most_work=None)) for algorithm in algorithms]
    return algorithms


def is_tested(algorithm: Algorithm, names: Sequence[str] | None) -> bool:
    """Whether its clusters of samples are compared with those of random data. All that the user `names` are."""
    return bool(names) or algorithm.name.casefold() == USUALLY_TESTED


def check_take(take: str | None, algorithms: Sequence[Algorithm], items: str, scored: Collection[str] = ()) -> None:
    """Refuse, before any clustering, a `--take` that names no candidate. `scored` are an earlier result's."""
    if not take:
        return
    named = [algorithm for algorithm in algorithms if _asks_for(take, algorithm.name)]
    if not named:
        known = [algorithm.name for algorithm in algorithms]
        raise InputError(f"--take: {unknown('algorithm', take.partition(':')[0], known)}")
    merged = MERGED_RUNS if items == "cells" else ()
    planned = [f"{algorithm.name}:{run}" for algorithm in named for run in (*merged, *algorithm.plan.run_names)]
    if take in planned or any(_may_give(algorithm, take, items) for algorithm in named):
        return
    raise InputError(f"--take: {unknown('candidate', take, [name for name in planned if name in scored] or planned)}")


def _asks_for(take: str, algorithm: str) -> bool:
    """Whether `take` is that algorithm or one of its runs."""
    return f"{take}:".startswith(f"{algorithm}:")


def _may_give(algorithm: Algorithm, take: str, items: str) -> bool:
    """Whether `take` could name a run that the plan does not list.

    On small data the default numbers of clusters are scaled down; for genes, to the least that there can be.
    """
    plan = algorithm.plan
    if take == algorithm.name:
        return True
    if not (plan.scalable and plan.counts_clusters):
        return False
    if items != "genes":
        return plan.setting != "k"
    return f"{plan.setting}={rescale(plan.values[0], 0)}" in re.split("[:,]", take)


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
        return replace(algorithm, plan=replace(plan, values=list(COUNTS[items]), scalable=items == "samples"))
    if items == "samples" and algorithm.method_name == FOR_CELLS:
        return replace(algorithm, plan=replace(plan, values=list(SAMPLE_RESOLUTIONS)))
    return replace(algorithm, plan=replace(plan, values=list(algorithm.method.candidates or plan.values)))


def _on_samples(algorithm: Algorithm, settings: Mapping[str, Any]) -> Algorithm:
    """Other defaults for some options. Leiden's number of neighbours is left open until the samples are counted."""
    plan, defaults = algorithm.plan, SAMPLE_OPTIONS.get(algorithm.method_name, {})
    unset = {name: value for name, value in defaults.items() if name not in settings and name not in plan.varied}
    return replace(algorithm, plan=replace(plan, options=plan.options | unset))
