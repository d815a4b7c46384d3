"""Typeset tables: the algorithms, and each dataset's correlation graph."""

from collections.abc import Mapping, Sequence
from itertools import accumulate

import pandas as pd
from matplotlib.axes import Axes

from clustrobust.plot.drawing import LINE, SMALL, WIDTH, Drawing, wrap
from clustrobust.plot.inputs import checked, labeller
from clustrobust.plot.look import INK, WASH
from clustrobust.plot.wording import CROSS, STATUS, decimal, whole

GRAPH = ["threshold", "vertices", "edges"]
PUBLISHED = [f"published_{name}" for name in GRAPH]
# Each column's heading, and its share of the width.
ALGORITHM_COLUMNS = {
    "label": ("Algorithm", 0.95),
    "family": ("Type", 0.9),
    "setting": ("Varied setting", 1.25),
    "values": ("Values", 1.85),
    "implementation": ("Implementation", 2.25),
}
GRAPH_COLUMNS = {
    "dataset": ("Dataset", 1.0),
    "organism": ("Organism", 1.55),
    "threshold": ("Threshold used", 0.78),
    "spectral_threshold": ("Spectral threshold", 0.74),
    "vertices": ("Vertices", 0.65),
    "edges": ("Edges", 0.78),
    "published_threshold": ("Published threshold", 0.76),
    "published_vertices": ("Published vertices", 0.76),
    "published_edges": ("Published edges", 0.78),
}


def algorithm_table(frame: pd.DataFrame, *, ax: Axes | None = None) -> Axes:
    """A typeset table of the algorithms and of what is varied in each (Table 1).

    Parameters
    ----------
    frame : DataFrame
        The ``algorithms`` table or ``table1.tsv``, with the columns ``algorithm``, ``label``, ``family``,
        ``setting``, ``values`` and ``implementation``.
    ax : Axes, optional
        Where to draw, scaled to fit. By default, a new figure.

    Returns
    -------
    Axes

    Notes
    -----
    Long cells are wrapped, never cut. The time is linear in the rows.

    References
    ----------
    Lu, Phillips & Langston (2019), BMC Bioinformatics 20(Suppl 15):503, Table 1.
    """
    rows = checked(frame, "algorithms", " ".join(["algorithm", *ALGORITHM_COLUMNS]))
    rows["label"] = rows.algorithm.map(labeller(rows))
    return _typeset(ax, rows, ALGORITHM_COLUMNS, numbers=[]).finish()


def graph_table(frame: pd.DataFrame, *, published: pd.DataFrame | None = None, ax: Axes | None = None) -> Axes:
    """A typeset table of each dataset's correlation graph (Table 2).

    Parameters
    ----------
    frame : DataFrame
        The ``graphs`` table or ``table2.tsv``. Needs the columns ``dataset``, ``threshold``, ``vertices`` and
        ``edges``; uses ``organism``, ``spectral_threshold``, ``status``, ``reason`` and ``flag``.
    published : DataFrame, optional
        The ``published`` table, whose graphs are set beside ours.
    ax : Axes, optional
        Where to draw, scaled to fit. By default, a new figure.

    Returns
    -------
    Axes

    Notes
    -----
    An edge joins two items whose correlation reaches the threshold; items with no edge are not counted. A graph
    that was skipped reads "not built", with the reason below the table. The time is linear in the rows.

    References
    ----------
    Lu, Phillips & Langston (2019), BMC Bioinformatics 20(Suppl 15):503, Table 2.
    """
    optional = dict.fromkeys(["organism", "spectral_threshold", "status", "reason", "flag", *PUBLISHED])
    rows = checked(frame, "graphs", "dataset threshold vertices edges", **optional)
    shown = {*frame, "spectral_threshold"}
    if published is not None:
        rows, shown = beside_published(rows, published), {*shown, *PUBLISHED}
    columns = {name: look for name, look in GRAPH_COLUMNS.items() if name in shown}
    skipped, lost = rows.status == "skipped", rows.status.isin(STATUS)
    notes = [f"Not built: {reason}" for reason in rows.reason[skipped].unique() if reason]
    notes += [f"\N{DAGGER} {row.dataset}: {row.flag}" for row in rows.itertuples() if row.flag]
    rows["threshold"] = rows.threshold.mask(skipped)
    numbers = [name for name in columns if name not in ("dataset", "organism")]
    for name in numbers:
        rows[name] = rows[name].map(_threshold if name.endswith("threshold") else whole)
    rows.loc[lost, "vertices"] = ""
    rows.loc[lost, "edges"] = [f"{CROSS} {STATUS[status]}" for status in rows.status[lost]]
    rows.loc[skipped, "edges"] = "not built"
    rows.loc[rows.flag != "", "dataset"] += " \N{DAGGER}"
    drawing = _typeset(ax, rows, columns, numbers)
    drawing.notes(notes)
    return drawing.finish()


def beside_published(graphs: pd.DataFrame, published: pd.DataFrame) -> pd.DataFrame:
    paper = checked(published, "published", " ".join(["dataset", *GRAPH])).set_index("dataset")
    return graphs.assign(**{f"published_{name}": graphs.dataset.map(paper[name]) for name in GRAPH})


def _threshold(value: float) -> str:
    return decimal(value) if pd.isna(value) or round(value, 2) == value else str(value)


def _typeset(
    ax: Axes | None, rows: pd.DataFrame, columns: Mapping[str, tuple[str, float]], numbers: Sequence[str]
) -> Drawing:
    """Rule off a table. The columns of `numbers` are set to the right."""
    header, shares = zip(*columns.values(), strict=True)
    widths = [WIDTH * share / sum(shares) for share in shares]
    drawing = Drawing(ax)
    drawing.rule(INK)
    for number, row in enumerate([header, *rows[list(columns)].to_numpy()]):
        bold = number == 0
        # Text is a few per cent wider on a screen than in print.
        cells = [wrap(text, 0.97 * width - 0.06, SMALL, bold) for text, width in zip(row, widths, strict=True)]
        height = max(map(len, cells)) * LINE + 0.05
        if number and number % 2 == 0:
            drawing.box(0, drawing.y, WIDTH, height, WASH)
        for name, lines, width, end in zip(columns, cells, widths, accumulate(widths), strict=True):
            x, side = (end - 0.04, "right") if name in numbers else (end - width + 0.04, "left")
            drawing.text(x, drawing.y + height / 2, "\n".join(lines), SMALL, bold, ha=side)
        drawing.y += height
        if number in (0, len(rows)):
            drawing.rule(INK)
    return drawing
