"""Estimates of the memory and time of each rule's job, from the size of its dataset.

A function that is named after a rule takes the study and that rule's wildcards. `jobs/resources.py` turns its estimate
into threads, memory and a time limit. Planning imports this module, so it uses no numpy.
"""

import math
from collections.abc import Mapping
from dataclasses import replace
from typing import NamedTuple

from clustrobust.algorithms.candidates import is_tested
from clustrobust.algorithms.definition import Algorithm
from clustrobust.algorithms.method import Shape
from clustrobust.algorithms.registry import FOR_CELLS
from clustrobust.io import limits
from clustrobust.io.single_cell.files import files_behind
from clustrobust.jobs.resources import Estimate, resources_for
from clustrobust.store.status import Metadata, Status
from clustrobust.study.config import Study

_PACKING = 5  # gzip's usual ratio for a table
_PLATFORM_BYTES = 100 * 2**20  # the rest of a larger family file is samples, which are not read
_BYTES_PER_ROW = 450
_BYTES_PER_CELL = 10
_SHORTEST_ROW = 16
_SHORTEST_CELL = 2

NOISE_CLUSTERS = 100  # a generous count for a trial, whose noise is half a point per cluster and sample
FITS = 4  # of a candidate: on all samples, and in each fold
RESAMPLED_FITS = 60  # of the best candidate: 40 for its consensus, and 20 to test that
CONSENSUS_MB, VOTES_MB = 600, 0.02  # for the overlaps between clusters; and for each gene, its votes for each module
CELL_FITS, SAMPLE_FITS = 15, 10_000  # 10 or 20 resamples; and 100, of the data and of each of 99 nulls
ASSESS_MB = 0.003  # for each item: its labels in every run
PAIR_MB = 60e-6  # for each two samples: distances, counts and consensus
COPIES_MB = 48e-6  # for each value: the matrix of a fold, and its parts for the prediction

WITH_EDGES = "at least; a graph with many edges takes far longer"
UNKNOWN = "a plug-in, whose time and memory are not known"
LEFT_OUT = "left out for speed, unless --algorithms names it"


def light(study: Study, **wildcards: str) -> Estimate:
    """For a step that holds little more than the matrix."""
    return Estimate()


def download(study: Study, **wildcards: str) -> Estimate:
    """It ends itself when nothing arrives, and on a slow line may take any time."""
    return Estimate(timed=False)


def summary(study: Study, **wildcards: str) -> Estimate:
    return Estimate(memory_mb=lambda shape: 200 + 5 * len(study.datasets))


def prepare(study: Study, dataset: str) -> Estimate:
    most = [(study.source_file(dataset), limits.MAX_BYTES), (study.symbols_file(dataset), _PLATFORM_BYTES)]
    sizes = [(min(file.stat().st_size, size), file.name) for file, size in most if file and file.is_file()]
    return Estimate(lambda shape: sum(prepare_memory_mb(*entry) for entry in sizes))


def prepare_cells(study: Study, dataset: str) -> Estimate:
    source = study.source_file(dataset)
    size = sum(file.stat().st_size for file in files_behind(source) if file.is_file())
    as_table = 0 if study.dataset(dataset).holds_cells else prepare_memory_mb(size, source.name)
    return Estimate(lambda shape: as_table + cells_memory_mb(size), lambda shape: size / 1e7)


def count_edges(study: Study, dataset: str) -> Estimate:
    return Estimate(memory_mb=lambda shape: graph_memory_mb(*shape[:4]))


def scan_threshold(study: Study, dataset: str) -> Estimate:
    return Estimate(
        memory_mb=lambda shape: scan_memory_mb(*shape[:4]),
        cpu_seconds=lambda shape: scan_cpu_seconds(*shape[:4]),
        edges=lambda metadata: metadata["count_edges"]["edges"].get(str(study.scanned_thresholds[0]), 0),
        strict=True,
    )


def build_graph(study: Study, dataset: str) -> Estimate:
    def edges(metadata: Mapping[str, Metadata]) -> int:
        threshold = study.dataset(dataset).threshold or metadata["scan_threshold"]["pick"]
        return metadata["count_edges"]["edges"].get(str(threshold), 0)

    return Estimate(memory_mb=lambda shape: graph_memory_mb(*shape[:4]), edges=edges, strict=True)


def sweep(study: Study, dataset: str, algorithm: str) -> Estimate:
    return _sweeps(study, study.algorithm(algorithm))


def _sweeps(study: Study, listed: Algorithm, count: int = 1) -> Estimate:
    method, plan = listed.method, listed.plan
    # A declared time is that of the default values, and each combination of the other options is a sweep of its own.
    sweeps = count * max(1, len(plan.values) / len(method.values)) * listed.run_count / len(plan.values)
    choices = [plan.options, *(plan.options | {name: value} for name in plan.others for value in plan.others[name])]
    return Estimate(
        memory_mb=lambda shape: max(method.memory_mb(shape._replace(options=options)) for options in choices),
        cpu_seconds=lambda shape: sweeps * method.cpu_seconds(shape._replace(options=plan.options)),
        edges=lambda metadata: metadata.get("build_graph", {}).get("edges", 0),
        max_threads=method.max_threads,
        strict=True,
        minutes=study.config["limits"]["minutes_by_algorithm"].get(listed.name),
    )


def assess(study: Study, dataset: str, algorithm: str) -> Estimate:
    return Estimate(memory_mb=lambda shape: ASSESS_MB * shape.items)


def measure_scorecard(study: Study, dataset: str, algorithm: str) -> Estimate:
    listed, scorecard = study.algorithm(algorithm), study.config["scorecard"]
    whole = sweep(study, dataset, algorithm)
    # A setting that the config names may not be among the sweep's runs, and is then run on all items.
    on_all_items = listed.name in scorecard["settings"]

    def subset(shape: Shape) -> Shape:
        return shape._replace(items=min(shape.items, scorecard["items"]))

    def memory_mb(shape: Shape) -> float:
        with_noise = subset(shape).items + min(10_000, NOISE_CLUSTERS * shape.samples // 2)
        largest = max(with_noise, shape.items) if on_all_items else with_noise
        return ASSESS_MB * shape.items + whole.memory_mb(shape._replace(items=largest))

    def cpu_seconds(shape: Shape) -> float:
        trials = (3 * scorecard["trials"] + 11) * listed.method.cpu_seconds(subset(shape))
        return trials + listed.method.cpu_seconds(shape) if on_all_items else trials

    return Estimate(memory_mb, cpu_seconds, minutes=whole.minutes)


def adjust_samples(study: Study, dataset: str) -> Estimate:
    """Also for `plan_folds`."""
    return Estimate(lambda shape: 100 + (2 * COPIES_MB * shape.items + PAIR_MB * shape.samples) * shape.samples)


def score_candidates(study: Study, dataset: str, candidate: str) -> Estimate:
    fits = _sweeps(study, study.candidates[candidate], FITS)
    return replace(fits, memory_mb=lambda shape: fits.memory_mb(shape) + COPIES_MB * shape.items * shape.samples)


def weigh_evidence(study: Study, dataset: str) -> Estimate:
    """Any candidate that was scored may turn out to be the best. It is scored on two kinds of shuffled data."""
    statuses = {key: Status.find(study.layout.status("score_candidates", dataset, key)) for key in study.candidates}
    scored = [score_candidates(study, dataset, key) for key, status in statuses.items() if status and status.ok]
    return Estimate(
        memory_mb=lambda shape: max((estimate.memory_mb(shape) for estimate in scored), default=0),
        cpu_seconds=lambda shape: 2 * max((estimate.cpu_seconds(shape) for estimate in scored), default=0),
        max_threads=4,
    )


def pick_levels(study: Study, dataset: str) -> Estimate:
    """Each thread clusters a resample of its own."""
    worst = weigh_evidence(study, dataset)
    return Estimate(
        memory_mb=lambda shape: (
            CONSENSUS_MB + VOTES_MB * shape.items + shape.threads * worst.memory_mb(shape._replace(threads=1))
        ),
        cpu_seconds=lambda shape: RESAMPLED_FITS / (2 * FITS) * worst.cpu_seconds(shape) + shape.items / 100,
        max_threads=8,
    )


def enrich_modules(study: Study, dataset: str) -> Estimate:
    """Enough for 450 modules against 30,000 sets."""
    return Estimate(memory_mb=lambda shape: 1000)


def compare_modules(study: Study, dataset: str) -> Estimate:
    """The other datasets may be larger."""
    return Estimate(lambda shape: 500, lambda shape: len(study.datasets) * shape.items * shape.samples / 1e5)


def adjust_groups(study: Study, dataset: str) -> Estimate:
    """Harmony holds a few copies of each cell's share in 100 clusters."""
    if study.is_of_cells(dataset):
        return Estimate(lambda shape: 100 + 0.005 * shape.items, lambda shape: shape.items / 3000)
    return Estimate(lambda shape: 100 + COPIES_MB * shape.items * shape.samples)


def select_cluster(study: Study, dataset: str) -> Estimate:
    """For cells, it reads their file again."""
    parts = [estimate(study, dataset) for estimate in (adjust_groups, pick_groups, find_markers)]
    return Estimate(
        lambda shape: sum(part.memory_mb(shape) for part in parts),
        lambda shape: sum(part.cpu_seconds(shape) for part in parts),
    )


def resample_groups(study: Study, dataset: str, candidate: str) -> Estimate:
    """Each thread clusters a resample or a null of its own. For samples, the shape is still genes x samples."""
    listed = study.candidates[candidate]
    sweep = _sweeps(study, listed)

    def of_cells(shape: Shape) -> float:
        threads = 1 if listed.method_name == FOR_CELLS else shape.threads  # its own figure allows for them
        return 0.002 * shape.items + threads * sweep.memory_mb(shape)

    def of_samples(shape: Shape) -> float:
        slowness = 1 if listed.nested else 100  # a linkage computes its distances once
        fits = SAMPLE_FITS if is_tested(listed, study.config.get("algorithms")) else SAMPLE_FITS / 1000
        return fits * slowness * (3e-4 + 1.5e-8 * shape.samples**2)

    if study.items == "cells":
        return replace(
            sweep, memory_mb=of_cells, cpu_seconds=lambda shape: CELL_FITS * sweep.cpu_seconds(shape), max_threads=8
        )
    return Estimate(
        lambda shape: shape.threads * (50 + PAIR_MB * shape.samples**2),
        of_samples,
        max_threads=8,
        minutes=sweep.minutes,
    )


def pick_groups(study: Study, dataset: str) -> Estimate:
    """Also for the jobs after it. Its tables have a cell for each two samples, or a few for each item."""
    return Estimate(lambda shape: 100 + 0.005 * shape.items + 3 * PAIR_MB * shape.samples**2)


def draw_choice(study: Study, dataset: str) -> Estimate:
    """Also for the embedding. The pixels of a large figure take about 300 MB."""
    tables = pick_groups(study, dataset).memory_mb
    return Estimate(lambda shape: 300 + tables(shape))


def find_markers(study: Study, dataset: str) -> Estimate:
    return prepare_cells(study, dataset) if study.is_of_cells(dataset) else Estimate(lambda shape: 100)


def write_report(study: Study) -> Estimate:
    """It holds one dataset's matrix at a time, and the page."""
    return Estimate(lambda shape: 700 + 5 * len(study.datasets))


class AlgorithmEstimate(NamedTuple):
    algorithm: str  # or "graph", for the threshold scan
    seconds: int | None  # on one core
    memory_mb: int | None
    note: str


def estimate_algorithms(
    study: Study, dataset: str, prepared: Metadata, choosing: bool = False
) -> list[AlgorithmEstimate]:
    """Each algorithm's time and memory on a dataset that has been read, as its job would estimate them."""

    def for_algorithm(name: str, estimate: Estimate, note: str) -> AlgorithmEstimate:
        earlier = {"prepare": Status("ok", metadata=prepared), "count_edges": Status("ok", metadata={"edges": {}})}
        resources = resources_for(estimate, earlier, study.config["limits"])
        if resources.over_limit or note in (UNKNOWN, LEFT_OUT):
            return AlgorithmEstimate(name, None, None, resources.over_limit or note)
        return AlgorithmEstimate(name, math.ceil(estimate.cpu_seconds(resources.shape)), resources.memory_mb(1), note)

    found = []
    choice = score_candidates if study.items == "genes" else resample_groups
    listed, estimate_of = (study.candidates, choice) if choosing else (study.algorithms, sweep)
    for key, algorithm in listed.items():
        note = WITH_EDGES if algorithm.method.needs_graph else ""
        if algorithm.plan.plugin:
            note = UNKNOWN
        if (
            choosing
            and study.items == "genes"
            and prepared["usable"] ** 2 * prepared["samples"] > (algorithm.method.most_work or math.inf)
        ):
            note = LEFT_OUT
        found.append(for_algorithm(algorithm.name, estimate_of(study, dataset, key), note))
    if study.config["graph"]["enabled"] and not choosing:
        found.append(for_algorithm("graph", scan_threshold(study, dataset), WITH_EDGES))
    return found


# Peak memory and time, beyond what it takes to start Python. `edges` is the count at the lowest threshold in use.


def prepare_memory_mb(file_bytes: int, name: str) -> float:
    """Peak use beyond what it takes to start Python: the text, and as many rows and cells as it could hold."""
    text = min(file_bytes * (_PACKING if name.lower().endswith((".gz", ".xlsx")) else 1), limits.MAX_BYTES)
    rows, cells = min(text / _SHORTEST_ROW, limits.MAX_ROWS), min(text / _SHORTEST_CELL, limits.MAX_CELLS)
    return (text + _BYTES_PER_ROW * rows + _BYTES_PER_CELL * cells) / 2**20


def cells_memory_mb(file_bytes: int) -> float:
    """A few blocks of cells, and the values that are not zero, which may have to be held and may have been packed."""
    return 500 + max(file_bytes, _PACKING * min(file_bytes, 2**30)) / 2**20


def graph_memory_mb(items: int, samples: int, edges: int, threads: int = 1) -> float:
    """Peak use of `build_graph`; with no edges, of `count_edges`."""
    return (items * (48 * samples + 1300 * threads) + 16 * edges) / 2**20


def scan_memory_mb(items: int, samples: int, edges: int, threads: int = 1) -> float:
    """Peak use of `scan`, in which each thread holds a copy of a component."""
    return graph_memory_mb(items, samples, edges, threads) + edges * (1 + 8 * threads) / 2**20


def scan_cpu_seconds(items: int, samples: int, edges: int, threads: int = 1) -> float:
    """Rough one-core time to count the edges and scan 16 thresholds; the same whatever `threads` is."""
    correlations = items**2 * (1.5e-9 + 7e-11 * samples)
    return 3 + 2 * correlations + items * (1e-4 + 1.6e-10 * edges)
