"""The figures of the scorecard's points by metric, and of R under perturbation against R over settings."""

from pathlib import Path

import pandas as pd
from matplotlib import style

from clustrobust._utils.text import counted, listed
from clustrobust.plot.qualities import perturbation, scorecard
from clustrobust.plot.style import GREY, INK
from clustrobust.plot.tables import LINE, SMALL, WIDTH, wrap
from clustrobust.plot.text import CROSS, decimal, failures, share, span
from clustrobust.report.figures.layout import STYLE, Sheet, fit_title
from clustrobust.report.tables import ReportTables

POINTS = ["dataset", "algorithm", "run", "metric", "value", "low", "high", "points", "items", "in_total", "reason"]
BOTH = ["robustness", "settings_robustness"]
FEW_DATASETS = 4  # up to this many are drawn one by one; more are averaged
ACROSS = 6  # scatter panels side by side


def render(results: Path) -> None:
    """Write figures/scorecard and figures/perturbation, each as PNG, PDF and TSV."""
    study = ReportTables(results)
    with style.context(STYLE):
        _draw_points(study)
        _draw_perturbation(study)


def _draw_points(results: ReportTables) -> None:
    rows = _with_totals(results.table("scorecard"), results.table("scorecard_totals"))
    datasets = rows.dataset[rows.points.notna()].unique().tolist()
    sheet = Sheet(
        "Scorecard: points by metric",
        "Our reconstruction of the scorecard of Alexander & Akhmametyeva, each algorithm at one setting. "
        "More points are better, and each panel has its own scale.",
    )
    panels = []
    for group in [[name] for name in datasets] if len(datasets) <= FEW_DATASETS else [datasets]:
        heading = group[0] if len(group) == 1 else f"Mean over {share(len(group), len(results.datasets), 'dataset')}"
        sheet.paragraph(heading, 8.5, color=INK)
        sheet.y += 0.04
        metrics = rows[rows.dataset.isin(group)].groupby("metric", sort=False)
        panels = [scorecard(own, metric=metric, labels=results.labels, ax=sheet.axes()) for metric, own in metrics]
        sheet.place_bars(panels)
    sheet.key(panels)
    if absent := [name for name in results.datasets if name not in datasets]:
        sheet.notes([f"{CROSS} No scorecard for {listed(absent)}."])
    sheet.notes(["An undefined metric has no points, which is not 0 points. Totals compare within one dataset only."])
    sheet.save(results, "scorecard", rows)


def _with_totals(metrics: pd.DataFrame, totals: pd.DataFrame) -> pd.DataFrame:
    """Each total as one more metric. A blank one takes the reason of its first metric."""
    sweep = ["dataset", "algorithm"]
    totals = totals.merge(metrics.drop_duplicates(sweep)[[*sweep, "reason"]], on=sweep)
    totals = totals.assign(metric="total", points=totals.total, reason=totals.reason.where(totals.total.isna(), ""))
    return pd.concat([metrics, totals], ignore_index=True)[POINTS]


def _draw_perturbation(results: ReportTables) -> None:
    rows = results.table("perturbation").drop(columns="reason")
    drawn, algorithms = rows.dropna(subset=BOTH), rows.algorithm.unique()
    sheet = Sheet(
        "Robustness when the data change, against robustness when the setting changes",
        f"Up: R over {span(drawn.runs)} runs at one setting, each on a random part of the samples, "
        f"computed on {span(drawn['items'])} items. Across: R over settings, on all items.",
    )
    across = min(ACROSS if len(algorithms) > 12 else 4, max(3, len(algorithms)))
    step = (WIDTH - 0.25) / across
    side = step - 0.28
    for start in range(0, len(algorithms), across):
        band = algorithms[start : start + across]
        panels = [perturbation(rows, algorithm=name, labels=results.labels, ax=sheet.axes()) for name in band]
        captions = [wrap(_caption(rows[rows.algorithm == name]), step - 0.08, SMALL) for name in band]
        sheet.y += max(fit_title(ax, step - 0.08, SMALL) for ax in panels)
        for number, (ax, caption) in enumerate(zip(panels, captions, strict=True)):
            x = 0.3 + number * step
            sheet.place(ax, x, sheet.y, side, side)
            ax.set_xticks([1])
            ax.tick_params(axis="y", pad=3, labelsize=SMALL, labelcolor=GREY)
            ax.xaxis.set_label_coords(0.5, -0.045 / side)
            ax.yaxis.set_label_coords(-0.16 / side, 0.5)
            ax.yaxis.label.set_visible(number == 0)
            sheet.text(x, sheet.y + side + 0.17 + len(caption) * LINE / 2, "\n".join(caption), SMALL)
        sheet.y += side + 0.28 + max(map(len, captions)) * LINE
    sheet.notes(
        [
            "A large dot is the named algorithm on one dataset; small grey dots are the other algorithms. "
            "Below the diagonal, R is lower when the data change than when the setting does. The two rest on different "
            "runs, and may rest on different items, so small gaps mean little."
        ]
    )
    sheet.save(results, "perturbation", rows)


def _caption(rows: pd.DataFrame) -> str:
    known, lost = rows[BOTH].dropna(), failures(rows.status)
    words = ["data {}, settings {}".format(*map(decimal, known.mean()))] if len(known) else []
    if len(known) > 1:
        words.append(f"mean of {share(len(known), len(rows), 'dataset')}")
    elif words and len(rows) > 1:
        words.append(f"1 of {counted(len(rows), 'dataset')}")
    return "; ".join([*words, f"{CROSS} {lost}"] if lost else words) or "undefined"
