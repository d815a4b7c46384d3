"""Figures 2 to 5: R of each algorithm on each dataset, its mean over datasets, and its variation."""

from collections.abc import Sequence

import pandas as pd

from clustrobust.algorithms.hierarchical import LINKAGES
from clustrobust.plot.averages import SHARED, THEIRS, compared, mean_robustness, on_same_datasets, robustness_variation
from clustrobust.plot.inputs import HIERARCHICAL
from clustrobust.plot.scores import PUBLISHED, robustness, scores_of
from clustrobust.plot.wording import CROSS, share
from clustrobust.report.figures.sheet import MOST_PANELS, Sheet
from clustrobust.report.tables import ReportTables

COLUMNS = ["dataset", "algorithm", "status", "single_run", "robustness", PUBLISHED, "low", "high"]
PAPER_DATASETS = 24


def draw_all(results: ReportTables) -> None:
    published = results.table("published")
    scores = scores_of(results.table("robustness"), published if len(published) else None, pooled=True)[COLUMNS]
    algorithms = results.algorithms
    if set(LINKAGES) <= set(algorithms):  # in Figures 3 to 5, one mean stands for the four
        algorithms = [HIERARCHICAL, *(name for name in algorithms if name not in LINKAGES)]
    _draw_linkages(results, scores)
    _draw_algorithms(results, scores, algorithms)
    summary = results.table("summary").set_index("algorithm").reindex(algorithms).fillna({"datasets": 0}).reset_index()
    summary = summary.sort_values("mean", ascending=False, kind="stable")
    _draw_means(results, scores, compared(summary, scores, "mean"))
    _draw_variation(results, scores, compared(summary, scores, "cv"))


def _draw_linkages(results: ReportTables, scores: pd.DataFrame) -> None:
    algorithms, title = results.table("algorithms"), "Figure 2. Robustness of the hierarchical linkages"
    if linkages := algorithms.algorithm[algorithms.method.isin(LINKAGES)].tolist():
        _draw_scores(results, "figure2", title, _grid(scores, results.datasets, linkages), [])
    else:
        Sheet(title, "This study includes no hierarchical linkage.").save(results, "figure2", scores[:0])


def _draw_algorithms(results: ReportTables, scores: pd.DataFrame, algorithms: list[str]) -> None:
    datasets, notes = results.datasets, []
    if HIERARCHICAL in algorithms:
        notes.append("Hierarchical is the mean of the four linkages, where all four have an R.")
    if "paraclique" in algorithms and len(datasets) > 1:
        datasets = (
            _grid(scores, datasets, ["paraclique"]).sort_values("robustness", ascending=False, kind="stable").dataset
        )
        notes.append("Datasets are in order of paraclique's R.")
    title = "Figure 3. Robustness of each algorithm on each dataset"
    _draw_scores(results, "figure3", title, _grid(scores, datasets, algorithms), notes)


def _grid(scores: pd.DataFrame, datasets: Sequence[str], algorithms: Sequence[str]) -> pd.DataFrame:
    return (
        pd.MultiIndex.from_product([datasets, algorithms], names=COLUMNS[:2])
        .to_frame(index=False)
        .merge(scores, how="left")
    )


def _as_drawn(results: ReportTables, scores: pd.DataFrame) -> pd.DataFrame:
    scores = scores.assign(status=scores.status.where(scores.dataset.isin(results.usable_datasets), "no data"))
    return scores if len(results.table("published")) else scores.drop(columns=PUBLISHED)


def _draw_scores(results: ReportTables, name: str, title: str, scores: pd.DataFrame, notes: list[str]) -> None:
    sheet = Sheet(title, f"R is 1 when every setting puts the same pairs of items together. {results.coverage}.")
    drawn = _as_drawn(results, scores)
    if scores.dataset.nunique() <= min(scores.algorithm.nunique(), MOST_PANELS):  # whichever are fewer get the panels
        groups = drawn.groupby("dataset", sort=False)
        panels = [robustness(rows, labels=results.labels, ax=sheet.axes(dataset)) for dataset, rows in groups]
    else:
        groups = drawn.groupby(drawn.algorithm.map(results.label), sort=False)
        panels = [robustness(rows, by="dataset", ax=sheet.axes(label)) for label, rows in groups]
    sheet.place_bars(panels)
    sheet.key(panels)
    if drawn.low.notna().any():
        notes.append("A bar is R at the study's own seed. One without whiskers does not change with the seed.")
    if (drawn.status != "ok").any():
        notes.append(f"{CROSS} marks a sweep with no result, which is left out of means.")
    if ((drawn.status == "ok") & drawn.robustness.isna()).any():
        notes.append("R is undefined when no run puts any two items together.")
    sheet.notes([" ".join(notes)])
    sheet.save(results, name, scores)


def _draw_means(results: ReportTables, scores: pd.DataFrame, summary: pd.DataFrame) -> None:
    numbers = summary[["algorithm", "datasets", "mean", "ci_low", "ci_high", *SHARED]]
    sheet = Sheet("Figure 4. Mean robustness of each algorithm", f"Mean R over {results.coverage}.")
    _draw_summary(sheet, results, scores, numbers)
    sheet.save(results, "figure4", numbers)


def _draw_variation(results: ReportTables, scores: pd.DataFrame, summary: pd.DataFrame) -> None:
    numbers, title = (
        summary[["algorithm", "datasets", "cv", *SHARED]],
        "Figure 5. Variation of robustness between datasets",
    )
    if numbers.cv.isna().all():
        reason = "A coefficient of variation (CV) needs an algorithm's R on two datasets or more."
        sheet = Sheet(title, f"{reason} With {results.coverage}, no algorithm has that, so every CV is blank.")
    else:
        meaning = "Coefficient of variation (CV): the population standard deviation of R divided by its mean"
        sheet = Sheet(title, f"{meaning}, over {results.coverage}. Lower is more consistent.")
        _draw_summary(sheet, results, scores, numbers)
    sheet.save(results, "figure5", numbers)


def _draw_summary(sheet: Sheet, results: ReportTables, scores: pd.DataFrame, summary: pd.DataFrame) -> None:
    """One panel where our summary already covers the shared datasets and no others; else a second for those."""
    plot, drawn = robustness_variation if "cv" in summary else mean_robustness, _as_drawn(results, scores)
    titles = [""] if on_same_datasets(summary) else ["This study's datasets", "Datasets on which both have an R"]
    panels = [
        plot(summary, scores=drawn, shared=number == 1, labels=results.labels, ax=sheet.axes(title))
        for number, title in enumerate(titles)
    ]
    sheet.place_bars(panels)
    sheet.key(panels)
    notes = []
    if HIERARCHICAL in set(summary.algorithm):
        notes.append("Hierarchical is the mean of the four linkages on each dataset.")
    if (summary.datasets < len(results.datasets)).any():
        notes.append("In brackets: the datasets counted, since failed and undefined sweeps are left out.")
    if summary[THEIRS].notna().any():
        shared = results.table("published").dataset.isin(results.usable_datasets).sum()
        notes.append(
            "Published values and ours are compared over the same datasets on both sides: "
            f"{share(shared, PAPER_DATASETS, 'dataset')} of the paper, less any that either side lacks."
        )
    sheet.notes([" ".join(notes)])
