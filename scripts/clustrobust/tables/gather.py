"""Gathering what every job found into the study's tables."""

import statistics
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any

import pandas as pd

from clustrobust.metrics.robustness import why_unadjusted
from clustrobust.metrics.summary import friedman, summarise, with_hierarchical
from clustrobust.scorecard.points import perturbation_rows, score
from clustrobust.store.columns import COLUMNS, SCORECARD_TABLES
from clustrobust.store.dataframes import frame_of
from clustrobust.store.layout import SHUFFLED, Layout, key, replicate_key
from clustrobust.store.status import Status
from clustrobust.tables.claims import judge_claims
from clustrobust.tables.comparison import Row, Scores, compare, range_of, replicate, spreads, with_spread
from clustrobust.tables.protocol import Protocol
from clustrobust.tables.published import published_rows

Tables = dict[str, list[Any]]
PER_SWEEP = ("runs", "agreement", "recommendations", "cluster_sizes", "item_spread", "core_profiles")
NO_GRAPH = Status("skipped", "The study was run without a graph (--no-graph, or graph.enabled).")


# Looking up how a study's jobs ended, by the names of their datasets and algorithms.


class Statuses:
    def __init__(self, layout: Layout) -> None:
        self.layout = layout
        self.seen: dict[str, Status] = {}  # by "step/dataset/algorithm", which is unambiguous: names hold no slash

    def __call__(self, step: str, dataset: str, algorithm: str | None = None) -> Status:
        """The step `baseline` is the assessment of the shuffled copy."""
        rule, copy = ("assess", SHUFFLED) if step == "baseline" else (step, "")
        status = Status.load(self.layout.status(rule, key(dataset) + copy, algorithm and key(algorithm)))
        self.seen["/".join(filter(None, [step, dataset, algorithm]))] = status
        return status

    def of_replicate(self, dataset: str, algorithm: str, number: int) -> Status:
        """Its assessment."""
        listed = replicate_key(key(algorithm), number)
        for step in ("sweep", "assess"):
            status = Status.load(self.layout.status(step, key(dataset), listed))
            self.seen[f"{step}/{dataset}/{algorithm}" + f"/{number}" * (number > 1)] = status
        return status

    def of_variant(self, dataset: str, variant_key: str) -> Status:
        return Status.load(self.layout.status("assess", key(dataset), variant_key))


def outcome(status: Status) -> dict[str, str]:
    return {"status": status.status, "reason": status.reason}


def robustness_of(assessed: Status) -> float | None:
    return assessed.metadata["robustness"][0]["robustness"] if assessed.ok else None


# How far each other reading of the paper moves R.


def sensitivity_rows(
    statuses: Statuses, datasets: Sequence[str], variants: Mapping[str, Mapping[str, str]]
) -> list[dict[str, Any]]:
    """`readings` maps each one's key to its `algorithm`, `reading` and `label`."""
    rows = []
    for dataset in datasets:
        for variant_key, reading in variants.items():
            assessed = statuses.of_variant(dataset, variant_key)
            default, other = robustness_of(statuses("assess", dataset, reading["algorithm"])), robustness_of(assessed)
            difference = None if default is None or other is None else other - default
            values = {"default": default, "robustness": other, "difference": difference}
            rows.append({"dataset": dataset, **reading, **outcome(assessed), **values})
    return rows


# Gathering what every job found into the study's tables.


def gather(
    status: Statuses,
    datasets: Sequence[Row],
    algorithms: Sequence[Row],
    *,
    seed: int,
    replicates: int,
    baseline: bool,
    graph: Row,
    variants: Mapping[str, Row],
) -> dict[str, pd.DataFrame]:
    """Every table but the scorecard's. `graph` is that section of the config, and `readings` have been run."""
    tables: Tables = {name: [] for name in COLUMNS} | {"algorithms": list(algorithms)}
    for dataset in datasets:
        _add_dataset(tables, status, dataset, graph["enabled"])
        for algorithm in algorithms:
            _add_sweep(tables, status, dataset["dataset"], algorithm["algorithm"], baseline)
            if replicates > 1:
                _add_replicates(tables, status, range(seed, seed + replicates), algorithm["uses_seed"])
    tables["sensitivity"] = sensitivity_rows(status, [dataset["dataset"] for dataset in datasets], variants)
    scores: dict[str, dict[str, float | None]] = defaultdict(dict)
    for row in tables["robustness"]:
        scores[row["algorithm"]][row["dataset"]] = row.get("robustness")
    tables["summary"], tables["ranking"] = summarise(scores, seed), friedman(scores)
    _add_shuffled_shares(tables, scores)
    _add_comparison(tables, with_hierarchical(scores), graph)
    return {name: frame_of(name, rows) for name, rows in tables.items()}


def _add_dataset(tables: Tables, status: Statuses, listed: Row, with_graph: bool) -> None:
    name = listed["dataset"]
    prepared = status("prepare", name)
    scan, graph = (status(step, name) if with_graph else NO_GRAPH for step in ("scan_threshold", "build_graph"))
    organism = listed["organism"] or prepared.metadata.get("organism")
    tables["datasets"].append({**listed, **prepared.metadata, **outcome(prepared), "organism": organism})
    pick, notes = scan.metadata.get("pick"), ""
    if graph.ok and pick is None:
        notes = "The spectral scan found no threshold." if scan.ok else f"No spectral scan: {scan.reason}"
    given = {"dataset": name, "threshold": listed["threshold"], "spectral_threshold": pick, "notes": notes}
    tables["graphs"].append(given | graph.metadata | outcome(graph))
    tables["thresholds"] += ({"dataset": name, **row} for row in scan.metadata.get("rows", []))


def _add_sweep(tables: Tables, status: Statuses, dataset: str, algorithm: str, baseline: bool) -> None:
    names = {"dataset": dataset, "algorithm": algorithm}
    swept, assessed = status("sweep", dataset, algorithm).metadata, status("assess", dataset, algorithm)
    score = assessed.metadata["robustness"][0] if assessed.ok else {}
    notes = list(swept.get("notes", []))
    if assessed.ok and score["robustness"] is None:
        notes.append("No run puts two items together, so R is undefined.")
    elif score.get("runs") == 1:
        notes.append("One run only, so R is trivially 1.")
    elif unadjusted := why_unadjusted(score.get("chance"), score.get("adjusted")):
        notes.append(unadjusted)
    tables["robustness"].append(names | score | outcome(assessed) | {"notes": notes})
    for table in PER_SWEEP:
        tables[table] += (names | row for row in assessed.metadata.get(table, []))
    if "clique_count" in swept and all(row["dataset"] != dataset for row in tables["cliques"]):
        tables["cliques"].append({"dataset": dataset, "size": swept["clique_size"], "count": swept["clique_count"]})
    if baseline:
        tables["baseline"].append(names | _baseline(status("baseline", dataset, algorithm)))


def _add_replicates(tables: Tables, status: Statuses, seeds: range, uses_seed: bool) -> None:
    """For the sweep that was added last."""
    sweep = tables["robustness"][-1]
    names, values = {name: sweep[name] for name in ("dataset", "algorithm")}, [sweep.get("robustness")]
    for number, seed in enumerate(seeds if uses_seed else (), 1):
        assessed = status.of_replicate(sweep["dataset"], sweep["algorithm"], number)
        tables["replicates"].append(names | outcome(assessed) | {"seed": seed, "robustness": robustness_of(assessed)})
        values.append(robustness_of(assessed))
    if sweep.get("robustness") is not None:
        sweep["low"], sweep["high"] = range_of(values)
        if None in values:
            sweep["notes"].append(f"The range lacks {values.count(None)} of the {len(seeds)} seeds, which gave no R.")


def _add_shuffled_shares(tables: Tables, scores: Scores) -> None:
    """The mean R on shuffled data over that on the real data, on the datasets that have both."""
    found: dict[str, dict[str, float | None]] = defaultdict(dict)
    for row in tables["baseline"]:
        found[row["algorithm"]][row["dataset"]] = row.get("robustness") if row.get("runs", 0) > 1 else None
    real, shuffled = with_hierarchical(scores), with_hierarchical(found)
    for row in tables["summary"]:
        own = real[row["algorithm"]]
        both = [(value, own[name]) for name, value in shuffled.get(row["algorithm"], {}).items() if value and own[name]]
        if both:
            on_shuffled, on_real = map(statistics.fmean, zip(*both, strict=True))
            row["shuffled_share"] = on_shuffled / on_real


def _baseline(assessed: Status) -> dict[str, Any]:
    row: dict[str, Any] = outcome(assessed)
    if assessed.ok:
        row |= assessed.metadata["robustness"][0]
        for quality in ("within_correlation", "silhouette"):
            if values := [run[quality] for run in assessed.metadata["runs"] if run[quality] is not None]:
                row[quality] = statistics.fmean(values)
    return row


def _add_comparison(tables: Tables, scores: Scores, options: Row) -> None:
    protocol = Protocol(tables, options)
    for dataset, graph in zip(tables["datasets"], tables["graphs"], strict=True):
        if (name := dataset["dataset"]) in published_rows():
            own = ([row for row in tables[table] if row["dataset"] == name] for table in ("robustness", "sensitivity"))
            ranges = spreads(*own)
            tables["published"].append(published_rows()[name])
            tables["comparison"] += (with_spread(row, ranges, protocol) for row in compare(dataset, graph, scores))
    tables["claims"] = judge_claims(scores, tables, (options["scan_from"], options["scan_to"]), protocol)
    tables["replication"] = list(replicate(scores, tables["sensitivity"], protocol))


# The scorecard's tables, from its jobs' measurements.


def scorecard_tables(
    statuses: Statuses,
    datasets: Sequence[str],
    complexity: Mapping[str, float | None],
    weights: Mapping[str, Any],
    metrics: Sequence[str],
) -> dict[str, pd.DataFrame]:
    """`complexity` has each algorithm's exponent, in the tables' order."""
    tables: dict[str, list[Any]] = {name: [] for name in SCORECARD_TABLES}
    for dataset in datasets:
        measured = {algorithm: _measured(statuses, dataset, algorithm) for algorithm in complexity}
        points, totals = score(dataset, measured, complexity, weights, metrics)
        tables["scorecard"] += points
        tables["scorecard_totals"] += totals
        tables["perturbation"] += perturbation_rows(dataset, measured)
    return {name: frame_of(name, rows) for name, rows in tables.items()}


def _measured(statuses: Statuses, dataset: str, algorithm: str) -> dict[str, Any]:
    measured = statuses("measure_scorecard", dataset, algorithm)
    robustness = robustness_of(statuses("assess", dataset, algorithm))
    return outcome(measured) | {"run": None, "robustness": robustness} | measured.metadata
