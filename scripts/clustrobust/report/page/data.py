"""The data that the page's scripts use: how they are packed, and the packets of a study.

A packet is gzipped JSON in base64, which the page unpacks when it needs it (see scripts/packets.js).
"""

import base64
import gzip
import json
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from clustrobust.data.expression import Expression
from clustrobust.io.memberships import load_runs
from clustrobust.report.tables import ReportTables, Row
from clustrobust.runs import Run
from clustrobust.store.layout import Layout, key

MOST_SETS = 20  # enriched gene sets that the page holds for each module


class Source(NamedTuple):
    """One dataset's genes, samples or cells, and their clusters from `choose` or from the study."""

    key: str  # in links
    dataset: str
    title: str
    unit: str  # "gene", "sample" or "cell"
    names: str  # a packet, which every search reads
    details: str  # a packet


def packet(content: Any) -> str:
    text = json.dumps(content, separators=(",", ":"), ensure_ascii=False, allow_nan=False)
    return base64.b64encode(gzip.compress(text.encode(), 6, mtime=0)).decode()


def names_packet(ids: Sequence[str], symbols: Sequence[str]) -> str:
    return packet({"ids": list(ids), "symbols": list(symbols) if any(symbols) else []})


def coded(texts: Sequence[str]) -> dict[str, list[Any]]:
    """The distinct texts, and the position of each text among them."""
    codes, distinct = pd.factorize(pd.Series(texts, dtype=object))
    return {"texts": distinct.tolist(), "codes": codes.tolist()}


def grouped_table(rows: Sequence[Row], by: Sequence[str]) -> dict[str, Any]:
    """The rows, to six significant digits, grouped by those columns of `by` that the table has."""
    columns = list(rows[0]) if rows else []
    keys = [column for column in columns if column in by]
    rest = [column for column in columns if column not in keys]
    groups: dict[tuple[str, ...], list[list[Any]]] = {}
    for row in rows:
        cells = [float(f"{row[column]:.6g}") if type(row[column]) is float else row[column] for column in rest]
        groups.setdefault(tuple(row[key] for key in keys), []).append(cells)
    return {"columns": keys + rest, "groups": list(groups.items())}


def study_sources(results: ReportTables) -> Iterator[Source]:
    """For each dataset, every sweep's recommended run and its cores."""
    layout = Layout(results.root)
    for dataset in results.usable_datasets:
        data = Expression.load(layout.expression(dataset))
        reasons = data.filter_reasons()
        finished = [sweep["algorithm"] for sweep in results.rows("robustness", dataset=dataset, status="ok")]
        details = {"reasons": coded(reasons.tolist()), "sweeps": [_sweep(results, dataset, name) for name in finished]}
        unit = results.nouns_of(dataset).row
        names = names_packet(data.items, data.symbols)
        yield Source(f"study/{dataset}", dataset, f"{dataset}: each algorithm", unit, names, packet(details))


def _sweep(results: ReportTables, dataset: str, algorithm: str) -> dict[str, Any]:
    """A core's members share their clusters and robustness, so these are stored once. That halves a large page."""
    layout = Layout(results.root)
    assessed, swept = (layout.status(step, key(dataset), key(algorithm)) for step in ("assess", "sweep"))
    scores = pd.read_csv(assessed.with_suffix(".tsv.gz"), sep="\t", usecols=[1, 2])
    cores = scores["core"].fillna(0).astype(int)
    listed = np.flatnonzero((cores == 0) | ~cores.duplicated())
    recommended = results.row("recommendations", dataset=dataset, algorithm=algorithm).get("run")
    runs = load_runs(swept.with_suffix(".npz"))
    clusters = next((_clusters(run) for run in runs if run.name == recommended), None)
    return {
        "algorithm": algorithm,
        "label": results.label(algorithm),
        "run": recommended,
        "cores": cores.tolist(),
        "clusters": [clusters[item] for item in listed] if clusters else None,
        "percents": (100 * scores["robustness"][listed]).round().fillna(-1).astype(int).tolist(),
    }


def _clusters(run: Run) -> list[Any]:
    """Each row's cluster, counted from 1: 0 if it has none, and a list if it has several."""
    clusters = (run.labels + 1).tolist()
    for entry in np.flatnonzero(np.diff(run.items) == 0) + 1:
        item = run.items[entry]
        clusters[item] = [*np.atleast_1d(clusters[item]).tolist(), int(run.clusters[entry]) + 1]
    return clusters
