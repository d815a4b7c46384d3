"""The scorecard's points by metric, and R under perturbation against R over settings."""

from collections.abc import Sequence
from pathlib import Path

from matplotlib import style

from clustrobust.report.figures import canvas as c
from clustrobust.report.figures.bars import Bar, Panel, draw_key, draw_panels, ticks_for
from clustrobust.report.figures.canvas import STYLE, Canvas, wrap
from clustrobust.report.figures.scores import FEW_DATASETS
from clustrobust.report.figures.wording import STATUS, counted, decimal, mean, share, span, whole
from clustrobust.report.results import Results, Row

POINTS = ["dataset", "algorithm", "run", "metric", "value", "low", "high", "points", "items", "in_total", "reason"]
PERTURBATION = [
    "dataset",
    "algorithm",
    "run",
    "status",
    "items",
    "samples",
    "runs",
    "robustness",
    "settings_robustness",
]
ACROSS = 6  # scatter panels side by side


def render(results: Path) -> None:
    """Write figures/scorecard and figures/perturbation, each as PNG, PDF and TSV."""
    study = Results(results)
    with style.context(STYLE):
        _draw_points(study)
        _draw_perturbation(study)


def _draw_points(results: Results) -> None:
    totals = [row | {"metric": "total", "points": row["total"]} for row in results.rows("scorecard_totals")]
    rows = results.rows("scorecard") + totals
    datasets = list(dict.fromkeys(row["dataset"] for row in rows))
    metrics = list(dict.fromkeys(row["metric"] for row in rows))
    canvas = Canvas(
        "Scorecard: points by metric",
        "Our reconstruction of the scorecard of Alexander & Akhmametyeva, each algorithm at one setting. "
        "More points are better, and each panel has its own scale.",
    )
    labels = [results.label(name) for name in results.algorithms]
    panels: list[Panel] = []
    for group in [[name] for name in datasets] if len(datasets) <= FEW_DATASETS + 1 else [datasets]:
        canvas.paragraph(group[0] if len(group) == 1 else f"Mean over {len(group)} datasets", size=8.5, color=c.INK)
        canvas.y += 0.04
        chosen = [row for row in rows if row["dataset"] in group]
        panels = [_panel(results, metric, [row for row in chosen if row["metric"] == metric]) for metric in metrics]
        draw_panels(canvas, labels, panels)
    draw_key(canvas, panels, "points")
    canvas.notes(["An undefined metric has no points, which is not 0 points. Totals compare within one dataset only."])
    canvas.save(results, "scorecard", POINTS, rows)


def _panel(results: Results, metric: str, rows: list[Row]) -> Panel:
    bars = []
    for name in results.algorithms:
        points = [row["points"] for row in rows if row["algorithm"] == name and row["points"] is not None]
        dots = points if len(points) > 1 else []
        bars.append(Bar(mean(points), whole(mean(points)), dots=dots) if points else Bar(None, missing="undefined"))
    items = [row["items"] for row in rows if row["items"] is not None]
    caption = f"{span(items)} items" if items else ""
    if metric != "total" and not any(row["in_total"] == "yes" for row in rows):
        caption = "; ".join(filter(None, [caption, "not in total"]))
    return Panel(metric.capitalize(), bars, ticks_for(bars), caption)


def _draw_perturbation(results: Results) -> None:
    rows = results.rows("perturbation")
    drawn = [row for row in rows if None not in (row["robustness"], row["settings_robustness"])]
    canvas = Canvas(
        "Robustness when the data change, against robustness when the setting changes",
        f"Up: R over {span(row['runs'] for row in drawn)} runs at one setting, each on a random part of the samples, "
        f"computed on {span(row['items'] for row in drawn)} items. Across: R over settings, on all items.",
    )
    across = min(ACROSS if len(results.algorithms) > 12 else 4, max(3, len(results.algorithms)))
    step = (c.INNER - 0.25) / across
    side = step - 0.28
    for start in range(0, len(results.algorithms), across):
        band = results.algorithms[start : start + across]
        titles = [wrap(results.label(name), step - 0.08, c.SMALL, bold=True) for name in band]
        captions = [wrap(_caption(results, name, drawn), step - 0.08, c.SMALL) for name in band]
        top = canvas.y + max(map(len, titles)) * c.LINE + 0.03
        canvas.text(c.MARGIN, top + side / 2, "R, data perturbed", size=c.SMALL, color=c.GREY, va="center", rotation=90)
        for number, (name, title, caption) in enumerate(zip(band, titles, captions, strict=True)):
            x = c.MARGIN + 0.3 + number * step
            canvas.lines(x, top - 0.03 - len(title) * c.LINE / 2, title, size=c.SMALL, bold=True)
            _scatter(canvas, x, top, side, [row for row in drawn if row["algorithm"] == name], drawn)
            canvas.lines(x, top + side + 0.17 + len(caption) * c.LINE / 2, caption, size=c.SMALL)
        canvas.y = top + side + 0.28 + max(map(len, captions)) * c.LINE
    canvas.notes(
        [
            "A large dot is the named algorithm on one dataset; small grey dots are the other algorithms. "
            "Below the diagonal, changing the data moved the clusters more than changing the setting did."
        ]
    )
    canvas.save(results, "perturbation", PERTURBATION, rows)


def _caption(results: Results, algorithm: str, drawn: Sequence[Row]) -> str:
    rows = results.rows("perturbation", algorithm=algorithm)
    known = [row for row in drawn if row["algorithm"] == algorithm]
    failures = sorted({f"\N{MULTIPLICATION SIGN} {STATUS[row['status']]}" for row in rows if row["status"] != "ok"})
    if not known:
        return ", ".join(failures) or "undefined"
    up, across = (decimal(mean(row[name] for row in known)) for name in ("robustness", "settings_robustness"))
    words = [f"data {up}, settings {across}"]
    if len(rows) > 1:
        words.append(
            f"mean of {share(len(known), len(rows), 'dataset')}"
            if known[1:]
            else f"1 of {counted(len(rows), 'dataset')}"
        )
    return "; ".join(words + failures)


def _scatter(canvas: Canvas, x: float, top: float, side: float, own: Sequence[Row], every: Sequence[Row]) -> None:
    bottom = top + side
    canvas.box(x, top, side, side, c.WASH)
    canvas.line([x, x + side], [bottom, top], c.RULE, 0.7)
    canvas.line([x, x, x + side], [top, bottom, bottom], c.GREY)
    for value in (0, 1):
        canvas.text(x - 0.04, bottom - value * side, str(value), size=c.SMALL, color=c.GREY, ha="right")
    canvas.text(x + side, bottom + 0.085, "1", size=c.SMALL, color=c.GREY, ha="center")
    canvas.text(x + side / 2, bottom + 0.085, "R, settings", size=c.SMALL, color=c.GREY, ha="center")
    for rows, size, fill, edge in ((every, 1.5, c.RULE, c.RULE), (own, 4.5, c.BLUE, "white")):
        xs = [x + side * row["settings_robustness"] for row in rows]
        canvas.points(xs, [bottom - side * row["robustness"] for row in rows], "o", size, fill, edge)
