"""Plots of the scorecard: its points, and robustness (R) on perturbed data against R over settings."""

from itertools import cycle
from typing import Any

import pandas as pd
from matplotlib.axes import Axes

from clustrobust.errors import InputError
from clustrobust.plot.colours import BACKGROUND, BLUE, RULE
from clustrobust.plot.inputs import Labels, checked, labeller
from clustrobust.plot.style import averaged, axes_for, draw_bars, literal, ticks_for
from clustrobust.plot.text import STATUS, span, whole
from clustrobust.tables.item_nouns import GENES


def scorecard(frame: pd.DataFrame, *, metric: str = "total", labels: Labels = None, ax: Axes | None = None) -> Axes:
    """Bars of each algorithm's points for one metric of the scorecard, or in total.

    Parameters
    ----------
    frame : DataFrame
        The ``scorecard`` table or ``scorecard.tsv``. Needs the columns ``algorithm``, ``metric`` and ``points``;
        uses ``dataset``, ``items``, ``in_total`` and ``reason``.
    metric : str
        One of the table's metrics, or "total": the sum of those that are ``in_total``.
    labels : DataFrame or mapping, optional
        The ``algorithms`` table, or the name to show for each algorithm.
    ax : Axes, optional
        Where to draw. By default, a new figure.

    Returns
    -------
    Axes

    Notes
    -----
    With several datasets a bar is their mean, with a dot for each. An undefined metric gets no bar, which is not the
    same as 0 points. The time is linear in the rows.

    References
    ----------
    Alexander & Akhmametyeva, arXiv:1707.08912, whose scorecard we reconstructed.
    """
    return scorecard_bars(frame, metric, labels, ax, GENES.row)


def scorecard_bars(frame: pd.DataFrame, metric: str, labels: Labels, ax: Axes | None, noun: str) -> Axes:
    """`scorecard` for a caller who knows whether the rows are genes or cells."""
    rows = checked(frame, "scorecard", "algorithm metric points", dataset="", items=None, in_total="yes", reason="")
    metrics = dict.fromkeys([*rows.metric, "total"])
    if metric not in metrics:
        raise InputError(f"The table has no metric {metric!r}. Choose from {', '.join(metrics)}.")
    if metric in set(rows.metric):
        rows = rows[rows.metric == metric]
    else:
        in_total = rows.assign(points=rows.points.where(rows.in_total == "yes"))
        sweeps = in_total.groupby(["dataset", "algorithm"], sort=False)
        rows = sweeps[["items", "reason"]].first().assign(points=sweeps.points.sum(min_count=1).round()).reset_index()
    # The reason of a measurement that did not finish starts with its status.
    statuses = rows.reason.map(lambda reason: reason.partition(":")[0])
    only_failed = ~rows.algorithm.isin(rows.algorithm[~statuses.isin(STATUS)])
    bars = averaged(rows.assign(status=statuses.where(only_failed, "ok")), "algorithm", "points")
    bars["name"] = bars.index.map(labeller(labels))
    bars["text"] = bars.value.map(whole).where(bars.value.notna(), "")
    caption = []
    if rows["items"].any():
        size = f"{span(rows['items'])} {noun}s"
        caption.append(f"trials: {size}" if metric == "total" else size)
    if metric != "total" and not (rows.in_total == "yes").any():
        caption.append("not in total")
    ax = draw_bars(ax, bars, "; ".join(caption), ticks_for(rows.points), "points")
    ax.set_title(metric.capitalize())
    return ax


def perturbation(
    frame: pd.DataFrame, *, algorithm: str | None = None, labels: Labels = None, ax: Axes | None = None
) -> Axes:
    """Robustness (R) when the samples change against R when the setting changes.

    Each dot is one algorithm on one dataset.

    Parameters
    ----------
    frame : DataFrame
        The ``perturbation`` table or ``perturbation.tsv``. Needs the columns ``algorithm``, ``robustness`` and
        ``settings_robustness``.
    algorithm : str, optional
        An algorithm to highlight, with the others in grey. By default, each algorithm has its own marker.
    labels : DataFrame or mapping, optional
        The ``algorithms`` table, or the name to show for each algorithm.
    ax : Axes, optional
        Where to draw. By default, a new figure.

    Returns
    -------
    Axes

    Notes
    -----
    Below the diagonal, R is lower when the data change than when the setting does. The two values come from
    different runs, so small differences mean little. The time is linear in the rows.
    """
    rows, label = checked(frame, "perturbation", "algorithm robustness settings_robustness"), labeller(labels)
    if algorithm is not None and algorithm not in set(rows.algorithm):
        raise InputError(f"The table has no algorithm {algorithm!r}. Choose from {', '.join(rows.algorithm.unique())}.")
    ax = axes_for(ax, 5.5, 4)
    ax.plot([0, 1], [0, 1], color=RULE, linewidth=0.7)
    ax.set(xlim=(0, 1), ylim=(0, 1), xticks=[0, 1], yticks=[0, 1], aspect="equal", facecolor=BACKGROUND)
    ax.set(xlabel="Robustness (R) over settings", ylabel="R on perturbed data")
    ax.spines[["top", "right"]].set_visible(False)
    ax.tick_params(length=0)
    dots: dict[str, Any] = {"linestyle": "", "markeredgewidth": 0.7, "clip_on": False, "zorder": 3}
    if algorithm is not None:
        selected = rows[rows.algorithm == algorithm]
        ax.plot(rows.settings_robustness, rows.robustness, marker="o", ms=1.5, color=RULE, **dots)
        ax.plot(selected.settings_robustness, selected.robustness, marker="o", ms=4.5, color=BLUE, mec="white", **dots)
        ax.set_title(literal(label(algorithm)))
    elif not rows.dropna().empty:
        for (name, group), marker in zip(rows.dropna().groupby("algorithm", sort=False), cycle("osD^v<>PX*d")):
            ax.plot(group.settings_robustness, group.robustness, marker=marker, label=literal(label(name)), **dots)
        ax.legend(loc="upper left", bbox_to_anchor=(1, 1), frameon=False, fontsize="x-small")
    return ax
