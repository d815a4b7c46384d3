"""The figures of the scorecard's points by metric, and of robustness (R) on perturbed data against R over settings."""

from pathlib import Path

import pandas as pd
from matplotlib import style

from clustrobust._utils.text import counted, listed
from clustrobust.plot.colours import GREY, INK
from clustrobust.plot.qualities import perturbation, scorecard_bars
from clustrobust.plot.tables import LINE, SMALL, WIDTH, wrap
from clustrobust.plot.text import CROSS, decimal, failures, share, span
from clustrobust.report.figures.layout import STYLE, Sheet, fit_title
from clustrobust.report.tables import ReportTables

POINTS_COLUMNS = [
    "dataset",
    "algorithm",
    "run",
    "metric",
    "value",
    "low",
    "high",
    "points",
    "items",
    "in_total",
    "reason",
]
BOTH_SCORES = ["robustness", "settings_robustness"]
FEW_DATASETS = 4  # up to this many are drawn one by one; more are averaged
MOST_ACROSS = 6  # scatter panels side by side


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
        "Our reconstruction of the scorecard of Alexander & Akhmametyeva, with each algorithm at one setting. "
        "More points are better, and each panel has its own scale.",
    )
    panels = []
    groups = [[name] for name in datasets] if len(datasets) <= FEW_DATASETS else [datasets]
    for group in groups:
        heading = group[0] if len(group) == 1 else f"Mean over {share(len(group), len(results.datasets), 'dataset')}"
        sheet.paragraph(heading, 8.5, color=INK)
        sheet.y += 0.04
        metrics = rows[rows.dataset.isin(group)].groupby("metric", sort=False)
        noun = results.nouns.row
        panels = [scorecard_bars(points, str(metric), results.labels, sheet.axes(), noun) for metric, points in metrics]
        sheet.place_bars(panels)
    sheet.key(panels)
    if absent := [name for name in results.datasets if name not in datasets]:
        sheet.notes([f"{CROSS} No scorecard for {listed(absent)}."])
    sheet.notes(["An undefined metric is not the same as 0 points. Compare totals only within one dataset."])
    sheet.save(results, "scorecard", rows)


def _with_totals(metrics: pd.DataFrame, totals: pd.DataFrame) -> pd.DataFrame:
    """Add each total as one more metric. A missing total gets the reason of the sweep's first metric."""
    sweep = ["dataset", "algorithm"]
    totals = totals.merge(metrics.drop_duplicates(sweep)[[*sweep, "reason"]], on=sweep)
    totals = totals.assign(metric="total", points=totals.total, reason=totals.reason.where(totals.total.isna(), ""))
    return pd.concat([metrics, totals], ignore_index=True)[POINTS_COLUMNS]


def _draw_perturbation(results: ReportTables) -> None:
    rows = results.table("perturbation").drop(columns="reason")
    drawn, algorithms = rows.dropna(subset=BOTH_SCORES), rows.algorithm.unique()
    row_noun, column_noun = results.nouns
    sheet = Sheet(
        "Robustness when the data change, against robustness when the setting changes",
        f"Vertical axis: robustness (R) over {span(drawn.runs)} runs at one setting, each on a random subset of the "
        f"{column_noun}s, computed on {span(drawn['items'])} {row_noun}s. "
        f"Horizontal axis: R over settings, on all {row_noun}s.",
    )
    across = min(MOST_ACROSS if len(algorithms) > 12 else 4, max(3, len(algorithms)))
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
            ax.set(xticks=[1], xlabel="R over settings", ylabel="R, data perturbed")  # shorter, for a small panel
            ax.tick_params(axis="y", pad=3, labelsize=SMALL, labelcolor=GREY)
            ax.xaxis.set_label_coords(0.5, -0.045 / side)
            ax.yaxis.set_label_coords(-0.16 / side, 0.5)
            ax.yaxis.label.set_visible(number == 0)
            sheet.text(x, sheet.y + side + 0.17 + len(caption) * LINE / 2, "\n".join(caption), SMALL)
        sheet.y += side + 0.28 + max(map(len, captions)) * LINE
    sheet.notes(
        [
            "A large dot is the named algorithm on one dataset; small grey dots are the other algorithms. "
            "Below the diagonal, R is lower when the data change than when the setting does. The two values come from "
            f"different runs, and perhaps from different {row_noun}s, so small differences mean little."
        ]
    )
    sheet.save(results, "perturbation", rows)


def _caption(rows: pd.DataFrame) -> str:
    scored = rows[BOTH_SCORES].dropna()
    phrases = []
    if len(scored):
        perturbed, over_settings = scored.mean()
        phrases.append(f"data {decimal(perturbed)}, settings {decimal(over_settings)}")
    if len(scored) > 1:
        phrases.append(f"mean of {share(len(scored), len(rows), 'dataset')}")
    elif len(scored) == 1 and len(rows) > 1:
        phrases.append(f"1 of {counted(len(rows), 'dataset')}")
    if failed := failures(rows.status):
        phrases.append(f"{CROSS} {failed}")
    return "; ".join(phrases) or "undefined"
