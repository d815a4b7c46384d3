"""The figures of `choose`, for genes, samples and cells."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import pandas as pd
from matplotlib import style
from matplotlib.axes import Axes
from matplotlib.backends.backend_pdf import PdfPages
from matplotlib.figure import Figure

from clustrobust import plot
from clustrobust.files import atomic
from clustrobust.plot.colours import GREY, HEAT_MAP_KEY
from clustrobust.plot.style import literal
from clustrobust.report.figures.layout import STYLE

WIDTH = 7.2  # inches
A4 = (8.27, 11.69)  # inches
PER_PAGE = 8
SMALL_TICKS = {"xtick.labelsize": 5, "ytick.labelsize": 5, "ytick.major.pad": 2, "xtick.major.pad": 2}
KEY = (
    f"Heat maps: {HEAT_MAP_KEY} Missing values are grey.\n"
    "Profiles: The dark line is the eigengene. Genes that rise with it are pale blue, and those that fall are orange. "
    "Values are standard deviations from each gene's mean."
)


def draw_candidates(path: Path, candidates: pd.DataFrame, dataset: str) -> None:
    with _figure(path, 4) as (ax,):
        plot.candidates(candidates, ax=ax).set_title(f"{dataset}: every candidate's score")


def draw_modules(path: Path, clusters: pd.DataFrame, profiles: Sequence[pd.DataFrame], dataset: str) -> None:
    """Write a PDF with each module's heat map and profile. The file is empty if there are no modules."""
    modules = list(zip(clusters.to_dict("records"), profiles, strict=True))
    with style.context([*STYLE, SMALL_TICKS]), atomic(path) as scratch:
        scratch.touch()
        with PdfPages(scratch, metadata={"CreationDate": None, "Title": f"Modules of {dataset}"}) as pages:
            for start in range(0, len(modules), PER_PAGE):
                pages.savefig(_page(modules[start : start + PER_PAGE], dataset))


def _page(modules: Sequence[tuple[dict[Any, Any], pd.DataFrame]], dataset: str) -> Figure:
    """The margins are fixed, since matplotlib's layout engine would take most of the time."""
    figure = Figure(A4)
    figure.text(0.04, 0.975, dataset, size=10, weight="bold")
    figure.text(0.04, 0.968, KEY, size=6.5, color=GREY, va="top")
    grid = figure.add_gridspec(PER_PAGE, 2, left=0.13, right=0.96, top=0.925, bottom=0.075, hspace=0.25, wspace=0.14)
    for place, (row, genes) in enumerate(modules):
        stability = f", stability {row['stability']:.2f} ({row['grade']})" if row["grade"] else ""
        heat_map = plot.module_heat_map(genes, ax=figure.add_subplot(grid[place, 0]))
        heat_map.set_title(f"Module {row['cluster']}: {row['size']:,} genes{stability}", size=7.5, y=1)
        profile = plot.module_profile(genes, ax=figure.add_subplot(grid[place, 1]))
        profile.set(ylabel="", yticks=[-2, 0, 2])
        for ax in (heat_map, profile):
            for axis in (ax.xaxis, ax.yaxis):  # or it would measure every tick to place a label that is blank
                axis.set_label_coords(0, 0)
            ax.xaxis.set_visible(place == len(modules) - 1)
    return figure


def draw_evidence(path: Path, candidates: pd.DataFrame, dataset: str) -> None:
    with _figure(path, 6.4, rows=2) as (upper, lower):
        plot.evidence(candidates.assign(level=""), ax=upper).set_title(f"{dataset}: are there clusters?")
        plot.silhouettes(candidates, ax=lower).set_title("How many?")


def draw_survival(path: Path, curves: pd.DataFrame, test: pd.DataFrame, dataset: str, time: str) -> None:
    p = test["p"].iloc[0]
    with _figure(path, 4) as (ax,):
        plot.survival(curves, ax=ax).set_xlabel(literal(time))
        ax.set_title(f"{dataset}: survival" + ("" if pd.isna(p) else f" (log-rank p = {p:.2g})"))


def draw_consensus(path: Path, consensus: pd.DataFrame, clusters: pd.Series, title: str) -> None:
    with _figure(path, 6.4) as (ax,):
        plot.consensus(consensus, clusters, ax=ax).set_title(title)
        key = "Share of resamples in which two samples were together"
        ax.figure.colorbar(ax.images[0], ax=ax, shrink=0.6, label=key)


def draw_tree(path: Path, tree: pd.DataFrame, dataset: str) -> None:
    with _figure(path, 1 + 0.4 * tree["run"].nunique()) as (ax,):
        plot.cluster_tree(tree, ax=ax).set_title(f"{dataset}: how the clusters split. A circle's area shows its size.")


@contextmanager
def _figure(path: Path, height: float, rows: int = 1) -> Iterator[list[Axes]]:
    with style.context([*STYLE, {"ytick.major.pad": 3}]), atomic(path) as scratch:
        figure = Figure((WIDTH, height), layout="constrained")
        yield list(figure.subplots(rows, squeeze=False).flat)
        figure.savefig(scratch, dpi=200)
