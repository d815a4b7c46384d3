"""Our numbers beside the paper's: each value with its range over seeds and method variants, and the means."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from statistics import fmean, pstdev
from typing import Any

from clustrobust.algorithms.hierarchical import LINKAGES
from clustrobust.tables.protocol import GRAPH, SCAN, Protocol
from clustrobust.tables.published import SCORED, published_rows, published_value

Row = Mapping[str, Any]
DIGITISING = 0.005  # how far a value read off the paper's figures may be from the true one
ENDS = ("low", "high", "readings_low", "readings_high")

Scores = Mapping[str, Mapping[str, float | None]]  # algorithm -> dataset -> R
GRAPH_TOLERANCE = 0.001

FEWEST_DATASETS = 2


# How far R moves with the seed and with the reading, and whether a published value lies within that.


def range_of(values: Iterable[float | None]) -> tuple[float | None, float | None]:
    known = [value for value in values if value is not None]
    return min(known, default=None), max(known, default=None)


def spreads(sweeps: Sequence[Row], variants: Sequence[Row]) -> dict[str, Row]:
    """The ENDS of each algorithm on one dataset, from its rows of the robustness and sensitivity tables.

    The readings' range takes in the default. That of `hierarchical` runs between the means of the linkages' ends.
    """
    found: dict[str, Row] = {}
    for sweep in sweeps:
        others = [row["robustness"] for row in variants if row["algorithm"] == sweep["algorithm"]]
        by_variant = range_of([sweep.get("robustness"), *others] if variants else [])
        found[sweep["algorithm"]] = dict(zip(ENDS, (sweep.get("low"), sweep.get("high"), *by_variant), strict=True))
    ends: dict[str, list[Any]] = {end: [found.get(linkage, {}).get(end) for linkage in LINKAGES] for end in ENDS}
    return found | {"hierarchical": {end: None if None in own else fmean(own) for end, own in ends.items()}}


def place(published: float, spread: Row) -> str | None:
    """None if no range is known."""

    def within(low: str, high: str) -> bool | None:
        if spread[low] is None:
            return None
        return bool(round(spread[low] - DIGITISING, 9) <= published <= round(spread[high] + DIGITISING, 9))

    by_seed, by_variant = within(*ENDS[:2]), within(*ENDS[2:])
    if by_seed or by_variant:
        return "within seeds" if by_seed else "within readings"
    outside = [name for name, inside in (("seeds", by_seed), ("readings", by_variant)) if inside is not None]
    return f"outside {'both' if len(outside) > 1 else outside[0]}" if outside else None


# Our numbers beside the paper's, for the datasets that it has.


def compare(dataset: Row, graph: Row, scores: Scores) -> Iterator[dict[str, Any]]:
    """Rows of the comparison table, from the dataset's rows in the datasets and graphs tables."""
    name = dataset["dataset"]
    ours = {quantity: graph.get(quantity) for quantity in ("threshold", "spectral_threshold", "vertices", "edges")}
    ours |= {algorithm: scores[algorithm].get(name) for algorithm in SCORED if algorithm in scores}
    for quantity, value in ours.items():
        published = published_value(name, quantity)
        row = {"dataset": name, "quantity": quantity, "published": published, "ours": value}
        if value is not None and published is not None:
            row["difference"] = round(value - published, 12)
            if quantity in ("vertices", "edges") and (miss := abs(value / published - 1)) > GRAPH_TOLERANCE:
                row["flag"] = f"Misses Table 2 by {miss:.1%}. Likely cause: {_likely_cause(dataset, graph)}."
        yield row


def with_spread(row: Row, spreads: Mapping[str, Row], protocol: Protocol) -> Row:
    """A row of the comparison table, with the ranges of its R and the published value's place among them."""
    step = row["quantity"] if row["quantity"] in SCORED else SCAN if row["quantity"] == "spectral_threshold" else GRAPH
    spread, departures = spreads.get(row["quantity"], {}), protocol.departures(row["dataset"], step)
    comparable = spread and not departures and row.get("difference") is not None
    return {
        **row,
        **spread,
        "verdict": place(row["published"], spread) if comparable else None,
        "departure": departures,
    }


def _likely_cause(dataset: Row, graph: Row) -> str:
    published = published_value(dataset["dataset"], "threshold")
    if graph["threshold"] != published:
        return f"the threshold is {graph['threshold']:g}, and the paper's is {published:g}"
    if dataset["filtered"]:
        return f"{dataset['filtered']:,} items were filtered out"
    gaps = f", min_samples {dataset['min_samples']} (the paper's sheet has 3)"
    return (
        f"the transform ({dataset['transform']} here)"
        f"{gaps if dataset['gaps'] and dataset['min_samples'] != 3 else ''}, or another version of the file"
    )


# Each algorithm's mean R and CV over a study's datasets, beside the paper's over its own.


def replicate(scores: Scores, variants: Sequence[Row], protocol: Protocol) -> Iterator[dict[str, Any]]:
    """Rows of the replication table: one for each algorithm's default, then one for each of its other readings."""
    for algorithm, kept in protocol.kept(scores).items():
        left_out = protocol.described([name for name in scores[algorithm] if name not in kept], [algorithm])
        yield _row(algorithm, kept.values()) | {"departure": left_out}
        own = [row for row in variants if row["algorithm"] == algorithm and row["dataset"] in kept]
        for reading, label in {row["reading"]: row["label"] for row in own}.items():
            values = (row["robustness"] for row in own if row["reading"] == reading)
            yield _row(algorithm, values) | {"reading": reading, "label": label}


def _row(algorithm: str, found: Iterable[float | None]) -> dict[str, Any]:
    ours = [value for value in found if value is not None]
    theirs = [value for name in published_rows() if (value := published_value(name, algorithm)) is not None]
    row = {"algorithm": algorithm, "datasets": len(ours)}
    row |= {"published_mean": fmean(theirs), "published_cv": pstdev(theirs) / fmean(theirs)}
    if len(ours) >= FEWEST_DATASETS:
        row |= {"mean": fmean(ours), "difference": fmean(ours) - fmean(theirs), "cv": pstdev(ours) / fmean(ours)}
    return row
