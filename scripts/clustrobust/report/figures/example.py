"""Figure 1: the metric on the paper's example of six items and three runs."""

from itertools import combinations

import numpy as np

from clustrobust.metrics.labels import robustness
from clustrobust.report.figures import canvas as c
from clustrobust.report.figures.canvas import Canvas
from clustrobust.report.results import Results

ITEMS = "ABCDEF"
RUNS = {"run_1": ("AB", "CD", "EF"), "run_2": ("AB", "CE", "DF"), "run_3": ("ABCD", "EF")}
ROW, CELL, PAIRS_LEFT = 0.36, 0.36, 3.1


def draw_example(results: Results) -> None:
    labels = [[next(n for n, cluster in enumerate(run) if item in cluster) for run in RUNS.values()] for item in ITEMS]
    score = robustness(np.array(labels))
    together = [{a + b for cluster in run for a, b in combinations(cluster, 2)} for run in RUNS.values()]
    pairs = sorted(set().union(*together))

    canvas = Canvas("Figure 1. How robustness is computed", "One algorithm clusters six items at three settings.")
    top = canvas.y + 0.45
    centres = [PAIRS_LEFT + (number + 0.5) * CELL for number in range(len(pairs))]
    right = PAIRS_LEFT + len(pairs) * CELL + 0.35
    canvas.text(0.7, top - 0.33, "Clusters", bold=True)
    canvas.text(PAIRS_LEFT + 0.08, top - 0.33, f"Distinct pairs that ever share a cluster: d = {len(pairs)}", bold=True)
    canvas.text(right, top - 0.1, "pairs", color=c.GREY, ha="center")
    for pair, x in zip(pairs, centres, strict=True):
        canvas.text(x, top - 0.1, pair, ha="center")
    for number, (run, found) in enumerate(zip(RUNS.values(), together, strict=True)):
        y = top + (number + 0.5) * ROW
        canvas.line([c.MARGIN, c.WIDTH - c.MARGIN], [y - ROW / 2] * 2)
        canvas.text(c.MARGIN, y, f"Run {number + 1}")
        _clusters(canvas, run, y)
        xs = [x for pair, x in zip(pairs, centres, strict=True) if pair in found]
        canvas.points(xs, [y] * len(xs), "o", 6, c.BLUE, c.BLUE)
        canvas.text(right, y, str(len(found)), ha="center")
    bottom = top + len(RUNS) * ROW
    canvas.line([c.MARGIN, c.WIDTH - c.MARGIN], [bottom] * 2)
    canvas.text(c.MARGIN, bottom + 0.14, f"r = {score.runs}", bold=True)
    canvas.text(right, bottom + 0.14, f"t = {score.pairs_total}", bold=True, ha="center")
    times = "\N{MULTIPLICATION SIGN}"
    fraction = f"{score.pairs_total} / ({score.pairs_distinct} {times} {score.runs})"
    formula = f"R = t / (d {times} r) = {fraction} = {score.robustness:.3f}"
    canvas.text(c.WIDTH / 2, bottom + 0.4, formula, size=10, bold=True, ha="center")
    canvas.y = bottom + 0.55
    canvas.notes(["A dot is a pair that shares a cluster in that run. R is the share of the grid that holds a dot."])

    numbers = {name: " ".join(run) for name, run in RUNS.items()}
    numbers |= {name: getattr(score, name) for name in ("runs", "pairs_total", "pairs_distinct", "robustness")}
    canvas.save(results, "figure1", list(numbers), [numbers])


def _clusters(canvas: Canvas, run: tuple[str, ...], y: float) -> None:
    x, item_width = 0.7, 0.27
    for cluster in run:
        canvas.box(x, y - 0.11, item_width * len(cluster), 0.22, c.WASH, edgecolor=c.BLUE, linewidth=0.8)
        for item in cluster:
            canvas.text(x + item_width / 2, y, item, size=9, ha="center")
            x += item_width
        x += 0.14
