"""Plots of one clustering of samples or cells. A cluster has the same colour in all of them, and in the report."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib import patheffects
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap, to_hex, to_rgba_array
from matplotlib.lines import Line2D
from matplotlib.patches import Patch, Rectangle
from matplotlib.ticker import MaxNLocator

from clustrobust._utils.arrays import Floats
from clustrobust.errors import InputError
from clustrobust.plot.colours import (
    CONSENSUS_RAMP,
    GREY,
    INK,
    MEASUREMENT_RAMP,
    MOST_CURVES,
    NO_GROUP,
    cluster_colour,
    group_colours,
)
from clustrobust.plot.inputs import checked, numbers_of
from clustrobust.plot.style import axes_for, inches_of, label_ticks, name_ticks, shortened

MOST_IN_KEY = 20  # clusters; more are known by their numbers on the plot
MOST_BANDS = 3  # curves that get a confidence band
MOST_MARKER_ROWS = 50  # unless there are more clusters
LONGEST_GROUP = 28  # characters in a key
LINE_HEIGHT = 0.085  # inches, for the smallest names
KEY_LINE = 0.125  # inches
TRACK = 0.03  # the height of a track, as a share of the heat map's
RAMP = LinearSegmentedColormap.from_list("measurement", MEASUREMENT_RAMP)
HALO = [patheffects.withStroke(linewidth=2, foreground="white")]


def consensus(
    frame: pd.DataFrame,
    clusters: pd.Series | None = None,
    labels: pd.DataFrame | pd.Series | None = None,
    *,
    names: Sequence[str] = (),
    ax: Axes | None = None,
) -> Axes:
    """A heat map of how often two samples shared a cluster, from never in white to always in dark blue.

    Parameters
    ----------
    frame : DataFrame
        Samples x samples, as in ``GroupChoice.consensus``. A column ``item`` is used as the index.
    clusters : Series, optional
        Each sample's cluster, such as ``GroupChoice.labels``. It becomes a track, and each cluster's block is outlined.
    labels : DataFrame or Series, optional
        Known labels, indexed by sample. Each becomes a track above the heat map. Numbers are coloured by their rank.
    names : list of str, optional
        Your own name for each cluster, such as the column ``label`` of a graded result's ``clusters``.
    ax : Axes, optional
        Where to draw. By default, a new figure.

    Returns
    -------
    Axes
    """
    if "item" in getattr(frame, "columns", ()) and len(frame) != frame.shape[1]:  # or else it is a sample's name
        frame = frame.set_index("item")
    values = numbers_of(frame, "samples x samples")
    if len(values) != values.shape[1]:
        raise InputError(f"A consensus matrix is square, but the table is {len(values)} x {values.shape[1]}.")
    ax = axes_for(ax, 8, 6.5)
    ramp = LinearSegmentedColormap.from_list("consensus", CONSENSUS_RAMP)
    image = ax.imshow(values, ramp, vmin=0, vmax=1, interpolation="none", aspect="auto")
    tracks = {}
    if labels is not None:
        tracks = {name: _colours_and_key(column.reindex(frame.index)) for name, column in pd.DataFrame(labels).items()}
    if clusters is not None and (clusters > 0).any():
        ordered = clusters.reindex(frame.index).to_numpy(float, na_value=-1)
        tracks = {"Cluster": _cluster_colours_and_key(ordered, names)} | tracks
        _outline_blocks(ax, ordered)
    if tracks:
        _draw_tracks(ax, tracks)
    most = max(10, int(min(inches_of(ax)) * 0.85 / LINE_HEIGHT))
    size = "x-small" if 1.5 * len(values) < most else 5
    name_ticks(ax.xaxis, frame.columns, most, labelrotation=90, labelsize=size, length=0)
    name_ticks(ax.yaxis, frame.columns, most, labelsize=size, length=0)
    bar = ax.figure.colorbar(image, ax.inset_axes((1.06, 0, 0.2, 0.02)), orientation="horizontal", ticks=[0, 0.5, 1])
    bar.set_label("Share of resamples\nin the same cluster", size="small")
    return ax


def _outline_blocks(ax: Axes, ordered: Floats) -> None:
    """A cluster's number is left out where it would overlap the one before."""
    room, latest = len(ordered) * LINE_HEIGHT / inches_of(ax)[1], -math.inf
    for cluster in pd.unique(ordered[ordered > 0]):
        first, last = np.flatnonzero(ordered == cluster)[[0, -1]].tolist()
        side, middle, colour = last - first + 1, (first + last) / 2, cluster_colour(int(cluster))
        width = 1.2 if side > room * 2 else 0.4
        ax.add_artist(Rectangle((first - 0.5, first - 0.5), side, side, fill=False, edgecolor=colour, lw=width))
        if middle - latest >= room:
            size = "small" if side > 2 * room else 5
            ax.text(1.008, middle, f"{cluster:.0f}", transform=ax.get_yaxis_transform(), va="center", size=size)
            latest = middle


def _draw_tracks(ax: Axes, tracks: dict[Any, tuple[list[str], dict[str, str]]]) -> None:
    above = ax.inset_axes((0, 1.008, 1, TRACK * len(tracks)))
    above.imshow([to_rgba_array(colours) for colours, _ in reversed(tracks.values())], aspect="auto")
    above.images[0].set_interpolation("none")
    above.hlines(np.arange(len(tracks)) + 0.5, 0, 1, "white", transform=above.get_yaxis_transform(), lw=1)
    label_ticks(above.yaxis, range(len(tracks)), list(map(shortened, reversed(tracks))), length=0, labelsize="small")
    above.set_xticks([])
    above.spines[:].set_visible(False)
    handles: list[Patch] = []
    headings = []
    for name, (_, key) in tracks.items():
        if key:
            headings.append(len(handles))
            handles += [Patch(visible=False, label=f" {shortened(name, LONGEST_GROUP)}"), *_patches(key)]
    if handles:
        rows = max(10, int(inches_of(ax)[1] / 0.15))
        legend = _key(ax, handles, (1.04, 1 + TRACK * len(tracks)), math.ceil(len(handles) / rows))
        for position in headings:
            legend.get_texts()[position].set_weight("bold")


def embedding(frame: pd.DataFrame, by: str = "cluster", *, names: Sequence[str] = (), ax: Axes | None = None) -> Axes:
    """Samples or cells in two dimensions, coloured by their cluster, a label or a measurement.

    Parameters
    ----------
    frame : DataFrame
        With the columns ``x`` and ``y``, as in ``GroupChoice.embedding``.
    by : str
        The column to colour by. ``cluster`` and ``confidence`` have scales of their own. Other numbers are coloured by
        their rank, and text as groups.
    names : list of str, optional
        Your own name for each cluster, such as the column ``label`` of a graded result's ``clusters``.
    ax : Axes, optional
        Where to draw. By default, a new figure.

    Returns
    -------
    Axes
    """
    points = checked(frame, "embedding", "x y")
    if by not in frame:
        raise InputError(f"The table has no column {by!r} to colour by.")
    is_placed = points.notna().all(axis=1).to_numpy()
    points, values = points[is_placed], frame[by][is_placed]
    ax = axes_for(ax, 7, 5)
    if by == "cluster":
        numbers = values.to_numpy(float, na_value=-1)
        colours, key = _cluster_colours_and_key(numbers, names)
        _number_clusters(ax, points[numbers > 0], numbers[numbers > 0], "small" if key else 5.5)
    elif by == "confidence":
        colours, key = _ramped(values), {f"{share:g}": to_hex(RAMP(share)) for share in np.linspace(1, 0, 5)}
    else:
        colours, key = _colours_and_key(values)
    # In random order, so that no group hides another because it comes later in the file.
    order = np.lexsort((np.random.default_rng(0).random(len(points)), np.not_equal(colours, NO_GROUP)))
    size, fills = np.clip(6000 / max(1, len(points)), 0.6, 24), to_rgba_array(np.take(colours, order))
    x, y = points.to_numpy()[order].T
    ax.scatter(x, y, size, fills, linewidths=0, rasterized=len(points) > 5000)
    ax.set(xticks=[], yticks=[])
    ax.spines[["top", "right"]].set_visible(False)
    if key:
        _key(ax, _patches(key), columns=math.ceil(len(key) * KEY_LINE / inches_of(ax)[1]))
    return ax


def _number_clusters(ax: Axes, points: pd.DataFrame, numbers: Floats, size: str | float) -> None:
    """A number goes in its cluster's middle, or above a cluster that is so tight that the number would hide it."""
    look: dict[str, Any] = {"size": size, "weight": "bold", "path_effects": HALO, "color": INK, "ha": "center"}
    for number, cluster in points.groupby(numbers):
        low, middle, high = cluster["y"].quantile([0.05, 0.5, 0.95])
        y, side = (high, "bottom") if high - low < 0.1 * np.ptp(points["y"]) else (middle, "center")
        ax.text(cluster["x"].median(), y, f"{number:.0f}", va=side, **look)


def markers(frame: pd.DataFrame, *, names: Sequence[str] = (), ax: Axes | None = None) -> Axes:
    """A dot plot of each cluster's best markers, in every cluster.

    Parameters
    ----------
    frame : DataFrame
        The ``marker_expression`` table, with the columns ``marker_of``, ``gene``, ``cluster`` and ``mean``. Colour
        shows the mean, from a gene's lowest cluster to its highest. A dot's area shows the ``share``, if there is one.
    names : list of str, optional
        Your own name for each cluster, such as the column ``label`` of a graded result's ``clusters``.
    ax : Axes, optional
        Where to draw. By default, a new figure.

    Returns
    -------
    Axes
    """
    rows = checked(frame, "marker_expression", "marker_of gene cluster mean", symbol="", share=None)
    clusters = np.unique(rows["cluster"])
    genes = rows.drop_duplicates("gene").groupby("marker_of").head(markers_each(len(clusters)))
    by_gene = rows.drop_duplicates(["gene", "cluster"]).pivot(index="gene", columns="cluster").loc[genes["gene"]]
    means, shares = by_gene["mean"].to_numpy(float), by_gene["share"].to_numpy(float)
    scaled = (means - means.min(axis=1, keepdims=True)) / np.maximum(np.ptp(means, axis=1, keepdims=True), 1e-12)
    ax = axes_for(ax, 3 + 0.16 * len(clusters), 1.5 + 0.16 * len(genes))
    width, height = inches_of(ax)
    side = min(12, 72 * min(width / len(clusters), height / len(genes)))  # points
    if np.isnan(shares).all():
        marks: Any = ax.imshow(scaled, "Reds", vmin=0, vmax=1, aspect="auto", interpolation="none")
    else:
        row, column = np.nonzero(shares)
        look: dict[str, Any] = {"edgecolors": GREY, "linewidths": 0.2, "rasterized": len(row) > 5000}
        marks = ax.scatter(column, row, side**2 * shares[row, column], scaled[row, column], cmap="Reds", **look)
        marks.set_clim(0, 1)
        dots = [Line2D([], [], ls="", marker="o", ms=side * at**0.5, c=GREY, label=f"{at:.0%}") for at in (1, 0.5, 0.1)]
        _key(ax, dots, title="Cells that\nexpress it", labelspacing=0.9, handletextpad=0.9)
    colours = [cluster_colour(int(number)) for number in clusters]
    ax.bar(range(len(clusters)), 0.5, 0.9, len(genes) - 0.35, color=colours)
    ax.hlines(np.flatnonzero(np.diff(genes["marker_of"])) + 0.5, -0.5, len(clusters) - 0.5, NO_GROUP, lw=0.4)
    ax.set(xlim=(-0.5, len(clusters) - 0.5), ylim=(len(genes) + 0.15, -0.6), xlabel="Cluster")
    symbols = genes["symbol"].mask(genes["symbol"] == "", genes["gene"])
    size = min(7, 0.85 * side)
    label_ticks(ax.yaxis, range(len(genes)), [shortened(name, 20) for name in symbols], length=0, labelsize=size)
    numbers, rotation = (
        [shortened(_named(at, names), 20) for at in clusters],
        90 if len(clusters) > 40 or len(names) else 0,
    )
    label_ticks(ax.xaxis, range(len(clusters)), numbers, length=0, labelsize=size, labelrotation=rotation)
    ax.spines[:].set_visible(False)
    place = (1 + 0.2 / width, 0, 0.1 / width, min(0.4, 1 / height))
    bar = ax.figure.colorbar(marks, ax.inset_axes(place), label="Mean expression")
    bar.set_ticks([0, 1], labels=["lowest", "highest"])
    return ax


def markers_each(cluster_count: int) -> int:
    """How many markers of each cluster are drawn."""
    return max(1, min(5, MOST_MARKER_ROWS // cluster_count))


def survival(frame: pd.DataFrame, *, names: Sequence[str] = (), ax: Axes | None = None) -> Axes:
    """The Kaplan-Meier curve of each cluster of samples, with the numbers at risk. A tick marks a censored time.

    Parameters
    ----------
    frame : DataFrame
        The ``survival`` table, with the columns ``cluster``, ``time``, ``at_risk``, ``censored`` and ``survival``. With
        up to three clusters, a band shows the interval from ``low`` to ``high``.
    names : list of str, optional
        Your own name for each cluster, such as the column ``label`` of a graded result's ``clusters``.
    ax : Axes, optional
        Where to draw. By default, a new figure.

    Returns
    -------
    Axes
    """
    rows = checked(frame, "survival", "cluster time at_risk censored survival", low=None, high=None)
    curves = {int(str(number)): curve for number, curve in rows.groupby(rows["cluster"].astype(int))}
    ax = axes_for(ax, 7, 4.5)
    for number, curve in curves.items():
        colour, label = (
            cluster_colour(number),
            f"{shortened(_named(number, names), 20)} (n = {curve.at_risk.max():.0f})",
        )
        ax.step([0, *curve.time], [1, *curve.survival], where="post", color=colour, label=label, lw=1.2)
        censored = curve[curve.censored > 0]
        ax.plot(censored.time, censored.survival, "|", color=colour, ms=6)
        if len(curves) <= MOST_BANDS:
            ax.fill_between(curve.time, curve.low, curve.high, step="post", color=colour, alpha=0.15, lw=0)
    end = rows.time.max() or 1
    times = [time for time in MaxNLocator(8, steps=[1, 2, 5, 10]).tick_values(0, end) if time <= end]
    ax.set(xlabel="Time", ylabel="Share without the event", xlim=(0, 1.02 * end), ylim=(0, 1.03), xticks=times)
    ax.spines[["top", "right"]].set_visible(False)
    _key(ax, ax.get_legend_handles_labels()[0], columns=math.ceil(len(curves) / 25), title="Cluster")
    if len(curves) <= MOST_CURVES:
        _draw_numbers_at_risk(ax, curves, times)
    return ax


def _draw_numbers_at_risk(ax: Axes, curves: Mapping[int, pd.DataFrame], times: Sequence[float]) -> None:
    look: dict[str, Any] = {"textcoords": "offset points", "size": "small", "annotation_clip": False}
    look["xycoords"] = ax.get_xaxis_transform()
    ax.annotate("Number at risk", (0, 0), (-14, -42), weight="bold", ha="right", **look)
    for line, (number, curve) in enumerate(curves.items()):
        down = -53 - 10 * line
        ax.annotate(f"Cluster {number}", (0, 0), (-14, down), color=cluster_colour(number), ha="right", **look)
        for time in times:
            count = np.max(curve.at_risk[curve.time >= time].to_numpy(), initial=0)
            ax.annotate(f"{count:.0f}", (time, 0), (0, down), ha="center", **look)


def _named(number: float, names: Sequence[str]) -> str:
    return f"{number:.0f}: {list(names)[int(number) - 1]}" if len(names) else f"{number:.0f}"


# Each of these gives a colour for every sample or cell, and a key from names to colours.


def _cluster_colours_and_key(numbers: Floats, names: Sequence[str]) -> tuple[list[str], dict[str, str]]:
    colours = {number: cluster_colour(int(number)) for number in np.unique(numbers[numbers > 0])}
    key = {_named(number, names): colour for number, colour in colours.items()}
    if (numbers <= 0).any():
        key["no cluster"] = NO_GROUP
    return [colours.get(number, NO_GROUP) for number in numbers], key if len(colours) <= MOST_IN_KEY else {}


def _colours_and_key(values: pd.Series) -> tuple[list[str], dict[str, str]]:
    if values.dtype.kind in "iuf":
        quantiles = values.quantile([1, 0.5, 0]).items()
        key = {f"{value:,.4g}": to_hex(RAMP(share)) for share, value in quantiles}
        colours = _ramped((values.rank() - 1) / max(1, values.count() - 1))
    else:
        texts = values.astype(object).map(str, na_action="ignore")
        key = group_colours(texts.dropna())
        colours = [key.get(text, NO_GROUP) for text in texts]
    if NO_GROUP in colours:
        key["others, or not known" if len(key) < values.nunique() and values.dtype.kind == "O" else "not known"] = (
            NO_GROUP
        )
    return colours, key


def _ramped(shares: pd.Series) -> list[str]:
    steps = [*(to_hex(RAMP(step / 100)) for step in range(101)), NO_GROUP]
    return [steps[step] for step in (100 * shares).round().fillna(-1).astype(int)]


def _patches(key: Mapping[str, str]) -> list[Patch]:
    """The space keeps a name that starts with an underscore, which matplotlib would leave out."""
    return [Patch(color=colour, label=f" {shortened(name, LONGEST_GROUP)}") for name, colour in key.items()]


def _key(ax: Axes, handles: Sequence[Any], corner: tuple[float, float] = (1, 1), columns: int = 1, **look: Any) -> Any:
    look = {
        "handlelength": 1,
        "handletextpad": 0.4,
        "labelspacing": 0.3,
        "columnspacing": 1,
        "fontsize": "small",
    } | look
    return ax.legend(handles=handles, loc="upper left", bbox_to_anchor=corner, ncols=columns, frameon=False, **look)
