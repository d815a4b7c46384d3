"""What the tables say of a study before any job has run. The workflow imports it at every start, so it is light."""

from collections.abc import Iterable
from typing import Any

from clustrobust.algorithms.definition import Algorithm
from clustrobust.folder.catalogue import PAPER_TABLES, STUDY_TABLES
from clustrobust.tables.published import published_rows


def table_names(datasets: Iterable[str], baseline: bool) -> list[str]:
    in_paper = any(name in published_rows() for name in datasets)
    return [*STUDY_TABLES, *(PAPER_TABLES if in_paper else ()), *(["baseline"] if baseline else [])]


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
    }
