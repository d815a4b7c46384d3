"""The jobs that take one dataset from its source to its correlation graph."""

from pathlib import Path
from typing import Any

from clustrobust.data.accessions import cache_name
from clustrobust.data.needs import prepare_memory_mb
from clustrobust.graph.needs import graph_memory_mb, scan_cpu_seconds, scan_memory_mb
from clustrobust.study.config import Study
from clustrobust.study.datasets import GENERATED, Dataset
from clustrobust.study.fingerprint import checksum
from clustrobust.study.job import Demand, Facts, Job


def folder(study: Study, dataset: Dataset) -> Path:
    return study.layout.work / dataset.key


def status_of(study: Study, dataset: Dataset, step: str) -> Path:
    return folder(study, dataset) / f"{step}.json"


def expression_file(study: Study, dataset: Dataset) -> Path:
    return folder(study, dataset) / study.layout.expression(dataset.name).name


def graph_file(study: Study, dataset: Dataset) -> Path:
    return folder(study, dataset) / "graph.npz"


def source_file(study: Study, dataset: Dataset) -> Path:
    if dataset.accession:
        return Path(study.config["geo"]["cache"]).expanduser() / cache_name(dataset.accession)
    return dataset.path or folder(study, dataset.original) / "generated.tsv"


def download(study: Study, dataset: Dataset) -> Job:
    if dataset.source == GENERATED:
        file = source_file(study, dataset)
        status, params = status_of(study, dataset, "download"), {"seed": study.config["seed"]}
        return Job("generate", f"{dataset.title}: generation", status, params, {"file": file}, products=(file,))
    geo = study.config["geo"]
    return Job(
        "download",
        f"{dataset.title}: download",
        status_of(study, dataset, "download"),
        params={"accession": dataset.accession},
        context=geo | {"file": source_file(study, dataset), "unreachable": study.layout.unreachable_file},
    )


def prepare(study: Study, dataset: Dataset) -> Job:
    source = source_file(study, dataset)
    params: dict[str, Any] = {"options": dataset.preparation, "shuffled": dataset.shuffled}
    if dataset.path:
        params["sha256"] = checksum(dataset.path)
    if dataset.shuffled:
        params["seed"] = study.config["seed"]
    after = {} if dataset.path else {"download": status_of(study, dataset.original, "download")}
    return Job(
        "prepare",
        f"{dataset.title}: preparation",
        status_of(study, dataset, "prepare"),
        params,
        {"source": source, "expression": expression_file(study, dataset)},
        after,
        requires=tuple(after),
        products=(expression_file(study, dataset),),
        demand=Demand(
            memory_mb=lambda _: prepare_memory_mb(source.stat().st_size if source.is_file() else 0, source.name)
        ),
    )


def count_edges(study: Study, dataset: Dataset) -> Job:
    thresholds = sorted(set(filter(None, [*_grid(study), dataset.threshold])))
    demand = Demand(memory_mb=lambda shape: graph_memory_mb(*shape[:4]))
    return _graph_job(study, dataset, "count_edges", "edge count", {"thresholds": thresholds}, {}, demand)


def scan_threshold(study: Study, dataset: Dataset) -> Job:
    grid = _grid(study)
    options = {option: study.config["graph"][option] for option in ("window", "min_part", "centre")}
    demand = Demand(
        memory_mb=lambda shape: scan_memory_mb(*shape[:4]),
        cpu_seconds=lambda shape: scan_cpu_seconds(*shape[:4]),
        edges=lambda facts: facts["count"]["edges"][str(grid[0])],
        strict=True,
    )
    after = {"count": status_of(study, dataset, "count_edges")}
    return _graph_job(
        study, dataset, "scan_threshold", "threshold scan", {"grid": grid, "options": options}, after, demand
    )


def build_graph(study: Study, dataset: Dataset) -> Job:
    def edges(facts: Facts) -> int:
        return facts["count"]["edges"].get(str(dataset.threshold or facts["scan"]["pick"]), 0)

    after = {"count": status_of(study, dataset, "count_edges")}
    if dataset.threshold is None:
        # The baseline's copy takes the real dataset's threshold.
        after["scan"] = status_of(study, dataset.original, "scan_threshold")
    demand = Demand(memory_mb=lambda shape: graph_memory_mb(*shape[:4]), edges=edges, strict=True)
    params = {"threshold": dataset.threshold}
    return _graph_job(study, dataset, "build_graph", "graph", params, after, demand, graph_file(study, dataset))


def _grid(study: Study) -> list[float]:
    first, last = (round(100 * study.config["graph"][end]) for end in ("scan_from", "scan_to"))
    return [hundredths / 100 for hundredths in range(first, last + 1)]


def _graph_job(
    study: Study,
    dataset: Dataset,
    step: str,
    title: str,
    params: dict[str, Any],
    after: dict[str, Path],
    demand: Demand,
    *products: Path,
) -> Job:
    after = {"prepare": status_of(study, dataset, "prepare")} | after
    return Job(
        step,
        f"{dataset.title}: {title}",
        status_of(study, dataset, step),
        params | {"signed": study.config["graph"]["signed"]},
        {"expression": expression_file(study, dataset), "graph": graph_file(study, dataset)},
        after,
        requires=tuple(after),
        products=products,
        demand=demand,
    )
