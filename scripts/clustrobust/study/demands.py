"""How each rule's memory and time follow from its dataset. Each function takes the study and the rule's wildcards."""

from collections.abc import Mapping

from clustrobust.algorithms.method import Shape
from clustrobust.data.needs import prepare_memory_mb
from clustrobust.folder.status import Facts
from clustrobust.graph.needs import graph_memory_mb, scan_cpu_seconds, scan_memory_mb
from clustrobust.study.config import Study
from clustrobust.study.needs import Demand

NOISE_CLUSTERS = 100  # a generous count for a trial, whose noise is half a point per cluster and sample


def light(study: Study, **wildcards: str) -> Demand:
    """For a step that holds little more than the matrix."""
    return Demand()


def download(study: Study, **wildcards: str) -> Demand:
    """It ends itself when nothing arrives, and on a slow line may take any time."""
    return Demand(timed=False)


def summary(study: Study, **wildcards: str) -> Demand:
    return Demand(memory_mb=lambda shape: 200 + 5 * len(study.datasets))


def prepare(study: Study, dataset: str) -> Demand:
    files = [file for file in (study.source_file(dataset), study.symbols_file(dataset)) if file and file.is_file()]
    return Demand(lambda shape: sum(prepare_memory_mb(file.stat().st_size, file.name) for file in files))


def count_edges(study: Study, dataset: str) -> Demand:
    return Demand(memory_mb=lambda shape: graph_memory_mb(*shape[:4]))


def scan_threshold(study: Study, dataset: str) -> Demand:
    return Demand(
        memory_mb=lambda shape: scan_memory_mb(*shape[:4]),
        cpu_seconds=lambda shape: scan_cpu_seconds(*shape[:4]),
        edges=lambda facts: facts["counted"]["edges"].get(str(study.scanned_thresholds[0]), 0),
        strict=True,
    )


def build_graph(study: Study, dataset: str) -> Demand:
    def edges(facts: Mapping[str, Facts]) -> int:
        return facts["counted"]["edges"].get(str(study.dataset(dataset).threshold or facts["scanned"]["pick"]), 0)

    return Demand(memory_mb=lambda shape: graph_memory_mb(*shape[:4]), edges=edges, strict=True)


def sweep(study: Study, dataset: str, algorithm: str) -> Demand:
    listed = study.algorithm(algorithm)
    method, plan = listed.method, listed.plan
    # A declared time is that of the default values, and each combination of the other options is a sweep of its own.
    sweeps = max(1, len(plan.values) / len(method.values)) * listed.run_count / len(plan.values)
    choices = [plan.options, *(plan.options | {name: value} for name in plan.others for value in plan.others[name])]
    return Demand(
        memory_mb=lambda shape: max(method.memory_mb(shape._replace(options=options)) for options in choices),
        cpu_seconds=lambda shape: sweeps * method.cpu_seconds(shape._replace(options=plan.options)),
        edges=lambda facts: facts.get("built", {}).get("edges", 0),
        max_threads=method.max_threads,
        strict=True,
        minutes=study.config["limits"]["minutes_by_algorithm"].get(listed.name),
    )


def assess(study: Study, dataset: str, algorithm: str) -> Demand:
    return Demand(memory_mb=lambda shape: 0.003 * shape.items)


def measure_scorecard(study: Study, dataset: str, algorithm: str) -> Demand:
    listed, scorecard = study.algorithm(algorithm), study.config["scorecard"]
    whole = sweep(study, dataset, algorithm)
    # A setting that the config names may not be among the sweep's runs, and is then run on all items.
    on_all_items = listed.name in scorecard["settings"]

    def subset(shape: Shape) -> Shape:
        return shape._replace(items=min(shape.items, scorecard["items"]))

    def memory_mb(shape: Shape) -> float:
        with_noise = subset(shape).items + min(10_000, NOISE_CLUSTERS * shape.samples // 2)
        return 0.003 * shape.items + whole.memory_mb(shape._replace(items=max(with_noise, shape.items * on_all_items)))

    def cpu_seconds(shape: Shape) -> float:
        trials = (3 * scorecard["trials"] + 11) * listed.method.cpu_seconds(subset(shape))
        return trials + on_all_items * listed.method.cpu_seconds(shape)

    return Demand(memory_mb, cpu_seconds, minutes=whole.minutes)
