"""The figures in a results folder. The page imports their titles from here, so this file imports no matplotlib."""

TITLES = {
    "figure1": "How robustness is computed",
    "figure2": "Robustness of the hierarchical linkages",
    "figure3": "Robustness of each algorithm on each dataset",
    "figure4": "Mean robustness of each algorithm",
    "figure5": "Variation of robustness between datasets",
    "table1": "The algorithms",
    "table2": "The datasets and their correlation graphs",
}
SENSITIVITY_TITLE = "How much each method variant changes robustness"
