"""What the page lets people explore after a study: each sweep's suggested run, and its cores."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from clustrobust.data.expression import Expression
from clustrobust.folder.catalogue import CELL_TRANSFORMS
from clustrobust.folder.layout import Layout, key
from clustrobust.memberships.stored import load_runs
from clustrobust.report.page.packing import Source, coded, names_packet, packet
from clustrobust.report.tables import ReportTables
from clustrobust.runs import Run


def study_sources(results: ReportTables) -> Iterator[Source]:
    layout = Layout(results.root)
    for row in results.rows("datasets", status="ok"):
        dataset = row["dataset"]
        data = Expression.load(layout.expression(dataset))
        reasons = data.set_aside_reasons()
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
