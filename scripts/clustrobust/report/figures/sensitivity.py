"""How far each other reading of the paper's methods moves R."""

from pathlib import Path

from matplotlib import style

from clustrobust.report.figures.bars import Bar, Panel, draw_key, draw_panels, ticks_for
from clustrobust.report.figures.canvas import STYLE, Canvas
from clustrobust.report.figures.scores import coverage
from clustrobust.report.figures.wording import STATUS, decimal, mean
from clustrobust.report.results import Results, Row

COLUMNS = ["dataset", "algorithm", "reading", "label", "status", "default", "robustness", "difference"]
TITLE = "How far other readings of the methods move robustness"


def render(results: Path) -> None:
    """Write figures/sensitivity as PNG, PDF and TSV."""
    study = Results(results)
    rows = study.rows("sensitivity")
    readings = {(row["algorithm"], row["reading"]): row["label"] for row in rows}
    with style.context(STYLE):
        if readings:
            canvas = Canvas(TITLE, f"R under the other reading minus R under our default. {coverage(study)}.")
            _draw(canvas, study, readings)
        else:
            canvas = Canvas(TITLE, "No algorithm of this study has another reading.")
        canvas.save(study, "sensitivity", COLUMNS, rows)


def _draw(canvas: Canvas, results: Results, readings: dict[tuple[str, str], str]) -> None:
    total = len(results.datasets)
    bars = [_bar(results.rows("sensitivity", algorithm=name, reading=reading), total) for name, reading in readings]
    panels = [Panel("", bars, ticks_for(bars, 6), "change in R")]
    draw_panels(canvas, [f"{results.label(name)}: {label}" for (name, _), label in readings.items()], panels, 2.7)
    draw_key(canvas, panels, "change in R" if total == 1 else "mean change in R")
    canvas.notes(
        [
            "Beside each bar: the change, then R under the default and under the other reading."
            + (" Both are means over the datasets on which both have an R." if total > 1 else "")
        ]
    )


def _bar(rows: list[Row], total: int) -> Bar:
    known = [row for row in rows if row["difference"] is not None]
    failures = ", ".join(sorted({STATUS[row["status"]] for row in rows if row["status"] != "ok"}))
    if not known:
        return Bar(None, missing=failures or "undefined", failed=bool(failures))
    change, before, after = (mean(row[name] for row in known) for name in ("difference", "default", "robustness"))
    text = f"{decimal(change, 3, '+')}   {decimal(before)} \N{RIGHTWARDS ARROW} {decimal(after)}"
    if len(known) < total:
        text += f"  ({len(known)} of {total})"
    return Bar(change, text, dots=[row["difference"] for row in known] if len(known) > 1 else ())
