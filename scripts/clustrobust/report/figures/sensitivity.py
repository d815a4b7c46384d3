"""The figure of how far each other reading of the paper's methods moves R."""

from pathlib import Path

from matplotlib import style

from clustrobust.plot.readings import sensitivity
from clustrobust.report.figures.sheet import STYLE, Sheet
from clustrobust.report.tables import ReportTables

COLUMNS = ["dataset", "algorithm", "reading", "label", "status", "default", "robustness", "difference"]
TITLE = "How far other readings of the methods move robustness"


def render(results: Path) -> None:
    """Write figures/sensitivity as PNG, PDF and TSV."""
    study = ReportTables(results)
    rows = study.table("sensitivity")[COLUMNS]
    with style.context(STYLE):
        if rows.empty:
            sheet = Sheet(TITLE, "No algorithm of this study has another reading.")
        else:
            sheet = Sheet(TITLE, f"R under the other reading minus R under our default. {study.coverage}.")
            panels = [sensitivity(rows, labels=study.labels, ax=sheet.axes())]
            sheet.place_bars(panels, label_width=2.7)
            sheet.key(panels)
            means = " Both are means over the datasets on which both have an R." if len(study.datasets) > 1 else ""
            sheet.notes([f"Beside each bar: the change, then R under the default and under the other reading.{means}"])
        sheet.save(study, "sensitivity", rows)
