"""The paper's five figures and two tables, from this study's results."""

from dataclasses import asdict
from pathlib import Path

import pandas as pd
from matplotlib import style

from clustrobust.metrics.robustness import score_runs
from clustrobust.plot.example import worked_example
from clustrobust.plot.tables import ALGORITHM_COLUMNS, GRAPH, algorithm_table, beside_published, graph_table
from clustrobust.plot.wording import counted
from clustrobust.report.figures import scores
from clustrobust.report.figures.sheet import STYLE, Sheet
from clustrobust.report.tables import ReportTables
from clustrobust.runs import Run

ITEMS = "ABCDEF"
EXAMPLE = {"run_1": "AB CD EF", "run_2": "AB CE DF", "run_3": "ABCD EF"}


def render(results: Path) -> None:
    """Write figures/figure1 to figure5, table1 and table2, each as PNG, PDF and TSV."""
    study = ReportTables(results)
    with style.context(STYLE):
        draw_example(study)
        scores.draw_all(study)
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
