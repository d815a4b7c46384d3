"""Gathering what every job found into the study's tables."""

import statistics
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any

import pandas as pd

from clustrobust.folder.catalogue import COLUMNS
from clustrobust.folder.frames import frame_of
from clustrobust.folder.status import Status
from clustrobust.metrics.ranking import friedman
from clustrobust.metrics.robustness import why_unadjusted
from clustrobust.metrics.summary import summarise, with_hierarchical
from clustrobust.tables.claims import judge_claims
from clustrobust.tables.comparison import Row, compare
from clustrobust.tables.published import published_rows
from clustrobust.tables.statuses import Statuses, outcome

Tables = dict[str, list[Any]]
PER_SWEEP = ("runs", "agreement", "recommendations", "cluster_sizes", "item_spread", "core_profiles")
NO_GRAPH = Status("skipped", "The study was run without a graph (--no-graph, or graph.enabled).")


def gather(
    status: Statuses, datasets: Sequence[Row], algorithms: Sequence[Row], *, seed: int, baseline: bool, graph: Row
) -> dict[str, pd.DataFrame]:
    """Every table but those of the sensitivity and scorecard targets. `graph` is that section of the config."""
    tables: Tables = {name: [] for name in COLUMNS} | {"algorithms": list(algorithms)}
    for dataset in datasets:
        _add_dataset(tables, status, dataset, graph["enabled"])
        for algorithm in algorithms:
            _add_sweep(tables, status, dataset["dataset"], algorithm["algorithm"], baseline)
    scores: dict[str, dict[str, float | None]] = defaultdict(dict)
    for row in tables["robustness"]:
        scores[row["algorithm"]][row["dataset"]] = row.get("robustness")
    tables["summary"], tables["ranking"] = summarise(scores, seed), friedman(scores)
    _add_comparison(tables, with_hierarchical(scores), (graph["scan_from"], graph["scan_to"]))
    return {name: frame_of(name, rows) for name, rows in tables.items()}


def _add_dataset(tables: Tables, status: Statuses, listed: Row, with_graph: bool) -> None:
    name = listed["dataset"]
    prepared = status("prepare", name)
    scan, graph = (status(step, name) if with_graph else NO_GRAPH for step in ("scan_threshold", "build_graph"))
    organism = listed["organism"] or prepared.facts.get("organism")
    tables["datasets"].append({**listed, **prepared.facts, **outcome(prepared), "organism": organism})
    pick, notes = scan.facts.get("pick"), ""
    if graph.ok and pick is None:
        notes = "The spectral scan found no threshold." if scan.ok else f"No spectral scan: {scan.reason}"
    given = {"dataset": name, "threshold": listed["threshold"], "spectral_threshold": pick, "notes": notes}
    tables["graphs"].append(given | graph.facts | outcome(graph))
    tables["thresholds"] += ({"dataset": name, **row} for row in scan.facts.get("rows", []))


def _add_sweep(tables: Tables, status: Statuses, dataset: str, algorithm: str, baseline: bool) -> None:
    names = {"dataset": dataset, "algorithm": algorithm}
    swept, assessed = status("sweep", dataset, algorithm).facts, status("assess", dataset, algorithm)
    score = assessed.facts["robustness"][0] if assessed.ok else {}
    notes = list(swept.get("notes", []))
    if assessed.ok and score["robustness"] is None:
        notes.append("No run puts two items together, so R is undefined.")
    elif score.get("runs") == 1:
        notes.append("One run only, so R is trivially 1.")
    elif unadjusted := why_unadjusted(score.get("chance"), score.get("adjusted")):
        notes.append(unadjusted)
    tables["robustness"].append(names | score | outcome(assessed) | {"notes": notes})
    for table in PER_SWEEP:
        tables[table] += (names | row for row in assessed.facts.get(table, []))
    if "clique_count" in swept and all(row["dataset"] != dataset for row in tables["cliques"]):
        tables["cliques"].append({"dataset": dataset, "size": swept["clique_size"], "count": swept["clique_count"]})
    if baseline:
        tables["baseline"].append(names | _baseline(status("baseline", dataset, algorithm)))


def _baseline(assessed: Status) -> dict[str, Any]:
    row: dict[str, Any] = outcome(assessed)
    if assessed.ok:
        row |= assessed.facts["robustness"][0]
        for quality in ("within_correlation", "silhouette"):
            if values := [run[quality] for run in assessed.facts["runs"] if run[quality] is not None]:
                row[quality] = statistics.fmean(values)
    return row


def _add_comparison(
    tables: Tables, scores: Mapping[str, Mapping[str, float | None]], scanned: tuple[float, float]
) -> None:
    for dataset, graph in zip(tables["datasets"], tables["graphs"], strict=True):
        if dataset["dataset"] in published_rows():
            tables["published"].append(published_rows()[dataset["dataset"]])
            tables["comparison"] += compare(dataset, graph, scores)
    tables["claims"] = judge_claims(scores, tables["graphs"], tables["cliques"], tables["robustness"], scanned)
