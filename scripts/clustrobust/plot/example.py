"""The metric, worked through on a few items."""

from itertools import combinations

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.patches import Circle

from clustrobust.plot.drawing import WIDTH, Drawing
from clustrobust.plot.inputs import checked
from clustrobust.plot.look import BLUE, GREY, WASH
from clustrobust.plot.wording import CROSS, decimal

CELL, ITEM, GAP, LEFT = 0.36, 0.27, 0.14, 0.58  # inches


def worked_example(frame: pd.DataFrame, *, ax: Axes | None = None) -> Axes:
    """A diagram of how R is computed: each run's clusters, and the pairs that it puts together (Figure 1).

    Parameters
    ----------
    frame : DataFrame
        ``figure1.tsv``, or a row like it. The columns ``run_1``, ``run_2`` and so on each hold a run's clusters,
        with a letter for each item: "AB CD EF".
    ax : Axes, optional
        Where to draw, scaled to fit. By default, a new figure.

    Returns
    -------
    Axes

    Notes
    -----
    R = t / (d r), for t dots in a grid of r runs by d pairs. Every pair is drawn, so this suits a handful of items.

    References
    ----------
    Lu, Phillips & Langston (2019), BMC Bioinformatics 20(Suppl 15):503, Figure 1.
    """
    checked(frame, "figure1", "run_1")
    runs = [cell.split() for cell in frame.filter(regex=r"^run_\d+$").fillna("").astype(str).iloc[0]]
    together = [{a + b for cluster in run for a, b in combinations(sorted(cluster), 2)} for run in runs]
    pairs, total = sorted(set().union(*together)), sum(map(len, together))
    left = LEFT + 0.36 + max(sum(ITEM * len(cluster) + GAP for cluster in run) for run in runs)
    centres = {pair: left + (number + 0.5) * CELL for number, pair in enumerate(pairs)}
    right = left + len(pairs) * CELL + 0.35
    width = max(WIDTH, right + 0.3)

    drawing = Drawing(ax)
    drawing.text(LEFT, 0.12, "Clusters", bold=True)
    drawing.text(left + 0.08, 0.12, f"Distinct pairs that ever share a cluster: d = {len(pairs)}", bold=True)
    drawing.text(right, 0.35, "pairs", color=GREY, ha="center")
    for pair, x in centres.items():
        drawing.text(x, 0.35, pair, ha="center")
    drawing.y = 0.45
    drawing.rule(width=width)
    for number, (run, found) in enumerate(zip(runs, together, strict=True), 1):
        y = drawing.y + CELL / 2
        drawing.text(0, y, f"Run {number}")
        _draw_clusters(drawing, run, y)
        for pair in sorted(found):
            drawing.ax.add_artist(Circle((centres[pair], y), 0.046, color=BLUE, linewidth=0))
        drawing.text(right, y, str(len(found)), ha="center")
        drawing.y += CELL
        drawing.rule(width=width)
    drawing.text(0, drawing.y + 0.14, f"r = {len(runs)}", bold=True)
    drawing.text(right, drawing.y + 0.14, f"t = {total}", bold=True, ha="center")
    score = decimal(total / (len(pairs) * len(runs)), 3) if pairs else "undefined"
    formula = f"R = t / (d {CROSS} r) = {total} / ({len(pairs)} {CROSS} {len(runs)}) = {score}"
    drawing.text(width / 2, drawing.y + 0.4, formula, 10, bold=True, ha="center")
    drawing.y += 0.55
    drawing.notes(["A dot is a pair that shares a cluster in that run. R is the share of the grid that holds a dot."])
    return drawing.finish(width)


def _draw_clusters(drawing: Drawing, run: list[str], y: float) -> None:
    x = LEFT
    for cluster in run:
        drawing.box(x, y - 0.11, ITEM * len(cluster), 0.22, WASH, edgecolor=BLUE, linewidth=0.8)
        for item in cluster:
            drawing.text(x + ITEM / 2, y, item, 9, ha="center")
            x += ITEM
        x += GAP
