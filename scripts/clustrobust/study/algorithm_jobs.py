"""The jobs of one algorithm on one dataset."""

from pathlib import Path
from typing import Any

from clustrobust.algorithms.method import Shape
from clustrobust.study import dataset_jobs
from clustrobust.study.config import Study
from clustrobust.study.datasets import Dataset
from clustrobust.study.declarations import module_path
from clustrobust.study.job import Demand, Job
from clustrobust.study.listing import Algorithm

NOISE_CLUSTERS = 100  # a generous count for a trial, whose noise is half a point per cluster and sample


def status_of(study: Study, dataset: Dataset, algorithm: Algorithm, step: str) -> Path:
    return dataset_jobs.folder(study, dataset) / step / f"{algorithm.key}.json"


def sweep(study: Study, dataset: Dataset, algorithm: Algorithm) -> Job:
    method = algorithm.method
    after = _data_statuses(study, dataset, algorithm)
    context = _files(study, dataset, algorithm)
    if not dataset.shuffled:
        context["memberships"] = study.layout.memberships(dataset.name, algorithm.name)
    share = len(algorithm.values) / len(method.values)
    return Job(
        "sweep",
        f"{dataset.title}: {algorithm.name}",
        status_of(study, dataset, algorithm, "sweep"),
        _method_params(study, algorithm) | {"values": algorithm.values, "scalable": algorithm.scalable},
        context,
        after,
        requires=tuple(after),
        products=tuple(context[name] for name in ("runs", "memberships") if name in context),
        loads=(module_path(algorithm.module),),
        demand=Demand(
            lambda shape: method.memory_mb(shape._replace(options=algorithm.options)),
            lambda shape: max(1, share) * method.cpu_seconds(shape._replace(options=algorithm.options)),
            edges=lambda facts: facts.get("graph", {}).get("edges", 0),
            max_threads=method.max_threads,
            strict=True,
            minutes=study.config["limits"]["minutes_by_algorithm"].get(algorithm.name),
        ),
    )


def assess(study: Study, dataset: Dataset, algorithm: Algorithm) -> Job:
    context = _files(study, dataset, algorithm)
    if not dataset.shuffled:
        context["items"] = study.layout.items(dataset.name, algorithm.name)
    return Job(
        "assess",
        f"{dataset.title}: {algorithm.name}, scores",
        status_of(study, dataset, algorithm, "assess"),
        {"ordered": algorithm.method.ordered, "nested": algorithm.method.nested, "seed": study.config["seed"]},
        context,
        {
            "prepare": dataset_jobs.status_of(study, dataset, "prepare"),
            "sweep": status_of(study, dataset, algorithm, "sweep"),
        },
        requires=("sweep",),
        products=(context["items"],) if "items" in context else (),
        demand=Demand(memory_mb=lambda shape: 0.003 * shape.items),
    )


def measure_scorecard(study: Study, dataset: Dataset, algorithm: Algorithm) -> Job:
    method, scorecard = algorithm.method, study.config["scorecard"]
    after = _data_statuses(study, dataset, algorithm)
    after |= {step: status_of(study, dataset, algorithm, step) for step in ("sweep", "assess")}
    chosen = [scorecard["settings"][algorithm.name]] if algorithm.name in scorecard["settings"] else []

    def subset(shape: Shape) -> Shape:
        return shape._replace(items=min(shape.items, scorecard["items"]))

    def memory_mb(shape: Shape) -> float:
        # A setting that the config names may not be among the sweep's runs, and is then run on all items.
        items = max(subset(shape).items + min(10_000, NOISE_CLUSTERS * shape.samples // 2), shape.items * len(chosen))
        return 0.003 * shape.items + method.memory_mb(shape._replace(items=items, options=algorithm.options))

    def cpu_seconds(shape: Shape) -> float:
        return (3 * scorecard["trials"] + 11) * method.cpu_seconds(subset(shape)) + method.cpu_seconds(shape) * len(
            chosen
        )

    return Job(
        "measure_scorecard",
        f"{dataset.title}: {algorithm.name}, scorecard",
        status_of(study, dataset, algorithm, "measure_scorecard"),
        _method_params(study, algorithm)
        | {"chosen": chosen, "items": scorecard["items"], "trials": scorecard["trials"]}
        | {"signed": study.config["graph"]["signed"]},
        _files(study, dataset, algorithm),
        after,
        requires=("assess",),
        loads=(module_path(algorithm.module),),
        demand=Demand(
            memory_mb, cpu_seconds, minutes=study.config["limits"]["minutes_by_algorithm"].get(algorithm.name)
        ),
    )


def _method_params(study: Study, algorithm: Algorithm) -> dict[str, Any]:
    method = algorithm.method
    return {
        "module": algorithm.module,
        "options": algorithm.options,
        "own_code": algorithm.own_code,
        "setting": method.setting,
        "counts_clusters": method.counts_clusters,
        "needs_graph": method.needs_graph,
        "seed": study.config["seed"],
    }


def _data_statuses(study: Study, dataset: Dataset, algorithm: Algorithm) -> dict[str, Path]:
    after = {"prepare": dataset_jobs.status_of(study, dataset, "prepare")}
    if algorithm.method.needs_graph:
        after["graph"] = dataset_jobs.status_of(study, dataset, "build_graph")
    return after


def _files(study: Study, dataset: Dataset, algorithm: Algorithm) -> dict[str, Path]:
    return {
        "expression": dataset_jobs.expression_file(study, dataset),
        "graph": dataset_jobs.graph_file(study, dataset),
        "runs": status_of(study, dataset, algorithm, "sweep").with_suffix(".npz"),
        "plugin_folder": Path(study.config["plugin_folder"]).expanduser(),
    }
