"""The paper's five figures and two tables from this study's results, and the figure of the method variants."""

from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path

import pandas as pd
from matplotlib import style

from clustrobust._utils.text import counted
from clustrobust.algorithms.hierarchical import LINKAGES
from clustrobust.metrics.robustness import score_runs
from clustrobust.plot.inputs import HIERARCHICAL
from clustrobust.plot.scores import (
    PUBLISHED,
    SHARED,
    THEIRS,
    compared,
    mean_robustness,
    on_same_datasets,
    robustness,
    robustness_variation,
    scores_of,
    sensitivity,
)
from clustrobust.plot.tables import (
    ALGORITHM_COLUMNS,
    GRAPH,
    algorithm_table,
    beside_published,
    graph_table,
    worked_example,
)
from clustrobust.plot.text import CROSS, share
from clustrobust.report.figures.layout import MOST_PANELS, STYLE, Sheet
from clustrobust.report.tables import ReportTables
from clustrobust.runs import Run

SCORE_COLUMNS = ["dataset", "algorithm", "status", "single_run", "robustness", PUBLISHED, "low", "high"]
PAPER_DATASETS = 24

ITEMS = "ABCDEF"
EXAMPLE = {"run_1": "AB CD EF", "run_2": "AB CE DF", "run_3": "ABCD EF"}

SENSITIVITY_COLUMNS = ["dataset", "algorithm", "reading", "label", "status", "default", "robustness", "difference"]
SENSITIVITY_TITLE = "How far other readings of the methods move robustness"


# Figures 2 to 5: R of each algorithm on each dataset, its mean over datasets, and its variation.


def _draw_robustness_figures(results: ReportTables) -> None:
    published = results.table("published")
    scores = scores_of(results.table("robustness"), published if len(published) else None, pooled=True)[SCORE_COLUMNS]
    algorithms = results.algorithms
    if set(LINKAGES) <= set(algorithms):  # in Figures 3 to 5, one mean stands for the four
        algorithms = [HIERARCHICAL, *(name for name in algorithms if name not in LINKAGES)]
    _draw_linkages(results, scores)
    _draw_by_algorithm(results, scores, algorithms)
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


def _draw_by_algorithm(results: ReportTables, scores: pd.DataFrame, algorithms: list[str]) -> None:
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
        pd.MultiIndex.from_product([datasets, algorithms], names=SCORE_COLUMNS[:2])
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


# The paper's five figures and two tables, from this study's results.


def render(results: Path) -> None:
    """Write figures/figure1 to figure5, table1 and table2, each as PNG, PDF and TSV."""
    study = ReportTables(results)
    with style.context(STYLE):
        draw_example(study)
        _draw_robustness_figures(study)
        _draw_algorithms(study)
        _draw_graphs(study)


def draw_example(results: ReportTables) -> None:
    members = {name: [[*map(ITEMS.index, cluster)] for cluster in run.split()] for name, run in EXAMPLE.items()}
    score = score_runs([Run.from_clusters(name, len(ITEMS), clusters) for name, clusters in members.items()])
    numbers = pd.DataFrame([EXAMPLE | asdict(score)])[[*EXAMPLE, "runs", "pairs_total", "pairs_distinct", "robustness"]]
    sheet = Sheet("Figure 1. How robustness is computed", "One algorithm clusters six items at three settings.")
    sheet.place_drawing(worked_example(numbers, ax=sheet.axes()))
    sheet.save(results, "figure1", numbers)


def _draw_algorithms(results: ReportTables) -> None:
    rows = results.table("algorithms")[["algorithm", *ALGORITHM_COLUMNS]]
    sheet = Sheet("Table 1. The algorithms", f"{counted(len(rows), 'algorithm')} and the setting varied in each.")
    sheet.place_drawing(algorithm_table(rows, ax=sheet.axes()))
    if (results.table("robustness").notes != "").any():
        sheet.notes(
            ["These are the values asked for. Where a dataset needed others, tables/robustness.tsv has a note."]
        )
    sheet.save(results, "table1", rows)


def _draw_graphs(results: ReportTables) -> None:
    datasets, graphs, comparison = map(results.table, ("datasets", "graphs", "comparison"))
    ours = graphs[["dataset", "status", "reason", "spectral_threshold", *GRAPH]]
    rows = datasets[["dataset", "organism"]].merge(ours, on="dataset", how="left")
    rows["status"] = rows.status.where(datasets.status == "ok", datasets.status)
    if len(published := results.table("published")):
        rows = beside_published(rows, published)
    flagged = comparison[comparison.quantity.isin(GRAPH) & (comparison.flag != "")]
    rows["flag"] = rows.dataset.map(
        {name: " | ".join(flags.unique()) for name, flags in flagged.groupby("dataset").flag}
    )
    meaning = "An edge joins two items whose correlation reaches the threshold; items with no edge are not counted."
    if (graphs.status[graphs.dataset.isin(results.usable_datasets)] == "skipped").all():
        meaning = "This study built no graph."
    sheet = Sheet("Table 2. The datasets and their correlation graphs", f"{results.coverage}. {meaning}")
    sheet.place_drawing(graph_table(rows, ax=sheet.axes()))
    sheet.save(results, "table2", rows.drop(columns="reason"))


# The figure of how far each other reading of the paper's methods moves R.


def render_sensitivity(results: Path) -> None:
    """Write figures/sensitivity as PNG, PDF and TSV."""
    study = ReportTables(results)
    rows = study.table("sensitivity")[SENSITIVITY_COLUMNS]
    with style.context(STYLE):
        if rows.empty:
            sheet = Sheet(SENSITIVITY_TITLE, "No algorithm of this study has another reading.")
        else:
            sheet = Sheet(SENSITIVITY_TITLE, f"R under the other reading minus R under our default. {study.coverage}.")
            panels = [sensitivity(rows, labels=study.labels, ax=sheet.axes())]
            sheet.place_bars(panels, label_width=2.7)
            sheet.key(panels)
            means = " Both are means over the datasets on which both have an R." if len(study.datasets) > 1 else ""
            sheet.notes([f"Beside each bar: the change, then R under the default and under the other reading.{means}"])
        sheet.save(study, "sensitivity", rows)
