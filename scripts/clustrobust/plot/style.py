"""What the plots share: an Axes to draw into, tick labels, and horizontal bar charts."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib import rcParams
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.ticker import FixedFormatter, FixedLocator, Formatter, MaxNLocator
from numpy.typing import ArrayLike

from clustrobust.plot.colours import BACKGROUND, BLUE, GREY, INK, PALE_BLUE, VERMILION
from clustrobust.plot.text import CROSS, decimal, failures

MARKERS = "osD^v"
LONGEST_NAME = 16  # characters in a tick label

THICKNESS = 0.58  # of a bar, in rows
QUARTERS = (0, 0.25, 0.5, 0.75, 1)
PLAIN: dict[str, Any] = {"color": PALE_BLUE, "linewidth": 0}
HATCHED: dict[str, Any] = {"color": "white", "edgecolor": BLUE, "linewidth": 0.4, "hatch": "//////"}
TRIVIAL = "includes a trivial R of 1 (a single run, or identical runs)"
# The optional columns of `draw_bars`, with their defaults. It also needs name, value and text.
BAR_DEFAULTS = {
    "failure": "",  # why there is no value, if a step failed
    "reason": "undefined",  # why there is none otherwise
    "trivial": False,  # includes a sweep whose R is trivially 1
    "published": np.nan,
    "low": np.nan,
    "high": np.nan,
    "dots": None,
}


def literal(name: str) -> str:
    """Escape a name from the user's data, so that matplotlib does not read "$" as the start of mathematics."""
    return name.replace("$", r"\$") if rcParams["text.parse_math"] else name


def axes_for(ax: Axes | None, width: float, height: float) -> Axes:
    """The caller's Axes, or else that of a new figure of this size in inches."""
    if ax is not None:
        return ax
    from matplotlib import pyplot  # chooses a backend, which a caller with an Axes has no need of

    return pyplot.subplots(figsize=(width, height), layout="constrained")[1]


def inches_of(ax: Axes) -> tuple[float, float]:
    """The width and height of an Axes, before any layout engine has moved it."""
    box, size = ax.get_position(original=True), ax.figure.bbox
    return box.width * size.width / ax.figure.dpi, box.height * size.height / ax.figure.dpi


def shortened(name: object, most: int = LONGEST_NAME) -> str:
    """A user's name on one line, ready to draw. A long one keeps both ends, since either may tell it apart."""
    text = " ".join(str(name).split())
    return literal(text if len(text) <= most else f"{text[: most // 2 - 1]}…{text[-(most // 2) :]}")


def name_ticks(axis: Axis, names: pd.Index, most: int, **look: Any) -> None:
    """Label at most `most` evenly spaced ticks."""
    places = range(0, len(names), math.ceil(len(names) / most))
    label_ticks(axis, places, [shortened(names[place]) for place in places], **look)


def label_ticks(axis: Axis, places: Sequence[float], labels: Sequence[str], **look: Any) -> None:
    # Unlike set_ticks, this makes no tick until it is drawn, which is slow and may never be needed.
    axis.set(major_locator=FixedLocator(places), major_formatter=FixedFormatter(list(labels)))
    axis.set_tick_params(**look)


# Horizontal bar charts. Each bar is named on the axis, so readers need not tell colours apart.


def averaged(frame: pd.DataFrame, by: str | list[str], column: str) -> pd.DataFrame:
    """A bar for each group: the mean of `column`, the number of values, the values themselves, and any failures."""
    groups = frame.groupby(by, sort=False)
    return groups[column].agg(value="mean", count="count", dots=list).assign(failure=groups["status"].agg(failures))


def ticks_for(values: ArrayLike, steps: int = 4) -> list[float]:
    """Round numbers that span zero and the values."""
    reach = np.nan_to_num(np.append(values, 0))
    ticks = MaxNLocator(steps, steps=[1, 2, 5, 10]).tick_values(reach.min(), reach.max() if reach.any() else 1)
    return [round(float(tick), 10) for tick in ticks]


def bar_text(value: float, published: float, places: int) -> str:
    """Our number, then a diamond and the paper's number."""
    ours = "" if np.isnan(value) else decimal(value, places)
    return ours if np.isnan(published) else f"{ours}  \N{WHITE DIAMOND}{decimal(published, places)}".strip()


def out_of(count: float, total: float) -> str:
    return f"  ({count:.0f} of {total:.0f})" if count < total else ""


def draw_bars(
    ax: Axes | None,
    bars: pd.DataFrame,
    caption: str,
    ticks: Sequence[float] = QUARTERS,
    legend: str = "this study",
    dot: str = "one dataset",
    whisker: str = "95% bootstrap interval",
) -> Axes:
    """One bar for each row, from the top down, with its name to the left and its text to the right."""
    is_new_figure = ax is None
    ax = axes_for(ax, 7, 1.1 + 0.27 * len(bars))
    bars = bars.assign(y=range(len(bars)), **{name: value for name, value in BAR_DEFAULTS.items() if name not in bars})
    _draw_frame(ax, bars, caption, ticks)
    _draw_marks(ax, bars[bars.value.notna()], legend, dot, whisker)
    look: dict[str, Any] = {"textcoords": "offset points", "va": "center_baseline", "size": rcParams["xtick.labelsize"]}
    look |= {"xycoords": ax.get_yaxis_transform(), "annotation_clip": False}
    for bar in bars.itertuples():
        if bar.text:
            ax.annotate(bar.text, (1, bar.y), (5, 0), gid="text", **look)
        if np.isnan(bar.value):
            words, color = (f"{CROSS} {bar.failure}", VERMILION) if bar.failure else (bar.reason, GREY)
            ax.annotate(words, (0, bar.y), (2, 0), color=color, gid="missing", in_layout=False, **look)
    if is_new_figure and len(ax.get_legend_handles_labels()[1]) > 1:
        ax.figure.legend(loc="outside lower center", ncols=4, frameon=False, fontsize="small")
    return ax


class _EndsIfNarrow(Formatter):
    """Labels only the first and last tick where the rest have no room, which is known only when drawing."""

    def __call__(self, x: float, pos: int | None = None) -> str:
        return f"{x:,g}".replace("-", "\N{MINUS SIGN}")

    def format_ticks(self, values: list[float]) -> list[str]:
        axis: Any = self.axis
        labels = [self(value) for value in values]
        needed = len(labels) * max([4, *map(len, labels)]) * axis.majorTicks[0].label1.get_size() * 0.7
        roomy = needed < axis.axes.bbox.width * 72 / axis.get_figure(root=True).dpi
        return [label if roomy or at in (0, len(labels) - 1) else "" for at, label in enumerate(labels)]


def _draw_frame(ax: Axes, bars: pd.DataFrame, caption: str, ticks: Sequence[float]) -> None:
    ax.tick_params(length=0)
    ax.grid(False, axis="y")
    ax.grid(axis="x", color="white", linewidth=0.6)
    ax.xaxis.set_major_locator(FixedLocator(ticks))
    ax.xaxis.set_major_formatter(_EndsIfNarrow())
    # Unlike set_yticks, this makes no tick until one is drawn, and most panels of a figure hide their ticks.
    ax.yaxis.set_major_locator(FixedLocator(bars.y))
    ax.yaxis.set_major_formatter(FixedFormatter(list(map(literal, bars["name"]))))
    ax.set(
        xlim=(ticks[0], ticks[-1]), ylim=(len(bars) - 0.5, -0.5), xlabel=caption, facecolor=BACKGROUND, axisbelow=True
    )
    ax.spines[:].set_visible(False)
    ax.axvline(0, color=GREY, linewidth=0.6, clip_on=False)


def _draw_marks(ax: Axes, bars: pd.DataFrame, legend: str, dot: str, whisker: str) -> None:
    plain, trivial = bars[~bars.trivial], bars[bars.trivial]
    for rows, label, look in (
        (plain, legend, PLAIN),
        (trivial, TRIVIAL, HATCHED),
    ):
        if len(rows):
            ax.barh(rows.y, rows.value, THICKNESS, label=label, hatch_linewidth=0.5, **look)
    ax.vlines(bars.value, bars.y - THICKNESS / 2, bars.y + THICKNESS / 2, BLUE, linewidth=1.2, clip_on=False)
    scale = rcParams["font.size"] / 7.5
    points: dict[str, Any] = {"color": INK, "markeredgewidth": 0.7, "clip_on": False, "zorder": 3}
    if bars.published.notna().any():
        ax.plot(bars.published, bars.y, "D", ms=3.2 * scale, mfc="white", label="published (digitised)", **points)
    if bars.low.notna().any():
        middle, reach = (bars.high + bars.low) / 2, (bars.high - bars.low) / 2
        ax.errorbar(middle, bars.y, xerr=reach, ls="", lw=0.7, capsize=1.8, label=whisker, **points)
    if bars.dots.notna().any() and len(dots := bars[bars["count"] > 1].explode("dots")):
        ax.plot(dots.dots.astype(float), dots.y, "o", ms=1.5 * scale, label=dot, **points)
