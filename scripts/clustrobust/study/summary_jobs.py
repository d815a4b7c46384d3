"""The jobs that gather a whole study into tables, figures and the report."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from clustrobust.report.catalogue import PAPER_TABLES, STUDY_TABLES
from clustrobust.report.published import PUBLISHED, published_rows
from clustrobust.study import algorithm_jobs, dataset_jobs
from clustrobust.study.config import Study
from clustrobust.study.datasets import Dataset
from clustrobust.study.fingerprint import checksum
from clustrobust.study.job import Demand, Job
from clustrobust.study.listing import Algorithm


def table_names(study: Study) -> list[str]:
    in_paper = any(dataset.name in published_rows() for dataset in study.datasets)
    return [*STUDY_TABLES, *(PAPER_TABLES if in_paper else ()), *(["baseline"] if study.config["baseline"] else [])]


def check_datasets(study: Study) -> Job:
    after = _dataset_statuses(study, study.datasets, ["prepare"])
    params = {"datasets": [dataset.name for dataset in study.datasets]}
    return _job(study, "check_datasets", "datasets", params, after)


def write_tables(study: Study) -> Job:
    after = _dataset_statuses(study, study.datasets, ["prepare", "scan_threshold", "build_graph"])
    after |= _algorithm_statuses(study, study.datasets, study.algorithms, ["sweep", "assess"])
    if study.config["baseline"]:
        shuffled = [replace(dataset, shuffled=True) for dataset in study.datasets]
        after |= _algorithm_statuses(study, shuffled, study.algorithms, ["assess"])
    params = {
        "datasets": [
            {"dataset": entry.name, "source": entry.source, "organism": entry.organism, "threshold": entry.threshold}
            for entry in study.datasets
        ],
        "algorithms": [_describe(algorithm) for algorithm in study.algorithms],
        "tables": table_names(study),
        "published": checksum(PUBLISHED),
        **{key: study.config[key] for key in ("seed", "baseline", "graph")},
    }
    after["check"] = _status_of(study, "check_datasets")
    return _job(study, "write_tables", "tables", params, after)


def draw_figures(study: Study) -> Job:
    return _job(study, "draw_figures", "figures", {}, {"tables": _status_of(study, "write_tables")})


def write_report(study: Study) -> Job:
    after = {"figures": _status_of(study, "draw_figures")}
    return _job(study, "write_report", "report", {}, after)


def write_sensitivity(study: Study) -> Job:
    after = _algorithm_statuses(study, study.datasets, study.readings, ["assess"])
    readings = [
        {"algorithm": reading.method_name, "reading": reading.name, "label": reading.label}
        for reading in study.readings
    ]
    after |= _algorithm_statuses(study, study.datasets, study.algorithms, ["assess"])
    params = {"datasets": [dataset.name for dataset in study.datasets], "readings": readings}
    return _job(
        study, "write_sensitivity", "sensitivity", params, after | {"tables": _status_of(study, "write_tables")}
    )


def write_scorecard(study: Study) -> Job:
    scorecard = study.config["scorecard"]
    after = _algorithm_statuses(study, study.datasets, study.algorithms, ["assess", "measure_scorecard"])
    params = {
        "datasets": [dataset.name for dataset in study.datasets],
        "complexity": [
            [algorithm.name, scorecard["complexity"].get(algorithm.name, algorithm.method.complexity)]
            for algorithm in study.algorithms
        ],
        "weights": scorecard["weights"],
        "metrics": scorecard["metrics"],
    }
    return _job(study, "write_scorecard", "scorecard", params, after | {"report": _status_of(study, "write_report")})


def _status_of(study: Study, step: str) -> Path:
    return study.layout.work / f"{step}.status.json"


def _job(study: Study, step: str, title: str, params: dict[str, Any], after: dict[str, Path]) -> Job:
    context = {"results": study.layout.root} | ({"config": study.config} if step == "write_tables" else {})
    demand = Demand(memory_mb=lambda _: 200 + 5 * len(study.datasets))
    return Job(step, f"study: {title}", _status_of(study, step), params, context, after, demand=demand, essential=True)


def _dataset_statuses(study: Study, datasets: Sequence[Dataset], steps: Sequence[str]) -> dict[str, Path]:
    return {
        f"{step}/{dataset.name}": dataset_jobs.status_of(study, dataset, step) for dataset in datasets for step in steps
    }


def _algorithm_statuses(
    study: Study, datasets: Sequence[Dataset], algorithms: Sequence[Algorithm], steps: Sequence[str]
) -> dict[str, Path]:
    """Keyed by step/dataset/algorithm, which is unambiguous because names hold no slash."""
    return {
        f"{'baseline' if dataset.shuffled else step}/{dataset.name}/{algorithm.name}": algorithm_jobs.status_of(
            study, dataset, algorithm, step
        )
        for dataset in datasets
        for algorithm in algorithms
        for step in steps
    }


def _describe(algorithm: Algorithm) -> dict[str, Any]:
    method = algorithm.method
    options = algorithm.options.get("fixed", algorithm.options)
    return {
        "algorithm": algorithm.name,
        "method": algorithm.method_name,
        "label": algorithm.label,
        "family": method.family,
        "setting": method.setting_label,
        "values": ", ".join(str(value) for value in algorithm.values),
        "options": ", ".join(f"{name}={value}" for name, value in options.items() if value is not None),
        "implementation": method.implementation,
        "citation": method.citation,
    }
