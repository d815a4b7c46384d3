"""The paper's five figures and two tables, from this study's results."""

from pathlib import Path

from matplotlib import style

from clustrobust.report.figures import averages, example, scores, tables
from clustrobust.report.figures.canvas import STYLE
from clustrobust.report.results import Results


def render(results: Path) -> None:
    """Write figures/figure1 to figure5, table1 and table2, each as PNG, PDF and TSV."""
    study = Results(results)
    with style.context(STYLE):
        example.draw_example(study)
        scores.draw_linkages(study)
        scores.draw_all_algorithms(study)
        averages.draw_means(study)
        averages.draw_variation(study)
        tables.draw_algorithms(study)
        tables.draw_graphs(study)
