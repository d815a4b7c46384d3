"""Plots for `choose` on genes: the scores of the candidates, and the heat map and profile of one module."""

import math

import numpy as np
import pandas as pd
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.ticker import LogLocator, NullFormatter

from clustrobust.data.missing import unit_rows
from clustrobust.plot.colours import BLUE, GREY, HEAT_MAP_LIMIT, INK, PALE_BLUE, RULE, VERMILION
from clustrobust.plot.inputs import checked, numbers_of
from clustrobust.plot.style import MARKERS, axes_for, literal, name_ticks
from clustrobust.selection.genes.modules import loadings

MOST_GENE_NAMES, MOST_SAMPLE_NAMES = 10, 25


def candidates(frame: pd.DataFrame, *, ax: Axes | None = None) -> Axes:
    """Each candidate's score against its number of modules, with a line for each algorithm.

    Parameters
    ----------
    frame : DataFrame
        The ``candidates`` table, with the columns ``algorithm``, ``clusters`` and ``score``. Candidates with a
        ``level`` are circled and labelled, with the range from ``score_low`` to ``score_high``.
    ax : Axes, optional
        Where to draw. By default, a new figure.

    Returns
    -------
    Axes

    Notes
    -----
    A candidate that has no modules cannot be placed on the logarithmic axis, and is left out.
    """
    rows = checked(frame, "candidates", "algorithm clusters score", level="", score_low=None, score_high=None)
    rows = rows[rows.clusters > 0]
    ax = axes_for(ax, 7, 4)
    for number, (name, curve) in enumerate(rows.sort_values("clusters").groupby("algorithm")):
        colour, marker = colormaps["tab10"](number % 10), MARKERS[(number + number // 10) % len(MARKERS)]
        ax.plot(
            curve.clusters, curve.score, f"{marker}-", color=colour, label=literal(f" {name}"), ms=3.5, linewidth=0.8
        )
    for row in rows[rows.level != ""].to_dict("records"):
        ax.vlines(row["clusters"], row["score_low"], row["score_high"], INK, linewidth=0.8)
        ax.scatter(row["clusters"], row["score"], 90, facecolor="none", edgecolor=INK, zorder=3)
        top = (row["clusters"], np.fmax(row["score"], row["score_high"]))
        ax.annotate(row["level"], top, (0, 7), textcoords="offset points", ha="center", color=INK)
    ax.set(xscale="log", xlabel="Number of modules", ylabel="Score", ymargin=0.1)
    ax.xaxis.set(major_locator=LogLocator(subs=(1, 2, 5)), major_formatter="{x:g}", minor_formatter=NullFormatter())
    ax.spines[["top", "right"]].set_visible(False)
    if len(rows):
        ax.legend(loc="upper left", bbox_to_anchor=(1, 1), frameon=False)
    return ax


def module_heat_map(frame: pd.DataFrame, *, ax: Axes | None = None) -> Axes:
    """A heat map of one module.

    Parameters
    ----------
    frame : DataFrame
        Standardised genes x samples, as from ``Choice.profiles``.
    ax : Axes, optional
        Where to draw. By default, a new figure.

    Returns
    -------
    Axes

    Notes
    -----
    Red is above a gene's mean and blue is below it. Values beyond ``clustrobust.plot.colours.HEAT_MAP_LIMIT``
    standard deviations get the strongest colour, and missing values are grey. Every gene and sample is drawn, but
    only as many are labelled as there is room for.
    """
    values = numbers_of(frame, "genes x samples")
    ax = axes_for(ax, 5, 4)
    ax.imshow(values, cmap="RdBu_r", vmin=-HEAT_MAP_LIMIT, vmax=HEAT_MAP_LIMIT, aspect="auto", interpolation="none")
    name_ticks(ax.yaxis, frame.index, MOST_GENE_NAMES)
    name_ticks(ax.xaxis, frame.columns, MOST_SAMPLE_NAMES, labelrotation=90)
    ax.set_facecolor(GREY)
    ax.grid(False)
    return ax


def module_profile(frame: pd.DataFrame, *, ax: Axes | None = None) -> Axes:
    """Each gene of one module as a line across the samples, with the module's eigengene on top.

    Parameters
    ----------
    frame : DataFrame
        Standardised genes x samples, as from ``Choice.profiles``.
    ax : Axes, optional
        Where to draw. By default, a new figure.

    Returns
    -------
    Axes

    Notes
    -----
    The dark line is the eigengene. Genes that rise with it are pale blue, and those that fall are orange.
    """
    values = numbers_of(frame, "genes x samples")
    rows = unit_rows(values)
    weights = loadings(rows)
    eigengene, positions = weights @ rows, np.arange(values.shape[1])
    ax = axes_for(ax, 5, 3)
    ax.axhline(0, color=RULE, linewidth=0.5)
    lines = [np.column_stack([positions, gene]) for gene in values]
    colours = np.where(weights < 0, VERMILION, PALE_BLUE).tolist()
    ax.add_collection(LineCollection(lines, colors=colours, linewidths=0.5, alpha=min(0.9, 4 / math.sqrt(len(lines)))))
    ax.plot(positions, eigengene / eigengene.std(ddof=1), color=BLUE, linewidth=1.4)
    name_ticks(ax.xaxis, frame.columns, MOST_SAMPLE_NAMES, labelrotation=90)
    ax.set(xlim=(-0.5, len(positions) - 0.5), ylabel="Standard deviations")
    ax.spines[["top", "right"]].set_visible(False)
    return ax
