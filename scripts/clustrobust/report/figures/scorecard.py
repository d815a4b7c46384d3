"""The scorecard's points by metric, and R under perturbation against R over settings."""

from collections.abc import Sequence
from pathlib import Path

from matplotlib import style

from clustrobust.report.figures import canvas as c
from clustrobust.report.figures.bars import Bar, Panel, draw_key, draw_panels, ticks_for
from clustrobust.report.figures.canvas import STYLE, Canvas, wrap
from clustrobust.report.figures.wording import STATUS, counted, decimal, listed, mean, share, span, whole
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
FEW_DATASETS = 4  # up to this many are drawn one by one; more are averaged
ACROSS = 6  # scatter panels side by side


def render(results: Path) -> None:
    """Write figures/scorecard and figures/perturbation, each as PNG, PDF and TSV."""
    study = Results(results)
    with style.context(STYLE):
        _draw_points(study)
        _draw_perturbation(study)


def _draw_points(results: Results) -> None:
    totals = [_as_metric(results, row) for row in results.rows("scorecard_totals")]
    rows = results.rows("scorecard") + totals
    datasets = list(dict.fromkeys(row["dataset"] for row in rows if row["points"] is not None))
    metrics = list(dict.fromkeys(row["metric"] for row in rows))
    canvas = Canvas(
        "Scorecard: points by metric",
        "Our reconstruction of the scorecard of Alexander & Akhmametyeva, each algorithm at one setting. "
        "More points are better, and each panel has its own scale.",
    )
    labels = [results.label(name) for name in results.algorithms]
    panels: list[Panel] = []
    for group in [[name] for name in datasets] if len(datasets) <= FEW_DATASETS else [datasets]:
        canvas.paragraph(
            group[0] if len(group) == 1 else f"Mean over {share(len(group), len(results.datasets), 'dataset')}",
            size=8.5,
            color=c.INK,
        )
        canvas.y += 0.04
        chosen = [row for row in rows if row["dataset"] in group]
        panels = [_panel(results, metric, [row for row in chosen if row["metric"] == metric]) for metric in metrics]
        draw_panels(canvas, labels, panels)
    draw_key(canvas, panels, "points")
    if absent := [name for name in results.datasets if name not in datasets]:
        canvas.notes([f"\N{MULTIPLICATION SIGN} No scorecard for {listed(absent)}."])
    canvas.notes(["An undefined metric has no points, which is not 0 points. Totals compare within one dataset only."])
    canvas.save(results, "scorecard", POINTS, rows)


def _as_metric(results: Results, total: Row) -> Row:
    """A total as one more row of the scorecard. A blank one takes the reason of its first metric."""
    first = results.row("scorecard", dataset=total["dataset"], algorithm=total["algorithm"])
    return total | {
        "metric": "total",
        "points": total["total"],
        "reason": first["reason"] if total["total"] is None else "",
    }


def _panel(results: Results, metric: str, rows: list[Row]) -> Panel:
    bars = [_bar([row for row in rows if row["algorithm"] == name]) for name in results.algorithms]
    items = [row["items"] for row in rows if row["items"] is not None]
    caption = f"{'trials: ' if metric == 'total' else ''}{span(items)} items" if items else ""
    if metric != "total" and not any(row["in_total"] == "yes" for row in rows):
        caption = "; ".join(filter(None, [caption, "not in total"]))
    return Panel(metric.capitalize(), bars, ticks_for(bars), caption)


def _bar(rows: list[Row]) -> Bar:
    if points := [row["points"] for row in rows if row["points"] is not None]:
        return Bar(mean(points), whole(mean(points)), dots=points if len(points) > 1 else [])
    # The reason of a measurement that did not finish starts with its status.
    failures = {STATUS.get(row["reason"].partition(":")[0]) for row in rows}
    status = failures.pop() if len(failures) == 1 else None
    return Bar(None, missing=status or "undefined", failed=bool(status))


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
            "Below the diagonal, R is lower when the data change than when the setting does. The two rest on different "
            "runs, and may rest on different items, so small gaps mean little."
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
