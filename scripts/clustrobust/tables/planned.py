"""The parts of a study's tables that follow from its config, before any job has run.

Planning imports this module, so it must not import numpy or pandas.
"""

from collections.abc import Mapping, Sequence
from typing import Any

from clustrobust.algorithms.definition import Algorithm, define
from clustrobust.algorithms.registry import MODULES
from clustrobust.store.columns import PAPER_TABLES, STUDY_TABLES
from clustrobust.tables.published import published_rows


def table_names(datasets: Sequence[str], baseline: bool, replicates: int) -> list[str]:
    in_paper = [name in published_rows() for name in datasets]
    names = list(STUDY_TABLES)
    if any(in_paper):
        names += PAPER_TABLES
    if baseline:
        names.append("baseline")
    if replicates > 1:
        names.append("replicates")
    if len(datasets) > 1 and not all(in_paper):
        names.append("replication")
    return names


def changed_preparation(preparation: Mapping[str, Any]) -> list[str]:
    """The options that make a dataset's matrix differ from the one that the paper's protocol would cluster."""
    changed = []
    for name in ("top", "scale", "samples", "drop_rows", "missing"):
        value = preparation[name]
        if value and value != "none":
            changed.append(f"{name} {', '.join(value) if isinstance(value, list) else value}")
    return changed


def algorithm_row(algorithm: Algorithm) -> dict[str, Any]:
    method, plan = algorithm.method, algorithm.plan
    values = {name: ", ".join(map(str, plan.values_of(name))) for name in plan.varied}
    options = plan.options["fixed"] if plan.plugin else plan.options
    if plan.setting not in plan.varied:
        scaled = " or less on a small dataset" if plan.scalable and plan.counts_clusters else ""
        options = {plan.setting: f"{plan.values[0]}{scaled}"} | options
    return {
        "algorithm": algorithm.name,
        "method": algorithm.method_name,
        "label": algorithm.label,
        "family": method.family,
        "setting": " x ".join(plan.varied) if plan.others else method.setting_label,
        "values": "; ".join(f"{name}: {text}" if len(values) > 1 else text for name, text in values.items()),
        "options": ", ".join(f"{name}={value}" for name, value in options.items() if value is not None),
        "implementation": method.implementation,
        "citation": method.citation,
        "uses_seed": algorithm.uses_seed,
        "changed": _changed_settings(algorithm),
    }


def _changed_settings(algorithm: Algorithm) -> list[str]:
    """The settings in which one of the paper's algorithms differs from our default for it."""
    if algorithm.name not in MODULES:
        return []
    plan, default = algorithm.plan, define(algorithm.name, {}, "").plan
    changed = [f"{name} {value}" for name, value in plan.options.items() if value != default.options[name]]
    if plan.varied != default.varied:
        changed.append(f"{' and '.join(plan.varied)} varied")
    elif set(plan.values) != set(default.values):
        changed.append(f"other values of {plan.setting}")
    return [f"{algorithm.name} with {change}" for change in changed]
