"""How closely the runs of one sweep agree."""

import math

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from clustrobust.errors import InputError
from clustrobust.plot.inputs import checked
from clustrobust.plot.look import RULE, axes_for
from clustrobust.plot.wording import fields_of

MOST_TICKS = 12


def agreement(frame: pd.DataFrame, *, ax: Axes | None = None) -> Axes:
    """A heat map of the agreement between every two runs of one sweep.

    Parameters
    ----------
    frame : DataFrame
        One sweep's rows of the ``agreement`` table, with the columns ``run_a``, ``run_b`` and ``jaccard``.
    ax : Axes, optional
        Where to draw. By default, a new figure.

    Returns
    -------
    Axes

    Notes
    -----
    Agreement is the Jaccard index of the pairs of items that two runs put together; it is grey where neither has a
    pair. A dark block is a range of settings that agree. The time is quadratic in the runs.
    """
    rows = checked(frame, "agreement", "run_a run_b jaccard", dataset="", algorithm="")
    if (sweeps := rows.groupby(["dataset", "algorithm"]).ngroups) > 1:
        raise InputError(f"The table holds {sweeps} sweeps. Select the rows of one dataset and one algorithm.")
    places, runs = pd.factorize(rows[["run_a", "run_b"]].to_numpy().ravel())
    grid = np.where(np.eye(len(runs)), 1, np.nan)
    grid[places[::2], places[1::2]] = grid[places[1::2], places[::2]] = rows.jaccard
    ax = axes_for(ax, 5, 4)
    image = ax.imshow(grid, cmap="Blues", vmin=0, vmax=1, interpolation="nearest")
    ax.figure.colorbar(image, cax=ax.inset_axes((1.04, 0, 0.05, 1)), label="Jaccard")
    ticks = range(0, len(runs), math.ceil(len(runs) / MOST_TICKS))
    names = [", ".join(fields_of(runs[tick]).values()) for tick in ticks]
    ax.set_xticks(ticks, names, rotation=90, parse_math=False)
    ax.set_yticks(ticks, names, parse_math=False)
    ax.set(xlabel=", ".join(fields_of(runs[0])), facecolor=RULE)
    ax.grid(False)
    return ax
