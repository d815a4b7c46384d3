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
from clustrobust.files import LIST_SEPARATOR
from clustrobust.io.memberships import load_runs
from clustrobust.metrics.ranking import is_trivial
from clustrobust.report.tables import ReportTables, Row
from clustrobust.runs import Run
from clustrobust.store.layout import Layout, key

MOST_SETS = 20  # gene sets that the page holds for each module, unless more are significant


class Source(NamedTuple):
    """One dataset's genes, samples or cells, and their clusters from `choose` or from the study."""

    key: str  # in links
    dataset: str
    title: str
    unit: str  # "gene", "sample" or "cell"
    names: str  # a packet, which every search reads
    details: str  # a packet, which the first view needs
    further: str = ""  # a packet, which only a search or one cluster's view needs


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
    """The rows, grouped by those columns of `by` that the table has. The page does the only rounding."""
    columns = list(rows[0]) if rows else []
    keys = [column for column in columns if column in by]
    rest = [column for column in columns if column not in keys]
    groups: dict[tuple[str, ...], list[list[Any]]] = {}
    for row in rows:
        groups.setdefault(tuple(row[key] for key in keys), []).append([row[column] for column in rest])
    return {"columns": keys + rest, "groups": list(groups.items())}


def study_sources(results: ReportTables) -> Iterator[Source]:
    """For each dataset, one run of every sweep, and its cores."""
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
    where = {"dataset": dataset, "algorithm": algorithm}
    recommended, sweep = results.row("recommendations", **where).get("run"), results.row("robustness", **where)
    # Where every run has a caution, the one that agrees most with the others stands for them.
    rows = results.rows("runs", **where)
    shown = max(rows, key=lambda row: (row["run"] == recommended, row["mean_agreement"] or 0), default={})
    run = next((run for run in load_runs(swept.with_suffix(".npz")) if run.name == shown.get("run")), None)
    why_trivial = "only one run" if sweep["runs"] == 1 else "identical runs"
    found = {
        "algorithm": algorithm,
        "label": results.label(algorithm),
        "trivial": why_trivial if is_trivial(sweep["robustness"]) or sweep["runs"] == 1 else "",
        "cores": cores.tolist(),
        "percents": _percents(scores["robustness"][listed]),
    }
    if run is None:
        return found
    clusters, means = _clusters(run), scores["robustness"].iloc[run.items].groupby(run.clusters).mean()
    return found | {
        "run": run.name,
        "caution": "" if recommended else shown["cautions"].replace(LIST_SEPARATOR, "; "),
        "clusters": [clusters[item] for item in listed],
        "means": _percents(means),
    }


def _percents(shares: pd.Series) -> list[int]:
    """Rounded as the tables' values are when they are shown. A missing value is -1."""
    distinct = {share: round(100 * float(f"{share:.2f}")) for share in shares.dropna().unique()}
    return shares.map(distinct).fillna(-1).astype(int).tolist()


def _clusters(run: Run) -> list[Any]:
    """Each row's cluster, counted from 1: 0 if it has none, and a list if it has several."""
    clusters = (run.labels + 1).tolist()
    for entry in np.flatnonzero(np.diff(run.items) == 0) + 1:
        item = run.items[entry]
        clusters[item] = [*np.atleast_1d(clusters[item]).tolist(), int(run.clusters[entry]) + 1]
    return clusters
