"""Builds a study's page without the cost of clustering, or of drawing its figures."""

import numpy as np
from PIL import Image

from clustrobust.data.expression import Expression
from clustrobust.files import write_tsv
from clustrobust.io.memberships import save_runs
from clustrobust.report.page import build
from clustrobust.report.tables import ReportTables
from clustrobust.runs import Run
from clustrobust.store.columns import PAPER_FIGURES, SCORECARD_FIGURES
from clustrobust.store.layout import Layout, key
from report.figures.made_up import make_results


def make_page(root, *arguments, scorecard=False, **options):
    make_results(root, *arguments, **options)
    for name in PAPER_FIGURES + SCORECARD_FIGURES:
        write_tsv(root / "figures" / f"{name}.tsv", ["figure"], [[name]])
        Image.new("L", (2160, 10)).save(root / "figures" / f"{name}.png")
    layout, results = Layout(root), ReportTables(root)
    for dataset in results.usable_datasets:
        Expression(list("abcd"), [""] * 4, list("xyz"), np.arange(4), np.eye(4, 3), 3).save(layout.expression(dataset))
    for row in results.rows("robustness", status="ok"):
        scores, runs = (layout.status(step, key(row["dataset"]), key(row["algorithm"])) for step in ("assess", "sweep"))
        write_tsv(
            scores.with_suffix(".tsv.gz"),
            ["item", "robustness", "core"],
            [["a", 1, 1], ["b", 1, 1], ["c", 0.5, None], ["d", None, None]],
        )
        save_runs(runs.with_suffix(".npz"), [Run.from_clusters("k=200", 4, [[0, 1, 2], [2]])])
    build.render(root, scorecard=scorecard)
    return root / "report.html"
