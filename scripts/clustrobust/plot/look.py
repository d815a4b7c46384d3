"""What all the plots share: colours, names, and an Axes to draw into."""

import math
from typing import Any

import pandas as pd
from matplotlib import rcParams
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.ticker import FixedFormatter, FixedLocator

INK, GREY, RULE, WASH = "#1c2530", "#59636e", "#c9cfd6", "#f2f4f6"
BLUE, PALE_BLUE, VERMILION = "#0072b2", "#8ec4e6", "#b34700"
MARKERS = "osD^v"
LONGEST_NAME = 16  # of a tick


def literal(name: str) -> str:
    """A user's name, in which "$" never starts mathematics."""
    return name.replace("$", r"\$") if rcParams["text.parse_math"] else name


def axes_for(ax: Axes | None, width: float, height: float) -> Axes:
    """The caller's Axes, or else that of a new figure of this size in inches."""
    if ax is not None:
        return ax
    from matplotlib import pyplot  # chooses a backend, which a caller with an Axes has no need of

    return pyplot.subplots(figsize=(width, height), layout="constrained")[1]


def name_ticks(axis: Axis, names: pd.Index, most: int, **look: Any) -> None:
    """A long name keeps both its ends, as either may be what tells it apart."""
    places, half = range(0, len(names), math.ceil(len(names) / most)), LONGEST_NAME // 2
    shown = (" ".join(str(names[place]).split()) for place in places)
    short = [name if len(name) <= LONGEST_NAME else f"{name[: half - 1]}…{name[-half:]}" for name in shown]
    # Unlike set_ticks, this makes no tick until it is drawn, which is slow and may never be needed.
    axis.set(major_locator=FixedLocator(places), major_formatter=FixedFormatter(list(map(literal, short))))
    axis.set_tick_params(**look)
