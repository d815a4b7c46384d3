"""Making and writing the figures of `choose`. `modules.py` and `clusters.py` say which a result has."""

import textwrap
from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from matplotlib import style
from matplotlib.figure import Figure
from matplotlib.layout_engine import ConstrainedLayoutEngine

from clustrobust.plot.colours import INK
from clustrobust.report.figures.layout import STYLE
from clustrobust.selection.stored import write_empty
from clustrobust.store.layout import STEPS

WIDTH = 7.2  # inches, which is two columns of a journal
DPI, SCREEN_DPI = 300, 150
CHOICE_STYLE = [
    *STYLE,
    {"ytick.major.pad": 3, "axes.labelcolor": INK, "xtick.labelcolor": INK, "axes.titlesize": 8},
    {"figure.constrained_layout.w_pad": 0.08, "figure.constrained_layout.h_pad": 0.06},
]


class Draft(NamedTuple):
    """A figure that has not been drawn yet."""

    draw: Callable[[Figure], Any]
    height: float  # inches
    width: float = WIDTH

    def figure(self, new: Callable[..., Figure]) -> Figure:
        with style.context(CHOICE_STYLE):
            figure = new(figsize=(self.width, self.height), layout="constrained")
            self.draw(figure)
            ConstrainedLayoutEngine().execute(figure)  # which also makes the ticks, in the style that is in force
        return figure


def title_of(figure: Figure, dataset: str, text: str) -> None:
    characters = int(figure.get_figwidth() * 13)
    figure.suptitle(textwrap.fill(f"{dataset}: {text}", characters), x=0.01, ha="left", size=8, weight="bold")


def write_figures(step: str, folder: Path, figures: Mapping[str, Draft]) -> None:
    """Each goes to figures/ as PDF and PNG. Those that show how the choice was made also lie beside the tables."""
    write_empty(step, folder)
    for name, draft in figures.items():
        figure, picture = draft.figure(partial(Figure, dpi=DPI)), folder / "figures" / f"{name}.png"
        figure.set_layout_engine("none")  # it has been laid out, which is the slow part
        with style.context(CHOICE_STYLE):
            figure.savefig(picture, dpi=DPI, pil_kwargs={"compress_level": 3})
            figure.savefig(picture.with_suffix(".pdf"), dpi=DPI, metadata={"CreationDate": None})
            if Path(picture.name) in STEPS[step].files():
                figure.savefig(folder / picture.name, dpi=SCREEN_DPI)
