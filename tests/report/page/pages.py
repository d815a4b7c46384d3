"""Builds a page without the cost of drawing its figures."""

from PIL import Image

from clustrobust.files import write_tsv
from clustrobust.folder.catalogue import PAPER_FIGURES, SCORECARD_FIGURES
from clustrobust.report.page import build
from report.figures.made_up import make_results


def make_page(root, *arguments, scorecard=False, **options):
    make_results(root, *arguments, **options)
    for name in PAPER_FIGURES + SCORECARD_FIGURES:
        write_tsv(root / "figures" / f"{name}.tsv", ["figure"], [[name]])
        Image.new("L", (2160, 10)).save(root / "figures" / f"{name}.png")
    build.render(root, scorecard=scorecard)
    return root / "report.html"
