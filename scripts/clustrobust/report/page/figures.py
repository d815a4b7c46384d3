"""Which of the paper's figures say something about this study."""

from clustrobust.algorithms.hierarchical import LINKAGES
from clustrobust.report.tables import ReportTables

DESCRIPTIONS = {
    "figure1": "How robustness is computed",
    "figure2": "Robustness of the hierarchical linkages",
    "figure3": "Robustness of each algorithm on each dataset",
    "figure4": "Mean robustness of each algorithm",
    "figure5": "Variation of robustness between datasets",
    "table1": "The algorithms",
    "table2": "The datasets and their correlation graphs",
}


def telling_figures(results: ReportTables) -> dict[str, str]:
    """In the paper's order, each with its description. The others would be empty, or repeat Figure 3."""
    tells = {
        "figure2": set(LINKAGES) <= set(results.algorithms),  # Figure 3 then has only their mean
        "figure4": len(results.usable_datasets) > 1,
        "figure5": any(row["cv"] is not None for row in results.rows("summary")),
        "table2": bool(results.rows("graphs", status="ok")),
    }
    return {name: description for name, description in DESCRIPTIONS.items() if tells.get(name, True)}
