"""The evidence for clusters of samples, their consensus, and the tree of clusters of cells."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.colors import LinearSegmentedColormap, to_rgba
from matplotlib.lines import Line2D
from matplotlib.patches import Rectangle
from matplotlib.ticker import MaxNLocator

from clustrobust.errors import InputError
from clustrobust.plot.inputs import checked, numbers_of
from clustrobust.plot.style import (
    BLUE,
    GREY,
    INK,
    MARKERS,
    PALE_BLUE,
    RULE,
    VERMILION,
    WASH,
    axes_for,
    literal,
    name_ticks,
)
from clustrobust.selection.verdicts import GRADES, SIGNIFICANT, grade

MOST_NAMES, MOST_NUMBERED = 40, 32
FILLS = {"stable": BLUE, "doubtful": PALE_BLUE, "dissolved": "white", "": RULE}


def evidence(frame: pd.DataFrame, *, ax: Axes | None = None) -> Axes:
    """The evidence for each number of clusters of samples, with a line for each algorithm.

    Parameters
    ----------
    frame : DataFrame
        The ``candidates`` table of samples, with the columns ``algorithm``, ``run``, ``score`` and ``p``. A filled
        mark is significant. Those with a ``level`` are ringed and named.
    ax : Axes, optional
        Where to draw. By default, a new figure.

    Returns
    -------
    Axes
    """
    rows = checked(frame, "candidates", "algorithm run score p", level="", clusters=None)
    asked = pd.to_numeric(rows.run.str.extract(r"^(?:k|n_clusters)=(\d+)$")[0])
    rows = rows.assign(k=asked.fillna(rows.clusters))
    ax = axes_for(ax, 7, 4)
    ax.axhline(0, color=RULE, linewidth=0.8)
    for number, (name, own) in enumerate(rows.sort_values("k").groupby("algorithm")):
        colour, marker = colormaps["tab10"](number % 10), MARKERS[number % len(MARKERS)]
        ax.plot(own.k, own.score, f"{marker}-", color=colour, mfc="white", label=literal(f" {name}"), ms=5, lw=0.9)
        ax.plot(own.k[own.p < SIGNIFICANT], own.score[own.p < SIGNIFICANT], marker, color=colour, ms=5)
    for row in rows[rows.level != ""].to_dict("records"):
        ax.scatter(row["k"], row["score"], 150, facecolor="none", edgecolor=INK, zorder=3)
        ax.annotate(row["level"], (row["k"], row["score"]), (0, 9), textcoords="offset points", ha="center", color=INK)
    ax.plot([], [], "o", color=GREY, ms=5, label=f" filled: p < {SIGNIFICANT}")
    ax.set(xlabel="Clusters asked for, k", ylabel="Evidence (0 is as in Gaussian data)", ymargin=0.12)
    ax.xaxis.set_major_locator(MaxNLocator(integer=True))
    ax.spines[["top", "right"]].set_visible(False)
    ax.legend(loc="upper left", bbox_to_anchor=(1, 1), frameon=False)
    return ax


def consensus(frame: pd.DataFrame, clusters: pd.Series | None = None, *, ax: Axes | None = None) -> Axes:
    """A heat map of how often two samples shared a cluster, from never in white to always in dark blue.

    Parameters
    ----------
    frame : DataFrame
        Samples x samples, as in ``GroupChoice.consensus``. A column ``item`` is taken for the index.
    clusters : Series, optional
        Each sample's cluster, such as ``GroupChoice.labels``. Each cluster's block is then outlined.
    ax : Axes, optional
        Where to draw. By default, a new figure.

    Returns
    -------
    Axes
    """
    frame = frame.set_index("item") if "item" in getattr(frame, "columns", ()) else frame
    values = numbers_of(frame, "samples x samples")
    if len(values) != values.shape[1]:
        raise InputError(f"A consensus matrix is square, but the table is {len(values)} x {values.shape[1]}.")
    ax = axes_for(ax, 6, 6)
    ax.imshow(values, LinearSegmentedColormap.from_list("consensus", ["white", PALE_BLUE, "#003a63"]), vmin=0, vmax=1)
    if clusters is not None:
        ordered = clusters.reindex(frame.index).to_numpy(float, na_value=-1)
        for cluster in np.unique(ordered[ordered > 0]):
            first, last = np.flatnonzero(ordered == cluster)[[0, -1]].tolist()
            side = last - first + 1
            ax.add_artist(Rectangle((first - 0.5, first - 0.5), side, side, fill=False, edgecolor=VERMILION, lw=1.2))
            place = (1.012, (first + last) / 2)
            ax.text(*place, f"{cluster:.0f}", transform=ax.get_yaxis_transform(), va="center", color=VERMILION)
    name_ticks(ax.xaxis, frame.columns, MOST_NAMES, labelrotation=90, labelsize="x-small")
    name_ticks(ax.yaxis, frame.columns, MOST_NAMES, labelsize="x-small")
    return ax


def cluster_tree(frame: pd.DataFrame, *, ax: Axes | None = None) -> Axes:
    """How clusters of cells split as the resolution rises. A mark's area is its cluster's size, and its fill the grade.

    Parameters
    ----------
    frame : DataFrame
        The ``tree`` table, with the columns ``run``, ``cluster``, ``size``, ``stability`` and ``parent``. A line is
        paler where the parent gave a smaller share, ``from_parent``. A run with a ``level`` is shaded and named.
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
    for depth, (run, own) in enumerate(rows.groupby("run", sort=False)):
        own = own.assign(above=own["parent"].map(places)).sort_values(["above", "cluster"])
        own = own.assign(x=(np.arange(len(own)) + 0.5) / len(own))
        _draw_level(ax, own, depth, own["size"] / own["size"].sum())
        places = dict(zip(own["cluster"], own["x"], strict=True))
        names.append(literal(f"{run}\n{own.level.iloc[0]}".strip()))
    ax.set(xlim=(0, 1), ylim=(len(names) - 0.5, -0.5), xticks=[], yticks=range(len(names)), yticklabels=names)
    ax.spines[:].set_visible(False)
    ax.tick_params(length=0)
    words = {word: word or "not resampled" for word in (*GRADES, "") if word in set(map(grade, rows.stability))}
    keys = [Line2D([], [], marker="o", ls="", mfc=FILLS[word], mec=INK, mew=0.5, label=words[word]) for word in words]
    ax.legend(handles=keys, loc="upper center", bbox_to_anchor=(0.5, 0), ncols=len(keys), frameon=False)
    return ax


def _draw_level(ax: Axes, own: pd.DataFrame, depth: int, shares: pd.Series) -> None:
    if level := own.level.iloc[0]:
        ax.axhspan(depth - 0.45, depth + 0.45, color="#ffe9c7" if level == "chosen" else WASH, zorder=0, linewidth=0)
    joined = own.dropna(subset="above")
    lines: Any = [[(above, depth - 1), (x, depth)] for above, x in zip(joined["above"], joined["x"], strict=True)]
    ax.add_collection(LineCollection(lines, colors=[to_rgba(GREY, share) for share in joined.from_parent], lw=0.8))
    grades = list(map(grade, own.stability))
    areas = 15 + 600 * shares
    ax.scatter(own["x"], [depth] * len(own), areas, [FILLS[word] for word in grades], edgecolor=INK, lw=0.5, zorder=3)
    if len(own) <= MOST_NUMBERED:
        for x, cluster, area in zip(own["x"], own["cluster"], areas, strict=True):
            offset = (np.sqrt(area) / 2 + 1, 0)
            ax.annotate(f"{cluster:.0f}", (x, depth), offset, textcoords="offset points", va="center", size="x-small")
