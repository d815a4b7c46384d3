"""Figures 4 and 5: the mean of R over datasets, and its coefficient of variation."""

from dataclasses import replace
from statistics import fmean, pstdev

from clustrobust.report.figures.bars import Bar, Panel, draw_key, draw_panels, ticks_for, with_published
from clustrobust.report.figures.canvas import Canvas
from clustrobust.report.figures.scores import coverage, has_all_linkages, headline_algorithms, score
from clustrobust.report.figures.wording import STATUS, share
from clustrobust.report.results import Results, Row

PAPER_DATASETS = 24
SHARED = ["shared_datasets", "ours_on_shared", "published_on_shared_digitised"]


def draw_means(results: Results) -> None:
    rows = _rows(results, "mean")
    canvas = Canvas("Figure 4. Mean robustness of each algorithm", f"Mean R over {coverage(results)}.")
    _draw(canvas, results, rows, _panels(results, rows, "mean", "mean R"))
    canvas.save(results, "figure4", ["algorithm", "datasets", "mean", "ci_low", "ci_high", *SHARED], rows)


def draw_variation(results: Results) -> None:
    rows = _rows(results, "cv")
    title = "Figure 5. Variation of robustness between datasets"
    if all(row["cv"] is None for row in rows):
        reason = "A coefficient of variation (CV) needs an algorithm's R on two datasets or more."
        canvas = Canvas(title, f"{reason} With {coverage(results)}, no algorithm has that, so every CV is blank.")
    else:
        meaning = "Coefficient of variation (CV): the population standard deviation of R divided by its mean"
        canvas = Canvas(title, f"{meaning}, over {coverage(results)}. Lower is more consistent.")
        panels = _panels(results, rows, "cv", "CV of R")
        ticks = ticks_for(bar for panel in panels for bar in panel.bars)
        _draw(canvas, results, rows, [replace(panel, ticks=ticks) for panel in panels])
    canvas.save(results, "figure5", ["algorithm", "datasets", "cv", *SHARED], rows)


def _statistic(values: list[float], name: str) -> float | None:
    if name == "mean":
        return fmean(values) if values else None
    return pstdev(values) / fmean(values) if len(values) > 1 else None


def _rows(results: Results, statistic: str) -> list[Row]:
    """Each algorithm's summary, with both sides' statistic over the datasets on which both have an R."""
    rows = []
    for algorithm in headline_algorithms(results):
        scores = [score(results, dataset, algorithm) for dataset in results.usable_datasets]
        shared = [row for row in scores if None not in (row["robustness"], row["published_digitised"])]
        rows.append(
            {"algorithm": algorithm, "datasets": 0, "mean": None, "cv": None}
            | results.row("summary", algorithm=algorithm)
            | {
                "shared_datasets": len(shared),
                "ours_on_shared": _statistic([row["robustness"] for row in shared], statistic),
                "published_on_shared_digitised": _statistic([row["published_digitised"] for row in shared], statistic),
                "failures": sorted({STATUS[row["status"]] for row in scores if row["status"] != "ok"}),
                "trivial": any(row["single_run"] for row in scores),
                "trivial_on_shared": any(row["single_run"] for row in shared),
            }
        )
    return sorted(rows, key=lambda row: -(row["mean"] or 0))


def _panels(results: Results, rows: list[Row], statistic: str, caption: str) -> list[Panel]:
    """One panel where our summary already covers the shared datasets and no others; else a second for those."""
    compared = [row for row in rows if row["published_on_shared_digitised"] is not None]
    together = all(row["shared_datasets"] == row["datasets"] for row in compared)
    ours = [_our_bar(row, statistic, len(results.datasets), together) for row in rows]
    if together:
        return [Panel("", ours, caption=caption)]
    shared = [_shared_bar(row, len(results.rows("published"))) for row in rows]
    return [
        Panel("This study's datasets", ours, caption=caption),
        Panel("Datasets on which both have an R", shared, caption=caption),
    ]


def _our_bar(row: Row, statistic: str, total: int, compare: bool) -> Bar:
    value = row[statistic]
    published = row["published_on_shared_digitised"] if compare else None
    text = with_published(value, published, 3) + _out_of(row["datasets"], total)
    if value is None and row["datasets"]:
        return Bar(None, text, "a CV needs two datasets")
    if value is None:
        return Bar(None, text, ", ".join(row["failures"]) or "undefined", bool(row["failures"]))
    interval = (row["ci_low"], row["ci_high"]) if statistic == "mean" and row["ci_low"] is not None else None
    return Bar(value, text, trivial=row["trivial"], published=published, interval=interval)


def _shared_bar(row: Row, total: int) -> Bar:
    value, published = row["ours_on_shared"], row["published_on_shared_digitised"]
    if value is None:
        return Bar(None, missing="nothing to compare")
    text = with_published(value, published, 3) + _out_of(row["shared_datasets"], total)
    return Bar(value, text, trivial=row["trivial_on_shared"], published=published)


def _out_of(count: int, total: int) -> str:
    return "" if count == total else f"  ({count} of {total})"


def _draw(canvas: Canvas, results: Results, rows: list[Row], panels: list[Panel]) -> None:
    draw_panels(canvas, [results.label(row["algorithm"]) for row in rows], panels)
    draw_key(canvas, panels, "this study")
    notes = []
    if has_all_linkages(results):
        notes.append("Hierarchical is the mean of the four linkages on each dataset.")
    if any(row["datasets"] < len(results.datasets) for row in rows):
        notes.append("In brackets: the datasets counted, since failed and undefined sweeps are left out.")
    if any(row["published_on_shared_digitised"] is not None for row in rows):
        shared = sum(row["dataset"] in results.usable_datasets for row in results.rows("published"))
        notes.append(
            "Published values and ours are compared over the same datasets on both sides: "
            f"{share(shared, PAPER_DATASETS, 'dataset')} of the paper, less any that either side lacks."
        )
    canvas.notes([" ".join(notes)])
