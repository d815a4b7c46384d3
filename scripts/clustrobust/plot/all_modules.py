"""Plots of all gene modules at once: their profiles, their associations with traits, and their levels by condition.

A grid of panels is drawn in a single Axes, since a hundred Axes would take matplotlib many seconds.
"""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection

from clustrobust._utils.arrays import Floats
from clustrobust.errors import InputError
from clustrobust.plot.colours import BLUE, GREY, INK, PALE_BLUE, RULE
from clustrobust.plot.inputs import checked, numbers_of
from clustrobust.plot.style import axes_for, inches_of, label_ticks, shortened
from clustrobust.selection.verdicts import SIGNIFICANT

WIDTH = 7.2  # inches
NAME_WIDTH = 0.09  # inches, of an upright name
MOST_ROWS = 34  # of panels that are widened
BAND = (10, 90)  # percentiles of a module's genes


def grid_of(count: int, names: int = 0) -> tuple[int, int, float]:
    """The columns and rows for this many panels, and their height in inches. Panels widen to fit so many `names`."""
    columns = min(count, 3 if count <= 15 else 4 if count <= 40 else 6)
    if (fitting := int(0.66 * WIDTH / max(NAME_WIDTH, names * NAME_WIDTH))) and count / fitting <= MOST_ROWS:
        columns = min(columns, fitting)
    rows = math.ceil(count / columns)
    return columns, rows, rows * (1.3 if rows <= 5 else 0.85 if rows <= 10 else 0.6)


class _Panels:
    """Each panel takes a unit square of the Axes, and has a vertical scale of its own."""

    LEFT, TOP, BOTTOM = 0.11, 0.26, 0.96

    def __init__(
        self, ax: Axes | None, frame: pd.DataFrame, clusters: pd.DataFrame | None, names: pd.Index, *, names_all: bool
    ) -> None:
        self.columns, rows, height = grid_of(frame.shape[1], len(names) if names_all else 0)
        self.ax = axes_for(ax, WIDTH, height + 1.2)
        self.size = 6 if self.columns > 4 else "small"
        self.titles = _titles(frame.columns, clusters, is_narrow=self.columns > 4)
        self.places = self.LEFT + (0.97 - self.LEFT) * (np.arange(len(names)) + 0.5) / len(names)
        self.ax.set(xlim=(0, self.columns), ylim=(rows, 0), yticks=[], ylabel="Eigengene, in standard deviations")
        self.ax.spines[:].set_visible(False)
        step = math.ceil(len(names) * NAME_WIDTH / (0.9 * inches_of(self.ax)[0] / self.columns))
        ticks = [column + place for column in range(self.columns) for place in self.places[::step]]
        labels = [shortened(name, 20) for name in names[::step]] * self.columns
        label_ticks(self.ax.xaxis, ticks, labels, labelrotation=90, labelsize=6, length=2)

    def start(self, number: int, values: Floats) -> tuple[Floats, Any]:
        """Draw a panel's frame. Returns each name's x, and a function from values to y."""
        row, column = divmod(number, self.columns)
        low, high = min(-1, math.floor(np.nanmin(values))), max(1, math.ceil(np.nanmax(values)))

        def y(value: Any) -> Any:
            return row + self.BOTTOM - (self.BOTTOM - self.TOP) * (value - low) / (high - low)

        left = column + self.LEFT
        self.ax.plot([left, left, left, column + 0.97], [y(high), y(low), y(0), y(0)], color=RULE, lw=0.5, zorder=1)
        self.ax.text(left, row + self.TOP - 0.03, self.titles[number], size=self.size, color=INK, va="bottom")
        for tick, side in ((low, "bottom"), (high, "top")):
            text = f"{tick}".replace("-", "\N{MINUS SIGN}")
            self.ax.text(left - 0.015, y(tick), text, size=5.5, color=GREY, ha="right", va=side, in_layout=False)
        return column + self.places, y


def _titles(names: pd.Index, clusters: pd.DataFrame | None, *, is_narrow: bool) -> list[str]:
    if clusters is None:
        return [shortened(str(name).replace("cluster_", "Module ")) for name in names]
    rows = checked(clusters, "clusters", "cluster size", grade="", label="").to_dict("records")
    titles = {}
    for row in rows:
        number = f"{row['cluster']:.0f}"
        name = shortened(row["label"], 10 if is_narrow else 16) or (number if is_narrow else f"Module {number}")
        size = f"n = {row['size']:,.0f}" if is_narrow else f"{row['size']:,.0f} genes"
        titles[f"cluster_{number}"] = ", ".join(filter(None, [f"{name}: {size}", row["grade"]]))
    return [titles.get(name, shortened(name)) for name in names]


def _by_sample(frame: pd.DataFrame) -> pd.DataFrame:
    return frame.set_index("sample") if "sample" in getattr(frame, "columns", ()) else frame


def eigengenes(
    frame: pd.DataFrame,
    clusters: pd.DataFrame | None = None,
    genes: Sequence[pd.DataFrame] = (),
    *,
    ax: Axes | None = None,
) -> Axes:
    """A panel for each module, with its eigengene across the samples.

    Parameters
    ----------
    frame : DataFrame
        Samples x modules, as in ``Choice.eigengenes``. A column ``sample`` is used as the index.
    clusters : DataFrame, optional
        The ``clusters`` table, for each module's size and grade.
    genes : list of DataFrames, optional
        Each module's ``Choice.profiles``. A band then holds 80% of its genes, with those that fall as the eigengene
        rises inverted.
    ax : Axes, optional
        Where to draw. By default, a new figure.

    Returns
    -------
    Axes
    """
    frame = _by_sample(frame)
    values = numbers_of(frame, "samples x modules").T
    panels = _Panels(ax, frame, clusters, frame.index, names_all=False)
    for number, eigengene in enumerate(values):
        band = np.array([eigengene, eigengene])
        if len(genes):
            profiles = genes[number].fillna(0).to_numpy(float)
            band = np.percentile(profiles * np.sign(profiles @ eigengene)[:, None], BAND, axis=0)
        x, y = panels.start(number, np.append(band, eigengene))
        panels.ax.fill_between(x, *y(band), color=PALE_BLUE, lw=0, alpha=0.7)
        panels.ax.plot(x, y(eigengene), color=BLUE, lw=0.9 if len(x) < 60 else 0.4)
    return panels.ax


def module_conditions(frame: pd.DataFrame, clusters: pd.DataFrame | None = None, *, ax: Axes | None = None) -> Axes:
    """A panel for each module, with a dot for each sample's eigengene and a line for each condition's mean.

    Parameters
    ----------
    frame : DataFrame
        ``Choice.eigengenes``, with a further column ``condition``. Samples without a condition are left out.
        Conditions are in the order of their categories, of their numbers, or else of their first samples.
    clusters : DataFrame, optional
        The ``clusters`` table, for each module's size and grade.
    ax : Axes, optional
        Where to draw. By default, a new figure.

    Returns
    -------
    Axes
    """
    checked(frame, "eigengenes", "condition")
    frame = _by_sample(frame)
    frame = frame[frame["condition"].notna() & (frame["condition"].astype(str) != "")]
    conditions, modules = frame["condition"], frame.drop(columns="condition")
    values = numbers_of(modules, "samples x modules").T
    if conditions.dtype != "category":
        are_numbers = pd.to_numeric(conditions, errors="coerce").notna().all()
        order = sorted(conditions.unique(), key=float) if are_numbers else list(conditions.unique())
        conditions = conditions.astype(pd.CategoricalDtype(order))
    conditions = conditions.cat.remove_unused_categories()
    groups, names = conditions.cat.codes.to_numpy(), conditions.cat.categories
    panels, half = _Panels(ax, modules, clusters, names, names_all=True), 0.32 / len(names)
    within = pd.Series(groups).groupby(groups)
    spread = ((within.cumcount() + 0.5) / within.transform("size") - 0.5).to_numpy() * 1.4 * half
    size = float(np.clip(250 / (len(groups) ** 0.5 * panels.columns**1.5), 0.8, 12))
    for number, eigengene in enumerate(values):
        x, y = panels.start(number, eigengene)
        means = y(np.bincount(groups, eigengene) / np.bincount(groups))
        lines: Any = [[(place - half, mean), (place + half, mean)] for place, mean in zip(x, means, strict=True)]
        panels.ax.add_collection(LineCollection(lines, colors=INK, linewidths=0.8, zorder=3))
        panels.ax.scatter(x[groups] + spread, y(eigengene), size, BLUE, linewidths=0, alpha=0.7, clip_on=False)
    return panels.ax


def module_traits(frame: pd.DataFrame, *, ax: Axes | None = None) -> Axes:
    """A heat map of each module's association with each trait of the samples.

    Parameters
    ----------
    frame : DataFrame
        The ``traits`` table, with the columns ``cluster``, ``trait``, ``test``, ``effect`` and ``q``. A correlation is
        red or blue, and an effect without a sign is grey. A star marks q < 0.05, and is followed by the group with the
        ``highest`` mean where there is room.
    ax : Axes, optional
        Where to draw. By default, a new figure.

    Returns
    -------
    Axes
    """
    rows = checked(frame, "traits", "cluster trait test effect q", highest="")
    if rows.duplicated(["cluster", "trait"]).any():
        raise InputError("The table has a module and a trait twice. Pass the traits of one dataset and level.")
    (rows["row"], modules), (rows["column"], traits) = (
        pd.factorize(rows["cluster"], sort=True),
        pd.factorize(rows.trait),
    )
    ax = axes_for(ax, 2.5 + min(1.1 * len(traits), 9), 1.5 + 0.2 * len(modules))
    width, height = inches_of(ax)
    size = min(7, 0.8 * 72 * height / len(modules))
    room = int(72 * width / len(traits) / (0.6 * size))  # characters in a cell
    scales = {True: ("RdBu_r", -1, "Correlation"), False: ("Greys", 0, "Effect of groups or of a curve")}
    for place, (is_signed, part) in enumerate(rows.groupby(rows["test"] == "correlation")):
        colours, low, title = scales[bool(is_signed)]
        effects = np.full((len(modules), len(traits)), np.nan)
        effects[part["row"], part["column"]] = part["effect"]
        image = ax.imshow(effects, colours, vmin=low, vmax=1, aspect="auto", interpolation="none")
        length = min(0.47, 1.4 / height)
        bar = ax.inset_axes((1 + 0.15 / width, 1 - length - place * (length + 0.15 / height), 0.1 / width, length))
        ax.figure.colorbar(
            image, bar, label=title if length * height > 1.2 else title.replace(" or", "\nor"), ticks=[low, 1]
        )
    for row in rows.dropna(subset="effect").to_dict("records"):
        colour = "white" if abs(row["effect"]) > (0.6 if row["test"] == "correlation" else 0.5) else INK
        look: dict[str, Any] = {"ha": "center", "va": "center_baseline", "color": colour, "in_layout": False}
        if text := _cell_text(row, room):
            ax.text(row["column"], row["row"], text, size=size, **look)
    label_ticks(ax.yaxis, range(len(modules)), [f"{number:.0f}" for number in modules], length=0, labelsize=size)
    names = [shortened(name, 24) for name in traits]
    rotation = 0 if max(map(len, names)) < room else 90
    label_ticks(ax.xaxis, range(len(traits)), names, length=0, labelrotation=rotation, labelsize=7)
    ax.set(ylabel="Module", xlabel=f"* q < {SIGNIFICANT}")
    ax.spines[:].set_visible(False)
    return ax


def _cell_text(row: dict[Any, Any], room: int) -> str:
    star = "*" if row["q"] < SIGNIFICANT else ""
    if room < 6:
        return star
    text = f"{row['effect']:z.2f}{star}".replace("-", "\N{MINUS SIGN}")
    detail = "curve" if row["test"] == "curve" else row["highest"]
    return f"{text} {shortened(detail, room - 7)}" if star and detail and room > 12 else text
