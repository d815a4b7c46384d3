"""The time and memory that each algorithm will need on a dataset that has been read."""

import math
from typing import NamedTuple

from clustrobust.folder.status import Facts, Status
from clustrobust.study import demands
from clustrobust.study.config import Study
from clustrobust.study.needs import Demand, needs_of

WITH_EDGES = "at least; a graph with many edges takes far longer"
UNKNOWN = "a plug-in, whose needs are not known"
LEFT_OUT = "left out for speed, unless --algorithms names it"


class Estimate(NamedTuple):
    algorithm: str  # or "graph", for the threshold scan
    seconds: int | None  # on one core
    memory_mb: int | None
    note: str


def estimates(study: Study, dataset: str, prepared: Facts, choosing: bool = False) -> list[Estimate]:
    """They are those by which the jobs ask for resources."""

    def estimate(name: str, demand: Demand, note: str) -> Estimate:
        earlier = {"prepare": Status("ok", facts=prepared), "count_edges": Status("ok", facts={"edges": {}})}
        needed = needs_of(demand, earlier, study.config["limits"])
        if needed.over_limit or note in (UNKNOWN, LEFT_OUT):
            return Estimate(name, None, None, needed.over_limit or note)
        return Estimate(name, math.ceil(demand.cpu_seconds(needed.shape)), needed.memory_mb(1), note)

    found = []
    choice = demands.score_candidates if study.items == "genes" else demands.resample_groups
    listed, demand_of = (study.candidates, choice) if choosing else (study.algorithms, demands.sweep)
    for key, algorithm in listed.items():
        note = UNKNOWN if algorithm.plan.plugin else WITH_EDGES if algorithm.method.needs_graph else ""
        if (
            choosing
            and study.items == "genes"
            and prepared["usable"] ** 2 * prepared["samples"] > (algorithm.method.most_work or math.inf)
        ):
            note = LEFT_OUT
        found.append(estimate(algorithm.name, demand_of(study, dataset, key), note))
    if study.config["graph"]["enabled"] and not choosing:
        found.append(estimate("graph", demands.scan_threshold(study, dataset), WITH_EDGES))
    return found
