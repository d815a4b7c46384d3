"""The figures of `choose` for samples and for cells."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import pandas as pd
from matplotlib import style
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from clustrobust import plot
from clustrobust.files import atomic
from clustrobust.report.figures.sheet import STYLE


def draw_evidence(path: Path, candidates: pd.DataFrame, dataset: str) -> None:
    with _picture(path, 7.2, 4) as ax:
        plot.evidence(candidates, ax=ax).set_title(f"{dataset}: the evidence for each number of clusters")


def draw_consensus(path: Path, consensus: pd.DataFrame, clusters: pd.Series, title: str) -> None:
    with _picture(path, 7.2, 6.4) as ax:
        plot.consensus(consensus, clusters, ax=ax).set_title(title)
        key = "Share of resamples in which two samples were together"
        ax.figure.colorbar(ax.images[0], ax=ax, shrink=0.6, label=key)


def draw_tree(path: Path, tree: pd.DataFrame, dataset: str) -> None:
    with _picture(path, 7.2, 1 + 0.48 * tree["run"].nunique()) as ax:
        plot.cluster_tree(tree, ax=ax).set_title(f"{dataset}: how the clusters split. A circle's area shows its size.")


@contextmanager
def _picture(path: Path, width: float, height: float) -> Iterator[Axes]:
    with style.context([*STYLE, {"ytick.major.pad": 3}]), atomic(path) as scratch:
        figure = Figure((width, height), layout="constrained")
        yield figure.subplots()
        figure.savefig(scratch, dpi=200)
