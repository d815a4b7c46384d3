"""Typeset tables and diagrams: the algorithms, each dataset's graph, and the worked example of robustness.

They are drawn from the top down in inches, and then scaled, with their text, to fit their Axes.
"""

import textwrap
from collections.abc import Mapping, Sequence
from functools import cache
from itertools import accumulate, combinations
from typing import Any

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.backend_bases import RendererBase
from matplotlib.font_manager import FontProperties
from matplotlib.patches import Circle, Rectangle
from matplotlib.text import Text
from matplotlib.textpath import text_to_path

from clustrobust.plot.colours import BACKGROUND, BLUE, GREY, INK, RULE
from clustrobust.plot.inputs import checked, labeller
from clustrobust.plot.style import axes_for
from clustrobust.plot.text import CROSS, STATUS, decimal, whole

WIDTH = 6.96  # inches: a journal's full page, less the margins
SIZE, SMALL = 7.5, 6.5  # points
LINE = 0.135  # inches: the height of a line of text
FONT = "DejaVu Sans"  # comes with matplotlib, so that text has the same width everywhere

GRAPH_QUANTITIES = ["threshold", "vertices", "edges"]
PUBLISHED_QUANTITIES = [f"published_{name}" for name in GRAPH_QUANTITIES]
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

# The worked example, in inches.
GRID_CELL, GENE_WIDTH, CLUSTER_SPACING, LEFT_MARGIN = 0.36, 0.27, 0.14, 0.58


# Laying out text, which the report's figures use too.


@cache
def text_width(text: str, size: float = SIZE, bold: bool = False) -> float:
    font = FontProperties(family=FONT, size=size, weight="bold" if bold else "normal")
    return text_to_path.get_text_width_height_descent(text, font, ismath=False)[0] / 72


def wrap(text: str, width: float, size: float = SIZE, bold: bool = False) -> list[str]:
    """Lines no wider than `width`. Nothing is cut off, so that two long names stay distinct."""
    lines = [" ".join(text.split())]
    while (widest := max(text_width(line, size, bold) for line in lines)) > width + 1e-6:
        longest = max(map(len, lines))
        if longest == 1:
            break
        lines = textwrap.wrap(text, max(1, min(longest - 1, int(longest * width / widest))))
    return lines


class _ScaledText(Text):
    full_size: float  # in points, where a unit of the Axes is an inch long

    def draw(self, renderer: RendererBase) -> None:
        inch = self.get_transform().get_matrix()[0, 0] / renderer.points_to_pixels(72)
        self.set_fontsize(max(1, round(self.full_size * inch, 2)))
        super().draw(renderer)


class Drawing:
    """An Axes that is filled from the top down. `y` is the height used so far, in inches."""

    def __init__(self, ax: Axes | None) -> None:
        self.ax, self._is_new_figure = axes_for(ax, WIDTH, 3), ax is None
        self.ax.set(xticks=[], yticks=[])
        self.ax.set_axis_off()
        self.y = 0.0

    def text(self, x: float, y: float, text: str, size: float = SIZE, bold: bool = False, **look: Any) -> None:
        """Lines of text, the block centred on `y`."""
        lines = text.splitlines()
        look = {"color": INK, "family": FONT, "size": size, "weight": "bold" if bold else "normal", **look}
        for number, line in enumerate(lines):
            baseline = y + (number - (len(lines) - 1) / 2) * LINE + 0.36 * size / 72
            artist = _ScaledText(x, baseline, line, parse_math=False, clip_on=False, in_layout=False, **look)
            artist.full_size = size
            self.ax.add_artist(artist)

    def paragraph(self, text: str, size: float = SMALL, bold: bool = False, color: str = GREY) -> None:
        for line in wrap(text, WIDTH, size, bold):
            self.text(0, self.y + size / 100, line, size, bold, color=color)
            self.y += size / 50

    def notes(self, notes: Sequence[str]) -> None:
        self.y += 0.06
        for note in filter(None, notes):
            self.paragraph(note)

    def rule(self, color: str = RULE, width: float = WIDTH) -> None:
        self.ax.plot([0, width], [self.y] * 2, color=color, linewidth=0.6, clip_on=False)

    def box(
        self, x: float, y: float, width: float, height: float, fill: str, linewidth: float = 0, **look: Any
    ) -> None:
        self.ax.add_artist(Rectangle((x, y), width, height, facecolor=fill, linewidth=linewidth, **look))

    def finish(self, width: float = WIDTH) -> Axes:
        self.box(0, 0, width, self.y, "white", zorder=0)  # the text is dark even under a dark style
        self.ax.set(xlim=(0, width), ylim=(self.y, 0), aspect="equal", anchor="N")
        if self._is_new_figure and (figure := self.ax.get_figure(root=True)):
            figure.set_size_inches(1.3 * width, 1.3 * self.y + 0.1)
        return self.ax


# The tables and the worked example.


def algorithm_table(frame: pd.DataFrame, *, ax: Axes | None = None) -> Axes:
    """A typeset table of the algorithms and the setting that is varied in each (Table 1).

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
        The ``published`` table, whose graphs are shown beside ours.
    ax : Axes, optional
        Where to draw, scaled to fit. By default, a new figure.

    Returns
    -------
    Axes

    Notes
    -----
    An edge joins two genes whose correlation reaches the threshold; genes with no edge are not counted. A graph
    that was skipped reads "not built", with the reason below the table. The time is linear in the rows.

    References
    ----------
    Lu, Phillips & Langston (2019), BMC Bioinformatics 20(Suppl 15):503, Table 2.
    """
    optional = dict.fromkeys(["organism", "spectral_threshold", "status", "reason", "flag", *PUBLISHED_QUANTITIES])
    rows = checked(frame, "graphs", "dataset threshold vertices edges", **optional)
    shown = {*frame, "spectral_threshold"}
    if published is not None:
        rows, shown = beside_published(rows, published), {*shown, *PUBLISHED_QUANTITIES}
    columns = {name: look for name, look in GRAPH_COLUMNS.items() if name in shown}
    skipped, no_result = rows.status == "skipped", rows.status.isin(STATUS)
    notes = [f"Not built: {reason}" for reason in rows.reason[skipped].unique() if reason]
    notes += [f"\N{DAGGER} {row.dataset}: {row.flag}" for row in rows.itertuples() if row.flag]
    rows["threshold"] = rows.threshold.mask(skipped)
    numbers = [name for name in columns if name not in ("dataset", "organism")]
    for name in numbers:
        rows[name] = rows[name].map(_threshold if name.endswith("threshold") else whole)
    rows.loc[no_result, "vertices"] = ""
    rows.loc[no_result, "edges"] = [f"{CROSS} {STATUS[status]}" for status in rows.status[no_result]]
    rows.loc[skipped, "edges"] = "not built"
    rows.loc[rows.flag != "", "dataset"] += " \N{DAGGER}"
    drawing = _typeset(ax, rows, columns, numbers)
    drawing.notes(notes)
    return drawing.finish()


def worked_example(frame: pd.DataFrame, *, ax: Axes | None = None) -> Axes:
    """A diagram of how robustness (R) is computed from the pairs of genes that each run puts together (Figure 1).

    Parameters
    ----------
    frame : DataFrame
        ``figure1.tsv``, or a row like it. The columns ``run_1``, ``run_2`` and so on each hold a run's clusters,
        with a letter for each gene: "AB CD EF".
    ax : Axes, optional
        Where to draw, scaled to fit. By default, a new figure.

    Returns
    -------
    Axes

    Notes
    -----
    R = t / (d r), for t dots in a grid of r runs by d pairs. Every pair is drawn, so this suits a handful of genes.

    References
    ----------
    Lu, Phillips & Langston (2019), BMC Bioinformatics 20(Suppl 15):503, Figure 1.
    """
    checked(frame, "figure1", "run_1")
    runs = [cell.split() for cell in frame.filter(regex=r"^run_\d+$").fillna("").astype(str).iloc[0]]
    together = [{a + b for cluster in run for a, b in combinations(sorted(cluster), 2)} for run in runs]
    pairs, total = sorted(set().union(*together)), sum(map(len, together))
    left = LEFT_MARGIN + 0.36 + max(sum(GENE_WIDTH * len(cluster) + CLUSTER_SPACING for cluster in run) for run in runs)
    centres = {pair: left + (number + 0.5) * GRID_CELL for number, pair in enumerate(pairs)}
    right = left + len(pairs) * GRID_CELL + 0.35
    width = max(WIDTH, right + 0.3)

    drawing = Drawing(ax)
    drawing.text(LEFT_MARGIN, 0.12, "Clusters", bold=True)
    drawing.text(left + 0.08, 0.12, f"Distinct pairs that ever share a cluster: d = {len(pairs)}", bold=True)
    drawing.text(right, 0.35, "pairs", color=GREY, ha="center")
    for pair, x in centres.items():
        drawing.text(x, 0.35, pair, ha="center")
    drawing.y = 0.45
    drawing.rule(width=width)
    for number, (run, found) in enumerate(zip(runs, together, strict=True), 1):
        y = drawing.y + GRID_CELL / 2
        drawing.text(0, y, f"Run {number}")
        _draw_clusters(drawing, run, y)
        for pair in sorted(found):
            drawing.ax.add_artist(Circle((centres[pair], y), 0.046, color=BLUE, linewidth=0))
        drawing.text(right, y, str(len(found)), ha="center")
        drawing.y += GRID_CELL
        drawing.rule(width=width)
    drawing.text(0, drawing.y + 0.14, f"r = {len(runs)}", bold=True)
    drawing.text(right, drawing.y + 0.14, f"t = {total}", bold=True, ha="center")
    score = decimal(total / (len(pairs) * len(runs)), 3) if pairs else "undefined"
    formula = f"R = t / (d {CROSS} r) = {total} / ({len(pairs)} {CROSS} {len(runs)}) = {score}"
    drawing.text(width / 2, drawing.y + 0.4, formula, 10, bold=True, ha="center")
    drawing.y += 0.55
    drawing.notes(
        ["A dot marks a pair that shares a cluster in that run. Robustness (R) is the fraction of the grid with a dot."]
    )
    return drawing.finish(width)


def beside_published(graphs: pd.DataFrame, published: pd.DataFrame) -> pd.DataFrame:
    paper = checked(published, "published", " ".join(["dataset", *GRAPH_QUANTITIES])).set_index("dataset")
    return graphs.assign(**{f"published_{name}": graphs.dataset.map(paper[name]) for name in GRAPH_QUANTITIES})


def _threshold(value: float) -> str:
    return decimal(value) if pd.isna(value) or round(value, 2) == value else str(value)


def _typeset(
    ax: Axes | None, rows: pd.DataFrame, columns: Mapping[str, tuple[str, float]], numbers: Sequence[str]
) -> Drawing:
    """Draw a table. The columns named in `numbers` are aligned to the right."""
    header, shares = zip(*columns.values(), strict=True)
    widths = [WIDTH * share / sum(shares) for share in shares]
    drawing = Drawing(ax)
    drawing.rule(INK)
    for number, row in enumerate([header, *rows[list(columns)].to_numpy()]):
        bold = number == 0
        # Text is a few per cent wider on a screen than in print.
        cells = [wrap(text, 0.97 * width - 0.06, SMALL, bold) for text, width in zip(row, widths, strict=True)]
        height = max(map(len, cells)) * LINE + 0.05
        if number > 0 and number % 2 == 0:
            drawing.box(0, drawing.y, WIDTH, height, BACKGROUND)
        for name, lines, width, end in zip(columns, cells, widths, accumulate(widths), strict=True):
            x, side = (end - 0.04, "right") if name in numbers else (end - width + 0.04, "left")
            drawing.text(x, drawing.y + height / 2, "\n".join(lines), SMALL, bold, ha=side)
        drawing.y += height
        if number in (0, len(rows)):
            drawing.rule(INK)
    return drawing


def _draw_clusters(drawing: Drawing, run: list[str], y: float) -> None:
    x = LEFT_MARGIN
    for cluster in run:
        drawing.box(x, y - 0.11, GENE_WIDTH * len(cluster), 0.22, BACKGROUND, edgecolor=BLUE, linewidth=0.8)
        for gene in cluster:
            drawing.text(x + GENE_WIDTH / 2, y, gene, 9, ha="center")
            x += GENE_WIDTH
        x += CLUSTER_SPACING
