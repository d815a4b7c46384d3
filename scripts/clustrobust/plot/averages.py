"""The mean of R over datasets, and its coefficient of variation."""

from statistics import fmean, pstdev

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from clustrobust.errors import InputError
from clustrobust.plot.bars import QUARTERS, bar_text, draw_bars, out_of, ticks_for
from clustrobust.plot.inputs import Labels, checked, labeller
from clustrobust.plot.scores import PUBLISHED, scores_of
from clustrobust.plot.wording import STATUS, failures

SHARED = COUNT, OURS, THEIRS = "shared_datasets", "ours_on_shared", "published_on_shared_digitised"
STATISTICS = {"mean": fmean, "cv": lambda values: pstdev(values) / fmean(values) if len(values) > 1 else np.nan}


def mean_robustness(
    frame: pd.DataFrame,
    *,
    scores: pd.DataFrame | None = None,
    published: pd.DataFrame | None = None,
    shared: bool = False,
    labels: Labels = None,
    ax: Axes | None = None,
) -> Axes:
    """Bars of each algorithm's mean R over datasets, highest first, with its bootstrap interval (Figure 4).

    Parameters
    ----------
    frame : DataFrame
        The ``summary`` table or ``figure4.tsv``. Needs the columns ``algorithm`` and ``mean``; uses ``datasets``,
        ``ci_low`` and ``ci_high``.
    scores : DataFrame, optional
        The ``robustness`` table, from which failures and sweeps of one run are marked.
    published : DataFrame, optional
        The ``published`` table, to compare with. Needs `scores`.
    shared : bool
        Draw both sides over only the datasets on which both have an R, and not ours over the whole study.
    labels : DataFrame or mapping, optional
        The ``algorithms`` table, or the name to show for each algorithm.
    ax : Axes, optional
        Where to draw. By default, a new figure.

    Returns
    -------
    Axes
        Its marks are labelled for ``ax.legend()``.

    Notes
    -----
    A published value is drawn only against ours over the same datasets. So where the study has others too, the
    diamonds appear only with ``shared=True``. The time is linear in the rows.

    References
    ----------
    Lu, Phillips & Langston (2019), BMC Bioinformatics 20(Suppl 15):503, Figure 4.
    """
    return _draw(ax, frame, "mean", scores, published, shared, labels)


def robustness_variation(
    frame: pd.DataFrame,
    *,
    scores: pd.DataFrame | None = None,
    published: pd.DataFrame | None = None,
    shared: bool = False,
    labels: Labels = None,
    ax: Axes | None = None,
) -> Axes:
    """Bars of the coefficient of variation (CV) of each algorithm's R between datasets (Figure 5).

    Parameters
    ----------
    frame : DataFrame
        The ``summary`` table or ``figure5.tsv``. Needs the columns ``algorithm`` and ``cv``; uses ``datasets``.
    scores, published, shared, labels, ax
        As for `mean_robustness`.

    Returns
    -------
    Axes

    Notes
    -----
    The CV is the population standard deviation over the mean, and needs two datasets. Bars are in the order of
    `mean_robustness`. The time is linear in the rows.

    References
    ----------
    Lu, Phillips & Langston (2019), BMC Bioinformatics 20(Suppl 15):503, Figure 5.
    """
    return _draw(ax, frame, "cv", scores, published, shared, labels)


def compared(summary: pd.DataFrame, scores: pd.DataFrame, statistic: str) -> pd.DataFrame:
    """The summary, with both sides' statistic over the datasets on which both have an R."""
    groups = scores.dropna(subset=["robustness", PUBLISHED]).groupby("algorithm")
    sides = {OURS: "robustness", THEIRS: PUBLISHED}
    columns = {name: summary.algorithm.map(groups[side].agg(STATISTICS[statistic])) for name, side in sides.items()}
    return summary.assign(**{COUNT: summary.algorithm.map(groups.size()).fillna(0)}, **columns)


def on_same_datasets(summary: pd.DataFrame) -> bool:
    """Whether our summary covers the datasets of the published one and no others."""
    return bool((summary[THEIRS].isna() | (summary[COUNT] == summary.datasets)).all())


def _draw(
    ax: Axes | None,
    frame: pd.DataFrame,
    statistic: str,
    scores: pd.DataFrame | None,
    published: pd.DataFrame | None,
    shared: bool,
    labels: Labels,
) -> Axes:
    required = ["algorithm", statistic, *(SHARED if shared and published is None else [])]
    optional = dict.fromkeys(["datasets", "mean", "ci_low", "ci_high", *SHARED])
    rows = checked(frame, "summary", " ".join(required), **optional)
    rows = rows.sort_values("mean", ascending=False, kind="stable")
    bars, total = (
        pd.DataFrame({"name": rows.algorithm.map(labeller(labels))}),
        rows[COUNT if shared else "datasets"].max(),
    )
    if scores is not None:
        scores = scores_of(scores, published, pooled=True)
        rows = rows if published is None else compared(rows, scores, statistic)
        scores = scores.dropna(subset=PUBLISHED) if shared else scores
        total, groups = scores.dataset.nunique(), scores.groupby("algorithm")
        bars["trivial"] = rows.algorithm.isin(scores.algorithm[scores.single_run == "yes"])
        lost = groups.status.agg(lambda statuses: failures(statuses[statuses.isin(STATUS)]))
        bars["failure"] = rows.algorithm.map(lost).where(rows.datasets == 0, "").fillna("")
    elif published is not None:
        raise InputError("To compare with `published`, pass the robustness table as `scores` too.")
    if shared:
        bars = bars.assign(value=rows[OURS], published=rows[THEIRS], failure="", reason="nothing to compare")
        bars["count"] = rows[COUNT].where(rows[OURS].notna())
    else:
        bars = bars.assign(value=rows[statistic], count=rows.datasets)
        bars["published"] = rows[THEIRS] if on_same_datasets(rows) else np.nan
        bars["reason"] = np.where(rows.datasets > 0, "a CV needs two datasets", "undefined")
        bars = bars.assign(low=rows.ci_low, high=rows.ci_high) if statistic == "mean" else bars
    bars["text"] = [bar_text(bar.value, bar.published, 3) + out_of(bar.count, total) for bar in bars.itertuples()]
    if statistic == "mean":
        return draw_bars(ax, bars, "mean R", QUARTERS)
    return draw_bars(ax, bars, "CV of R", ticks_for(rows[["cv", OURS, THEIRS]].astype(float)))
