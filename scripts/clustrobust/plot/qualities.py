"""The scorecard's points, and R under perturbation against R over settings."""

from itertools import cycle
from typing import Any

import pandas as pd
from matplotlib.axes import Axes

from clustrobust.errors import InputError
from clustrobust.plot.inputs import Labels, checked, labeller
from clustrobust.plot.style import BLUE, RULE, WASH, averaged, axes_for, draw_bars, literal, ticks_for
from clustrobust.plot.text import STATUS, span, whole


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
    With several datasets a bar is their mean, with a dot for each. An undefined metric has no points, which is not
    0 points. The time is linear in the rows.

    References
    ----------
    Alexander & Akhmametyeva, arXiv:1707.08912, of whose scorecard this is a reconstruction.
    """
    rows = checked(frame, "scorecard", "algorithm metric points", dataset="", items=None, in_total="yes", reason="")
    if metric not in (metrics := dict.fromkeys([*rows.metric, "total"])):
        raise InputError(f"The table has no metric {metric!r}. Choose from {', '.join(metrics)}.")
    if metric in set(rows.metric):
        rows = rows[rows.metric == metric]
    else:
        sweeps = rows.assign(points=rows.points.where(rows.in_total == "yes")).groupby(
            ["dataset", "algorithm"], sort=False
        )
        rows = sweeps[["items", "reason"]].first().assign(points=sweeps.points.sum(min_count=1).round()).reset_index()
    # The reason of a measurement that did not finish starts with its status.
    statuses = rows.reason.map(lambda reason: reason.partition(":")[0])
    only_failed = ~rows.algorithm.isin(rows.algorithm[~statuses.isin(STATUS)])
    bars = averaged(rows.assign(status=statuses.where(only_failed, "ok")), "algorithm", "points")
    bars["name"] = bars.index.map(labeller(labels))
    bars["text"] = bars.value.map(whole).where(bars.value.notna(), "")
    caption = [f"{'trials: ' if metric == 'total' else ''}{span(rows['items'])} items"] if rows["items"].any() else []
    if metric != "total" and not (rows.in_total == "yes").any():
        caption.append("not in total")
    ax = draw_bars(ax, bars, "; ".join(caption), ticks_for(rows.points), "points")
    ax.set_title(metric.capitalize())
    return ax


def perturbation(
    frame: pd.DataFrame, *, algorithm: str | None = None, labels: Labels = None, ax: Axes | None = None
) -> Axes:
    """R when the samples change against R when the setting does, a dot for each dataset and algorithm.

    Parameters
    ----------
    frame : DataFrame
        The ``perturbation`` table or ``perturbation.tsv``. Needs the columns ``algorithm``, ``robustness`` and
        ``settings_robustness``.
    algorithm : str, optional
        One to pick out against the others in grey. By default each has a marker of its own, and a legend.
    labels : DataFrame or mapping, optional
        The ``algorithms`` table, or the name to show for each algorithm.
    ax : Axes, optional
        Where to draw. By default, a new figure.

    Returns
    -------
    Axes

    Notes
    -----
    Below the diagonal, R is lower when the data change than when the setting does. The two rest on different runs,
    so small gaps mean little. The time is linear in the rows.
    """
    rows, label = checked(frame, "perturbation", "algorithm robustness settings_robustness"), labeller(labels)
    if algorithm is not None and algorithm not in set(rows.algorithm):
        raise InputError(f"The table has no algorithm {algorithm!r}. Choose from {', '.join(rows.algorithm.unique())}.")
    ax = axes_for(ax, 5.5, 4)
    ax.plot([0, 1], [0, 1], color=RULE, linewidth=0.7)
    ax.set(xlim=(0, 1), ylim=(0, 1), xticks=[0, 1], yticks=[0, 1], xlabel="R, settings", ylabel="R, data perturbed")
    ax.set(aspect="equal", facecolor=WASH)
    ax.spines[["top", "right"]].set_visible(False)
    ax.tick_params(length=0)
    dots: dict[str, Any] = {"linestyle": "", "markeredgewidth": 0.7, "clip_on": False, "zorder": 3}
    if algorithm is not None:
        own = rows[rows.algorithm == algorithm]
        ax.plot(rows.settings_robustness, rows.robustness, marker="o", ms=1.5, color=RULE, **dots)
        ax.plot(own.settings_robustness, own.robustness, marker="o", ms=4.5, color=BLUE, mec="white", **dots)
        ax.set_title(literal(label(algorithm)))
    elif len(known := rows.dropna()):
        for (name, own), marker in zip(known.groupby("algorithm", sort=False), cycle("osD^v<>PX*d")):
            ax.plot(own.settings_robustness, own.robustness, marker=marker, label=literal(label(name)), **dots)
        ax.legend(loc="upper left", bbox_to_anchor=(1, 1), frameon=False, fontsize="x-small")
    return ax
