"""Plots of the candidates for samples and cells: their evidence, their silhouettes, and the tree of their clusters."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.colors import to_rgba
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator

from clustrobust.plot.colours import BACKGROUND, BLUE, GREY, INK, PALE_BLUE, PALE_ORANGE, RULE
from clustrobust.plot.inputs import checked
from clustrobust.plot.style import MARKERS, axes_for, literal
from clustrobust.selection.verdicts import GRADES, SIGNIFICANT, STABLE, grade

MOST_NUMBERED = 32
FILLS = dict(zip(GRADES, (BLUE, PALE_BLUE, "white"), strict=True)) | {"": RULE}  # blank if not resampled


def evidence(frame: pd.DataFrame, *, ax: Axes | None = None) -> Axes:
    """The evidence for each number of clusters of samples, with a line for each algorithm.

    Parameters
    ----------
    frame : DataFrame
        The ``candidates`` table of samples, with the columns ``algorithm``, ``run``, ``score`` and ``p``. A filled
        marker means a significant p-value. Candidates with a ``level`` are circled and labelled.
    ax : Axes, optional
        Where to draw. By default, a new figure.

    Returns
    -------
    Axes
    """
    rows = checked(frame, "candidates", "algorithm run score p", level="", clusters=None)
    rows = rows[rows.score.notna()]  # the others were not compared with random data
    asked = pd.to_numeric(rows.run.str.extract(r"^(?:k|n_clusters)=(\d+)$")[0])
    rows = rows.assign(k=asked.fillna(rows.clusters))
    ax = axes_for(ax, 7, 4)
    ax.axhline(0, color=RULE, linewidth=0.8)
    for number, (name, curve) in enumerate(rows.sort_values("k").groupby("algorithm")):
        colour, marker = colormaps["tab10"](number % 10), MARKERS[number % len(MARKERS)]
        ax.plot(curve.k, curve.score, f"{marker}-", color=colour, mfc="white", label=literal(f" {name}"), ms=5, lw=0.9)
        significant = curve[curve.p < SIGNIFICANT]
        ax.plot(significant.k, significant.score, marker, color=colour, ms=5)
    _mark_levels(ax, rows, "k", "score")
    ax.plot([], [], "o", color=GREY, ms=5, label=f" filled: p < {SIGNIFICANT}")
    ax.set(xlabel="Number of clusters requested (k)", ylabel="Evidence (0 = no better than random data)", ymargin=0.12)
    _finish_candidates(ax)
    return ax


def silhouettes(frame: pd.DataFrame, *, ax: Axes | None = None) -> Axes:
    """How well separated each candidate's clusters of samples are, against their number.

    Parameters
    ----------
    frame : DataFrame
        The ``candidates`` table of samples, with the columns ``algorithm``, ``clusters``, ``silhouette`` and
        ``stability``. A filled marker means that all clusters are stable. Candidates with a ``level`` are labelled.
    ax : Axes, optional
        Where to draw. By default, a new figure.

    Returns
    -------
    Axes
    """
    rows = checked(frame, "candidates", "algorithm clusters silhouette stability", level="", score=0)
    ax = axes_for(ax, 7, 4)
    is_untested = rows.score.isna()  # these come last, so that colours are as in `evidence`
    for number, ((_, name), part) in enumerate(rows.groupby([is_untested, "algorithm"])):
        colour, marker = colormaps["tab10"](number % 10), MARKERS[number % len(MARKERS)]
        ax.plot(part.clusters, part.silhouette, marker, color=colour, mfc="none", label=literal(f" {name}"), ms=5)
        stable = part[part.stability >= STABLE]
        ax.plot(stable.clusters, stable.silhouette, marker, color=colour, ms=5)
    _mark_levels(ax, rows, "clusters", "silhouette")
    ax.plot([], [], "o", color=GREY, ms=5, label=" filled: all stable")
    ax.set(xlabel="Number of clusters", ylabel="Mean silhouette", ymargin=0.15)
    _finish_candidates(ax)
    return ax


def _mark_levels(ax: Axes, rows: pd.DataFrame, x: str, y: str) -> None:
    for row in rows[rows.level != ""].to_dict("records"):
        ax.scatter(row[x], row[y], 150, facecolor="none", edgecolor=INK, zorder=3)
        ax.annotate(row["level"], (row[x], row[y]), (0, 9), textcoords="offset points", ha="center", color=INK)


def _finish_candidates(ax: Axes) -> None:
    ax.xaxis.set_major_locator(MaxNLocator(integer=True))
    ax.spines[["top", "right"]].set_visible(False)
    ax.legend(loc="upper left", bbox_to_anchor=(1, 1), frameon=False)


def cluster_tree(frame: pd.DataFrame, *, ax: Axes | None = None) -> Axes:
    """How clusters of cells split from one candidate to the next.

    A circle's area shows the cluster's size, and its fill shows the stability grade.

    Parameters
    ----------
    frame : DataFrame
        The ``tree`` table, with the columns ``run``, ``cluster``, ``size``, ``stability`` and ``parent``. A line is
        paler where a smaller share of the cells came from the parent (``from_parent``). A run with a ``level`` is
        shaded and labelled.
    ax : Axes, optional
        Where to draw. By default, a new figure.

    Returns
    -------
    Axes
    """
    rows = checked(frame, "tree", "run cluster size stability parent", from_parent=1, level="")
    ax = axes_for(ax, 8, 6)
    places: dict[float, float] = {}
    names = []
    for depth, (run, nodes) in enumerate(rows.groupby("run", sort=False)):
        nodes = nodes.assign(above=nodes["parent"].map(places)).sort_values(["above", "cluster"])
        nodes = nodes.assign(x=(np.arange(len(nodes)) + 0.5) / len(nodes))
        _draw_level(ax, nodes, depth, nodes["size"] / nodes["size"].sum())
        places = dict(zip(nodes["cluster"], nodes["x"], strict=True))
        names.append(literal(f"{run}\n{nodes.level.iloc[0]}".strip()))
    ax.set(xlim=(0, 1), ylim=(len(names) - 0.5, -0.5), xticks=[], yticks=range(len(names)), yticklabels=names)
    ax.spines[:].set_visible(False)
    ax.tick_params(length=0)
    grades = set(map(grade, rows.stability))
    keys = [
        Line2D([], [], marker="o", ls="", mfc=fill, mec=INK, mew=0.5, label=word or "not resampled")
        for word, fill in FILLS.items()
        if word in grades
    ]
    ax.legend(handles=keys, loc="upper center", bbox_to_anchor=(0.5, 0), ncols=len(keys), frameon=False)
    return ax


def _draw_level(ax: Axes, nodes: pd.DataFrame, depth: int, shares: pd.Series) -> None:
    if level := nodes.level.iloc[0]:
        shade = PALE_ORANGE if level == "chosen" else BACKGROUND
        ax.axhspan(depth - 0.45, depth + 0.45, color=shade, zorder=0, linewidth=0)
    joined = nodes.dropna(subset="above")
    lines: Any = [[(above, depth - 1), (x, depth)] for above, x in zip(joined["above"], joined["x"], strict=True)]
    ax.add_collection(LineCollection(lines, colors=[to_rgba(GREY, share) for share in joined.from_parent], lw=0.8))
    fills = [FILLS[grade(stability)] for stability in nodes.stability]
    areas = min(15, 600 / len(nodes)) + 600 * shares
    ax.scatter(nodes["x"], [depth] * len(nodes), areas, fills, edgecolor=INK, lw=0.5, zorder=3)
    if len(nodes) <= MOST_NUMBERED:
        for x, cluster, area in zip(nodes["x"], nodes["cluster"], areas, strict=True):
            offset = (np.sqrt(area) / 2 + 1, 0)
            ax.annotate(f"{cluster:.0f}", (x, depth), offset, textcoords="offset points", va="center", size="x-small")
