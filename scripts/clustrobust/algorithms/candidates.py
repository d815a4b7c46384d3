"""Which algorithms there are, and which of their runs `choose` tries."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from clustrobust.algorithms.definition import Algorithm, define
from clustrobust.algorithms.registry import EXTRAS, MODULES
from clustrobust.errors import InputError
from clustrobust.schema import unknown


def define_all(settings: Mapping[str, Any]) -> dict[str, Algorithm]:
    """The built-in algorithms and those that `settings` adds, by name. An extra gives way to the user's own."""
    taken = {name.casefold() for name in settings}
    names = dict.fromkeys([*MODULES, *(name for name in EXTRAS if name not in taken), *settings])
    return {name: define(name, settings.get(name, {}), f"settings.{name}") for name in names}


def contenders(known: Mapping[str, Algorithm], names: Sequence[str] | None) -> list[Algorithm]:
    """Those that are named; or else all but the methods that need a graph, whose time has no bound on few samples."""
    for name in names or ():
        if name not in known:
            raise InputError(f"algorithms: {unknown('algorithm', name, known)}")
    usual = [name for name in known if not known[name].method.needs_graph]
    entered = [_with_candidates(known[name]) for name in dict.fromkeys(names or usual)]
    return [replace(own, method=replace(own.method, most_work=None)) if names else own for own in entered]


def _with_candidates(algorithm: Algorithm) -> Algorithm:
    """The paper's values span too little. A user's own stay."""
    plan, candidates = algorithm.plan, algorithm.method.candidates
    if candidates and plan.scalable and plan.setting in plan.varied:
        return replace(algorithm, plan=replace(plan, values=list(candidates)))
    return algorithm
