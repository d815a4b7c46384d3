"""The data that the page's scripts explore: how they are packed as gzipped JSON, and the packets of a study."""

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
from clustrobust.store.columns import CELL_TRANSFORMS
from clustrobust.store.layout import Layout, key

# Data for the page's scripts. A packet is gzipped JSON in base64, which the page unpacks when it needs it.


class Source(NamedTuple):
    """One dataset's items, and their clusters from `choose` or from the study."""

    key: str  # in links
    dataset: str
    title: str
    unit: str  # what an item is
    names: str  # a packet, which every search reads
    details: str  # a packet


def packet(content: Any) -> str:
    text = json.dumps(content, separators=(",", ":"), ensure_ascii=False, allow_nan=False)
    return base64.b64encode(gzip.compress(text.encode(), 6, mtime=0)).decode()


def names_packet(ids: Sequence[str], symbols: Sequence[str]) -> str:
    return packet({"ids": list(ids), "symbols": list(symbols) if any(symbols) else []})


def coded(texts: Sequence[str]) -> dict[str, list[Any]]:
    """Few distinct texts, and each item's position among them."""
    codes, distinct = pd.factorize(pd.Series(texts, dtype=object))
    return {"texts": distinct.tolist(), "codes": codes.tolist()}


def grouped_table(rows: Sequence[Row], by: Sequence[str]) -> dict[str, Any]:
    """Rows in groups that share the columns `by`, as far as the table has them, to six significant digits."""
    columns = list(rows[0]) if rows else []
    keys = [column for column in columns if column in by]
    rest = [column for column in columns if column not in keys]
    groups: dict[tuple[str, ...], list[list[Any]]] = {}
    for row in rows:
        cells = [float(f"{row[column]:.6g}") if type(row[column]) is float else row[column] for column in rest]
        groups.setdefault(tuple(row[key] for key in keys), []).append(cells)
    return {"columns": keys + rest, "groups": list(groups.items())}


# What the page lets people explore after a study: each sweep's suggested run, and its cores.


def study_sources(results: ReportTables) -> Iterator[Source]:
    layout = Layout(results.root)
    for row in results.rows("datasets", status="ok"):
        dataset = row["dataset"]
        data = Expression.load(layout.expression(dataset))
        reasons = data.filter_reasons()
        finished = [own["algorithm"] for own in results.rows("robustness", dataset=dataset, status="ok")]
        details = {"reasons": coded(reasons.tolist()), "sweeps": [_sweep(results, dataset, name) for name in finished]}
        unit = "cell" if row["transform"] in CELL_TRANSFORMS else "item"
        names = names_packet(data.items, data.symbols)
        yield Source(f"study/{dataset}", dataset, f"{dataset}: each algorithm", unit, names, packet(details))


def _sweep(results: ReportTables, dataset: str, algorithm: str) -> dict[str, Any]:
    """A core's members share their clusters and robustness, so only its first has them. That halves a large page."""
    layout = Layout(results.root)
    assessed, swept = (layout.status(step, key(dataset), key(algorithm)) for step in ("assess", "sweep"))
    scores = pd.read_csv(assessed.with_suffix(".tsv.gz"), sep="\t", usecols=[1, 2])
    cores = scores["core"].fillna(0).astype(int)
    listed = np.flatnonzero((cores == 0) | ~cores.duplicated())
    suggested = results.row("recommendations", dataset=dataset, algorithm=algorithm).get("run")
    runs = load_runs(swept.with_suffix(".npz"))
    clusters = next((_clusters(run) for run in runs if run.name == suggested), None)
    return {
        "algorithm": algorithm,
        "label": results.label(algorithm),
        "run": suggested,
        "cores": cores.tolist(),
        "clusters": clusters and [clusters[item] for item in listed],
        "percents": (100 * scores["robustness"][listed]).round().fillna(-1).astype(int).tolist(),
    }


def _clusters(run: Run) -> list[Any]:
    """Each item's cluster from 1, or 0, or a list of several."""
    clusters = (run.labels + 1).tolist()
    for entry in np.flatnonzero(np.diff(run.items) == 0) + 1:
        item = run.items[entry]
        clusters[item] = [*np.atleast_1d(clusters[item]).tolist(), int(run.clusters[entry]) + 1]
    return clusters
