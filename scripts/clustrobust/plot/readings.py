"""How far each other reading of the paper's methods moves R."""

import pandas as pd
from matplotlib.axes import Axes

from clustrobust.plot.bars import averaged, draw_bars, out_of, ticks_for
from clustrobust.plot.inputs import Labels, checked, labeller
from clustrobust.plot.wording import decimal


def sensitivity(frame: pd.DataFrame, *, labels: Labels = None, ax: Axes | None = None) -> Axes:
    """Bars of the change in R when a method is read another way, such as with another distance.

    Parameters
    ----------
    frame : DataFrame
        The ``sensitivity`` table or ``sensitivity.tsv``. Needs the columns ``algorithm``, ``reading``, ``default``,
        ``robustness`` and ``difference``; uses ``dataset``, ``label`` and ``status``.
    labels : DataFrame or mapping, optional
        The ``algorithms`` table, or the name to show for each algorithm.
    ax : Axes, optional
        Where to draw. By default, a new figure.

    Returns
    -------
    Axes

    Notes
    -----
    A bar is the mean over the datasets on which both readings have an R, with a dot for each. Beside it stand the
    change, then R under the default and under the other reading. The time is linear in the rows.
    """
    required = "algorithm reading default robustness difference"
    rows = checked(frame, "sensitivity", required, dataset="", label="", status="ok")
    reading, label, total = ["algorithm", "reading"], labeller(labels), rows.dataset.nunique()
    means = rows.dropna(subset="difference").groupby(reading)[["default", "robustness"]].mean()
    bars = averaged(rows, reading, "difference").join([means, rows.groupby(reading).label.first()]).reset_index()
    bars["name"] = [f"{label(bar.algorithm)}: {bar.label or bar.reading}" for bar in bars.itertuples()]
    bars["text"] = [
        f"{decimal(bar.value, 3, '+')}   {decimal(bar.default)} \N{RIGHTWARDS ARROW} {decimal(bar.robustness)}"
        f"{out_of(bar.count, total)}"
        if bar.count
        else ""
        for bar in bars.itertuples()
    ]
    legend = "change in R" if total == 1 else "mean change in R"
    return draw_bars(ax, bars, "change in R", ticks_for(rows.difference, 6), legend)
